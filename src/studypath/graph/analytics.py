"""The shape of a graph: what is central, what belongs together, which courses overlap, and what is missing."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from studypath.data.arrays import Ints
from studypath.data.catalogue import Catalogue
from studypath.data.records import Link
from studypath.data.sparse import Sparse, tf_idf
from studypath.graph.facts import BROADER_THAN, MENTIONS, PREREQUISITE_OF, RELATED_TO, TEACHES
from studypath.graph.knowledge import KnowledgeGraph

_CLOSEST = 10


class Overlap(NamedTuple):
    first: str
    second: str
    similarity: float
    shared: list[str]
    """The concepts that count most towards it."""


def centrality(graph: KnowledgeGraph) -> dict[str, float]:
    """PageRank of the concepts, highest first. Rank flows to prerequisites, to broader concepts and both ways between
    related ones, and restarts at concepts as often as they are taught."""
    import networkx

    flow = networkx.DiGraph()
    flow.add_nodes_from(graph.concepts)
    for fact in graph.facts:
        if fact.source in flow and fact.target in flow:
            flow.add_edge(fact.target, fact.source, weight=fact.confidence)
            if fact.relation not in (PREREQUISITE_OF, BROADER_THAN):
                flow.add_edge(fact.source, fact.target, weight=fact.confidence)
    taught = Counter(fact.target for fact in graph.facts if fact.relation == TEACHES)
    ranks = networkx.pagerank(flow, personalization={concept: 1 + taught[concept] for concept in flow}, max_iter=500)
    return dict(sorted(ranks.items(), key=lambda item: -item[1]))


def communities(graph: KnowledgeGraph) -> list[list[str]]:
    """Louvain groups of concepts that are linked or taught together: the largest first, each by centrality."""
    import networkx

    nodes = {node: number for number, node in enumerate({**graph.concepts, **graph.resources})}
    ties: Any = networkx.Graph()
    ties.add_weighted_edges_from(
        (nodes[fact.source], nodes[fact.target], fact.confidence)
        for fact in graph.facts
        if fact.relation in (TEACHES, PREREQUISITE_OF, BROADER_THAN, RELATED_TO)
        and fact.source in nodes
        and fact.target in nodes
    )
    group_of = {
        node: number
        for number, group in enumerate(networkx.community.louvain_communities(ties, seed=0))
        for node in group
    }
    groups: dict[int, list[str]] = {}
    for concept in centrality(graph):
        if nodes[concept] in group_of:
            groups.setdefault(group_of[nodes[concept]], []).append(concept)
    return sorted((group for group in groups.values() if len(group) > 1), key=len, reverse=True)


def course_similarity(graph: KnowledgeGraph) -> list[Overlap]:
    """Each course with its closest others, by the TF-IDF cosine of what they and their parts teach. Closest first."""
    links = [Link(*fact.triple, fact.confidence) for fact in graph.facts if fact.relation in (TEACHES, "part_of")]
    catalogue = Catalogue().updated(list(graph.resources.values()), links)
    courses = np.flatnonzero(catalogue.courses)
    taught = catalogue.node_matrix().times(catalogue.graph.matrix(TEACHES))
    vectors = course_profiles(catalogue, taught, courses)
    closest = vectors.times(vectors.transposed(), _CLOSEST + 1).without_diagonal()
    overlaps = {}
    for first in range(len(courses)):
        for second, cosine in closest.row(first).items():
            if (second, first) not in overlaps:
                names = [catalogue.graph.nodes[node] for node in most_shared(vectors, first, second)]
                pair = catalogue.ids[courses[first]], catalogue.ids[courses[second]]
                overlaps[first, second] = Overlap(*pair, min(cosine, 1.0), names)
    return sorted(overlaps.values(), key=lambda overlap: -overlap.similarity)


def course_profiles(catalogue: Catalogue, taught: Sparse, courses: Ints) -> Sparse:
    """A unit row for each course, from a matrix of resources by the concepts that they teach."""
    held = taught.take(courses) + catalogue.parts.take(courses).with_values(1).times(taught)
    return tf_idf(held.with_values(np.log1p(held.values)))


def most_shared(profiles: Sparse, first: int, second: int) -> list[int]:
    """The five columns that count most towards the similarity of two rows."""
    own = profiles.row(first)
    shared = {node: weight * own[node] for node, weight in profiles.row(second).items() if node in own}
    return sorted(shared, key=lambda node: -shared[node])[:5]


def untaught(graph: KnowledgeGraph) -> list[str]:
    """The concepts that no visible resource teaches. Those that are most needed or mentioned come first."""
    hidden = {resource.id for resource in graph.resources.values() if not resource.visible}
    taught = {fact.target for fact in graph.facts if fact.relation == TEACHES and fact.source not in hidden}
    needed = Counter(fact.source for fact in graph.facts if fact.relation == PREREQUISITE_OF)
    mentioned = Counter(fact.target for fact in graph.facts if fact.relation == MENTIONS)
    gaps = (concept for concept in graph.concepts if concept not in taught)
    return sorted(gaps, key=lambda concept: (-needed[concept], -mentioned[concept]))
