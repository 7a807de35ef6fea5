"""The graph's sources to and from the store."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from studypath.data.collector import collector_paused
from studypath.graph.edits import Verdicts
from studypath.graph.facts import INFERRED, Concept, Evidence, Fact
from studypath.graph.knowledge import KnowledgeGraph, Sources
from studypath.store import Store

if TYPE_CHECKING:
    from studypath.store.graph_builds import Findings


def authored_concept(row: Sequence[Any]) -> Concept:
    id, name, description, aliases = row
    return Concept(id, name or id, tuple(aliases or ()), description=description)


def inferred_concepts(rows: Sequence[Sequence[Any]]) -> list[Concept]:
    return [Concept(id, name, tuple(aliases), *rest) for id, name, aliases, *rest in rows]


def inferred_facts(rows: Sequence[Sequence[Any]]) -> list[Fact]:
    return [Fact._make((*fact, tuple(Evidence(*row) for row in evidence))) for *fact, evidence in rows]


@collector_paused()
def staged(sources: Sources) -> "Findings":
    """What a build found, compactly, to hold until `save`."""
    from studypath.store.graph_builds import Findings

    return Findings.of([concept for concept in sources.concepts if concept.origin == INFERRED], sources.inferred)


@collector_paused()
def save(store: Store, findings: "Findings") -> None:
    from studypath.store.graph_builds import publish

    publish(store.database, findings)


@collector_paused()
def load(store: Store) -> Sources:
    catalogue, (concepts, facts) = store.changes(0), store.inferred()
    return Sources(
        catalogue.resources,
        [*map(authored_concept, store.concepts()), *inferred_concepts(concepts)],
        catalogue.links,
        inferred_facts(facts),
        Verdicts.of(store.edits()),
        catalogue.closed,
    )


def current(store: Store) -> KnowledgeGraph:
    """The whole graph. `GraphReader` reads a part."""
    return KnowledgeGraph.of(load(store))
