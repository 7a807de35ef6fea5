"""The sparse counts that scorers are fitted from. They add up across partitions of learners."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.data.histories import WHOLE, Histories
from studypath.data.sparse import Sparse

_PARTITION_STEPS = 1_000_000

NEIGHBOURS = 150
"""How many entries a table keeps in each row."""


class NextSteps(NamedTuple):
    """Every step that took a learner to a new resource that they were not against, with the history before it."""

    history: Ints
    before: Histories
    resource: Ints
    weight: Floats

    @staticmethod
    def of(histories: Histories) -> "NextSteps":
        steps = histories.steps
        row, step = histories.positions
        row, step = row[kept := steps.first[step] & (steps.strength[step] > 0)], step[kept]
        # Very active learners would drown out the rest, and a learner's later steps say more about the present.
        weight = histories.lengths[row] ** -0.3 * (histories.end[row] - step) ** -0.25
        return NextSteps(row, histories.prefixes(row, step), steps.resource[step], weight.astype(np.float32))

    def matrix(self) -> Sparse:
        """Steps by resources, with each step's weight at the resource that it went to."""
        return Sparse.one_per_row(self.resource, self.weight, self.before.resource_count)


def summed(histories: Histories, count: Callable[[Histories], list[Sparse]]) -> list[Sparse]:
    """The sums of the matrices that `count` gives for each partition."""
    counted = map(count, histories.partitions(_PARTITION_STEPS))
    return reduce(lambda totals, more: [total + part for total, part in zip(totals, more, strict=True)], counted)


def liked(weights: Sparse) -> Sparse:
    """History weights without the resources that the learner was against."""
    return weights if weights.values.min(initial=1) > 0 else weights.where(weights.values > 0)


def co_occurrence(histories: Histories) -> Sparse:
    """How often two resources are in one history, each history counting less the longer it is."""

    def count(partition: Histories) -> list[Sparse]:
        used = liked(partition.weights(WHOLE)).unit_rows()
        return [used.transposed().times(used)]

    return summed(histories, count)[0]
