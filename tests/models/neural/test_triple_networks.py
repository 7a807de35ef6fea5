"""What `kgcn` and `decay` must do beyond the contract of all scorers."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from studypath.data.clicks import Clicks, Pairs
from studypath.data.records import Event, Link
from studypath.measure.clicks import auc
from studypath.models import NEURAL_SCORERS
from studypath.models.neural.steps import Validation
from tests.schools import CATALOGUE, dataset_of, histories_of, taking, videos, walks

pytestmark = pytest.mark.parametrize("name", ["kgcn", "decay"])

SCHOOL = dataset_of(**CATALOGUE, events=walks(120))
AUTHORS, BOOKS = 30, 6


def fit(name, dataset=SCHOOL, clicks=None, **settings):
    return NEURAL_SCORERS[name].fit_with(dataset, {**NEURAL_SCORERS[name].quick, **settings}, clicks=clicks)


@cache
def library():
    """Each reader clicks three books of one author. Nobody has clicked an author's last book, which validation asks."""
    random, readers = np.random.default_rng(0), np.arange(300)
    author = readers % AUTHORS
    books = author[:, None] * BOOKS + random.random((len(readers), BOOKS - 1)).argsort(1)[:, :3]
    events = [Event(str(reader), f"v{book}") for reader in readers for book in books[reader]]
    links = [Link(f"v{book}", "by", f"author {book // BOOKS}") for book in range(AUTHORS * BOOKS)]
    last_books = np.append(author, (author + 1) % AUTHORS) * BOOKS + BOOKS - 1
    training = Pairs(readers.repeat(3), books.ravel(), np.ones(books.size, bool))
    validation = Pairs(np.tile(readers, 2), last_books, np.arange(2 * len(readers)) < len(readers))
    return dataset_of(resources=videos(AUTHORS * BOOKS), links=links, events=events), Clicks(training, validation)


def held_out_logits(scorer):
    dataset, (_, pairs) = library()
    return scorer.logits_at(dataset.histories.take(pairs.history), pairs.resource[:, None])[:, 0]


def test_the_graph_finds_the_unclicked_books_of_a_readers_author(name):
    clicked = library()[1].validation.clicked
    logits = held_out_logits(fit(name, *library()))
    assert auc(logits, clicked) > 0.95
    assert np.mean((logits > 0) == clicked) > 0.85
    assert auc(held_out_logits(fit(name, *library(), graph=False)), clicked) < 0.7


def test_the_training_non_clicks_change_nothing(name):
    dataset, (training, validation) = library()
    extra = Pairs(np.zeros(50, int), np.arange(100, 150), np.zeros(50, bool))
    more = Clicks(Pairs(*map(np.append, training, extra)), validation)
    scorers = [fit(name, dataset, clicks, epochs=1) for clicks in (library()[1], more)]
    assert_array_equal(*map(held_out_logits, scorers))


def test_a_click_is_not_among_its_own_seeds(name):
    dataset = dataset_of(resources=videos(3), events=taking("v0", "v1", "v2") + taking("v1", learner="bo"))
    seeds = fit(name, dataset, epochs=1, recency=0).network.seeds(dataset.histories, without=np.array([1, 1]))
    assert [seeds.row(0), seeds.row(1)] == [pytest.approx({0: 0.5, 2: 0.5}), {}]


def test_the_shortlist_is_exact_and_the_rest_is_rough(name):
    scorer, history = fit(name, epochs=2, shortlist=5), histories_of(SCHOOL.catalogue, ["chess1", "french2"])
    everything = np.arange(len(SCHOOL.catalogue))[None]
    exact = replace(scorer, predicts_clicks=True).logits_at(history, everything)[0]
    ranked, taken = scorer.logits(history)[0], SCHOOL.catalogue.numbers(["chess1", "french2"])
    assert not scorer.scores(history)[0, taken].any()
    assert ranked.max() == pytest.approx(exact[ranked.argmax()], abs=1e-5)
    assert 5 <= np.isclose(ranked, exact, rtol=0, atol=1e-6).sum() < len(ranked) - len(taken)
    assert np.corrcoef(np.delete(ranked, taken), np.delete(exact, taken))[0, 1] > 0.9


def test_it_learns_from_a_sample_of_the_catalogue(name):
    unseen = Validation.of(dataset_of(**CATALOGUE, events=walks(200, seed=1)).histories, 0)
    assert unseen.ndcg(fit(name, negatives=12).logits) > 0.6


def test_each_ablation_changes_the_scores(name):
    leaf = Link("chess1", "taught_by", "someone")
    dataset = dataset_of(resources=CATALOGUE["resources"], links=[*CATALOGUE["links"], leaf], events=walks(20))
    whole = fit(name, dataset, epochs=2).scores(dataset.histories)
    for part, settings in NEURAL_SCORERS[name].ablations.items():
        assert not np.allclose(fit(name, dataset, epochs=2, **settings).scores(dataset.histories), whole), part


def test_a_dislike_counts_against_its_subject(name):
    events = [*taking("chess1", learner="for"), *taking("chess1", learner="against", action="dislike")]
    scorer, histories = fit(name, epochs=3), dataset_of(**CATALOGUE, events=events).histories
    liking, neutral = scorer.scores(histories), scorer.scores(histories_of(SCHOOL.catalogue, []))
    sequel = SCHOOL.catalogue.index["chess2"]
    assert liking[0, sequel] > neutral[0, sequel] > liking[1, sequel]


def test_clicks_have_their_own_defaults_which_settings_override(name):
    scorer = NEURAL_SCORERS[name].fit_with(library()[0], {"epochs": 1, "history": 7}, clicks=library()[1])
    assert (scorer.settings["history"], scorer.settings["recency"]) == (7, 0)
    wide = np.tile(np.arange(AUTHORS * BOOKS), (2, 1))
    histories = library()[0].histories.take(slice(2))
    assert_allclose(scorer.logits_at(histories, wide)[:, -3:], scorer.logits_at(histories, wide[:, -3:]), atol=1e-5)
