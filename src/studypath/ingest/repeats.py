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

    def number(self, events: pl.DataFrame) -> pl.Series:
        """For each event, how many identical ones came before it. An event with an id has no repeats."""
        hashes = events.hash_rows().to_numpy()
        order = np.argsort(hashes, kind="stable")
        ranked = hashes[order]
        earlier = np.arange(len(ranked)) - np.searchsorted(ranked, ranked)
        for run in self._runs:
            first = np.searchsorted(run, ranked)
            seen = run.take(first, mode="clip") == ranked
            earlier[seen] += np.searchsorted(run, ranked[seen], side="right") - first[seen]
        self._remember(ranked)
        repeats = np.empty_like(earlier)
        repeats[order] = earlier
        return pl.Series("repeat", repeats, pl.Int64) * events["id"].is_null()

    def _remember(self, run: NDArray[np.uint64]) -> None:
        # Merging runs of like size keeps them few, at a logarithmic cost for each hash.
        while self._runs and len(self._runs[-1]) < min(2 * len(run), SPILL_HASHES):
            run = np.sort(np.concatenate([self._runs.pop(), run]), kind="stable")
        if len(run) >= SPILL_HASHES:
            with tempfile.TemporaryFile() as file:
                run.tofile(file)
                run = np.memmap(file, dtype=np.uint64, mode="r")
        if len(run):
            self._runs.append(run)
