"""The graph as a file for other tools. It holds no learner data."""

import re
from os import PathLike
from pathlib import Path

from studypath.data.output import write_csv, writing
from studypath.errors import StudypathError
from studypath.graph.knowledge import KnowledgeGraph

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
    from studypath.graph.rdf import triples, write_turtle

    write_turtle(triples(graph, graph.facts), path)


def _graphml(graph: KnowledgeGraph, path: Path) -> None:
    import networkx

    def text(value: str) -> str:
        return _NOT_IN_XML.sub(" ", value)

    drawn = networkx.MultiDiGraph()
    kinds = {id: node.kind for nodes in (graph.resources, graph.concepts, graph.entities) for id, node in nodes.items()}
    for node in {**kinds, **{end: None for fact in graph.facts for end in (fact.source, fact.target)}}:
        drawn.add_node(text(node), label=text(graph.name(node)), kind=text(kinds.get(node, "entity")))
    for number, fact in enumerate(graph.facts):
        source, relation, target = map(text, fact.triple)
        drawn.add_edge(source, target, number, relation=relation, confidence=float(fact.confidence), origin=fact.origin)
    networkx.write_graphml(drawn, path)
