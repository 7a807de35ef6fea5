"""The graph that a query runs on: what one caller may see, with inverse relations added."""

from collections.abc import Container, Iterator
from itertools import chain
from pathlib import Path

from pyoxigraph import Triple

from studypath.data.collector import collector_paused
from studypath.data.segments import TEXT
from studypath.data.withholding import is_deck, public_description
from studypath.graph.facts import AUTHORED, INFERRED, TEACHES, Concept, Evidence, Fact
from studypath.graph.knowledge import KnowledgeGraph
from studypath.graph.rdf import term, triples
from studypath.graph.terms import INVERSES, predicate_of
from studypath.search.sparql.sections import write_sections


@collector_paused()
def write_view(graph: KnowledgeGraph, shown: Container[str], unspoken: Container[tuple[str, str]], path: Path) -> None:
    """`shown` holds the ids of resources and concepts. `unspoken` pairs a resource with what only its notes teach."""
    seen = _restricted(graph, shown, unspoken)
    stated = (fact for fact in seen.facts if fact.origin != AUTHORED or fact.evidence)
    write_sections(chain(triples(seen, stated), _inverses(seen)), path)


def _restricted(graph: KnowledgeGraph, shown: Container[str], unspoken: Container[tuple[str, str]]) -> KnowledgeGraph:
    hidden = {id for id in chain(graph.resources, graph.concepts) if id not in shown}
    # An entity goes with the resources that lead to it, as a concept does with those that teach it.
    ends = [pair for fact in graph.facts for pair in ((fact.source, fact.target), (fact.target, fact.source))]
    linked = [(one, end) for one, end in ends if one in graph.resources and end not in graph.resources]
    linked = [(one, end) for one, end in linked if end not in graph.concepts]
    hidden |= {end for _, end in linked} - {end for one, end in linked if one not in hidden}

    def in_notes(evidence: Evidence) -> bool:
        resource = graph.resources.get(evidence.resource or "")
        return evidence.modality == TEXT and bool(evidence.page and resource and is_deck(resource))

    def facts() -> Iterator[Fact]:
        for fact in graph.facts:
            if fact.source in hidden or fact.target in hidden:
                continue
            proofs = [one for one in fact.evidence if one.resource not in hidden and not in_notes(one)]
            unfounded = fact.origin == INFERRED and fact.evidence and not proofs
            if not unfounded and (fact.relation != TEACHES or (fact.source, fact.target) not in unspoken):
                # A quotation may come from an answer, and a sentence may name hidden resources. Places are kept.
                yield fact._replace(evidence=tuple(one._replace(text="") for one in proofs if one.resource))

    def named(nodes: dict[str, Concept]) -> dict[str, Concept]:
        """A description that a build found is a quotation too."""
        kept = (node for node in nodes.values() if node.id not in hidden)
        return {node.id: node if node.origin == AUTHORED else node._replace(description=None) for node in kept}

    resources = (resource for resource in graph.resources.values() if resource.id not in hidden)
    return KnowledgeGraph(
        {one.id: one._replace(description=public_description(one) or None) for one in resources},
        named(graph.concepts),
        list(facts()),
        entities=named(graph.entities),
    )


def _inverses(graph: KnowledgeGraph) -> Iterator[Triple]:
    for fact in graph.facts:
        if inverse := INVERSES.get(predicate_of(fact.relation)):
            yield Triple(term(f"id:{fact.target}"), term(inverse), term(f"id:{fact.source}"))
