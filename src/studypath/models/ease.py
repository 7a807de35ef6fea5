"""EASE (Steck, 2019): a ridge regression from the rest of a history to each of its resources, in any order.

Unlike the paper's, its histories have unit length, and only each resource's strongest weights are kept.
"""

from dataclasses import dataclass
from typing import Self

from studypath.data.arrays import Floats, Ints
from studypath.data.dataset import Dataset
from studypath.data.histories import WHOLE
from studypath.models.counts import News, co_occurrence
from studypath.models.ridge import RidgeScorer, solve_in_blocks

_PENALTY = 5.0


@dataclass(frozen=True)
class EaseScorer(RidgeScorer):
    name = "ease"
    prior_weight = 0.2
    recency = WHOLE

    @classmethod
    def fit(cls, dataset: Dataset) -> Self:
        def solve(inverse: Floats, block: Ints, targets: int) -> Floats:
            return inverse[:, :targets] / -inverse.diagonal()[:targets]

        gram = co_occurrence(dataset.histories)
        return cls(solve_in_blocks(gram, _PENALTY, solve), gram.diagonal())

    def informed(self, news: News) -> Self:
        used, signs = news.wholes
        return self.corrected(used, used, signs, _PENALTY)
