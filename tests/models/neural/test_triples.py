"""The graph as triples, the samples of it, and the losses that embed it."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from studypath.data.records import Link, Resource
from studypath.data.sparse import Sparse
from studypath.models.neural.triples.embedding import RelationMaps, Rescal, TransR
from studypath.models.neural.triples.graph import ITSELF, RELATIONS, Triples, spread
from studypath.models.neural.triples.training import calibration
from tests.schools import CATALOGUE, dataset_of, videos


def triples_of(links=(), resources=None, **options):
    catalogue = dataset_of(resources=resources or videos(3), links=list(links)).catalogue
    return Triples.of(catalogue, np.random.default_rng(0), **options)


def listed(triples):
    return set(zip(triples.tails.rows.tolist(), triples.relation.tolist(), triples.tails.columns.tolist(), strict=True))


@given(
    st.lists(st.lists(st.floats(0.125, 8, width=32), min_size=1, max_size=6), min_size=1, max_size=4),
    st.integers(1, 20),
    st.floats(0, 0.999),
)
def test_each_entry_is_drawn_its_share_of_times_to_within_one(rows, count, offset):
    values = np.concatenate(rows, dtype=np.float32)
    weights = Sparse(np.cumsum([0, *map(len, rows)]), np.arange(len(values)), values, len(values))
    entry, depth = spread(weights, count, np.full(len(rows), offset))
    assert (weights.rows[entry] == np.arange(len(rows))[:, None]).all()
    assert_allclose(np.bincount(entry.ravel(), minlength=len(values)), weights.shares().values * count, atol=1.001)
    assert ((depth >= 0) & (depth < 1)).all()


def test_links_run_both_ways_and_a_lone_resource_leads_to_itself():
    triples = triples_of([Link("v0", "prerequisite_of", "v1"), Link("v1", "related_to", "v2", weight=0)])
    assert listed(triples) == {(0, 0, 1), (1, ITSELF // 2, 0), (2, ITSELF, 2)}
    assert triples.facts().tolist() == [[0, 0, 1]]
    assert listed(triples_of([Link("v0", "prerequisite_of", "v1")], linked=False)) == {(n, ITSELF, n) for n in range(3)}


def test_pruning_keeps_the_entities_that_join_resources():
    taught = [("v0", "shared"), ("v1", "shared"), ("v0", "leaf"), ("v1", "basics"), ("v2", "advanced")]
    links = [Link(resource, "teaches", concept) for resource, concept in taught]
    links += [Link("basics", "prerequisite_of", "advanced"), Link("far", "broader_than", "shared")]
    links += [Link("leaf", "taught_in", "v0")]
    assert (triples_of(links).entity_count, len(triples_of(links).facts())) == (6, 5)
    assert triples_of(links, prune=False).entity_count == 8


def test_a_tag_is_an_entity():
    triples = triples_of(resources=[Resource(name, "video", tags=("Art",)) for name in "ab"])
    assert sorted(triples.facts().tolist()) == [[0, 0, 2], [1, 0, 2]]


def test_rare_relations_share_a_number():
    links = [Link("v0", f"relation {number}", "v1") for number in range(40)]
    triples = triples_of([*links, Link("v1", "relation 39", "v2")])
    assert [1, 0, 2] in triples.facts().tolist()
    assert (len(triples.facts()), triples.relation.max()) == (41, ITSELF - 1)


def test_neighbours_and_walks_follow_the_links():
    catalogue, random = dataset_of(**CATALOGUE).catalogue, np.random.default_rng(1)
    triples = Triples.of(catalogue, random)
    neighbours, relations = triples.neighbours(8, random)
    drawn = {(head, *pair) for head, row in enumerate(neighbours) for pair in zip(relations[head], row, strict=True)}
    assert drawn == listed(triples)
    stops, relations = triples.walks(len(catalogue), 4, 3, random)
    assert (stops[:, :, 0] == np.arange(len(catalogue))[:, None]).all()
    assert set(zip(stops[..., :-1].flat, relations.flat, stops[..., 1:].flat, strict=True)) <= listed(triples)


@given(st.lists(st.integers(0, RELATIONS - 1), min_size=1, max_size=12))
def test_rescal_and_transr_follow_their_formulas(relations):
    generator, relations = torch.Generator().manual_seed(0), torch.tensor(relations)
    heads, tails = torch.randn(2, len(relations), 3, generator=generator)
    rescal, transr = Rescal(3), TransR(3)
    for weights in (*rescal.parameters(), *transr.parameters()):
        weights.requires_grad_(False).normal_(generator=generator)

    def mapped(maps: RelationMaps, vectors):
        return torch.einsum("nd,nde->ne", vectors, maps.matrices[relations])

    gaps = mapped(transr.maps, heads) + transr.shifts[relations] - mapped(transr.maps, tails)
    assert_allclose(transr.plausibility(heads, relations, tails), -gaps.square().sum(1), rtol=1e-4, atol=1e-4)
    assert_allclose(
        rescal.plausibility(heads, relations, tails), (mapped(rescal.maps, heads) * tails).sum(1), atol=1e-4
    )


def test_calibration_recovers_the_log_odds_and_never_reverses_the_order():
    random = np.random.default_rng(0)
    logits = random.normal(size=20_000)
    clicked = random.random(len(logits)) < 1 / (1 + np.exp(1 - 2 * logits))
    assert calibration(logits, clicked) == pytest.approx([2, -1], abs=0.1)
    assert calibration(logits, ~clicked)[0] > 0
