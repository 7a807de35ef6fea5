"""The search, the encoder and the network, on graphs small enough to solve exactly."""

from dataclasses import replace
from functools import cache
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from studypath.learner.matching.copies import edited_pairs
from studypath.learner.matching.graphs import Graph, Graphs
from studypath.learner.matching.network import Matcher
from studypath.learner.matching.search import refined
from studypath.learner.matching.training import ON_DISTANCES, trained_on_distances
from studypath.training.trainer import seeded

SEEDS = st.integers(0, 2**32).map(np.random.default_rng)
FIRST, SECOND = np.array([0]), np.array([1])


def drawn(random, size=None, weighted=False):
    size = size or random.integers(1, 6)
    upper = np.triu(random.random((size, size)) < 0.5, 1) * (random.random((size, size)) if weighted else 1)
    return Graph(np.eye(3)[random.integers(3, size=size)], upper + upper.T)


def exact(graphs, left=0, right=1):
    every = np.array(list(permutations(range(graphs.links.shape[1]))))
    return graphs.edit_costs(np.full(len(every), left), np.full(len(every), right), every).min()


@cache
def untrained():
    with seeded(0):
        return Matcher(Graphs.of([drawn(np.random.default_rng(0), 8)]))


@settings(max_examples=20)
@given(SEEDS)
def test_the_cheapest_alignment_costs_the_edit_distance_of_networkx(random):
    pair = drawn(random), drawn(random)
    theirs = [nx.from_numpy_array(graph.links) for graph in pair]
    for graph, copy in zip(pair, theirs, strict=True):
        nx.set_node_attributes(copy, dict(enumerate(graph.labels.argmax(1))), "label")
    assert exact(Graphs.of(pair)) == nx.graph_edit_distance(*theirs, node_match=dict.__eq__)


@settings(max_examples=50)
@given(SEEDS, st.booleans())
def test_the_search_solves_small_graphs_from_any_start_whatever_the_padding(random, weighted):
    pair = [drawn(random, weighted=weighted) for _ in range(2)]
    padded = Graphs.of([*pair, drawn(random, 7)])
    partners = refined(padded, FIRST, SECOND, random.permutation(7)[None])
    assert sorted(partners[0]) == list(range(7))
    assert padded.edit_costs(FIRST, SECOND, partners)[0] == pytest.approx(exact(Graphs.of(pair)), abs=1e-3)


@settings(max_examples=20)
@given(SEEDS)
def test_estimates_ignore_the_order_of_nodes_and_graphs_and_the_padding(random):
    one, other = drawn(random), drawn(random)
    shuffled = one.part(random.permutation(len(one.labels)))
    alone = untrained().compare(Graphs.of([one, other]), FIRST, SECOND).estimates[0]
    graphs = Graphs.of([one, other, shuffled, drawn(random, 8)])
    found = untrained().compare(graphs, np.array([0, 1, 2, 0]), np.array([1, 0, 1, 2]))
    assert_allclose(found.estimates, [alone, alone, alone, 0], atol=0.01)
    assert found.distances[3] == 0


@settings(max_examples=20)
@given(SEEDS)
def test_the_cost_of_a_copys_edits_bounds_the_edit_distance(random):
    graphs, left, right, distances, partners = edited_pairs([drawn(random, 5), drawn(random)], random)
    assert_allclose(graphs.links, graphs.links.mT)
    assert_allclose(np.linalg.norm(graphs.labels, axis=2), graphs.present, atol=1e-5)
    assert (partners >= 0).any(1).all()
    assert all(cost >= exact(graphs, *pair) - 1e-4 for cost, *pair in zip(distances, left, right, strict=True))


def test_the_network_learns_the_distances_of_graphs_it_has_not_seen():
    random = np.random.default_rng(0)
    graphs = Graphs.of([drawn(random, random.integers(3, 6)) for _ in range(50)])
    left, right = np.indices((50, 50)).reshape(2, -1)
    before = untrained().compare(graphs, left, right)
    truth = before.distances.reshape(50, 50)
    matcher = trained_on_distances(graphs.take(np.arange(40)), truth[:40, :40], replace(ON_DISTANCES, epochs=1))
    after = matcher.compare(graphs, left, right).estimates.reshape(50, 50)
    assert np.abs(after - truth)[40:].mean() < 0.75 * np.abs(before.estimates.reshape(50, 50) - truth)[40:].mean()
