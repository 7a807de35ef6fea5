"""A teacher's corrections, checked against the graph and then stored. They show at once and outlive every build."""

from collections.abc import Iterable
from dataclasses import replace

from studypath.data.records import Edit
from studypath.data.vocabulary import canonical_relation
from studypath.errors import StudypathError
from studypath.graph import stored
from studypath.graph.edits import CONFIRM, MERGE, REJECT, RENAME, Triple, Verdicts
from studypath.graph.facts import INFERRED, MENTIONS, RELATED_TO, SAME_AS, TEACHES
from studypath.graph.knowledge import ORDERING, KnowledgeGraph, Sources
from studypath.ingest.cycles import describe
from studypath.store import Store

_RELATIONS = (TEACHES, MENTIONS, *ORDERING, RELATED_TO, SAME_AS)


class Cycle(StudypathError):
    def __init__(self, message: str, nodes: list[str]) -> None:
        super().__init__(message)
        self.nodes = nodes


class Editor:
    """Concepts and resources are given by id, or by any name that only one of them has.

    A caller who holds the current graph may give it, for one edit, so that it is not read again.
    """

    def __init__(self, store: Store, current: tuple[Sources, KnowledgeGraph] | None = None) -> None:
        self._store, self._current = store, current

    def add(self, source: str, relation: str | None = None, target: str | None = None) -> None:
        """Add a fact, or with one argument a concept of that name. The next build finds it in the text."""
        if relation is not None or target is not None:
            self._judge(CONFIRM, source, relation, target, must_exist=False)
            return
        sources, graph = self._read()
        self._commit(sources, [_added(sources, graph, source)])

    def add_taught(self, name: str, resource: str) -> str:
        """Add a concept together with the fact that a resource teaches it, and give the concept's id."""
        sources, graph = self._read()
        concept, resource = _added(sources, graph, name), _teacher(graph, resource, TEACHES)
        self._commit(sources, [concept, Edit(CONFIRM, resource, TEACHES, concept.source)])
        return concept.source

    def confirm(self, source: str, relation: str | None = None, target: str | None = None) -> None:
        """Confirm a fact, or with one argument a concept. Confirming `same_as` merges the source into the target."""
        self._judge(CONFIRM, source, relation, target)

    def reject(self, source: str, relation: str | None = None, target: str | None = None) -> None:
        """Take a fact, or with one argument a concept and all its facts, out of the graph. `add` undoes it."""
        self._judge(REJECT, source, relation, target)

    def reject_all(self, facts: Iterable[Triple]) -> None:
        """Take several facts, given by ids, out of the graph at once."""
        self._store.add_edit(*(Edit(REJECT, *triple) for triple in facts))

    def merge(self, concept: str, into: str) -> None:
        """Make `concept` an alias of `into`, which takes over its facts."""
        sources, graph = self._read()
        concept, into = _concept(graph, concept), _concept(graph, into)
        if concept == into:
            raise StudypathError(f"Both names already stand for {graph.name(into)!r}.")
        self._commit(sources, [_pin(graph, into), Edit(MERGE, concept, target=into, name=graph.name(concept))])

    def rename(self, concept: str, name: str) -> None:
        """The id stays, and the old name becomes an alias."""
        sources, graph = self._read()
        concept, name = _concept(graph, concept), _name(name)
        if any(one.name.casefold() == name.casefold() for one in graph.concepts.values() if one.id != concept):
            raise StudypathError(f"Another concept is called {name!r}. If the two are one, use `merge`.")
        self._commit(sources, [_pin(graph, concept), Edit(RENAME, concept, name=name)])

    def _read(self) -> tuple[Sources, KnowledgeGraph]:
        if self._current:
            return self._current
        sources = stored.load(self._store)
        return sources, KnowledgeGraph.of(sources)

    def _judge(
        self, action: str, source: str, relation: str | None, target: str | None, must_exist: bool = True
    ) -> None:
        sources, graph = self._read()
        if relation is None and target is None:
            concept = _concept(graph, source)
            self._commit(sources, [Edit(action, concept, name=graph.name(concept))])
            return
        relations = _relations(sources)
        if relation is None or target is None or canonical_relation(relation) not in relations:
            raise StudypathError(f"A fact is a source, a relation and a target. The relations: {', '.join(relations)}.")
        relation = canonical_relation(relation)
        if (relation, action) == (SAME_AS, CONFIRM):
            self.merge(source, target)
            return
        if relation in (TEACHES, MENTIONS):
            source, target = _teacher(graph, source, relation), _concept(graph, target)
        else:
            # A recording has the name of its work, and is what `in_key` or `version_of` speaks of.
            source, target = graph.find(source, resource=relation not in _RELATIONS), graph.find(target)
        if source == target:
            raise StudypathError(f"Both ends of the fact are {graph.name(source)!r}.")
        triple = Verdicts().spelt(source, relation, target)
        if must_exist and not any(fact.triple == triple for fact in (*graph.facts, *graph.review)):
            raise StudypathError(f"The graph has no fact {source!r} {relation} {target!r}. Use `add` for a new one.")
        found = [end for end in (source, target) if (one := graph.concept(end)) and one.origin == INFERRED]
        # A pinned entity that a later build lacks would come back as a concept.
        pins = [_pin(graph, end) for end in found if end not in graph.entities] if action == CONFIRM else []
        self._commit(sources, [*pins, Edit(action, *triple)])

    def _commit(self, sources: Sources, edits: list[Edit]) -> None:
        """Inferred facts give way to an edit, but one that contradicts authored or confirmed facts is refused."""
        stated = replace(sources, links=[link for link in sources.links if link.relation in ORDERING], inferred=[])
        before = KnowledgeGraph.of(stated)
        after = KnowledgeGraph.of(replace(stated, verdicts=Verdicts.of([*self._store.edits(), *edits])))
        if len(after.cycles) > len(before.cycles):
            cycle = next(cycle for cycle in after.cycles if cycle not in before.cycles)
            raise Cycle(cycle_refusal(map(after.name, cycle)), cycle)
        self._store.add_edit(*edits)


