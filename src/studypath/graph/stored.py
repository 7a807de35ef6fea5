"""The graph's sources to and from the store."""

from collections.abc import Sequence
from typing import Any

from studypath.graph.edits import Verdicts
from studypath.graph.facts import INFERRED, Concept, Evidence, Fact
from studypath.graph.knowledge import KnowledgeGraph, Sources
from studypath.store import Store


def authored_concept(row: Sequence[Any]) -> Concept:
    id, name, description, aliases = row
    return Concept(id, name or id, tuple(aliases or ()), description=description)


def save(store: Store, sources: Sources) -> None:
    store.replace_inferred([concept for concept in sources.concepts if concept.origin == INFERRED], sources.inferred)


def inferred_concepts(rows: Sequence[Sequence[Any]]) -> list[Concept]:
    return [Concept(id, name, tuple(aliases), *rest) for id, name, aliases, *rest in rows]


def load(store: Store) -> Sources:
    catalogue, (concepts, facts) = store.changes(0), store.inferred()
    return Sources(
        catalogue.resources,
        [*map(authored_concept, store.concepts()), *inferred_concepts(concepts)],
        catalogue.links,
        [Fact._make((*fact, tuple(Evidence(*row) for row in evidence))) for *fact, evidence in facts],
        Verdicts.of(store.edits()),
        catalogue.closed,
    )


def current(store: Store) -> KnowledgeGraph:
    return KnowledgeGraph.of(load(store))
