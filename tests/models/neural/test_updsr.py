import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from studypath.data.catalogue import Catalogue
from studypath.data.clicks import Clicks, Pairs
from studypath.data.records import Event, Link, Resource
from studypath.data.sparse import Sparse
from studypath.measure.clicks import auc
from studypath.models.neural.steps import Validation
from studypath.models.neural.updsr import UpdsrScorer
from studypath.models.neural.updsr.denoising import Likeness
from studypath.models.neural.updsr.network import Interest
from studypath.models.neural.updsr.objective import Examples, softmax_loss
from studypath.models.neural.updsr.settings import Settings
from studypath.models.neural.updsr.walks import random_walks, slots_of, transitions
from studypath.models.neural.updsr.windows import MARKS, Reader
from tests.schools import CATALOGUE, dataset_of, histories_of, taking, videos, walks

VIDEOS = Catalogue().updated(videos(8))
ROUTES = st.lists(st.lists(st.sampled_from(VIDEOS.ids), max_size=9, unique=True), min_size=1, max_size=8)
SCHOOL = dataset_of(**CATALOGUE, events=walks(150))
UNSEEN = Validation.of(dataset_of(**CATALOGUE, events=walks(500, seed=1)).histories, 0)


def short_window(histories, likeness, **chosen):
    resources = Reader.of(histories, likeness, Settings(long=0, **chosen)).windows(histories).resources[0]
    return resources[resources >= 0][::-1].tolist()


@settings(max_examples=25)
@given(ROUTES, st.sampled_from(["learners", "nearby"]))
def test_likeness_is_the_cosine_of_the_other_learners(routes, kind):
    found = Likeness.of(histories_of(VIDEOS, *routes), Settings(likeness=kind)).table.scipy().toarray()
    shared, learners = np.zeros((8, 8)), np.zeros(8)
    for route in map(VIDEOS.numbers, routes):
        apart = np.abs(np.subtract.outer(*[np.arange(len(route))] * 2))
        shared[np.ix_(route, route)] += (apart > 0) & (apart <= (3 if kind == "nearby" else 9))
        learners[route] += 1
    cosines = np.maximum(shared - 1, 0) / np.sqrt(np.outer(*[np.maximum(learners - 1, 1)] * 2))
    assert_allclose(found / (found.max() or 1), cosines / (cosines.max() or 1), atol=1e-5)


def test_a_stray_click_is_dropped_unless_it_may_begin_something():
    likeness, catalogue = Likeness.of(SCHOOL.histories, Settings(spare=False)), SCHOOL.catalogue
    route = ["algebra1", "french3", "algebra2", "algebra3"]
    noisy, numbers = histories_of(catalogue, route), catalogue.numbers(route).tolist()
    assert short_window(noisy, likeness) == [numbers[0], *numbers[2:]]
    assert short_window(noisy, likeness, denoise=False) == numbers
    assert short_window(histories_of(catalogue, route[:3]), likeness) == numbers[:3]


def test_lone_steps_are_doubted_only_where_they_fall_on_every_resource():
    rng, events, ids = np.random.default_rng(0), walks(), SCHOOL.catalogue.ids
    clicks = [events[n]._replace(resource=rng.choice(ids)) for n in rng.integers(len(events), size=400)]
    clean, noisy = (
        Likeness.of(dataset_of(**CATALOGUE, events=e).histories, Settings()) for e in (events, events + clicks)
    )
    assert not clean.doubt.any()
    assert np.median(noisy.doubt) > 0.5


def test_strong_steps_come_first_and_weak_ones_fill_the_gaps():
    actions = ["save", "view", "save", "view", "view", "view"]
    events = [Event("ann", f"v{number}", action=action) for number, action in enumerate(actions)]
    histories, blank = dataset_of(resources=videos(8), events=events).histories, Likeness.blank(8)
    assert short_window(histories, blank, short=4) == [0, 2, 4, 5]
    assert short_window(histories, blank, short=4, actions=False) == [2, 3, 4, 5]


@settings(max_examples=25)
@given(st.lists(st.sampled_from(SCHOOL.catalogue.ids[:14]), min_size=2, max_size=14, unique=True), st.data())
def test_a_training_window_knows_nothing_of_later_steps(route, data):
    cut, likeness = data.draw(st.integers(0, len(route) - 1)), Likeness.of(SCHOOL.histories, Settings(spare=False))
    whole, alone = histories_of(SCHOOL.catalogue, route), histories_of(SCHOOL.catalogue, route[:cut])
    in_training = Reader.of(whole, likeness, Settings()).windows(whole.prefixes(np.array([0]), np.array([cut])))
    for part, expected in zip(in_training, Reader.of(alone, likeness, Settings()).windows(alone), strict=True):
        assert_array_equal(part, expected)


