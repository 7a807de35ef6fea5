"""What follows two resources together. It recognises a class or a study plan where single resources cannot."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from studypath.data.arrays import Floats, Ints, slices
from studypath.data.dataset import Dataset
from studypath.data.histories import Histories, Recency
from studypath.data.sparse import Sparse
from studypath.models.base import TableScorer
from studypath.models.counts import NextSteps, latest, liked

_WINDOW = 7
_NEWER, _OLDER = np.triu_indices(_WINDOW, 1)
_PAIR_WEIGHTS = (((1.0 + _NEWER) * _OLDER) ** -0.5).astype(np.float32)
_SHRINK = 2.0
_FOLLOWERS = 30
_STEPS_AT_ONCE, _RANGES = 20_000, 16
_MOST_STEPS = 1_500_000
"""Each step makes up to 21 pairs, so beyond this only the latest steps are counted."""


@dataclass(frozen=True)
class PairScorer(TableScorer):
    name = "pairs"
    prior_weight = 0.5
    recency = Recency(np.ones(_WINDOW))

    keys: Ints
    """The pair of each row of the table, ascending, and a last key that is above every pair."""

    @classmethod
    def fit(cls, dataset: Dataset) -> Self:
        steps = NextSteps.of(dataset.histories)
        if len(steps) > _MOST_STEPS:
            steps = steps.take(latest(steps.time, _MOST_STEPS))
        size = len(dataset.catalogue)
        # Sorting a range of keys at a time needs half the memory, and stays in the processor's cache.
        ranges: list[list[tuple[Ints, Ints, Floats]]] = [[] for _ in range(_RANGES)]
        for batch in slices(max(len(steps), 1), _STEPS_AT_ONCE):
            step, key, weight = cls._pairs(steps.before.take(batch))
            place = ((key >> 32) * _RANGES // size).astype(np.uint8)
            order = np.argsort(place, kind="stable")
            for found, own in zip(ranges, np.split(order, place[order].searchsorted(range(1, _RANGES))), strict=True):
                found.append((key[own], steps.resource[batch][step[own]], weight[own] * steps.weight[batch][step[own]]))
        tables, keys = zip(*(_followers(ranges.pop(0), size) for _ in range(_RANGES)), strict=True)
        return cls(Sparse.stack(tables), np.concatenate([*keys, [np.iinfo(np.int64).max]]))

    @classmethod
    def _pairs(cls, histories: Histories) -> tuple[Ints, Ints, Floats]:
        """The history, key and weight of every pair among the latest resources."""
        window = liked(histories.weights(cls.recency))
        history, pair = (window.lengths[:, None] > _OLDER).nonzero()
        start = window.starts[history]
        newer, older = window.columns[start + _NEWER[pair]], window.columns[start + _OLDER[pair]]
        return history, np.minimum(newer, older).astype(np.int64) << 32 | np.maximum(newer, older), _PAIR_WEIGHTS[pair]

    def rows(self, histories: Histories) -> Sparse:
        return histories.derived(self, lambda: self._known_pairs(histories))

    def _known_pairs(self, histories: Histories) -> Sparse:
        history, key, weight = self._pairs(histories)
        weight = (weight / np.bincount(history, weight)[history]).astype(np.float32)
        row = self.keys.searchsorted(key)
        known = self.keys[row] == key
        starts = history[known].searchsorted(np.arange(len(histories) + 1))
        return Sparse(starts, row[known].astype(np.int32), weight[known], len(self.table))

    def contributions(self, history: Histories, resource: int) -> dict[int, float]:
        given: dict[int, float] = {}
        for row, value in super().contributions(history, resource).items():
            for member in divmod(int(self.keys[row]), 1 << 32):
                given[member] = given.get(member, 0.0) + value / 2
        return given


def _followers(found: list[tuple[Ints, Ints, Floats]], size: int) -> tuple[Sparse, Ints]:
    """The rows of the table and their keys, from each occurrence's key, follower and weight."""
    key, follower, weight = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(key)
    key = key[order]
    starts = np.append(np.flatnonzero(np.diff(key, prepend=-1)), len(key))
    occurrences = Sparse(starts, follower[order], weight[order], size)
    # A pair that occurred once describes one learner, and such pairs are most of all pairs.
    repeated = np.flatnonzero(occurrences.lengths > 1)
    return occurrences.take(repeated).shares(_SHRINK).pruned(_FOLLOWERS), key[starts[repeated]]
