"""Numbers identical events within a file, so that fifty real views stay fifty and a second import adds none."""

import tempfile

import numpy as np
import polars as pl
from numpy.typing import NDArray

SPILL_HASHES = 4_000_000


class RepeatCounter:
    """Remembers a 64-bit hash of each event in sorted runs. Long runs move to temporary files."""

    def __init__(self) -> None:
        self._runs: list[NDArray[np.uint64]] = []
        self._latest = -np.inf

    def number(self, events: pl.DataFrame) -> pl.Series:
        """For each event, how many identical ones came before it. An event with an id has no repeats."""
        hashes = events.hash_rows().to_numpy()
        ranked = np.sort(hashes)
        repeats = np.zeros(len(hashes), np.int64)
        if (ranked[1:] == ranked[:-1]).any():
            repeats[np.argsort(hashes, kind="stable")] = np.arange(len(ranked)) - ranked.searchsorted(ranked)
        # An event that is later than all of earlier chunks repeats none, so a log in time order is hardly searched.
        time = events["time"].to_numpy()
        doubtful = np.flatnonzero(~(time > self._latest))
        doubtful = doubtful[np.argsort(hashes[doubtful])]
        repeats[doubtful] += self._count(hashes[doubtful])
        self._latest = np.fmax.reduce(time, initial=self._latest)
        self._remember(ranked)
        return pl.Series("repeat", repeats) * events["id"].is_null()

    def _count(self, ranked: NDArray[np.uint64]) -> NDArray[np.int64]:
        counts = np.zeros(len(ranked), np.int64)
        for run in self._runs:
            first = run.searchsorted(ranked)
            seen = run.take(first, mode="clip") == ranked
            counts[seen] += run.searchsorted(ranked[seen], side="right") - first[seen]
        return counts

    def _remember(self, run: NDArray[np.uint64]) -> None:
        # Merging runs of like size keeps them few, at a logarithmic cost for each hash.
        alike = [run]
        while self._runs and len(self._runs[-1]) < 2 * sum(map(len, alike)):
            alike.append(self._runs.pop())
        if any(map(len, alike)):
            self._runs.append(_merged(alike))


def _merged(runs: list[NDArray[np.uint64]]) -> NDArray[np.uint64]:
    pieces = sum(map(len, runs)) // SPILL_HASHES + 1
    if pieces == 1:
        return np.sort(np.concatenate(runs))
    # Hashes are spread evenly, so each of these ranges holds few enough to sort in memory.
    bounds = np.arange(1, pieces, dtype=np.uint64) * np.uint64(2**64 // pieces)
    with tempfile.TemporaryFile() as file:
        for piece in zip(*(np.split(run, run.searchsorted(bounds)) for run in runs), strict=True):
            np.sort(np.concatenate(piece)).tofile(file)
        return np.memmap(file, dtype=np.uint64, mode="r")
