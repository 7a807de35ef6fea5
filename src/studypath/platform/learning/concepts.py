"""The knowledge map, and one concept of it."""

from dataclasses import dataclass

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints
from studypath.learner.state import MASTERED
from studypath.platform.errors import NotFound
from studypath.platform.learning.outlook import Listing, Outlook, State, Topic, known, state_of, surest_first
from studypath.serving.learners import Evidence, evidence_for

MOST_CONCEPTS = 5000
_MOST_TEACHERS, _MOST_LINKED = 8, 24


@dataclass(frozen=True)
class MapNode:
    id: str
    label: str
    level: float
    state: State
    group: str | None
    """The title of a course that teaches it."""


@dataclass(frozen=True)
class MapEdge:
    source: str
    target: str
    inferred: bool


@dataclass(frozen=True)
class KnowledgeMap:
    nodes: list[MapNode]
    """At most 5,000: the best known first, then the rest of their courses, then the largest courses."""
    edges: list[MapEdge]
    """From a prerequisite to what needs it."""
    counts: dict[State, int]
    """Of all the concepts in scope, drawn or not."""
    courses: list[Listing]
    """Those that the learner has begun."""


@dataclass(frozen=True)
class Place(Listing):
    """A resource, and where in it a concept is taught."""

    start: float | None
    page: int | None


@dataclass(frozen=True)
class ConceptDetail(Topic):
    description: str | None
    evidence: list[Evidence]
    taught_in: list[Place]
    needs: list[Topic]
    leads_to: list[Topic]


def knowledge_map(outlook: Outlook, course: str | None = None, everything: bool = False) -> KnowledgeMap:
    """Of one course, of everything, or else of the learner's own courses. One who has none gets everything."""
    catalogue, count = outlook.standing.catalogue, outlook.first_resource
    levels = outlook.standing.mastery[:count]
    begun = _begun(outlook)
    chosen = begun if course is None else np.array([outlook.number(course)])
    inside = np.zeros(len(catalogue), bool)
    inside[chosen] = inside[catalogue.parts.take(chosen).columns] = True
    wanted = levels > 0 if course is None else np.zeros(count, bool)
    wanted[outlook.teaches.target[inside[outlook.teaches.source - count]]] = True
    if course is None and (everything or not wanted.any()):
        wanted[:] = True
    wanted &= outlook.nameable[:count]

    homes = _homes(outlook, inside) if course is None else np.full(count, -1)
    drawn = _most_telling(outlook, np.flatnonzero(wanted), homes)
    ids, names = outlook.standing.curriculum.concepts, outlook.standing.curriculum.names
    nodes = [
        MapNode(ids[node], names[node], round(level, 4), state_of(level), catalogue.name(home) if home >= 0 else None)
        for node, level, home in zip(drawn.tolist(), levels[drawn].tolist(), homes[drawn].tolist(), strict=True)
    ]
    courses = [outlook.listing(one) for one in begun.tolist()]
    return KnowledgeMap(nodes, _edges(outlook, drawn), mastery_counts(levels[wanted]), courses)


def mastery_counts(levels: Floats) -> dict[State, int]:
    mastered, touched = int((levels >= MASTERED).sum()), int((levels > 0).sum())
    return {"mastered": mastered, "learning": touched - mastered, "new": len(levels) - touched}


def concept_detail(outlook: Outlook, concept: str) -> ConceptDetail:
    standing, links = outlook.standing, surest_first(outlook.prerequisites)
    node = standing.curriculum.index.get(concept)
    if node is None or not outlook.nameable[node]:
        raise NotFound(f"There is no concept with the id {concept!r}.")
    ties = surest_first(outlook.teaches.where(outlook.teaches.target == node))
    places = [
        Place(**vars(outlook.listing(int(source) - outlook.first_resource)), start=known(start), page=int(page) or None)
        for source, start, page in zip(ties.source[:_MOST_TEACHERS], ties.start, ties.page, strict=False)
    ]
    with outlook.library.store.database.connection() as connection:
        described = connection.rows("SELECT description FROM concepts WHERE id = ?", (concept,))
    return ConceptDetail(
        **vars(outlook.topic(node)),
        description=described[0][0] if described else None,
        evidence=evidence_for(standing, node),
        taught_in=places,
        needs=outlook.topics(links.source[links.target == node][:_MOST_LINKED]),
        leads_to=outlook.topics(links.target[links.source == node][:_MOST_LINKED]),
    )


def _begun(outlook: Outlook) -> Ints:
    catalogue, steps = outlook.standing.catalogue, outlook.standing.history.steps
    used = steps.resource[steps.strength > 0]
    reached = np.unique(np.concatenate([used, catalogue.wholes.take(used).columns]))
    return reached[catalogue.courses[reached] & outlook.visible[reached]]


def _most_telling(outlook: Outlook, nodes: Ints, homes: Ints) -> Ints:
    """Course by course, since a few concepts of each of thousands of courses would show nothing."""
    levels, courses = outlook.standing.mastery[nodes], homes[nodes] + 1
    begun, size = np.bincount(courses, levels)[courses] > 0, np.bincount(courses)[courses] * (courses > 0)
    return nodes[np.lexsort((courses, -size, ~begun, -levels))[:MOST_CONCEPTS]]


def _homes(outlook: Outlook, preferred: Flags) -> Ints:
    """For each concept, the course of its surest teacher, or -1."""
    catalogue, ties = outlook.standing.catalogue, outlook.teaches
    courses, wholes = catalogue.courses & outlook.visible, catalogue.wholes
    course_of = np.where(courses, np.arange(len(catalogue)), -1)
    held = courses[wholes.columns]
    course_of[wholes.rows[held]] = wholes.columns[held]
    teachers = ties.source - outlook.first_resource
    best_last = np.lexsort((ties.confidence, preferred[teachers], ~ties.inferred, course_of[teachers] >= 0))
    homes = np.full(outlook.first_resource, -1)
    homes[ties.target[best_last]] = course_of[teachers[best_last]]
    return homes


def _edges(outlook: Outlook, drawn: Ints) -> list[MapEdge]:
    ids, links = outlook.standing.curriculum.concepts, outlook.prerequisites
    links = links.where(np.isin(links.source, drawn) & np.isin(links.target, drawn))
    rows = zip(links.source.tolist(), links.target.tolist(), links.inferred.tolist(), strict=True)
    return [MapEdge(ids[source], ids[target], inferred) for source, target, inferred in rows]