def cycle_refusal(names: Iterable[str]) -> str:
    return f"{describe('That', list(names))}. Reject one of those links first."


def _relations(sources: Sources) -> list[str]:
    """The usual ones, and any other that a build found, such as `in_key`."""
    return [*_RELATIONS, *sorted({fact.relation for fact in sources.inferred}.difference(_RELATIONS))]


def _added(sources: Sources, graph: KnowledgeGraph, text: str) -> Edit:
    """The concept that has this name, or once had it, keeps its id."""
    name = _name(text)
    if name in graph.resources:
        raise StudypathError(f"{name!r} is the id of a resource. Give the concept another name.")
    same = (one.id for one in graph.concepts.values() if name.casefold() in (one.name.casefold(), one.id.casefold()))
    once = (id for id, names in sources.verdicts.known_as.items() if name.casefold() in map(str.casefold, names))
    return Edit(CONFIRM, next(same, None) or next(once, name), name=name)


def _teacher(graph: KnowledgeGraph, name: str, relation: str) -> str:
    if (found := graph.find(name, resource=True)) not in graph.resources:
        raise StudypathError(f"Only a resource {relation} something, and {found!r} is not one.")
    return found


def _pin(graph: KnowledgeGraph, concept: str) -> Edit:
    """Keeps a concept that an edit relies on, should a later build no longer find it."""
    return Edit(CONFIRM, concept, name=graph.name(concept))


def _concept(graph: KnowledgeGraph, name: str) -> str:
    if not graph.concept(found := graph.find(name)):
        raise StudypathError(f"{name!r} is not a concept.")
    return found


def _name(text: str) -> str:
    if not (name := " ".join(text.split())):
        raise StudypathError("A concept's name cannot be empty.")
    return name
