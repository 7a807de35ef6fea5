"""What recent learners took first, for those who have no history yet."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from studypath.data.arrays import Floats, Ints, padded
from studypath.data.dataset import Dataset
from studypath.data.histories import Histories
from studypath.models.base import Edits, Scorer
from studypath.models.counts import NextSteps

_HALF_LIFE = 0.15
"""The share of all timed steps after which a step counts half."""


@dataclass(frozen=True)
class StartScorer(Scorer):
    name = "starts"
    prior_weight = 0.0

    shares: Floats

    @classmethod
    def fit(cls, dataset: Dataset) -> Self:
        steps = NextSteps.of(dataset.histories)
        time = steps.before.steps.time[steps.before.end]
        times = np.sort(time[~np.isnan(time)])
        age = 1 - times.searchsorted(np.nan_to_num(time, nan=-np.inf), "right") / max(len(times), 1)
        weight = 0.5 ** ((age - age.min(initial=1)) / _HALF_LIFE) / np.sqrt(1 + steps.before.lengths)
        counts = np.bincount(steps.resource, weight, len(dataset.catalogue))
        return cls((counts / (counts.sum() + 5)).astype(np.float32))

    def add_scores(self, histories: Histories, weight: float, out: Floats) -> None:
        if not histories.lengths.all():
            out[histories.lengths == 0] += np.float32(weight) * self.shares

    def scores_at(self, histories: Histories, candidates: Ints) -> Floats:
        return (histories.lengths == 0)[:, None] * self.shares[candidates]

    def updated(self, edits: Edits) -> Self:
        return type(self)(padded(self.shares, len(edits.catalogue)))
