"""Which resources learners start shortly before which."""

import numpy as np

from studypath.data.histories import Histories
from studypath.graph.relations.matrices import Matrix, counted

FEWEST_LEARNERS = 5
"""A smaller count could point to a person, so it is neither used nor shown."""
WINDOW = 4
_STEPS_AT_ONCE = 1_000_000


def started_before(histories: Histories | None, resource_count: int) -> Matrix:
    """Resources by resources: the learners who started the second within `WINDOW` new resources of the first."""
    shape = resource_count, resource_count
    learners = counted([], [], 1, shape)
    for part in histories.partitions(_STEPS_AT_ONCE) if histories else ():
        history, step = part.positions
        # Only first visits count, so no learner is counted twice for a pair.
        first = part.steps.first[step] & (part.steps.resource[step] < resource_count)
        history, resource = history[first], part.steps.resource[step[first]]
        for lag in range(1, WINDOW + 1):
            same = np.flatnonzero(history[lag:] == history[:-lag])
            learners += counted(resource[same], resource[same + lag], 1, shape)
    learners.data[learners.data < FEWEST_LEARNERS] = 0
    learners.eliminate_zeros()
    return learners
