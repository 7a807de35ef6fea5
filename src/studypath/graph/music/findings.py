"""The readers' findings as facts."""

from studypath.graph.facts import INFERRED, PREREQUISITE_OF, Evidence, Fact
from studypath.graph.music.nodes import MusicGraph
from studypath.graph.music.ontology import key_concept
from studypath.music.findings import CONCEPT, FINDINGS, KEY, NEEDS, Finding


def add_findings(graph: MusicGraph) -> None:
    for resource, findings in graph.trait(FINDINGS).items():
        for finding in (Finding(*row) for row in findings):
            node = _node(graph, finding)
            triple = (
                (node, PREREQUISITE_OF, resource) if finding.relation == NEEDS else (resource, finding.relation, node)
            )
            evidence = Evidence(resource, finding.modality, finding.text, finding.start, bar=finding.bar)
            graph.facts.append(Fact(*triple, finding.confidence, INFERRED, (evidence,)))


def _node(graph: MusicGraph, finding: Finding) -> str:
    if finding.kind == KEY:
        return key_concept(graph, finding.name)
    return f"music:{finding.name}" if finding.kind == CONCEPT else graph.entity(finding.kind, finding.name)
