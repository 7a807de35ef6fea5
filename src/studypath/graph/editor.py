"""A teacher's corrections, checked against the graph and then stored. They show at once and outlive every build."""

from dataclasses import replace

from studypath.data.records import Edit
from studypath.data.vocabulary import canonical_relation
from studypath.errors import StudypathError
from studypath.graph import stored
from studypath.graph.edits import CONFIRM, MERGE, REJECT, RENAME, Verdicts
from studypath.graph.facts import INFERRED, MENTIONS, RELATED_TO, SAME_AS, TEACHES
from studypath.graph.knowledge import ORDERING, KnowledgeGraph, Sources
from studypath.ingest.cycles import describe
from studypath.store import Store

_RELATIONS = (TEACHES, MENTIONS, *ORDERING, RELATED_TO, SAME_AS)


class Editor:
    """Concepts and resources are given by id, or by any name that only one of them has."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, source: str, relation: str | None = None, target: str | None = None) -> None:
        """Add a fact, or with one argument a concept of that name. The next build finds it in the text."""
        if relation is not None or target is not None:
            self._judge(CONFIRM, source, relation, target, must_exist=False)
            return
        name = _name(source)
        sources, graph = self._read()
        if name in graph.resources:
            raise StudypathError(f"{name!r} is the id of a resource. Give the concept another name.")
        same = (
            one.id for one in graph.concepts.values() if name.casefold() in (one.name.casefold(), one.id.casefold())
        )
        once = (id for id, names in sources.verdicts.known_as.items() if name.casefold() in map(str.casefold, names))
        self._commit(sources, [Edit(CONFIRM, next(same, None) or next(once, name), name=name)])

    def confirm(self, source: str, relation: str | None = None, target: str | None = None) -> None:
        """Confirm a fact, or with one argument a concept. Confirming `same_as` merges the source into the target."""
        self._judge(CONFIRM, source, relation, target)

    def reject(self, source: str, relation: str | None = None, target: str | None = None) -> None:
        """Take a fact, or with one argument a concept and all its facts, out of the graph. `add` undoes it."""
        self._judge(REJECT, source, relation, target)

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
        if relation is None or target is None or canonical_relation(relation) not in _RELATIONS:
            raise StudypathError(
                f"A fact is a source, a relation and a target. The relations: {', '.join(_RELATIONS)}."
            )
        relation = canonical_relation(relation)
        if (relation, action) == (SAME_AS, CONFIRM):
            self.merge(source, target)
            return
        if relation in (TEACHES, MENTIONS):
            source, target = graph.find(source, resource=True), _concept(graph, target)
            if source not in graph.resources:
                raise StudypathError(f"Only a resource {relation} something, and {source!r} is not one.")
        else:
            source, target = graph.find(source), graph.find(target)
        if source == target:
            raise StudypathError(f"Both ends of the fact are {graph.name(source)!r}.")
        triple = Verdicts().spelt(source, relation, target)
        if must_exist and not any(fact.triple == triple for fact in (*graph.facts, *graph.review)):
            raise StudypathError(f"The graph has no fact {source!r} {relation} {target!r}. Use `add` for a new one.")
        found = [end for end in (source, target) if (one := graph.concept(end)) and one.origin == INFERRED]
        pins = [_pin(graph, end) for end in found] if action == CONFIRM else []
        self._commit(sources, [*pins, Edit(action, *triple)])

    def _commit(self, sources: Sources, edits: list[Edit]) -> None:
        """Inferred facts give way to an edit, but one that contradicts authored or confirmed facts is refused."""
        stated = replace(sources, inferred=[])
        before = KnowledgeGraph.of(stated)
        after = KnowledgeGraph.of(replace(stated, verdicts=Verdicts.of([*self._store.edits(), *edits])))
        if len(after.cycles) > len(before.cycles):
            cycle = next(cycle for cycle in after.cycles if cycle not in before.cycles)
            raise StudypathError(f"{describe('That', list(map(after.name, cycle)))}. Reject one of those links first.")
        for edit in edits:
            self._store.add_edit(edit)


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
