"""RecTools' EASE and SASRec."""

import json
import sys
import time
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from pytorch_lightning import seed_everything
from rectools.dataset import Dataset
from rectools.models import EASEModel, SASRecModel

from benchmarks.peers.harness import EASE_REGULARISATION, Adapter, Lists, Numbers, lists_in, main, numbered, write
from benchmarks.timing import CORES, K

_LARGE = 500_000
"""From this many events on, SASRec has the width and batch size that the data's README gives for courses."""
_EPOCHS_BETWEEN_LISTS = 5


def sasrec(events: int, epochs: int) -> SASRecModel:
    seed_everything(0)
    width, batch = (256, 512) if events >= _LARGE else (128, 64)
    return SASRecModel(
        n_blocks=2,
        n_heads=2,
        n_factors=width,
        session_max_len=30,
        dropout_rate=0.3,
        loss="softmax",
        lr=0.001,
        batch_size=batch,
        epochs=epochs,
    )


class Rectools(Adapter):
    def __init__(self, events: pd.DataFrame, options: Namespace) -> None:
        super().__init__(events, options)
        # Its models read only the order from times, and some benchmarks have none.
        self.dataset = Dataset.construct(events.assign(weight=1.0, datetime=pd.to_datetime(events.index, unit="s")))

    def fit(self) -> Any:
        if self.options.model == "EASE":
            return EASEModel(EASE_REGULARISATION, recommend_n_threads=CORES).fit(self.dataset)
        return sasrec(len(self.events), self.options.epochs).fit(self.dataset)

    def lists(self, model: Any, learners: Numbers) -> Any:
        return model.recommend(learners, self.dataset, K, filter_viewed=True, on_unsupported_targets="ignore")

    def unpacked(self, lists: Any, learners: Numbers) -> Lists:
        return lists_in(lists)


def checkpoints(path: Path, folder: Path, epochs: int, share: float) -> None:
    """Trains SASRec on one thread and this share of the learners. Prints each checkpoint's CPU seconds and lists."""
    torch.set_num_threads(1)
    events, names, resources = numbered(path)
    learners = np.flatnonzero(np.random.default_rng(0).random(len(names)) < share)
    adapter, model = Rectools(events[events["user_id"].isin(learners)], Namespace()), sasrec(len(events), epochs)
    seconds, reached = 0.0, []
    for done in range(0, epochs, _EPOCHS_BETWEEN_LISTS):
        more, started = min(_EPOCHS_BETWEEN_LISTS, epochs - done), time.process_time()
        model.fit_partial(adapter.dataset, more, more)
        seconds += time.process_time() - started
        write(lists_in(adapter.lists(model, learners)), names, resources, lists := folder / f"{done}.csv")
        reached.append((done + more, seconds, str(lists)))
    print(json.dumps(reached))


if __name__ == "__main__":
    if sys.argv[1] == "checkpoints":
        checkpoints(Path(sys.argv[2]), Path(sys.argv[3]), int(sys.argv[4]), float(sys.argv[5]))
    else:
        main(Rectools)
