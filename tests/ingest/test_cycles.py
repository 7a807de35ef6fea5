from itertools import pairwise

import networkx
from hypothesis import given, settings
from hypothesis import strategies as st

from studypath.ingest.cycles import AcyclicLinks, describe, near_cycles


@settings(max_examples=200)
@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), min_size=10, max_size=60))
def test_exactly_the_links_that_close_a_cycle_are_refused(pairs):
    links, graph = AcyclicLinks(), networkx.DiGraph()
    graph.add_nodes_from(range(12))
    for source, target in pairs:
        cycle = links.add(str(source), str(target))
        assert bool(cycle) == (source == target or networkx.has_path(graph, target, source))
        if cycle:
            assert (cycle[0], cycle[1], cycle[-1]) == (str(source), str(target), str(source))
            assert all(graph.has_edge(int(a), int(b)) for a, b in pairwise(cycle[1:]))
        else:
            graph.add_edge(source, target)


def test_order_survives_many_insertions_at_one_place():
    links = AcyclicLinks([("0", "end")])
    for step in range(1, 300):
        assert links.add(str(step), "end") is None
        assert links.add(str(step - 1), str(step)) is None
    assert len(links.add("299", "0")) == 301


def test_a_long_cycle_is_named_by_its_ends():
    links = AcyclicLinks(pairwise(map(str, range(50_000))))
    assert describe("part_of", links.add("49999", "0")) == (
        "part_of would close a cycle: 49999 -> 0 -> 1 -> 2 -> 3 -> 4 -> (49992 more) -> 49997 -> 49998 -> 49999"
    )


@given(st.lists(st.tuples(st.sampled_from("abcdefg"), st.sampled_from("abcdefg")), max_size=14))
def test_the_nodes_near_cycles_are_those_between_two_nodes_on_one(pairs):
    closure = networkx.transitive_closure(networkx.DiGraph(pairs))
    looped = set(networkx.nodes_with_selfloops(closure))
    between = {node for node in closure if looped & set(closure.pred[node]) and looped & set(closure.succ[node])}
    assert near_cycles(pairs) == between
