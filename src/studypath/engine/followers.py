"""How many learners took one resource soon after another: the real groups that a reason may speak of."""

import numpy as np

from studypath.data.histories import Histories
from studypath.data.sparse import Sparse
from studypath.models.counts import NextSteps, summed

FEWEST_LEARNERS = 5
"""Nothing is said, or kept, about a smaller group."""
SOON = 5
"""Among the learner's next this many new resources."""


def followers(histories: Histories) -> Sparse:
    """From the earlier resource to the later. Only first steps count, so no learner counts twice."""
    (counts,) = summed(histories, _count)
    return counts.where(counts.values >= FEWEST_LEARNERS)


def _count(keep: int | None, partition: Histories, _: None) -> list[Sparse]:
    steps, size = NextSteps.of(partition), partition.resource_count
    row, resource = steps.history, steps.resource
    gaps = {gap: row[:-gap] == row[gap:] for gap in range(1, SOON + 1)}
    earlier = np.concatenate([resource[:-gap][same] for gap, same in gaps.items()])
    later = np.concatenate([resource[gap:][same] for gap, same in gaps.items()])
    return [Sparse.from_entries(earlier, later, 1, (size, size))]
