"""A teacher's corrections, checked against the graph and then stored. They show at once and outlive every build."""

from collections.abc import Iterable

from studypath.data.records import Edit
from studypath.data.vocabulary import canonical_relation
from studypath.errors import StudypathError
from studypath.graph.edits import CONFIRM, MERGE, REJECT, RENAME, Triple, Verdicts
from studypath.graph.facts import INFERRED, MENTIONS, RELATED_TO, SAME_AS, TEACHES
from studypath.graph.knowledge import ORDERING
from studypath.graph.reader import GraphReader
from studypath.ingest.cycles import describe
from studypath.store import Store
from studypath.store import graph as rows
from studypath.store.transaction import write_transaction

_RELATIONS = (TEACHES, MENTIONS, *ORDERING, RELATED_TO, SAME_AS)


class Cycle(StudypathError):
    def __init__(self, message: str, nodes: list[str]) -> None:
        super().__init__(message)
        self.nodes = nodes


class Editor:
    """Concepts and resources are given by id, or by any name that only one of them has.

    A caller who holds the current graph may give it, for one edit, so that it is not read again.
    """

    def __init__(self, store: Store, current: GraphReader | None = None) -> None:
        self._store, self._current = store, current

    @property
    def graph(self) -> GraphReader:
        """The graph as it stands, which is read only where it is looked at."""
        return self._current or GraphReader(self._store)

    def add(self, source: str, relation: str | None = None, target: str | None = None) -> None:
        """Add a fact, or with one argument a concept of that name. The next build finds it in the text."""
        if relation is not None or target is not None:
            self._judge(CONFIRM, source, relation, target, must_exist=False)
            return
        graph = self.graph
        self._commit(graph, [_added(graph, source)])

    def add_taught(self, name: str, resource: str) -> str:
        """Add a concept together with the fact that a resource teaches it, and give the concept's id."""
        graph = self.graph
        concept, resource = _added(graph, name), _teacher(graph, resource, TEACHES)
        self._commit(graph, [concept, Edit(CONFIRM, resource, TEACHES, concept.source)])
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
        graph = self.graph
        concept, into = _concept(graph, concept), _concept(graph, into)
        if concept == into:
            raise StudypathError(f"Both names already stand for {graph.name(into)!r}.")
        self._commit(graph, [_pin(graph, into), Edit(MERGE, concept, target=into, name=graph.name(concept))])

    def rename(self, concept: str, name: str) -> None:
        """The id stays, and the old name becomes an alias."""
        graph = self.graph
        concept, name = _concept(graph, concept), _name(name)
        called = graph.called(name).concepts.values()
        if any(one.name.casefold() == name.casefold() for one in called if one.id != concept):
            raise StudypathError(f"Another concept is called {name!r}. If the two are one, use `merge`.")
        self._commit(graph, [_pin(graph, concept), Edit(RENAME, concept, name=name)])

    def _judge(
        self, action: str, source: str, relation: str | None, target: str | None, must_exist: bool = True
    ) -> None:
        graph = self.graph
        if relation is None and target is None:
            concept = _concept(graph, source)
            self._commit(graph, [Edit(action, concept, name=graph.name(concept))])
            return
        relation, target = self._relation(relation, target), target or ""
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
        if must_exist and not graph.fact(triple):
            raise StudypathError(f"The graph has no fact {source!r} {relation} {target!r}. Use `add` for a new one.")
        found = [end for end in (source, target) if (one := graph.concept(end)) and one.origin == INFERRED]
        # A pinned entity that a later build lacks would come back as a concept.
        pins = [_pin(graph, end) for end in found if end not in graph.entities] if action == CONFIRM else []
        self._commit(graph, [*pins, Edit(action, *triple)])

    def _commit(self, graph: GraphReader, edits: list[Edit]) -> None:
        """The checks hold the write lock, so that two edits cannot contradict each other."""
        with write_transaction(self._store.database) as transaction:
            earlier = self._store.edits()
            before = graph if earlier == graph.edits else GraphReader(self._store, earlier)
            _refuse_merged(graph, before, edits)
            _refuse_cycles(before, GraphReader(self._store, [*earlier, *edits]), edits)
            rows.append(transaction.connection, rows.EDITS, edits)
            transaction.changes += 1

    def _relation(self, relation: str | None, target: str | None) -> str:
        """One of the usual ones, or any other that a build found, such as `in_key`."""
        wanted, relations = relation and target is not None and canonical_relation(relation), list(_RELATIONS)
        if wanted not in relations:
            with self._store.database.connection() as connection:
                relations += [one for one in rows.inferred_relations(connection) if one not in _RELATIONS]
        if not wanted or wanted not in relations:
            raise StudypathError(f"A fact is a source, a relation and a target. The relations: {', '.join(relations)}.")
        return wanted


