"""Which steps fit with those around them, judged by how many other learners took both resources."""

from dataclasses import dataclass

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, kernel
from studypath.data.histories import Histories
from studypath.data.sparse import Sparse

REACH = 3
"""A step is compared with this many on each side, so that one stray click does not take its neighbours with it."""
_NEIGHBOURS = 256
_FEWEST_LEARNERS = 5
_MOST_COUNTED = 1000
"""Counting pairs takes time in the square of a history's length."""


@dataclass(frozen=True)
class Likeness:
    table: Sparse
    """Cosines of two resources' learners, in multiples of the median between consecutive steps. Columns are sorted."""
    rare: Flags
    """Too few learners took these for a low cosine to mean anything."""

    @staticmethod
    def of(histories: Histories) -> "Likeness":
        """One learner is taken off every count, since a history must not vouch for itself."""
        size = histories.resource_count
        row, step = histories.positions
        counted = histories.steps.first[step] & (histories.end[row] - step <= _MOST_COUNTED)
        used = Sparse.from_entries(row[counted], histories.steps.resource[step[counted]], 1, (len(histories), size))
        learners = used.column_sums()
        scale = np.maximum(learners - 1, 1).astype(np.float32) ** -0.5
        near = used.transposed().times(used.with_values(scale[used.columns]), _NEIGHBOURS).without_diagonal()
        others = np.rint(near.values / scale[near.columns]) - 1
        near = near.with_values(others * scale[near.columns]).where(others > 0).scaled(scale).scipy()
        cosines = Likeness(Sparse.from_scipy(near.maximum(near.T).sorted_indices()), learners < _FEWEST_LEARNERS)
        consecutive = cosines.to_earlier(histories)[:, 0]
        usual = np.median(consecutive[consecutive > 0]) if (consecutive > 0).any() else 1
        return Likeness(cosines.table.with_values(cosines.table.values / usual), cosines.rare)

    def to_earlier(self, histories: Histories) -> Floats:
        """For each of `histories.steps`, its likeness to the `REACH` steps before it, the nearest first."""
        found, table = np.zeros((len(histories.steps.resource), REACH), np.float32), self.table
        _look_up(
            histories.begin, histories.end, histories.steps.resource, table.starts, table.columns, table.values, found
        )
        return found


def strays(histories: Histories, earlier: Floats, rare: Flags, threshold: float) -> Flags:
    """The steps that are unlike all those around them. A history's last step may be the start of something new."""
    support = earlier.max(1, initial=0)
    for lag in range(1, REACH + 1):
        support[:-lag] = np.maximum(support[:-lag], earlier[lag:, lag - 1])
    support[histories.end[histories.lengths > 0] - 1] = np.inf
    return (support < threshold) & ~rare[histories.steps.resource]


@kernel
def _look_up(
    begin: Ints, end: Ints, resource: Ints, starts: Ints, columns: Ints, values: Floats, found: Floats
) -> None:
    for row in range(len(begin)):
        for step in range(begin[row], end[row]):
            first, last = starts[resource[step]], starts[resource[step] + 1]
            for lag in range(min(REACH, step - begin[row])):
                other = resource[step - 1 - lag]
                entry = first + np.searchsorted(columns[first:last], other)
                if entry < last and columns[entry] == other:
                    found[step, lag] = values[entry]
