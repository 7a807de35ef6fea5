"""Functions for workers, which import them by name."""

import os
import signal
from dataclasses import fields

import numpy as np

from studypath.data.histories import Histories, Said, Steps
from studypath.errors import NoResources


def some_histories(count=200, seed=0):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(0, 9, count)
    kinds = Histories.of_one_resource(np.zeros(0, int), 9).steps
    columns = [rng.uniform(0, 9, lengths.sum()).astype(column.dtype) for column in kinds]
    for column in columns:
        column[::5] = np.nan if column.dtype.kind == "f" else 0
    searches = dict.fromkeys(range(0, count, 7), "naïve 贝叶斯")
    statements = {row: [Said("knows", row, 1.7e9 + 0.125), Said("goal", -1, 2.0)] for row in range(0, count, 5)}
    return Histories(Steps(*columns), lengths.cumsum() - lengths, lengths.cumsum(), 9, searches, statements)


def contents(histories):
    """All that histories hold, whatever the places of their steps."""
    _, used = histories.positions
    steps = [(column.dtype, column.flags.writeable, column[used].tobytes()) for column in histories.steps]
    others = [one.name for one in fields(histories) if one.init and one.name not in ("steps", "begin", "end")]
    return steps, histories.lengths.tolist(), [getattr(histories, name) for name in others]


def described(shared, histories, own):
    return shared["table"][own].sum(), contents(histories)


def threads_in_use(shared, histories, own):
    import polars as pl
    from threadpoolctl import threadpool_info

    from studypath.data import arrays

    return {arrays.THREADS, pl.thread_pool_size(), *(pool["num_threads"] for pool in threadpool_info())}


def refusing(shared, histories, own):
    raise NoResources("The catalogue is empty.")


def dying_once(mark, histories, own):
    if own == 9 and not mark.exists():
        mark.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return own, contents(histories)


def read_or_die(path):
    if path.read_text() == "fatal":
        os.kill(os.getpid(), signal.SIGKILL)
    return path.read_text()
