"""The graph as a file for other tools. It holds no learner data."""

import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any
from urllib.parse import quote

from studypath.data.output import write_csv, writing
from studypath.errors import StudypathError
from studypath.graph.facts import BROADER_THAN, MENTIONS, RELATED_TO, TEACHES
from studypath.graph.knowledge import KnowledgeGraph

_PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "schema": "https://schema.org/",
    "sp": "urn:studypath:term:",
    "id": "urn:studypath:id:",
}
_STANDARD_TERMS = {
    TEACHES: "schema:teaches",
    MENTIONS: "schema:mentions",
    "part_of": "schema:isPartOf",
    RELATED_TO: "skos:related",
    # In SKOS, "A narrower B" says that B is the narrower one.
    BROADER_THAN: "skos:narrower",
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def export(graph: KnowledgeGraph, path: str | PathLike[str]) -> None:
    """The extension chooses the format: .csv, .ttl or .graphml."""
    path = Path(path)
    writers = {".csv": _csv, ".ttl": _turtle, ".graphml": _graphml}
    if path.suffix.lower() not in writers:
        raise StudypathError(f"{path} must end in one of: {', '.join(writers)}.")
    with writing(path):
        writers[path.suffix.lower()](graph, path)


def _csv(graph: KnowledgeGraph, path: Path) -> None:
    import polars as pl

    text = pl.String()
    schema = pl.Schema({"source": text, "relation": text, "target": text, "confidence": pl.Float64(), "origin": text})
    rows = [(*fact.triple, round(fact.confidence, 4), fact.origin) for fact in graph.facts]
    write_csv(pl.DataFrame(rows, schema, orient="row"), path)


def _turtle(graph: KnowledgeGraph, path: Path) -> None:
    from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, serialize

    def term(name: str) -> NamedNode:
        prefix, _, rest = name.partition(":")
        return NamedNode(_PREFIXES[prefix] + quote(rest, safe=""))

    def described(subject: Any, *pairs: tuple[str, Any]) -> Iterator[Triple]:
        for predicate, value in pairs:
            if value is not None:
                yield Triple(
                    subject, term(predicate), Literal(value) if isinstance(value, str | float | int) else value
                )

    def triples() -> Iterator[Triple]:
        for resource in graph.resources.values():
            kind = term("schema:Course" if resource.kind == "course" else "schema:LearningResource")
            yield from described(
                term(f"id:{resource.id}"), ("rdf:type", kind), ("schema:name", resource.title),
                ("schema:learningResourceType", resource.kind),
            )  # fmt: skip
        for concept in graph.concepts.values():
            yield from described(
                term(f"id:{concept.id}"), ("rdf:type", term("skos:Concept")), ("skos:prefLabel", concept.name),
                *(("skos:altLabel", alias) for alias in concept.aliases), ("skos:definition", concept.description),
                ("sp:kind", concept.kind), ("sp:confidence", concept.confidence), ("sp:origin", concept.origin),
            )  # fmt: skip
        for number, fact in enumerate(graph.facts):
            source, target = term(f"id:{fact.source}"), term(f"id:{fact.target}")
            relation = term(_STANDARD_TERMS.get(fact.relation, f"sp:{fact.relation}"))
            yield Triple(source, relation, target)
            proofs = [BlankNode(f"fact{number}-{place}") for place in range(len(fact.evidence))]
            yield from described(
                BlankNode(f"fact{number}"), ("rdf:type", term("rdf:Statement")), ("rdf:subject", source),
                ("rdf:predicate", relation), ("rdf:object", target), ("sp:confidence", fact.confidence),
                ("sp:origin", fact.origin), *(("sp:evidence", proof) for proof in proofs),
            )  # fmt: skip
            for proof, evidence in zip(proofs, fact.evidence, strict=True):
                yield from described(
                    proof, ("sp:resource", evidence.resource and term(f"id:{evidence.resource}")),
                    ("sp:modality", evidence.modality), ("sp:second", evidence.start), ("sp:page", evidence.page),
                    ("schema:text", evidence.text),
                )  # fmt: skip

    serialize(triples(), path, RdfFormat.TURTLE, prefixes=_PREFIXES)


def _graphml(graph: KnowledgeGraph, path: Path) -> None:
    import networkx

    def text(value: str) -> str:
        return _NOT_IN_XML.sub(" ", value)

    drawn = networkx.MultiDiGraph()
    kinds = {node.id: node.kind for nodes in (graph.resources, graph.concepts) for node in nodes.values()}
    for node in {**kinds, **{end: None for fact in graph.facts for end in (fact.source, fact.target)}}:
        drawn.add_node(text(node), label=text(graph.name(node)), kind=text(kinds.get(node, "entity")))
    for number, fact in enumerate(graph.facts):
        source, relation, target = map(text, fact.triple)
        drawn.add_edge(source, target, number, relation=relation, confidence=float(fact.confidence), origin=fact.origin)
    networkx.write_graphml(drawn, path)
