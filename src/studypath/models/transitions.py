"""A Markov chain: what learners went to straight after each of the latest resources."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from studypath.data.arrays import Floats, Ints, padded
from studypath.data.dataset import Dataset
from studypath.data.histories import BEFORE_LAST, LAST, LATEST, RECENT, Histories
from studypath.data.sparse import Sparse
from studypath.models.base import Edits, TableScorer
from studypath.models.counts import NEIGHBOURS, News, NextSteps, liked, summed

_SHRINK = 1.0


@dataclass(frozen=True)
class TransitionScorer(TableScorer):
    name = "transitions"
    prior_weight = 1.0
    recency = LATEST

    arrivals: Sparse
    """Of the steps into the column's resource, the share that came from the row's."""
    origins: Sparse
    """Of the steps into the row's resource, the share that came from the column's."""
    totals: Floats = field(default_factory=lambda: np.zeros((2, 0), np.float32))
    """The steps out of each resource, and those into it."""

    @classmethod
    def fit(cls, dataset: Dataset) -> Self:
        (counts,) = summed(dataset.histories, _count)
        return cls._of(counts, counts.transposed(), np.array([counts.row_sums(), counts.column_sums()]))

    @classmethod
    def _of(cls, forward: Sparse, backward: Sparse, totals: Floats) -> Self:
        leaving, arriving = 1 / (totals + _SHRINK)
        origins = backward.scaled(arriving)
        table, arrivals, origins = (
            table.pruned(2 * NEIGHBOURS) for table in (forward.scaled(leaving), origins.transposed(), origins)
        )
        return cls(table, arrivals, origins, totals)

    def updated(self, edits: Edits) -> Self:
        return replace(super().updated(edits), totals=padded(self.totals, len(edits.catalogue)))

    def informed(self, news: News) -> Self:
        more, (leaving, arriving) = _transitions(news.steps), self.totals + _SHRINK
        forward = Sparse.total([self.table.scaled(leaving), more])
        backward = Sparse.total([self.origins.scaled(arriving), more.transposed()])
        return self._of(forward, backward, self.totals + np.array([more.row_sums(), more.column_sums()]))

    def features(self, histories: Histories, candidates: Ints) -> dict[str, Floats]:
        last = histories.weights(LAST)
        return {
            "last": last.product_at(self.table, candidates),
            "before_last": histories.weights(BEFORE_LAST).product_at(self.table, candidates),
            "recent": histories.weights(RECENT).product_at(self.table, candidates),
            "arrivals": last.product_at(self.arrivals, candidates),
            "origins": last.product_at(self.origins, candidates),
        }


def _transitions(steps: NextSteps) -> Sparse:
    return liked(steps.before.weights(LAST)).transposed().times(steps.matrix())


def _count(keep: int | None, partition: Histories, _: None) -> list[Sparse]:
    return [_transitions(NextSteps.of(partition))]
