"""Which steps are stray clicks: unlike those around them, and on a resource that draws no more such steps than any."""

from dataclasses import dataclass, replace

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, kernel
from studypath.data.histories import Histories
from studypath.data.sparse import Sparse
from studypath.models.neural.updsr.settings import Settings

REACH = 3
"""A step is compared with this many on each side, so that one stray click does not take its neighbours with it."""
LIKELY = 0.5
_NEIGHBOURS = 256
_MOST_COUNTED = 1000
"""Counting all pairs takes time in the square of a history's length."""
_QUIET_SHARE = 0.25
"""Stray clicks fall on every resource. On this share of them, they are taken to be all the lone steps there are."""


@dataclass(frozen=True)
class Likeness:
    table: Sparse
    """Cosines of two resources' learners, in multiples of the median between consecutive steps. Columns are sorted."""
    doubt: Floats
    """For each resource, the chance that a lone step on it is a stray click. Lone is unlike all steps around it."""

    @staticmethod
    def blank(resources: int) -> "Likeness":
        return Likeness(Sparse.from_entries([], [], 0, (resources, resources)), np.zeros(resources, np.float32))

    @staticmethod
    def of(histories: Histories, settings: Settings) -> "Likeness":
        size, step = histories.resource_count, histories.positions[1]
        cosines = replace(Likeness.blank(size), table=_cosines(histories, settings.likeness == "nearby"))
        earlier = cosines.to_earlier(histories)
        usual = np.median(earlier[earlier[:, 0] > 0, 0]) if earlier[:, 0].any() else 1
        resource = histories.steps.resource
        lone = np.bincount(resource[lone_steps(histories, earlier / usual, settings.threshold)], minlength=size)
        by_chance = np.quantile(lone[np.unique(resource[step])], _QUIET_SHARE) if len(step) else 0
        # With a standard deviation to spare, as the counts are Poisson.
        doubt = np.minimum((by_chance + np.sqrt(by_chance)) / np.maximum(lone, 1), 1)
        doubt = doubt if settings.spare else np.ones(size)
        return Likeness(cosines.table.with_values(cosines.table.values / usual), doubt.astype(np.float32))

    def to_earlier(self, histories: Histories) -> Floats:
        """For each of `histories.steps`, its likeness to the `REACH` steps before it, the nearest first."""
        found, table = np.zeros((len(histories.steps.resource), REACH), np.float32), self.table
        _look_up(
            histories.begin, histories.end, histories.steps.resource, table.starts, table.columns, table.values, found
        )
        return found


def lone_steps(histories: Histories, earlier: Floats, threshold: float) -> Flags:
    """Which of `histories.steps` have others around them, and are unlike them all."""
    support = earlier.max(1, initial=0)
    for lag in range(1, REACH + 1):
        support[:-lag] = np.maximum(support[:-lag], earlier[lag:, lag - 1])
    row, step = histories.positions
    lone = np.zeros(len(support), bool)
    lone[step] = (support[step] < threshold) & (histories.lengths[row] > 1)
    return lone


def _cosines(histories: Histories, nearby: bool) -> Sparse:
    """One learner is taken off every count, since a history must not vouch for itself."""
    row, step = histories.positions
    counted = histories.steps.first[step] & (nearby | (histories.end[row] - step <= _MOST_COUNTED))
    shape = len(histories), histories.resource_count
    used = Sparse.from_entries(row[counted], histories.steps.resource[step[counted]], 1, shape)
    shared = _close_together(histories) if nearby else used.transposed().times(used, _NEIGHBOURS)
    scale = np.maximum(used.column_sums() - 1, 1) ** -0.5
    cosines = shared.with_values((shared.values - 1) * scale[shared.columns]).where(shared.values > 1)
    strongest = cosines.without_diagonal().scaled(scale).pruned(_NEIGHBOURS).scipy()
    return Sparse.from_scipy(strongest.maximum(strongest.T).sorted_indices())


def _close_together(histories: Histories) -> Sparse:
    """How many learners took each two resources within `REACH` steps of each other."""
    size = histories.resource_count
    row, step = histories.positions
    resource, pairs = histories.steps.resource[step].astype(np.int64), []
    for lag in range(1, REACH + 1):
        same = row[lag:] == row[:-lag]
        one, other = resource[lag:][same], resource[:-lag][same]
        pairs.append((row[lag:][same] * size + np.minimum(one, other)) * size + np.maximum(one, other))
    keys = np.sort(np.concatenate(pairs))
    distinct = keys[np.diff(keys, prepend=-1) != 0] % size**2
    counts = Sparse.from_entries(distinct // size, distinct % size, 1, (size, size))
    return counts + counts.transposed()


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
