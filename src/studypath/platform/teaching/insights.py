"""The class as a heat map, the concepts that hold it back, and the course's place among others."""

from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from studypath.data.arrays import Flags
from studypath.data.curriculum import Curriculum
from studypath.data.sparse import Sparse
from studypath.graph import analytics
from studypath.graph.facts import PREREQUISITE_OF
from studypath.graph.knowledge import KnowledgeGraph
from studypath.platform.teaching.atlas import Outline
from studypath.platform.teaching.classes import ClassMastery
from studypath.platform.teaching.scope import Scope, Thing

Order = Literal["name", "behind", "ahead"]

_COMPARED, _NEEDED = 10, 0.5
_COMMUNITIES: WeakKeyDictionary[Outline, list[list[str]]] = WeakKeyDictionary()


@dataclass(frozen=True)
class ClassColumn:
    id: str
    name: str
    mean: float
    """Over the whole class."""
    mastered: int


@dataclass(frozen=True)
class ClassRow:
    learner: str
    mastered: int
    """Of all the course's concepts."""
    levels: list[float]
    """From 0 to 1 for each column."""


@dataclass(frozen=True)
class Bottleneck:
    id: str
    name: str
    stuck: int
    """Learners who have begun it, or something that needs it, and have not mastered it."""
    mastered: int
    dependants: int
    """The course's concepts that rest on it, directly or not."""


@dataclass(frozen=True)
class Compared:
    id: str
    title: str
    similarity: list[float]
    """To each of the courses listed, in their order, from 0 to 1."""
    shared: list[str]
    """The names of the concepts that most tie it to the first."""


def learners_in_order(mastery: ClassMastery, order: Order, words: str) -> list[int]:
    rows = mastery.by_name
    if order != "name":
        rows = rows[np.argsort(mastery.levels.row_sums()[rows] * (1 if order == "behind" else -1), kind="stable")]
    return [row for row in rows.tolist() if words.casefold() in mastery.learners[row].casefold()]


def class_columns(scope: Scope, mastery: ClassMastery, columns: slice) -> list[ClassColumn]:
    found = zip(
        mastery.concepts[columns], mastery.means[columns].tolist(), mastery.mastered.column_sums()[columns], strict=True
    )
    return [ClassColumn(id, scope.atlas.graph.name(id), round(mean, 4), int(count)) for id, mean, count in found]


def class_row(mastery: ClassMastery, row: int, columns: slice) -> ClassRow:
    levels = mastery.levels.row(row)
    shown = [round(levels.get(column, 0.0), 4) for column in range(len(mastery.concepts))[columns]]
    return ClassRow(mastery.learners[row], int(mastery.mastered.lengths[row]), shown)


def bottlenecks(scope: Scope, mastery: ClassMastery) -> list[Bottleneck]:
    """The worst first: by the learners who are stuck, weighted by the logarithm of what rests on the concept."""
    if not mastery.levels.lengths.any():
        return []
    column = {concept: number for number, concept in enumerate(mastery.concepts)}
    needs = [
        (column[fact.source], column[fact.target])
        for fact in scope.facts
        if fact.relation == PREREQUISITE_OF and fact.source in column and fact.target in column
    ]
    first, then = np.array([*needs, *((one, one) for one in column.values())]).T
    reached = mastery.levels.times(Sparse.from_entries(then, first, 1, (len(column), len(column))))
    mastered = mastery.mastered.column_sums().astype(int)
    stuck, dependants = np.bincount(reached.columns, minlength=len(column)) - mastered, _dependants(needs, len(column))
    # What only the course as a whole teaches is mastered last by everyone, which says nothing.
    overall = np.array([all(fact.source == scope.course for fact in scope.outline.concepts[one]) for one in column])
    stuck[overall & ~overall.all()] = 0
    worst = np.argsort(-stuck * np.log2(2 + np.array(dependants)), kind="stable")[: np.count_nonzero(stuck)].tolist()
    name = scope.atlas.graph.name
    return [
        Bottleneck(id := mastery.concepts[one], name(id), int(stuck[one]), int(mastered[one]), dependants[one])
        for one in worst
    ]


def communities(scope: Scope) -> list[list[Thing]]:
    """Groups of the course's concepts that are linked or taught together. Each begins with its most central."""
    outline, graph = scope.outline, scope.atlas.graph
    if outline not in _COMMUNITIES:
        facts = [fact for fact in scope.facts if fact.source in outline and fact.target in outline]
        # The course itself would tie all that it teaches into one group.
        lessons = {id: graph.resources[id] for id in outline.resources if id != outline.course}
        own = KnowledgeGraph(lessons, {id: graph.concepts[id] for id in outline.concepts}, facts)
        _COMMUNITIES[outline] = analytics.communities(own)
    return [list(map(scope.thing, group)) for group in _COMMUNITIES[outline]]


def similar_courses(scope: Scope) -> list[Compared]:
    """The course and its nine closest, by what they teach and build on. Only what the teacher may see counts."""
    catalogue, curriculum = scope.atlas.catalogue, scope.atlas.model.curriculum()
    own = scope.outline.resources[scope.course]
    courses = np.array([own, *(one for one in np.flatnonzero(catalogue.courses & scope.visible) if one != own)])
    profiles = analytics.course_profiles(catalogue, _covered(curriculum, scope.visible), courses)
    cosines = profiles.take(np.zeros(1, int)).times(profiles.transposed()).row(0)
    chosen = [0, *sorted((row for row in cosines if row), key=lambda row: -cosines[row])][:_COMPARED]
    few = profiles.take(np.array(chosen)).scipy()
    return [
        Compared(
            catalogue.ids[courses[row]], catalogue.name(courses[row]), [round(min(one, 1.0), 4) for one in similarity],
            [curriculum.names[concept] for concept in analytics.most_shared(profiles, 0, row)],
        )
        for row, similarity in zip(chosen, (few @ few.T).toarray().tolist(), strict=True)
    ]  # fmt: skip


def _covered(curriculum: Curriculum, visible: Flags) -> Sparse:
    """Resources by concepts: what each teaches, and at a lower weight what that needs."""
    count, ties = len(curriculum.concepts), curriculum.prerequisites
    ties = ties.where((ties.source < count) & (ties.target < count))
    ties = ties.where(curriculum.known_from(visible)[ties.source])
    needs = Sparse.from_entries(ties.target, ties.source, _NEEDED * ties.confidence, (count, count))
    taught = curriculum.taught.where(visible[curriculum.taught.rows])
    return taught + taught.times(needs)


def _dependants(needs: list[tuple[int, int]], count: int) -> list[int]:
    later: dict[int, list[int]] = {}
    for first, then in needs:
        later.setdefault(first, []).append(then)
    bits = [0] * count
    for concept in TopologicalSorter(later).static_order():
        for then in later.get(concept, ()):
            bits[concept] |= bits[then] | 1 << then
    return [one.bit_count() for one in bits]
