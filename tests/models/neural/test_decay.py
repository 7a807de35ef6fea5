import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from studypath.data.sparse import Sparse
from studypath.models.neural.decay import DecayScorer
from studypath.models.neural.decay.layers import Decay, Refinement, TripleAttention, latent_interest
from studypath.models.neural.decay.network import walks_from
from studypath.training.trainer import seeded
from tests.schools import CATALOGUE, dataset_of, histories_of, taking, videos, walks


def scrambled(module):
    for weights in module.parameters():
        weights.requires_grad_(False).normal_()
    return module


@given(st.lists(st.floats(-4, 4), min_size=1, max_size=5))
def test_a_layer_fades_by_the_product_of_the_later_factors(thetas):
    decay, (origin, *layers) = Decay(len(thetas)), torch.eye(len(thetas) + 1)
    decay.factors.requires_grad_(False).copy_(torch.tensor(thetas))
    factors = 1 / (1 + np.exp(-np.array(thetas)))
    assert_allclose(decay(origin, layers)[-1], [factors[n:].prod() for n in range(len(thetas) + 1)], atol=1e-5)


@given(st.integers(0, 1000))
def test_attention_and_latent_interest_are_weighted_means_of_the_tails(seed):
    with seeded(seed):
        attention, origin, heads = scrambled(TripleAttention(4)), torch.randn(2, 4), torch.randn(2, 4, 4)
    tails, relations = torch.eye(4).expand(2, 4, 4), torch.arange(8).view(2, 4)
    for shares in (attention(origin, heads, relations, tails), latent_interest(origin[:, None], heads, tails)):
        assert_allclose(shares.sum(-1), 1, atol=1e-5)
        assert (shares >= 0).all()
    assert (
        latent_interest(origin[:, None], heads, tails)[:, 0].argmax(1) == (heads @ origin[..., None]).argmax(1).T
    ).all()


def test_refinement_adds_a_residual_from_the_layer_before():
    with seeded(0):
        refinement, (first, second, third) = scrambled(Refinement(3, 2, residual=True)), torch.randn(3, 5, 2)
    middle = second + refinement.blocks[0](torch.cat([first, second], 1))
    last = third + refinement.blocks[1](torch.cat([middle, third], 1))
    assert_allclose(refinement([first, second, third]), refinement.out(torch.cat([first, middle, last], 1)))


def test_walks_are_shared_among_seeds_by_weight_and_an_empty_row_falls_back():
    seeds = Sparse.from_entries([1, 1], [2, 5], [0.75, 0.25], (3, 9))
    drawn = walks_from(seeds, np.array([7, 0, 8]), 4, 3, np.full(3, 0.5))
    assert (drawn // 3).tolist() == [[7] * 4, [2, 2, 2, 5], [8] * 4]
    assert drawn[1, :3].tolist() == [6, 7, 8]


def test_shared_seeds_are_the_resources_with_a_learner_in_common_or_else_itself():
    dataset = dataset_of(resources=videos(4), events=taking("v0", "v1", "v2"))
    weights = DecayScorer.fit_with(dataset, {"resource_seeds": "shared", "epochs": 1}).weights
    assert [set(row) for row in weights["walks"][weights["own_walks"], 0].tolist()] == [{1, 2}, {0, 2}, {0, 1}, {3}]


def test_the_papers_depth_and_wiring_learn_too():
    dataset = dataset_of(**CATALOGUE, events=walks(120))
    settings = {"layers": 4, "resource_seeds": "shared", "shortcut": False, "directed": False, "epochs": 12}
    scores = DecayScorer.fit_with(dataset, DecayScorer.quick | settings).scores(
        histories_of(dataset.catalogue, ["chess1"])
    )
    assert dataset.catalogue.ids[scores.argmax()].startswith("chess")
