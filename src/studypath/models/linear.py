"""A ridge regression from the recent history to the next resource.

It is EASE (Steck, 2019) turned towards the next step: the inputs are weighted by recency, and the target is one
resource instead of the whole history.
"""

from dataclasses import dataclass, replace
from typing import Self

from studypath.data.arrays import Floats, Ints
from studypath.data.dataset import Dataset
from studypath.data.histories import RECENT, Histories
from studypath.data.sparse import Sparse
from studypath.models.counts import News, NextSteps, counts_kept, liked, summed
from studypath.models.ridge import RidgeScorer, solve_in_blocks

_PENALTY = 8.0


@dataclass(frozen=True)
class LinearScorer(RidgeScorer):
    name = "linear"
    prior_weight = 1.0
    recency = replace(RECENT, norm=2.0)

    @classmethod
    def fit(cls, dataset: Dataset) -> Self:
        def solve(inverse: Floats, block: Ints, targets: int) -> Floats:
            return followers.within(block, block[:targets]).after(inverse)

        gram, followers = summed(dataset.histories, _count, counts_kept(len(dataset.catalogue)))
        # A resource that only ever ends a history is no input, but must still be a target.
        return cls(solve_in_blocks(gram, _PENALTY, solve, followers.column_sums() > 0), gram.diagonal())

    def informed(self, news: News) -> Self:
        steps = news.steps
        return self.corrected(_inputs(steps), steps.matrix().with_values(1), steps.weight, _PENALTY)


def _inputs(steps: NextSteps) -> Sparse:
    return liked(steps.before.weights(LinearScorer.recency))


def _count(keep: int | None, partition: Histories, _: None) -> list[Sparse]:
    steps = NextSteps.of(partition)
    inputs = _inputs(steps)
    by_resource = inputs.transposed()
    return [by_resource.times(inputs.scaled(steps.weight), keep), by_resource.times(steps.matrix(), keep)]
