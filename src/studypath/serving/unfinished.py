"""What a learner has started and may want to continue."""

import numpy as np

from studypath.data.arrays import Flags
from studypath.data.catalogue import Catalogue
from studypath.data.histories import Histories
from studypath.data.rollup import FINISHED, ROUNDING, rolled_up


def has_partial_work(history: Histories, catalogue: Catalogue) -> bool:
    """Without a step that stopped short, or one on a part of something, nothing is unfinished."""
    resource, starts = history.steps.resource, catalogue.wholes.starts
    return bool((history.steps.progress < 1).any() or (starts[resource + 1] > starts[resource]).any())


def unfinished(history: Histories, catalogue: Catalogue, offered: Flags) -> dict[int, float]:
    """Progress by resource, the latest first. Resources that the learner was against, or has left, are left out.

    A course must be past the mark that finishes a lesson, since its last tenth may be a whole lesson.
    """
    steps = rolled_up(history, catalogue, offered).steps
    latest = len(steps.resource) - 1 - np.sort(np.unique(steps.resource[::-1], return_index=True)[1])
    resource, progress = steps.resource[latest], steps.progress[latest]
    limit = np.where(catalogue.courses[resource], FINISHED + ROUNDING, FINISHED - ROUNDING)
    kept = (progress < limit) & (steps.strength[latest] > 0) & (steps.membership[latest] >= 0)
    return dict(zip(resource[kept].tolist(), progress[kept].astype(float).round(4).tolist(), strict=True))
