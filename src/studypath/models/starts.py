"""What recent learners took first, for those who have no history yet."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from studypath.data.arrays import Floats, Ints, padded
from studypath.data.dataset import Dataset
from studypath.data.histories import Histories
from studypath.data.terms import Term
from studypath.models.base import Edits, Scorer, for_newcomers
from studypath.models.counts import News, NextSteps

_HALF_LIFE = 0.15
"""The share of all timed steps after which a step counts half."""
_MOST_TIMES = 4096


@dataclass(frozen=True)
class StartScorer(Scorer):
    name = "starts"
    prior_weight = 0.0

    shares: Floats

    @classmethod
    def fit(cls, dataset: Dataset) -> Self:
        steps = NextSteps.of(dataset.histories)
        time = steps.time
        times = np.sort(time[~np.isnan(time)])
        # A sample of the times is enough, and stays in the processor's cache.
        times = times[:: len(times) // _MOST_TIMES + 1].copy()
        age = 1 - times.searchsorted(np.nan_to_num(time, False, -np.inf), "right") / max(len(times), 1)
        return cls(_shares(steps, 0.5 ** ((age - age.min(initial=1)) / _HALF_LIFE)))

    def informed(self, news: News) -> Self:
        left = 0.5 ** (news.share / _HALF_LIFE)
        return type(self)(left * self.shares + (1 - left) * _shares(news.steps, 1.0))

    def terms(self, histories: Histories) -> list[Term]:
        return for_newcomers(histories, self.shares)

    def scores_at(self, histories: Histories, candidates: Ints) -> Floats:
        return (histories.lengths == 0)[:, None] * self.shares[candidates]

    def updated(self, edits: Edits) -> Self:
        return type(self)(padded(self.shares, len(edits.catalogue)))


def _shares(steps: NextSteps, weight: Floats | float) -> Floats:
    counts = np.bincount(steps.resource, weight / np.sqrt(1 + steps.place), steps.histories.resource_count)
    return (counts / (counts.sum() + 5)).astype(np.float32)
