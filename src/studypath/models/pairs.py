"""What follows two resources together. It recognises a class or a study plan where single resources cannot."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from studypath.data.arrays import Floats, Ints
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
_STEPS_AT_ONCE = 20_000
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

        def occurring(batch: Ints) -> tuple[Ints, Ints, Floats]:
            step, key, weight = cls._pairs(steps.before.take(batch))
            return key, steps.resource[batch][step], weight * steps.weight[batch][step]

        batches = map(occurring, np.array_split(np.arange(len(steps)), len(steps) // _STEPS_AT_ONCE + 1))
        key, follower, weight = map(np.concatenate, zip(*batches, strict=True))
        order = np.argsort(key)
        key.sort()
        starts = np.flatnonzero(np.concatenate([[True], key[1:] != key[:-1], [len(key) > 0]]))
        occurrences = Sparse(starts, follower[order], weight[order], len(dataset.catalogue))
        del order, follower, weight
        # A pair that occurred once describes one learner, and such pairs are most of all pairs.
        repeated = np.flatnonzero(occurrences.lengths > 1)
        table = occurrences.take(repeated).shares(_SHRINK).pruned(_FOLLOWERS)
        return cls(table, np.append(key[starts[repeated]], np.iinfo(np.int64).max))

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
