"""The knowledge map, and one concept of it."""

from dataclasses import dataclass

import numpy as np

from studypath.data.arrays import Floats, Ints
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
    inside = np.append(chosen, catalogue.parts.take(chosen).columns)
    taught = np.unique(outlook.teaches(outlook.lookups.teaching.of_all(count + inside)).target)
    wanted = np.union1d(np.flatnonzero(levels > 0), taught) if course is None else taught
    homes = np.full(count, -1, np.int32)
    if course is None:
        own = outlook.lookups.taught_by.of_all(wanted)
        if everything or not len(wanted):
            wanted, homes = np.flatnonzero(outlook.nameable[:count]), _usual_homes(outlook).copy()
        _settle(homes, outlook, own, inside)
    wanted = wanted[outlook.nameable[wanted]]
    drawn = _most_telling(wanted, levels[wanted], homes[wanted] + 1)
    ids, names = outlook.standing.curriculum.concepts, outlook.standing.curriculum.names
    titles = {home: catalogue.name(home) for home in np.unique(homes[drawn]).tolist() if home >= 0}
    nodes = [
        MapNode(ids[node], names[node], round(level, 4), state_of(level), titles.get(home))
        for node, level, home in zip(drawn.tolist(), levels[drawn].tolist(), homes[drawn].tolist(), strict=True)
    ]
    courses = [outlook.listing(one) for one in begun.tolist()]
    return KnowledgeMap(nodes, _edges(outlook, drawn), mastery_counts(levels[wanted]), courses)


def mastery_counts(levels: Floats) -> dict[State, int]:
    mastered, touched = int((levels >= MASTERED).sum()), int((levels > 0).sum())
    return {"mastered": mastered, "learning": touched - mastered, "new": len(levels) - touched}


def concept_detail(outlook: Outlook, concept: str) -> ConceptDetail:
    standing, lookups = outlook.standing, outlook.lookups
    node = standing.curriculum.index.get(concept)
    if node is None or not outlook.nameable[node]:
        raise NotFound(f"There is no concept with the id {concept!r}.")
    ties = surest_first(outlook.teaches(lookups.taught_by.unsorted(node)))
    onward = surest_first(outlook.prerequisites(lookups.needed_by.unsorted(node)))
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
        needs=outlook.topics(outlook.needs(node)[:_MOST_LINKED]),
        leads_to=outlook.topics(onward.target[:_MOST_LINKED]),
    )


def _begun(outlook: Outlook) -> Ints:
    catalogue, steps = outlook.standing.catalogue, outlook.standing.history.steps
    used = steps.resource[steps.strength > 0]
    reached = np.unique(np.concatenate([used, catalogue.wholes.take(used).columns]))
    return reached[catalogue.courses[reached] & outlook.visible[reached]]


def _most_telling(nodes: Ints, levels: Floats, courses: Ints) -> Ints:
    """Course by course, since a few concepts of each of thousands of courses would show nothing. Course 0 is none."""
    size = np.bincount(courses)
    present, touched = np.flatnonzero(size), levels > 0
    order = present[np.lexsort((-size[present] * (present > 0), ~np.isin(present, courses[touched])))]
    rank = np.zeros(len(size), np.int32)
    rank[order] = np.arange(len(order))
    near = np.flatnonzero(touched | (rank[courses] <= size[order].cumsum().searchsorted(MOST_CONCEPTS)))
    return nodes[near[np.lexsort((rank[courses[near]], -levels[near]))[:MOST_CONCEPTS]]]


def _usual_homes(outlook: Outlook) -> Ints:
    """Of every concept, for a learner who has begun no course."""
    derived = outlook.library.sight(outlook.visible).derived
    if __name__ not in derived:
        homes = np.full(outlook.first_resource, -1, np.int32)
        _settle(homes, outlook, np.arange(len(outlook.library.curriculum.teaches)), homes[:0])
        derived[__name__] = homes
    return derived[__name__]


def _settle(homes: Ints, outlook: Outlook, rows: Ints, preferred: Ints) -> None:
    """Sets the home of each concept in these rows of `teaches`: the course of its surest teacher, or -1."""
    catalogue, ties = outlook.standing.catalogue, outlook.teaches(rows)
    courses, wholes = catalogue.courses & outlook.visible, catalogue.wholes
    teachers = ties.source - outlook.first_resource
    course = np.where(courses[teachers], teachers, -1)
    tie, entry = wholes.entries(teachers)
    held = courses[wholes.columns[entry]]
    course[tie[held]] = wholes.columns[entry[held]]
    merit = 8.0 * (course >= 0) + 4 * ~ties.inferred + 2 * np.isin(teachers, preferred) + ties.confidence
    best = np.zeros(len(homes))
    np.maximum.at(best, ties.target, merit)
    surest = merit == best[ties.target]
    homes[ties.target[surest]] = course[surest]


def _edges(outlook: Outlook, drawn: Ints) -> list[MapEdge]:
    ids, links = outlook.standing.curriculum.concepts, outlook.prerequisites(outlook.lookups.needing.of_all(drawn))
    links = links.where(np.isin(links.source, drawn))
    rows = zip(links.source.tolist(), links.target.tolist(), links.inferred.tolist(), strict=True)
    return [MapEdge(ids[source], ids[target], inferred) for source, target, inferred in rows]
