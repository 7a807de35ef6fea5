"""Events as an ingest writes them: whole frames at a time."""

from hashlib import blake2b

import numpy as np
import numpy.typing as npt
import polars as pl

from studypath.errors import StudypathError
from studypath.store.aliases import originals
from studypath.store.database import Connection
from studypath.store.events import MICROSECONDS, TIME_LIMIT, numbering, stored_ids, time_out_of_range
from studypath.store.row_numbers import RowNumbers

_Words = npt.NDArray[np.uint64]


def add_events(connection: Connection, numbers: RowNumbers, frame: pl.DataFrame) -> int:
    """Store the events that are not yet there, and count them."""
    frame = frame.with_columns(pl.col("time", "progress", "score").fill_nan(None), pl.col("action").fill_null("view"))
    _check(frame)
    if frame["id"].count():
        # Dropped first, so that a retry with other content creates no learner or resource.
        seen = pl.Series(list(stored_ids(connection, frame["id"].drop_nulls().to_list())), dtype=pl.String)
        id = pl.col("id")
        frame = frame.filter(id.is_null() | (id.is_first_distinct() & ~id.is_in(seen.implode())))
    if frame.is_empty():
        return 0
    rows = frame.select(
        "progress",
        "score",
        "query",
        "id",
        learner=numbers.of("learners", frame["learner"]),
        resource=numbers.of("resources", frame["resource"]),
        action=numbers.of("actions", frame["action"]),
        microseconds=(pl.col("time") * MICROSECONDS).round().cast(pl.Int64),
    )
    prints = fingerprints(_as_first_stored(connection, rows, frame["resource"]), frame["repeat"])
    rows = rows.with_columns(fingerprint=pl.when(pl.col("id").is_null()).then(prints))
    with numbering(connection) as first:
        rows = rows.with_columns(seq=pl.int_range(pl.len(), dtype=pl.Int64) + first)
        # In this order each page of the learners' index is visited once, however the log interleaves them.
        rows = rows.sort("learner", maintain_order=True)
        return connection.insert_unseen("events", rows.select(column.name for column in rows if column.count()))


def _as_first_stored(connection: Connection, rows: pl.DataFrame, resources: pl.Series) -> pl.DataFrame:
    """An event keeps its fingerprint when its resource's id turns out to be an alias."""
    numbers = originals(connection, resources.drop_nulls().unique())
    if not numbers:
        return rows
    return rows.with_columns(resources.replace_strict(numbers, default=rows["resource"], return_dtype=pl.Int64))


def fingerprints(rows: pl.DataFrame, repeat: pl.Series) -> pl.Series:
    """64 bits that stand for an event's content and repeat. Stored events depend on this function never changing.

    They need to differ only within one learner. Among 300 million events of learners with 1,000 each, the chance of
    any collision is 1 in 100 million.
    """
    fields = [rows[name] for name in ("resource", "action", "microseconds", "progress", "score")]
    state = np.zeros(rows.height, np.uint64)
    present = np.zeros(rows.height, np.uint64)
    for field in (*fields, _digests(rows["query"]), repeat.cast(pl.Int64)):
        # Adding zero turns -0.0 into 0.0.
        state = _mix(state ^ (field.fill_null(0).to_numpy() + 0).view(np.uint64))
        present = present << np.uint64(1) | field.is_not_null().to_numpy()
    return pl.Series(_mix(state ^ present).view(np.int64))


def _mix(words: _Words) -> _Words:
    """One step of SplitMix64 (Steele, Lea and Flood, 2014): a bijection in which each bit affects all others."""
    words = words + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words ^= words >> np.uint64(shift)
        words *= np.uint64(factor)
    words ^= words >> np.uint64(31)
    return words


def _digests(texts: pl.Series) -> pl.Series:
    distinct = texts.drop_nulls().unique()
    digests = [int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True) for text in distinct]
    return texts.replace_strict(distinct, pl.Series(digests, dtype=pl.Int64), default=None, return_dtype=pl.Int64)


def _check(frame: pl.DataFrame) -> None:
    if frame["learner"].has_nulls():
        raise StudypathError("Each event needs its learner.")
    if not (wild := frame["time"].filter(frame["time"].abs() > TIME_LIMIT)).is_empty():
        raise time_out_of_range(wild[0])
