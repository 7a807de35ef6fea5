"""Item neighbours: resources that the same learners use, by cosine similarity."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from studypath.data.arrays import Floats, Ints, padded
from studypath.data.dataset import Dataset
from studypath.data.histories import LAST, WHOLE, Histories
from studypath.data.sparse import Sparse
from studypath.models.base import Edits, TableScorer
from studypath.models.counts import News, co_occurrence, counts_kept, neighbours_kept

_SHRINK = 0.5


@dataclass(frozen=True)
class NeighbourScorer(TableScorer):
    name = "neighbours"
    prior_weight = 0.3
    recency = WHOLE

    cosines: Sparse
    seen: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    """Each resource's count with itself."""

    @classmethod
    def fit(cls, dataset: Dataset) -> Self:
        together = co_occurrence(dataset.histories)
        return cls._of(together, together.diagonal())

    @classmethod
    def _of(cls, together: Sparse, seen: Floats) -> Self:
        scale = 1 / np.sqrt(seen + _SHRINK)
        cosines = together.times(_diagonal(scale), neighbours_kept(len(seen)) + 1).without_diagonal().scaled(scale)
        return cls(cosines.shares(_SHRINK), cosines, seen)

    def updated(self, edits: Edits) -> Self:
        return replace(super().updated(edits), seen=padded(self.seen, len(edits.catalogue)))

    def informed(self, news: News) -> Self:
        used, signs = news.wholes
        more = used.transposed().times(used.scaled(signs), counts_kept(len(self.seen)))
        length = np.sqrt(self.seen + _SHRINK)
        together = Sparse.total([self.cosines.scaled(length).times(_diagonal(length)), more])
        return self._of(together.where(together.values > 0), np.maximum(self.seen + more.diagonal(), 0))

    def features(self, histories: Histories, candidates: Ints) -> dict[str, Floats]:
        return {
            "cosine": histories.weights(WHOLE).product_at(self.cosines, candidates),
            "last": histories.weights(LAST).product_at(self.cosines, candidates),
        }


def _diagonal(values: Floats) -> Sparse:
    return Sparse.identity(len(values)).with_values(values)
