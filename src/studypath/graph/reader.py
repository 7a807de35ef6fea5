"""The graph as it stands, read from the store only around the nodes that are asked for.

It applies the rules of `knowledge.py` to those rows, so it says of a node exactly what the whole graph says.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, TypeVar

from studypath.data.records import Edit, Link
from studypath.graph import stored
from studypath.graph.edits import SYMMETRIC, Triple, Verdicts
from studypath.graph.facts import KEPT, MENTIONS, TEACHES, Concept, Fact
from studypath.graph.knowledge import BETWEEN_CONCEPTS, ORDERING, KnowledgeGraph, Sources, rejected_names, without_facts
from studypath.ingest.cycles import cycles_reached
from studypath.store import Store
from studypath.store import graph as rows
from studypath.store.catalogue import find_resources
from studypath.store.database import Connection
from studypath.store.graph_names import Names

SOURCE, TARGET, EITHER = ("source",), ("target",), ("source", "target")
"""The ends of a fact at which a node may stand."""

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class OnDemand(Generic[_Value]):
    """Like a dictionary, but `load` fills in each key as it is asked for."""

    held: dict[str, _Value]
    load: Callable[[list[str]], object]

    def __contains__(self, key: str) -> bool:
        self.load([key])
        return key in self.held

    def __getitem__(self, key: str) -> _Value:
        self.load([key])
        return self.held[key]

    def get(self, key: str, default: _Value | None = None) -> _Value | None:
        return self.held[key] if key in self else default


class GraphReader:
    """For one head of the store, since it keeps what it has read. With `edits`, those replace the stored ones."""

    def __init__(self, store: Store, edits: Sequence[Edit] | None = None) -> None:
        self._database, self._names = store.database, Names(store.database)
        self.edits = store.edits() if edits is None else edits
        self.verdicts = Verdicts.of(self.edits)
        self._things = things = KnowledgeGraph({}, {})
        self.resources, self.concepts = OnDemand(things.resources, self.load), OnDemand(things.concepts, self.load)
        self.proposed, self.entities = OnDemand(things.proposed, self.load), OnDemand(things.entities, self.load)
        self.loaded: set[str] = set()
        self._searched: dict[str, set[str]] = {relation: set() for relation in ORDERING}
        """The nodes whose cycles are known."""
        self._cut: set[Triple] = set()
        """The facts that those cycles keep out of the graph."""

    def concept(self, node: str) -> Concept | None:
        return self.load([node]).concept(node)

    def name(self, node: str) -> str:
        return self.load([node]).name(node)

    def about(self, name: str) -> list[Fact]:
        return self.around([self.find(name)]).facts

    def fact(self, triple: Triple) -> Fact | None:
        """In the graph or in the review queue."""
        source, relation, target = triple
        # A concept that others need has more facts than one that needs it.
        graph = (
            self.around([target], [relation], TARGET)
            if relation in ORDERING
            else self.around([source], [relation], SOURCE)
        )
        return next((fact for fact in (*graph.facts, *graph.review) if fact.triple == triple), None)

    def find(self, name: str, resource: bool = False) -> str:
        """As `KnowledgeGraph.find`."""
        if name in self.resources or (self.concept(name) and not resource):
            return name
        if (called := self.called(name)).knows(name):
            return called.find(name, resource)
        return replace(self._only(self._names.nearby(name)), facts=self.around([name]).facts).find(name)

    def called(self, name: str) -> KnowledgeGraph:
        """A graph without facts that holds all things with this id, name, alias or title, and maybe a few others."""
        folded = name.casefold()
        return self._only([name, folded, name.upper(), *self._names.bearers(name), *self._renamed.get(folded, ())])

    def namesakes(self, concepts: Collection[str]) -> list[str]:
        """All that a rejection of these concepts may keep out of the graph."""
        known_as, merged = self.verdicts.known_as, self.verdicts.merged
        with self._database.connection() as connection:
            names = [alias for one in _concepts(connection, concepts) for alias in one.aliases]
        names += (name for id in concepts for name in known_as[merged.get(id, id)])
        return [node for name in names for node in self._names.bearers(name)]

    def load(self, nodes: Iterable[str]) -> KnowledgeGraph:
        """A graph without facts that holds at least these things. Asking for many at once saves queries."""
        if not (new := {node for node in nodes if node not in self.loaded}):
            return self._things
        ids = self._with_absorbed(new)
        with self._database.connection() as connection:
            resources, concepts = find_resources(connection, list(ids)), _concepts(connection, ids)
            doubtful = {one.id for one in concepts if one.confidence < 1}
            linked = _linked_as_concepts(connection, doubtful | ids.difference(resources, (one.id for one in concepts)))
        judged = {id: self.verdicts.concepts[id] for id in ids if id in self.verdicts.concepts}
        links, verdicts = [Link(id, TEACHES, id) for id in linked], replace(self.verdicts, concepts=judged)
        found = without_facts(Sources(list(resources.values()), concepts, links, [], verdicts), self._barred_names)
        for name in ("resources", "concepts", "proposed", "entities", "rejected"):
            getattr(self._things, name).update(getattr(found, name))
        self.loaded |= new
        return self._things

    def around(
        self, nodes: Iterable[str], relations: Sequence[str] = (), ends: Sequence[str] = EITHER
    ) -> KnowledgeGraph:
        """A graph of the facts that have one of the nodes at one of the `ends`, and one of the relations, if any."""
        wanted, read = set(nodes), (*relations, TEACHES) if MENTIONS in relations else relations
        both = not relations or any(relation in SYMMETRIC for relation in relations)
        sources = self._sources(wanted, read, EITHER if both else ends)
        triples = _triples(sources)
        for relation in ORDERING:
            self._cut_cycles(relation, [triple for triple in triples if triple[1] == relation])
        verdicts = replace(sources.verdicts, facts=sources.verdicts.facts | dict.fromkeys(triples & self._cut, False))
        graph = self._graph(replace(sources, verdicts=verdicts), triples)

        def asked(fact: Fact) -> bool:
            return (not relations or fact.relation in relations) and any(getattr(fact, end) in wanted for end in ends)

        return replace(graph, facts=list(filter(asked, graph.facts)), review=list(filter(asked, graph.review)))

    def tangle(self, relation: str, sources: Iterable[str], targets: Iterable[str]) -> set[str]:
        """The nodes of every cycle that a fact from one of the sources to one of the targets might lie on."""
        return cycles_reached(sources, targets, lambda nodes, up: self._pairs(relation, nodes, up), ())[0]

    def stated_cycles(self, relation: str, nodes: set[str]) -> list[list[str]]:
        """Those that authored or confirmed facts would close among these nodes."""
        sources = replace(self._among(relation, nodes), inferred=[])
        return self._graph(sources, _triples(sources)).cycles

    def _cut_cycles(self, relation: str, triples: list[Triple]) -> None:
        searched = self._searched[relation]
        if unsure := [triple for triple in triples if triple[0] not in searched and triple[2] not in searched]:
            sources, _, targets = zip(*unsure, strict=True)
            tangled, seen = cycles_reached(
                sources, targets, lambda nodes, up: self._pairs(relation, nodes, up), searched
            )
            if tangled:
                among = self._among(relation, tangled)
                graph = self._graph(among, stated := _triples(among))
                self._cut |= stated.difference(fact.triple for fact in (*graph.facts, *graph.review))
            searched |= seen

    def _pairs(self, relation: str, nodes: set[str], up: bool) -> list[tuple[str, str]]:
        """The ends of all that any source has said to lead to these nodes, or from them, whatever became of it."""
        (end,), ids, merged = TARGET if up else SOURCE, self._with_absorbed(nodes), self.verdicts.merged
        pairs = [triple[::2] for triple in self._judged(nodes, [relation], [end])]
        with self._database.connection() as connection:
            for table in rows.LINKS, _SURE_FACTS:
                pairs += rows.select_at(connection, table, "source, target", end, ids, [relation])
        return [(merged.get(source, source), merged.get(target, target)) for source, target in pairs]

    def _among(self, relation: str, nodes: set[str]) -> Sources:
        sources, spelt = self._sources(nodes, [relation], SOURCE), self.verdicts.spelt
        judged = {triple: yes for triple, yes in sources.verdicts.facts.items() if triple[2] in nodes}
        links = [link for link in sources.links if spelt(*link[:3])[2] in nodes]
        inferred = [fact for fact in sources.inferred if spelt(*fact.triple)[2] in nodes]
        return Sources([], [], links, inferred, replace(sources.verdicts, facts=judged))

    def _sources(self, nodes: set[str], relations: Sequence[str], ends: Sequence[str]) -> Sources:
        ids = self._with_absorbed(nodes)
        with self._database.transaction() as connection:
            # The index of links by source begins with the relation.
            linking = relations or rows.link_relations(connection)
            links = rows.read_at(connection, rows.LINKS, ends, ids, linking)
            inferred = rows.read_at(connection, rows.INFERRED_FACTS, ends, ids, relations)
        verdicts = replace(self.verdicts, facts=self._judged(nodes, relations, ends))
        return Sources([], [], list(map(Link._make, links)), stored.inferred_facts(inferred), verdicts)

    def _graph(self, sources: Sources, triples: set[Triple]) -> KnowledgeGraph:
        return self.load(end for triple in triples for end in triple[::2]).with_facts(sources)

    def _only(self, nodes: Iterable[str]) -> KnowledgeGraph:
        ids = list(dict.fromkeys(id for node in nodes for id in (node, self.verdicts.merged.get(node, node))))
        things = self.load(ids)

        def only(held: dict[str, _Value]) -> dict[str, _Value]:
            return {id: held[id] for id in ids if id in held}

        proposed, entities = only(things.proposed), only(things.entities)
        return KnowledgeGraph(only(things.resources), only(things.concepts), proposed=proposed, entities=entities)

    def _with_absorbed(self, nodes: set[str]) -> set[str]:
        return nodes.union(*(self.verdicts.absorbed.get(node, ()) for node in nodes))

    def _judged(self, nodes: set[str], relations: Sequence[str], ends: Sequence[str]) -> dict[Triple, bool]:
        """The verdicts on those facts, in their order."""
        found = sorted({one for end in ends for node in nodes for one in self._judged_at.get((end, node), ())})
        return {triple: self.verdicts.facts[triple] for _, triple in found if not relations or triple[1] in relations}

    @cached_property
    def _judged_at(self) -> dict[tuple[str, str], list[tuple[int, Triple]]]:
        found: dict[tuple[str, str], list[tuple[int, Triple]]] = {}
        for rank, triple in enumerate(self.verdicts.facts):
            for key in zip(EITHER, triple[::2], strict=True):
                found.setdefault(key, []).append((rank, triple))
        return found

    @cached_property
    def _renamed(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for id, names in self.verdicts.known_as.items():
            for name in (id, *names):
                found.setdefault(name.casefold(), []).append(id)
        return found

    @cached_property
    def _barred_names(self) -> set[str]:
        with self._database.connection() as connection:
            rejected = _concepts(connection, [id for id, kept in self.verdicts.concepts.items() if not kept])
        return rejected_names(self.verdicts, rejected)


_SURE_FACTS = rows.INFERRED_FACTS._replace(condition=f"{rows.INFERRED_FACTS.condition} AND confidence >= {KEPT}")


def _triples(sources: Sources) -> set[Triple]:
    spelt = sources.verdicts.spelt
    linked = (spelt(link.source, link.relation, link.target) for link in sources.links)
    return {*sources.verdicts.facts, *linked, *(spelt(*fact.triple) for fact in sources.inferred)}


def _concepts(connection: Connection, ids: Collection[str]) -> list[Concept]:
    authored, found = (
        rows.read_at(connection, one, ["id"], ids) for one in (rows.AUTHORED_CONCEPTS, rows.INFERRED_CONCEPTS)
    )
    return [*map(stored.authored_concept, authored), *stored.inferred_concepts(found)]


def _linked_as_concepts(connection: Connection, ids: Collection[str]) -> list[str]:
    ends = {"source": BETWEEN_CONCEPTS, "target": (TEACHES, *BETWEEN_CONCEPTS)}
    found = (rows.select_at(connection, rows.LINKS, f"DISTINCT {end}", end, ids, ends[end]) for end in ends)
    return [id for part in found for (id,) in part]
