"""Item neighbours: resources that the same learners use, by cosine similarity."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.data.dataset import Dataset
from studypath.data.histories import LAST, WHOLE, Histories
from studypath.data.sparse import Sparse
from studypath.models.base import TableScorer
from studypath.models.counts import NEIGHBOURS, co_occurrence

_SHRINK = 0.5


@dataclass(frozen=True)
class NeighbourScorer(TableScorer):
    name = "neighbours"
    prior_weight = 0.3
    recency = WHOLE

    cosines: Sparse

    @classmethod
    def fit(cls, dataset: Dataset) -> Self:
        together = co_occurrence(dataset.histories)
        scale = 1 / np.sqrt(together.scipy().diagonal() + _SHRINK)
        cosines = together.with_values(together.values * scale[together.columns]).pruned(NEIGHBOURS + 1)
        cosines = cosines.without_diagonal().scaled(scale)
        return cls(cosines.shares(_SHRINK), cosines)

    def features(self, histories: Histories, candidates: Ints) -> dict[str, Floats]:
        return {
            "cosine": histories.weights(WHOLE).product_at(self.cosines, candidates),
            "last": histories.weights(LAST).product_at(self.cosines, candidates),
        }
