"""A learner's mastery of each concept."""

from collections.abc import Sequence

import numpy as np

from studypath.data.arrays import Floats
from studypath.data.catalogue import Catalogue
from studypath.data.curriculum import Curriculum
from studypath.data.records import KNOWS, LACKS, Event, Statement

MASTERED = 0.5


def mastery(
    curriculum: Curriculum, catalogue: Catalogue, events: Sequence[Event], statements: Sequence[Statement], now: float
) -> Floats:
    """From 0 to 1 for each node of the curriculum."""
    count = len(curriculum.concepts)
    levels = np.zeros(curriculum.size, np.float32)
    for event in events:
        if (resource := catalogue.index.get(event.resource or "")) is not None:
            done = 1.0 if event.progress is None else event.progress
            nodes = [count + resource, *curriculum.taught.row(resource)]
            levels[nodes] = np.maximum(levels[nodes], done)
    for statement in statements:
        if statement.stance in (KNOWS, LACKS) and statement.subject in curriculum.index:
            levels[curriculum.index[statement.subject]] = statement.stance == KNOWS
    return levels
