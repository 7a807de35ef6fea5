"""Which resources learners start shortly before which."""

import numpy as np

from studypath.data.histories import Histories
from studypath.data.partitions import over_partitions
from studypath.data.sparse import Sparse
from studypath.graph.relations.matrices import Matrix, counted

FEWEST_LEARNERS = 5
"""A smaller count could point to a person, so it is neither used nor shown."""
WINDOW = 4
_STEPS_AT_ONCE = 1_000_000


def started_before(histories: Histories | None, resource_count: int) -> Matrix:
    """Resources by resources: the learners who started the second within `WINDOW` new resources of the first."""
    parts = ((part, None) for part in (histories.partitions(_STEPS_AT_ONCE) if histories else ()))
    # Only sums of like size are joined, so that the largest is not copied for each part.
    sums = [counted([], [], 1, (resource_count, resource_count))]
    for counts in over_partitions(_count, resource_count, parts):
        sums.append(counts.scipy())
        while len(sums) > 1 and 2 * sums[-1].nnz >= sums[-2].nnz:
            sums.append(sums.pop() + sums.pop())
    learners: Matrix = sum(reversed(sums[:-1]), sums[-1])
    learners.data[learners.data < FEWEST_LEARNERS] = 0
    learners.eliminate_zeros()
    return learners


def _count(resource_count: int, histories: Histories, _: None) -> Sparse:
    history, step = histories.positions
    # Only first visits count, so no learner is counted twice for a pair.
    first = histories.steps.first[step] & (histories.steps.resource[step] < resource_count)
    history, resource = history[first], histories.steps.resource[step[first]]
    same = {lag: np.flatnonzero(history[lag:] == history[:-lag]) for lag in range(1, WINDOW + 1)}
    earlier, later = np.concatenate(list(same.values())), np.concatenate([at + lag for lag, at in same.items()])
    return Sparse.from_entries(resource[earlier], resource[later], 1, (resource_count, resource_count))
