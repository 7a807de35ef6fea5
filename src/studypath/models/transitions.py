"""A Markov chain: what learners went to straight after each of the latest resources."""

from dataclasses import dataclass
from typing import Self

from studypath.data.arrays import Floats, Ints
from studypath.data.dataset import Dataset
from studypath.data.histories import BEFORE_LAST, LAST, LATEST, RECENT, Histories
from studypath.data.sparse import Sparse
from studypath.models.base import TableScorer
from studypath.models.counts import NEIGHBOURS, NextSteps, liked, summed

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

    @classmethod
    def fit(cls, dataset: Dataset) -> Self:
        def count(histories: Histories) -> list[Sparse]:
            steps = NextSteps.of(histories)
            return [liked(steps.before.weights(LAST)).transposed().times(steps.matrix())]

        (counts,) = summed(dataset.histories, count)
        origins = counts.transposed().shares(_SHRINK)
        tables = counts.shares(_SHRINK), origins.transposed(), origins
        return cls(*(table.pruned(2 * NEIGHBOURS) for table in tables))

    def features(self, histories: Histories, candidates: Ints) -> dict[str, Floats]:
        last = histories.weights(LAST)
        return {
            "last": last.product_at(self.table, candidates),
            "before_last": histories.weights(BEFORE_LAST).product_at(self.table, candidates),
            "recent": histories.weights(RECENT).product_at(self.table, candidates),
            "arrivals": last.product_at(self.arrivals, candidates),
            "origins": last.product_at(self.origins, candidates),
        }
