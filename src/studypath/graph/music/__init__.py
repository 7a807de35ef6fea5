"""What the traits of scores and recordings add to the graph."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from studypath.data.records import Resource
from studypath.graph.edits import Verdicts
from studypath.graph.music.findings import add_findings
from studypath.graph.music.nodes import MusicGraph
from studypath.graph.music.ontology import add_ontology, defer_to_tables

if TYPE_CHECKING:
    from studypath.data.tables import Tables


def music_graph(tables: "Tables", resources: Sequence[Resource], verdicts: Verdicts | None = None) -> MusicGraph:
    graph = MusicGraph(tables, resources)
    if tables.traits.height:
        add_ontology(graph)
        add_findings(graph)
    if graph.nodes:
        from studypath.graph.music.alignment import align

        align(graph, verdicts or Verdicts())
        defer_to_tables(graph)
    return graph