def test_targets_pass_over_strays_and_stay_within_their_history():
    histories = histories_of(VIDEOS, ["v0", "v1", "v2", "v3"], ["v4"])
    examples = Examples.of(histories, np.array([0, 1, 0, 0, 0.0]), 2)
    assert [row[shares > 0].tolist() for row, shares in zip(*examples[1:3], strict=True)] == [[0, 2], [2, 3], [3], [4]]
    assert_allclose(examples.shares.sum(1), 1)


def test_walks_follow_edges_within_fragments_by_their_counts():
    histories = histories_of(VIDEOS, *[["v0", "v1"]] * 3, ["v0", "v7", "v2", "v3"])
    resource = histories.steps.resource
    counts = transitions(histories, resource != 7, resource == 3)
    assert (counts.row(0), counts.row(2)) == ({1: 3, 2: 1}, {})
    made = random_walks(counts, 4000, np.random.default_rng(0))
    assert (made[:, 1] == 1).mean() == pytest.approx(0.75, abs=0.03)
    assert (made[:, 0] == 0).all() and (made[:, 2:] == -1).all()
    assert not len(random_walks(Sparse.from_entries([], [], 0, (3, 3)), 5, np.random.default_rng(0)))


def test_resources_share_the_slots_of_shared_attributes():
    resources = [Resource("a", tags=("x",)), Resource("b", tags=("x", "own")), Resource("c"), Resource("d")]
    catalogue = Catalogue().updated(resources, [Link("b", "taught_by", "kim"), Link("c", "taught_by", "kim")])
    a, b, c, d = (set(row[1:]) - {-1} for row in slots_of(catalogue, True))
    assert len(a) == len(c) == 1 and b == a | c and a != c and not d


@settings(max_examples=10)
@given(st.integers(0, 999), st.integers(1, 5))
def test_an_interest_is_the_papers_row_mean_whatever_the_padding(seed, length):
    generator, block = torch.Generator().manual_seed(seed), Interest(5, 6, recency=0)
    vectors = torch.randn(length, 6, generator=generator)
    keys = block.key(vectors + block.positions[:length]).relu()
    expected = ((keys @ keys.T / 4).softmax(1) @ vectors).mean(0)
    places = torch.tensor([[*range(length), *[-1] * (5 - length)]])
    torch.testing.assert_close(block(vectors, block.key(vectors), places, torch.zeros(1, 5, MARKS))[0], expected)


@settings(max_examples=10)
@given(st.integers(0, 999))
def test_the_cheap_softmax_has_the_gradient_of_cross_entropy(seed):
    generator = torch.Generator().manual_seed(seed)
    found, outputs = (torch.rand(rows, 4, generator=generator, requires_grad=True) for rows in (2, 6))
    targets, shares = torch.tensor([[1, 2], [4, 4]]), torch.tensor([[0.8, 0.2], [1, 0]])
    weight, taken = torch.tensor([[0.3], [0.7]]), torch.tensor([0, 11])
    logs = (found @ outputs.T).flatten().index_fill(0, taken, -torch.inf).view(2, 6).log_softmax(1)
    losses = (
        -(logs.gather(1, targets) * shares * weight).sum(),
        softmax_loss(found, outputs, targets, shares, weight, taken),
    )
    torch.testing.assert_close(*(torch.autograd.grad(loss, (found, outputs)) for loss in losses), atol=0.01, rtol=0)


@pytest.mark.parametrize("chosen", [*UpdsrScorer.ablations.values(), {"fusion": "mean"}, {"negatives": 20}], ids=str)
def test_it_still_learns_with_any_part_turned_off(chosen):
    scorer = UpdsrScorer.fit_with(SCHOOL, {**UpdsrScorer.quick, "epochs": 3, **chosen})
    # A random order scores 0.1.
    assert UNSEEN.ndcg(scorer.logits) > 0.55


def test_it_learns_clicks_without_seeing_them_in_the_history():
    rng, learner = np.random.default_rng(0), np.arange(200)
    liked = np.array([rng.permutation(10)[:5] + 10 * (row % 2) for row in learner])
    events = [e for row in learner for e in taking(*(f"v{number}" for number in liked[row, 1:]), learner=str(row))]

    def pairs(resources):
        rows, size = learner.repeat(resources.shape[1]), resources.size
        return Pairs(np.tile(rows, 2), np.append(resources, (resources + 10) % 20), np.arange(2 * size) < size)

    dataset, held = dataset_of(resources=videos(20), events=events), pairs(liked[:, :1])
    scorer = UpdsrScorer.fit_with(dataset, UpdsrScorer.quick, clicks=Clicks(pairs(liked[:, 1:]), held))
    assert auc(scorer.logits_at(dataset.histories.take(held.history), held.resource[:, None])[:, 0], held.clicked) > 0.9
