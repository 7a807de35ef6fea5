"""A course's graph: as a picture, as lists, and one concept at a time."""

from dataclasses import dataclass

from studypath.graph.edits import Verdicts
from studypath.graph.facts import INFERRED, PREREQUISITE_OF, TEACHES, Fact
from studypath.platform.errors import NotFound
from studypath.platform.learning.concepts import MOST_CONCEPTS
from studypath.platform.teaching.evidence import Link, with_evidence
from studypath.platform.teaching.scope import Scope, Thing

_OUTSIDE = "From outside this course"
_ONE_ISLAND, _MOST_LINKS = 60, 60


@dataclass(frozen=True)
class CourseNode:
    id: str
    label: str
    in_course: bool
    group: str | None
    """The module or lesson in which it is first taught. Null in a small graph."""


@dataclass(frozen=True)
class CourseEdge:
    source: str
    target: str
    relation: str
    inferred: bool


@dataclass(frozen=True)
class CourseGraph:
    nodes: list[CourseNode]
    """At most 5,000: the course's concepts in teaching order, then those from elsewhere that they need."""
    edges: list[CourseEdge]
    concepts: int
    """How many the course teaches, drawn or not."""


@dataclass(frozen=True)
class CourseConcept(Thing):
    aliases: list[str]
    origin: str
    taught_in: list[Thing]
    shared: bool
    """Another teacher's course relies on it, so only an administrator may rename or merge it."""


@dataclass(frozen=True)
class ConceptLinks(CourseConcept):
    links: list[Link]
    """The first 60 of those that concern the course."""
    more: int


def course_graph(scope: Scope) -> CourseGraph:
    graph, own = scope.atlas.graph, scope.outline.concepts
    needs = [fact for fact in scope.facts if fact.relation == PREREQUISITE_OF and fact.target in own]
    groups = {concept: _home(scope, facts[0].source) for concept, facts in own.items()}
    groups |= {fact.source: _OUTSIDE for fact in needs if fact.source not in own and fact.source in graph.concepts}
    several = len(groups) > _ONE_ISLAND and len(set(groups.values())) > 1
    drawn = dict(list(groups.items())[:MOST_CONCEPTS])
    nodes = [CourseNode(id, graph.name(id), id in own, group if several else None) for id, group in drawn.items()]
    edges = [
        CourseEdge(fact.source, fact.target, fact.relation, fact.origin == INFERRED)
        for fact in needs
        if fact.source in drawn and fact.target in drawn
    ]
    return CourseGraph(nodes, edges, len(own))


def concepts_matching(scope: Scope, words: str) -> list[str]:
    return [id for id in scope.outline.concepts if _matches(scope, id, words)]


def facts_matching(scope: Scope, relation: str | None, words: str) -> list[Fact]:
    return [
        fact
        for fact in scope.facts
        if relation in (None, fact.relation)
        and (_matches(scope, fact.source, words) or _matches(scope, fact.target, words))
    ]


def course_concepts(scope: Scope, ids: list[str]) -> list[CourseConcept]:
    scope.atlas.facts.load(ids)
    scope.atlas.load_teachers(ids)
    return [course_concept(scope, id) for id in ids]


def course_concept(scope: Scope, id: str) -> CourseConcept:
    concept = scope.atlas.graph.concepts.get(id)
    if concept is None or not scope.nameable(id):
        raise NotFound(f"There is no concept with the id {id!r}.")
    lessons = [scope.thing(fact.source) for fact in scope.outline.concepts.get(id, ())]
    return CourseConcept(
        **vars(scope.thing(id)), aliases=list(concept.aliases), origin=concept.origin, taught_in=lessons,
        shared=scope.shared(id),
    )  # fmt: skip


def concept_links(scope: Scope, id: str) -> ConceptLinks:
    concept = course_concept(scope, id)
    facts = sorted(filter(scope.shows, scope.atlas.facts[id]), key=lambda f: (f.relation != TEACHES, f.target != id))
    links = with_evidence(scope, facts[:_MOST_LINKS])
    return ConceptLinks(**vars(concept), links=links, more=len(facts) - len(links))


def one_link(scope: Scope, source: str, relation: str, target: str) -> Link:
    """In the graph or in the review queue."""
    fact = scope.atlas.graph.fact(Verdicts().spelt(source, relation, target))
    if not fact or not scope.shows(fact):
        raise NotFound("This course has no such link. Somebody may have changed it since the page was opened.")
    return with_evidence(scope, [fact])[0]


def _matches(scope: Scope, node: str, words: str) -> bool:
    if not words:
        return True
    graph = scope.atlas.graph
    names = graph.name(node), *(graph.concepts[node].aliases if node in graph.concepts else ())
    return any(words.casefold() in name.casefold() for name in names)


def _home(scope: Scope, lesson: str) -> str:
    """The title of the largest part of the course that holds the lesson."""
    catalogue, inside = scope.atlas.catalogue, scope.outline.resources
    wholes = [whole for whole in catalogue.wholes.row(inside[lesson]) if catalogue.ids[whole] in inside]
    modules = (whole for whole in wholes if whole != inside[scope.course])
    return catalogue.name(min(modules, key=lambda whole: len(catalogue.wholes.row(whole)), default=inside[lesson]))
