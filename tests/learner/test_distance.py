import networkx as nx
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from studypath.data.records import Link, Resource
from studypath.learner.coverage import Coverage
from studypath.learner.distance import Distances, ResourceGraphs, distances
from studypath.learner.graph import own_order
from studypath.learner.memory import remembered
from tests.schools import dataset_of, histories_of, videos

CONCEPTS = "ABCDE"


def measured(links, taken, resources=None):
    """The distances to each resource by id, and the learner's own order."""
    catalogue = dataset_of(resources=resources or videos(4), links=links).catalogue
    coverage, names = Coverage.of_catalogue(catalogue), catalogue.graph.nodes
    memory = remembered(coverage, histories_of(catalogue, taken))
    found = distances(ResourceGraphs.of(catalogue, coverage), coverage, memory, np.arange(len(catalogue))[None])
    order = {(names[first], names[then]) for first, then in own_order(memory, set(memory.levels.row(0)))}
    return {id: Distances(*(counts[0, place] for counts in found)) for place, id in enumerate(catalogue.ids)}, order


def graph_of(concepts, edges):
    graph = nx.DiGraph()
    graph.add_nodes_from((concept, {"name": concept}) for concept in concepts)
    graph.add_edges_from((*edge, {"name": edge}) for edge in edges if set(edge) <= concepts)
    return graph


def unless_same(first, second):
    return 0 if first == second else 2


@settings(max_examples=40)
@given(
    st.lists(st.sets(st.sampled_from(CONCEPTS), max_size=3), min_size=4, max_size=4),
    st.sets(st.sampled_from([(a, b) for a in CONCEPTS for b in CONCEPTS if a < b])),
    st.lists(st.integers(0, 3), max_size=3),
)
def test_it_equals_the_search_of_networkx(taught, prerequisites, taken):
    links = [Link(f"v{n}", "teaches", concept) for n, own in enumerate(taught) for concept in sorted(own)]
    links += [Link(first, "prerequisite_of", then) for first, then in sorted(prerequisites)]
    found, order = measured(links, [f"v{n}" for n in taken])
    known = {concept for n in taken for concept in taught[n]}
    learner = graph_of(known, prerequisites | order)
    searched = nx.graph_edit_distance(
        learner, graph_of(taught[0], prerequisites), node_subst_cost=unless_same, edge_subst_cost=unless_same
    )
    assert found["v0"].edits == searched
    assert 0 <= found["v0"].relative <= 1
    assert found["v0"].missing == len({first for first, then in prerequisites if then in taught[0]} - taught[0] - known)


def test_the_learners_own_order_gives_edges():
    links = [Link(f"v{n}", "teaches", concept) for n, concept in enumerate("ABC")]
    assert measured(links, ["v2", "v0", "v2", "v1"])[1] == {("C", "A"), ("A", "B")}


def test_one_of_a_group_is_enough():
    links = [Link(f"v{n}", "teaches", concept) for n, concept in enumerate("ABCD")]
    links += [Link(first, "prerequisite_of", "D", group=group) for first, group in zip("ABC", "xxy", strict=True)]
    missing = [measured(links, taken)[0]["v3"].missing for taken in ([], ["v0"], ["v0", "v1"], ["v1", "v2"])]
    assert missing == [2, 1, 1, 0]


def test_a_lesson_needs_what_its_course_needs_and_a_course_supplies_its_own_lessons():
    links = [Link("v1", "part_of", "c"), Link("v2", "part_of", "c")]
    links += [Link("v0", "prerequisite_of", "c"), Link("v1", "prerequisite_of", "v2")]
    found, _ = measured(links, [], [*videos(3), Resource("c", "course")])
    assert {id: one.missing for id, one in found.items()} == {"v0": 0, "v1": 1, "v2": 2, "c": 1}


def test_the_cost_prefers_what_is_new_to_a_repeat_and_that_to_what_comes_too_early():
    links = [Link(f"v{n}", "teaches", concept) for n, concept in enumerate("AABC")]
    found, _ = measured([*links, Link("A", "prerequisite_of", "B"), Link("B", "prerequisite_of", "C")], ["v0"])
    assert found["v1"].edits == 0
    assert found["v2"].cost < found["v1"].cost < found["v3"].cost
