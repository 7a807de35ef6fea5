"""One learner's mastery of each node of a curriculum."""

from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from studypath.data.arrays import Floats
from studypath.data.catalogue import Catalogue
from studypath.data.curriculum import Curriculum
from studypath.data.dataset import history_of
from studypath.data.feedback import DEFAULT_TOP_RATING
from studypath.data.histories import Histories, Said
from studypath.data.records import Event, Statement
from studypath.learner.coverage import Coverage
from studypath.learner.memory import MASTERED, remembered

__all__ = ["MASTERED", "coverage_of", "history_over", "mastery", "node_of"]

_COVERAGES: WeakKeyDictionary[Curriculum, tuple[Catalogue, Coverage]] = WeakKeyDictionary()


def mastery(
    curriculum: Curriculum, catalogue: Catalogue, events: Sequence[Event], statements: Sequence[Statement], now: float
) -> Floats:
    """From 0 to 1 for each node of the curriculum."""
    levels = np.zeros(curriculum.size, np.float32)
    if events or statements:
        history = history_over(curriculum, catalogue, events, statements)
        found = remembered(coverage_of(curriculum, catalogue), history, now).levels
        levels[found.columns] = found.values
    return levels


def history_over(
    curriculum: Curriculum, catalogue: Catalogue, events: Sequence[Event], statements: Sequence[Statement]
) -> Histories:
    """A history whose statements name nodes of the curriculum, and not those of the catalogue's graph."""
    said = [Said(stance, node_of(curriculum, catalogue, subject), time) for _, stance, subject, time in statements]
    return replace(history_of(events, (), catalogue, DEFAULT_TOP_RATING), statements={0: said})


def node_of(curriculum: Curriculum, catalogue: Catalogue, id: str) -> int:
    """-1 for an id that is neither a resource's nor a concept's."""
    resource = catalogue.index.get(id)
    return curriculum.index.get(id, -1) if resource is None else len(curriculum.concepts) + resource


def coverage_of(curriculum: Curriculum, catalogue: Catalogue) -> Coverage:
    known = _COVERAGES.get(curriculum)
    if known is None or known[0] is not catalogue:
        ties, size = curriculum.teaches, curriculum.size
        nodes = np.arange(len(curriculum.concepts), size)
        known = _COVERAGES[curriculum] = catalogue, Coverage.of(catalogue, nodes, size, ties.source, ties.target)
    return known[1]