def _refuse_merged(seen: GraphReader, now: GraphReader, edits: list[Edit]) -> None:
    """Two concepts that were each merged into the other would both be lost."""
    merged = now.verdicts.merged
    for node in (end for edit in edits for end in (edit.source, edit.target)):
        if node in merged and node not in seen.verdicts.merged:
            raise StudypathError(f"{seen.name(node)!r} has just been merged into another concept. Look again.")


def _refuse_cycles(before: GraphReader, after: GraphReader, edits: list[Edit]) -> None:
    """Inferred facts give way to an edit, but one that contradicts authored or confirmed facts is refused."""
    merged = after.verdicts.merged
    for relation in ORDERING:
        ends = [(edit.source, edit.target or edit.source) for edit in edits if _may_join(before, edit, relation)]
        sources, targets = ([merged.get(pair[side], pair[side]) for pair in ends] for side in (0, 1))
        if not ends or not (tangled := after.tangle(relation, sources, targets)):
            continue
        old = before.stated_cycles(relation, tangled.union(pair[0] for pair in ends))
        if len(new := after.stated_cycles(relation, tangled)) > len(old):
            cycle = next(cycle for cycle in new if cycle not in old)
            raise Cycle(cycle_refusal(map(after.name, cycle)), cycle)


def _may_join(graph: GraphReader, edit: Edit, relation: str) -> bool:
    """A new fact of the relation may, and so may a merge or a concept that comes back with its facts."""
    comes_back = edit.relation is None and edit.source not in graph.concepts
    return edit.action == MERGE or (edit.action == CONFIRM and (edit.relation == relation or comes_back))


def cycle_refusal(names: Iterable[str]) -> str:
    return f"{describe('That', list(names))}. Reject one of those links first."


def _added(graph: GraphReader, text: str) -> Edit:
    """The concept that has this name, or once had it, keeps its id."""
    name = _name(text)
    if name in graph.resources:
        raise StudypathError(f"{name!r} is the id of a resource. Give the concept another name.")
    called = graph.called(name).concepts.values()
    same = (one.id for one in called if name.casefold() in (one.name.casefold(), one.id.casefold()))
    once = (id for id, names in graph.verdicts.known_as.items() if name.casefold() in map(str.casefold, names))
    if (id := next(same, None) or next(once, name)) in graph.verdicts.merged:
        raise StudypathError(f"{name!r} is the id of a concept that was merged. Give the concept another name.")
    return Edit(CONFIRM, id, name=name)


def _teacher(graph: GraphReader, name: str, relation: str) -> str:
    if (found := graph.find(name, resource=True)) not in graph.resources:
        raise StudypathError(f"Only a resource {relation} something, and {found!r} is not one.")
    return found


def _pin(graph: GraphReader, concept: str) -> Edit:
    """Keeps a concept that an edit relies on, should a later build no longer find it."""
    return Edit(CONFIRM, concept, name=graph.name(concept))


def _concept(graph: GraphReader, name: str) -> str:
    if not graph.concept(found := graph.find(name)):
        raise StudypathError(f"{name!r} is not a concept.")
    return found


def _name(text: str) -> str:
    if not (name := " ".join(text.replace("\0", "").split())):
        raise StudypathError("A concept's name cannot be empty.")
    return name
