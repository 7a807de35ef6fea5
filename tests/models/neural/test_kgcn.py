import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch.nn.functional import leaky_relu

from studypath.errors import StudypathError
from studypath.models.neural.kgcn import KgcnScorer
from studypath.training.trainer import seeded
from tests.schools import CATALOGUE, SUBJECTS, dataset_of, lessons

UNUSED = dataset_of(**CATALOGUE)


def by_the_paper(network, user, entity, hops):
    """One entity's vector for one user, without any batching."""
    if not hops:
        return network.entities.weight[entity]
    shares = (network.relations.weight[network.links[entity]] @ user).softmax(0)
    around = shares @ torch.stack([by_the_paper(network, user, e, hops - 1) for e in network.neighbours[entity]])
    own, layers = by_the_paper(network, user, entity, hops - 1), network.aggregators[hops - 1]
    activation = torch.tanh if hops == network.settings.hops else torch.relu
    match network.settings.aggregator:
        case "sum":
            return activation(layers.first(own + around))
        case "concat":
            return activation(layers.first(torch.cat([own, around])))
    return leaky_relu(layers.first(own + around), 0.2) + leaky_relu(layers.second(own * around), 0.2)


@pytest.mark.parametrize("aggregator", ["sum", "concat", "bi-interaction"])
@pytest.mark.parametrize("hops", [1, 2])
def test_the_convolution_follows_the_paper(aggregator, hops):
    settings = {"aggregator": aggregator, "hops": hops, "width": 4, "neighbours": 3, "epochs": 1}
    network, candidates = KgcnScorer.fit_with(UNUSED, settings).network.cpu(), torch.tensor([[1, 2, 9], [9, 0, 30]])
    with seeded(0):
        users = torch.randn(2, 4)
        for weights in network.parameters():
            weights.normal_()
    expected = [[by_the_paper(network, u, e, hops) for e in row] for u, row in zip(users, candidates, strict=True)]
    found = network.convolved(candidates, hops, users @ network.relations.weight.T)
    assert_allclose(found, torch.stack([torch.stack(row) for row in expected]), atol=1e-4)


def test_rescal_groups_a_subjects_lessons_before_any_activity():
    def share_nearest_their_own_subject(epochs):
        scorer = KgcnScorer.fit_with(UNUSED, {"rescal": epochs, "width": 16, "epochs": 1})
        vectors = scorer.weights["entities.weight"][UNUSED.catalogue.numbers([n for s in SUBJECTS for n in lessons(s)])]
        alike, subject = vectors @ vectors.T, np.arange(len(SUBJECTS)).repeat(5)
        np.fill_diagonal(alike, -np.inf)
        return np.mean(subject[alike.argmax(1)] == subject)

    assert share_nearest_their_own_subject(0) < 0.4 < 0.9 < share_nearest_their_own_subject(40)


def test_a_field_of_neighbours_that_would_not_fit_in_memory_is_refused():
    with pytest.raises(StudypathError, match="Lower hops, neighbours"):
        KgcnScorer.check_settings({"neighbours": 32, "hops": 3})
