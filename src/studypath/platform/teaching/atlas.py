"""The knowledge graph at one head of the store, indexed by node and by course."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

from studypath.data.curriculum import Curriculum
from studypath.data.teaching_order import syllabuses_of
from studypath.graph import stored
from studypath.graph.curriculum import curriculum_of
from studypath.graph.editor import Editor
from studypath.graph.edits import Verdicts
from studypath.graph.facts import BROADER_THAN, PREREQUISITE_OF, RELATED_TO, SAME_AS, TEACHES, Fact
from studypath.graph.knowledge import KnowledgeGraph, Sources
from studypath.platform.errors import NotFound
from studypath.serving.live import LiveModel, Model
from studypath.store import Store

RELATIONS = (PREREQUISITE_OF, BROADER_THAN, RELATED_TO, TEACHES, SAME_AS)
"""Those that teachers see, in the order in which they are listed."""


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
        return fact.target in self or (fact.relation in (RELATED_TO, SAME_AS) and fact.source in self)


class Atlas:
    def __init__(self, store: Store, model: Model, sources: Sources) -> None:
        self.store, self.model, self.sources = store, model, sources
        self.catalogue, self.graph = model.recommender.catalogue, KnowledgeGraph.of(sources)
        self.facts, self.review = _by_node(self.graph.facts), _by_node(self.graph.review)
        self._outlines: dict[str, Outline] = {}

    def outline(self, course: str) -> Outline:
        if course not in self._outlines:
            if course not in self.catalogue.index:
                raise NotFound(f"There is no course with the id {course!r}.")
            number, last = self.catalogue.index[course], len(self.catalogue)
            parts = sorted(self.catalogue.parts.row(number), key=lambda part: (self._ranks.get(part, last), part))
            resources = {self.catalogue.ids[part]: part for part in (*parts, number)}
            concepts: dict[str, list[Fact]] = {}
            for resource in resources:
                for fact in sorted(self.taught_by(resource), key=_where_taught):
                    concepts.setdefault(fact.target, []).append(fact)
            self._outlines[course] = Outline(course, resources, concepts)
        return self._outlines[course]

    def taught_by(self, resource: str) -> list[Fact]:
        facts = self.facts.get(resource, ())
        return [fact for fact in facts if fact[:2] == (resource, TEACHES) and fact.target in self.graph.concepts]

    def teachers(self, concept: str) -> Iterator[str]:
        """The resources that teach it, or that may if the concept itself is still in doubt."""
        facts = (self.review if concept in self.graph.proposed else self.facts).get(concept, ())
        return (fact.source for fact in facts if fact.relation == TEACHES and fact.target == concept)

    @cached_property
    def curriculum(self) -> Curriculum:
        """After an edit, the model would read the whole graph again to make its own."""
        return curriculum_of(self.graph, self.catalogue)

    @cached_property
    def named(self) -> dict[str, list[str]]:
        """The concepts and resources under each case-folded name, alias and title."""
        named = defaultdict(list)
        for concept in self.graph.concepts.values():
            for name in dict.fromkeys(map(str.casefold, (concept.name, *concept.aliases))):
                named[name].append(concept.id)
        for number, id in enumerate(self.catalogue.ids):
            named[self.catalogue.name(number).casefold()].append(id)
        return dict(named)

    @cached_property
    def _ranks(self) -> dict[int, int]:
        ordered = dict.fromkeys(leaf for syllabus in syllabuses_of(self.catalogue) for leaf in syllabus)
        return {leaf: rank for rank, leaf in enumerate(ordered)}


class Atlases:
    """Keeps the atlas of the current head."""

    def __init__(self, store: Store, live: LiveModel) -> None:
        self._store, self._live = store, live
        self._lock = threading.RLock()
        self._atlas: Atlas | None = None

    def current(self) -> Atlas:
        with self._lock:
            model = self._live.current()
            if self._atlas is None or self._atlas.model.head != model.head:
                self._atlas = Atlas(self._store, model, stored.load(self._store))
            return self._atlas

    @contextmanager
    def editing(self) -> Iterator[tuple[Atlas, Editor]]:
        """For one edit. Edits take turns, so that two cannot close a cycle between them."""
        with self._lock:
            atlas = self.current()
            yield atlas, Editor(self._store, (atlas.sources, atlas.graph))
            model, before = self._live.current(), atlas.model.head
            # If this edit is all that has happened, the rest need not be read again.
            if model.head == (before.revision + 1, before.model):
                sources = replace(atlas.sources, verdicts=Verdicts.of(self._store.edits()))
                self._atlas = Atlas(self._store, model, sources)


def _by_node(facts: list[Fact]) -> dict[str, list[Fact]]:
    found = defaultdict(list)
    for fact in facts:
        if fact.relation in RELATIONS:
            found[fact.source].append(fact)
            found[fact.target].append(fact)
    return dict(found)


def _where_taught(fact: Fact) -> float:
    return min((one.start or one.page or 0 for one in fact.evidence if one.resource == fact.source), default=0)
