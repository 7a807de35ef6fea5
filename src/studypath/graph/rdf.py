"""The graph in SKOS and schema.org terms, for export and for SPARQL."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, serialize

from studypath.graph.facts import Fact
from studypath.graph.knowledge import KnowledgeGraph
from studypath.graph.terms import PREFIXES, predicate_of
from studypath.music.alignment import EXACT_MATCH


@lru_cache(1 << 16)
def term(name: str) -> NamedNode:
    prefix, _, rest = name.partition(":")
    return NamedNode(PREFIXES[prefix] + quote(rest, safe=""))


def triples(graph: KnowledgeGraph, stated: Iterable[Fact]) -> Iterator[Triple]:
    """Every node and fact. Those in `stated` are also an `rdf:Statement`, with confidence, origin and evidence."""
    links = (Triple(*_terms(fact)) for fact in graph.facts)
    return chain(_nodes(graph), links, _statements(stated))


def write_turtle(content: Iterable[Triple], path: Path) -> None:
    serialize(content, path, RdfFormat.TURTLE, prefixes=PREFIXES)


def _terms(fact: Fact) -> tuple[NamedNode, NamedNode, NamedNode]:
    return term(f"id:{fact.source}"), term(predicate_of(fact.relation)), _target(fact)


def _target(fact: Fact) -> NamedNode:
    """A match in an outside catalogue keeps its own address."""
    if fact.relation == EXACT_MATCH and fact.target.startswith(("http://", "https://")):
        with suppress(ValueError):
            return NamedNode(fact.target)
    return term(f"id:{fact.target}")


def _described(subject: Any, *pairs: tuple[str, Any]) -> Iterator[Triple]:
    for predicate, value in pairs:
        if value is not None:
            yield Triple(subject, term(predicate), Literal(value) if isinstance(value, str | float | int) else value)


def _nodes(graph: KnowledgeGraph) -> Iterator[Triple]:
    for resource in graph.resources.values():
        kind = term("schema:Course" if resource.kind == "course" else "schema:LearningResource")
        yield from _described(
            term(f"id:{resource.id}"), ("rdf:type", kind), ("schema:name", resource.title),
            ("schema:learningResourceType", resource.kind), ("schema:description", resource.description),
            ("schema:url", resource.url), ("schema:educationalLevel", resource.level),
            ("sp:seconds", resource.duration), ("schema:position", resource.position),
            *(("schema:keywords", tag) for tag in resource.tags),
            ("sp:hidden", not resource.visible or None), ("sp:members_only", resource.id in graph.closed or None),
            ("sp:opens", resource.opens), ("sp:closes", resource.closes),
        )  # fmt: skip
    for concept in graph.concepts.values():
        yield from _described(
            term(f"id:{concept.id}"), ("rdf:type", term("skos:Concept")), ("skos:prefLabel", concept.name),
            *(("skos:altLabel", alias) for alias in concept.aliases), ("skos:definition", concept.description),
            ("sp:kind", concept.kind), ("sp:confidence", concept.confidence), ("sp:origin", concept.origin),
        )  # fmt: skip
    for entity in graph.entities.values():
        yield from _described(
            term(f"id:{entity.id}"), ("rdf:type", term("schema:Person" if entity.kind == "person" else "schema:Thing")),
            ("schema:name", entity.name), *(("schema:alternateName", alias) for alias in entity.aliases),
            ("schema:description", entity.description), ("sp:kind", entity.kind),
        )  # fmt: skip


def _statements(facts: Iterable[Fact]) -> Iterator[Triple]:
    for number, fact in enumerate(facts):
        source, relation, target = _terms(fact)
        proofs = [BlankNode(f"fact{number}-{place}") for place in range(len(fact.evidence))]
        yield from _described(
            BlankNode(f"fact{number}"), ("rdf:type", term("rdf:Statement")), ("rdf:subject", source),
            ("rdf:predicate", relation), ("rdf:object", target), ("sp:confidence", fact.confidence),
            ("sp:origin", fact.origin), *(("sp:evidence", proof) for proof in proofs),
        )  # fmt: skip
        for proof, evidence in zip(proofs, fact.evidence, strict=True):
            yield from _described(
                proof, ("sp:resource", term(f"id:{evidence.resource}") if evidence.resource else None),
                ("sp:modality", evidence.modality), ("sp:second", evidence.start), ("sp:page", evidence.page),
                ("sp:bar", evidence.bar), ("schema:text", evidence.text or None),
            )  # fmt: skip
