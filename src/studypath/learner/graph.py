"""One learner's graph over a curriculum: what they know, on what evidence, and how it hangs together."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from studypath.data.catalogue import Catalogue
from studypath.data.curriculum import Curriculum
from studypath.data.records import Event, Statement
from studypath.data.study import OPENED, STUDIES
from studypath.learner.coverage import DIRECT, Coverage
from studypath.learner.memory import MASTERED, Clues, Memory, clues_of, remembered
from studypath.learner.state import coverage_of, history_over


class Sign(NamedTuple):
    kind: str
    """studied, opened, took (where the platform logs no more than that), answered, knows or lacks."""
    node: int
    """What was studied, answered or spoken of."""
    value: float | None
    """The share that was studied, or the mark."""
    time: float | None


class LearnerGraph(NamedTuple):
    levels: dict[int, float]
    signs: dict[int, list[Sign]]
    """The evidence for each node, oldest first."""
    structure: set[tuple[int, int]]
    """Prerequisite links between mastered concepts."""
    order: set[tuple[int, int]]
    """To each mastered concept, from one that the learner mastered just before."""


def learner_graph(
    curriculum: Curriculum, catalogue: Catalogue, events: Sequence[Event], statements: Sequence[Statement], now: float
) -> LearnerGraph:
    coverage, history = coverage_of(curriculum, catalogue), history_over(curriculum, catalogue, events, statements)
    memory = remembered(coverage, history, now)
    levels = memory.levels.row(0)
    signs: dict[int, list[Sign]] = {node: [] for node in levels}
    for sign, nodes in _spoken_for(coverage, _signs(clues_of(coverage, history), catalogue.logging_depth)):
        for node in filter(signs.__contains__, nodes):
            signs[node].append(sign)
    known = {node for node, level in levels.items() if level >= MASTERED and node < len(curriculum.concepts)}
    ties = curriculum.prerequisites
    ties = ties.where(np.isin(ties.source, list(known)) & np.isin(ties.target, list(known)))
    structure = set(zip(ties.source.tolist(), ties.target.tolist(), strict=True))
    return LearnerGraph(levels, signs, structure, own_order(memory, known))


def signs_of(
    node: int, curriculum: Curriculum, catalogue: Catalogue, events: Sequence[Event], statements: Sequence[Statement]
) -> list[Sign]:
    """The evidence for one node, oldest first."""
    coverage, history = coverage_of(curriculum, catalogue), history_over(curriculum, catalogue, events, statements)
    signs = _signs(clues_of(coverage, history), catalogue.logging_depth)
    return [sign for sign, nodes in _spoken_for(coverage, signs) if node in nodes]


def own_order(memory: Memory, known: set[int]) -> set[tuple[int, int]]:
    """Of a single history."""
    pairs = zip(memory.after.tolist(), memory.levels.columns.tolist(), strict=True)
    return {(first, then) for first, then in pairs if first != then and first in known and then in known}


def _signs(clues: Clues, logging_depth: int) -> Iterator[Sign]:
    for _, node, studied, mark, time, _, stated in zip(*(column.tolist() for column in clues), strict=True):
        when = None if np.isnan(time) else time
        if stated:
            yield Sign("knows" if mark else "lacks", node, None, when)
            continue
        if studied == np.float32(OPENED):
            yield Sign("opened", node, None, when)
        elif studied:
            yield Sign("studied", node, studied, when) if logging_depth == STUDIES else Sign("took", node, None, when)
        if not np.isnan(mark):
            yield Sign("answered", node, mark, when)


def _spoken_for(coverage: Coverage, signs: Iterator[Sign]) -> Iterator[tuple[Sign, set[int]]]:
    """Each sign with what its node covers, then its wholes and what they alone teach."""

    @cache
    def covered(subject: int, partly: bool) -> set[int]:
        return {node for node, how in coverage.covers.row(subject).items() if how == DIRECT or not partly}

    for sign in signs:
        own = covered(sign.node, sign.kind == "studied" and sign.value != 1)
        yield sign, own.union(*(covered(whole, True) for whole in coverage.wholes.row(sign.node)))
