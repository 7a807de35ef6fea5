"""The knowledge graph at one head of the store, indexed by node and by course."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from studypath.data.teaching_order import syllabus_of
from studypath.graph.editor import Editor
from studypath.graph.edits import SYMMETRIC
from studypath.graph.facts import BROADER_THAN, PREREQUISITE_OF, RELATED_TO, SAME_AS, TEACHES, Fact
from studypath.graph.knowledge import ORDERING
from studypath.graph.reader import SOURCE, TARGET, GraphReader, OnDemand
from studypath.platform.errors import NotFound
from studypath.serving.live import LiveModel, Model
from studypath.store import Store
from studypath.store.graph import BUILD_IN_USE

RELATIONS = (PREREQUISITE_OF, BROADER_THAN, RELATED_TO, TEACHES, SAME_AS)
"""Those that teachers see, in the order in which they are listed."""

_HELD = 100_000
"""An atlas that has read more nodes than this is begun afresh."""

ByNode = dict[str, list[Fact]]


@dataclass(frozen=True, eq=False)
class Outline:
    """One course, whoever is looking."""

    course: str
    resources: dict[str, int]
    """The course and its parts, each with its number in the catalogue. Lessons come first, in teaching order."""
    concepts: dict[str, list[Fact]]
    """In the order in which they are first taught, each with the facts that say so."""

    def __contains__(self, node: str) -> bool:
        return node in self.resources or node in self.concepts

    def concerns(self, fact: Fact) -> bool:
        """What a course needs is its own affair, whereas what needs the course is another's."""
        if fact.relation == TEACHES:
            return fact.source in self.resources
        return fact.target in self or (fact.relation in SYMMETRIC and fact.source in self)


class Atlas:
    """It reads the store as courses and nodes are asked for, and keeps what it has read."""

    def __init__(self, store: Store, model: Model) -> None:
        self.store, self.model, self.catalogue = store, model, model.recommender.catalogue
        self.graph = GraphReader(store)
        self.facts: OnDemand[list[Fact]] = OnDemand({}, self._load_facts)
        """All those at either end of which a node stands."""
        self._teachers: dict[str, list[str]] = {}
        self._taught: dict[str, list[Fact]] = {}
        self._outlines: dict[str, Outline] = {}
        self._concerns: dict[str, tuple[ByNode, ByNode]] = {}

    def outline(self, course: str) -> Outline:
        if course not in self._outlines:
            if course not in self.catalogue.index:
                raise NotFound(f"There is no course with the id {course!r}.")
            number = self.catalogue.index[course]
            parts = [*syllabus_of(self.catalogue, number), *sorted(self.catalogue.parts.row(number)), number]
            resources = {self.catalogue.ids[part]: part for part in parts}
            self._load_taught(resources)
            concepts: dict[str, list[Fact]] = {}
            for resource in resources:
                for fact in sorted(self.taught_by(resource), key=_where_taught):
                    concepts.setdefault(fact.target, []).append(fact)
            self._outlines[course] = Outline(course, resources, concepts)
        return self._outlines[course]

    def concerning(self, outline: Outline) -> tuple[ByNode, ByNode]:
        """The facts that concern a course, and those that await review."""
        if outline.course not in self._concerns:
            nodes, around = (*outline.concepts, *outline.resources), self.graph.around
            parts = (
                around(nodes, ORDERING, TARGET),
                around(nodes, SYMMETRIC),
                around(outline.resources, [TEACHES], SOURCE),
            )
            facts, review = ([fact for part in parts for fact in getattr(part, name)] for name in ("facts", "review"))
            self.load_teachers(end for fact in (*facts, *review) for end in fact.triple[::2] if end not in outline)
            self._concerns[outline.course] = _by_node(facts), _by_node(review)
        return self._concerns[outline.course]

    def taught_by(self, resource: str) -> list[Fact]:
        self._load_taught([resource])
        return self._taught[resource]

    def teachers(self, concept: str) -> list[str]:
        """The resources that teach it, or that may if the concept itself is still in doubt."""
        self.load_teachers([concept])
        return self._teachers[concept]

    def load_teachers(self, concepts: Iterable[str]) -> None:
        if found := {concept: list[str]() for concept in concepts if concept not in self._teachers}:
            graph = self.graph.around(found, [TEACHES], TARGET)
            for fact in (*graph.facts, *(fact for fact in graph.review if fact.target in graph.proposed)):
                found[fact.target].append(fact.source)
            self._teachers |= found

    def named(self, name: str) -> list[str]:
        """The concepts and resources with this name, alias or title, in any letter case."""
        graph, folded, catalogue = self.graph.called(name), name.casefold(), self.catalogue
        concepts = [id for id, one in graph.concepts.items() if folded in map(str.casefold, (one.name, *one.aliases))]
        numbers = sorted(catalogue.numbers(graph.resources).tolist())
        return concepts + [catalogue.ids[number] for number in numbers if catalogue.name(number).casefold() == folded]

    def _load_taught(self, resources: Iterable[str]) -> None:
        if found := {resource: list[Fact]() for resource in resources if resource not in self._taught}:
            graph = self.graph.around(found, [TEACHES], SOURCE)
            for fact in graph.facts:
                found[fact.source] += [fact] * (fact.target in graph.concepts)
            self._taught |= found

    def _load_facts(self, nodes: list[str]) -> None:
        if new := [node for node in nodes if node not in self.facts.held]:
            found = _by_node(self.graph.around(new, RELATIONS).facts)
            self.facts.held.update({node: found.get(node, []) for node in new})


class Atlases:
    """Keeps the atlas of the current head."""

    def __init__(self, store: Store, live: LiveModel) -> None:
        self._store, self._live = store, live
        self._lock = threading.RLock()
        self._atlas: Atlas | None = None
        self._build = 0

    def current(self) -> Atlas:
        with self._lock:
            model, atlas = self._live.current(), self._atlas
            # A build's graph comes into use a moment before its model does.
            with self._store.database.connection() as connection:
                build = connection.value(BUILD_IN_USE)
            if not atlas or (atlas.model.head, self._build) != (model.head, build) or len(atlas.graph.loaded) > _HELD:
                atlas = self._atlas = Atlas(self._store, model)
                self._build = build
            return atlas

    @contextmanager
    def editing(self) -> Iterator[tuple[Atlas, Editor]]:
        """For one edit. Edits take turns, so that each is judged by what the last one left."""
        with self._lock:
            atlas = self.current()
            yield atlas, Editor(self._store, atlas.graph)


def _by_node(facts: list[Fact]) -> ByNode:
    found = defaultdict(list)
    for fact in facts:
        found[fact.source].append(fact)
        found[fact.target].append(fact)
    return dict(found)


def _where_taught(fact: Fact) -> float:
    return min((one.start or one.page or 0 for one in fact.evidence if one.resource == fact.source), default=0)
