"""What the networks share, through the one that is quickest to train."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from studypath.data import arrays
from studypath.engine.training import train
from studypath.errors import StudypathError
from studypath.models import NEURAL_SCORERS, model_choice
from studypath.models.neural import base
from studypath.models.neural.steps import Validation
from studypath.models.neural.updsr import UpdsrScorer
from tests.schools import CATALOGUE, dataset_of, histories_of, ids, lessons, walks

SCHOOL = dataset_of(**CATALOGUE, events=walks())
QUICK = "updsr:" + ",".join(f"{name}={value}" for name, value in UpdsrScorer.quick.items())


@pytest.fixture(scope="module")
def scorer():
    return UpdsrScorer.fit_with(SCHOOL, UpdsrScorer.quick)


def test_settings_are_read_from_text_and_given_ones_prevail():
    kind, chosen = model_choice("UPDSR: width=64, denoise=False, fusion=switch, rate=1e-2", {"width": np.int64(8)})
    assert (kind, chosen) == (UpdsrScorer, {"width": 8, "denoise": False, "fusion": "switch", "rate": 0.01})


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("updsr:wdith=3", "no setting 'wdith'.*width"),
        ("updsr:width", "written as in"),
        ("updsr:width=8,width=9", "given twice"),
        ("updsr:width=1.5", "width must be a whole number from 2 to 1,024"),
        ("updsr:epochs=0", "epochs must be"),
        ("updsr:rate=nan", "rate must be a number"),
        ("updsr:denoise=maybe", "true or false"),
        ("updsr:fusion=sum", "one of gate, switch, mean"),
        ("updsr:short=0,long=0", "cannot both be 0"),
        ("linear:width=8", "takes no settings"),
    ],
)
def test_a_bad_setting_is_named(model, message):
    with pytest.raises(StudypathError, match=message):
        model_choice(model)


@pytest.mark.parametrize("network", NEURAL_SCORERS.values())
def test_every_ablation_changes_a_real_setting(network):
    for chosen in network.ablations.values():
        assert network.check_settings(chosen) != network.check_settings({})


def test_validation_steps_are_the_last_and_are_not_trained_on():
    validation, histories = Validation.of(SCHOOL.histories, 0), SCHOOL.histories
    cut = np.flatnonzero(validation.training.end < histories.end)
    assert len(cut) == len(validation.answer) > 50
    assert (validation.training.end[cut] == validation.before.end).all()
    assert (histories.steps.resource[histories.end[cut] - 1] == validation.answer).all()


def test_validation_ndcg_passes_over_what_was_taken_and_gives_ties_no_credit():
    before = histories_of(SCHOOL.catalogue, SCHOOL.catalogue.ids[:2])
    validation, falling = Validation(before, before, np.array([4])), -np.arange(48.0)[None]
    assert validation.ndcg(lambda _: falling) == 0.5
    assert validation.ndcg(lambda _: falling * 0) == 0


def test_the_network_runs_once_for_a_request(scorer, monkeypatch):
    calls, logits = [], UpdsrScorer.logits
    monkeypatch.setattr(UpdsrScorer, "logits", lambda self, histories: calls.append(1) or logits(self, histories))
    history, candidates = histories_of(SCHOOL.catalogue, ["chess1"]), np.array([[1, 2]])
    scorer.scores(history), scorer.scores_at(history, candidates), scorer.features(history, candidates)
    assert len(calls) == 1


def test_many_batches_and_many_threads_give_the_scores_of_one(scorer, monkeypatch):
    expected, fresh = scorer.scores(SCHOOL.histories.take(slice(None))), replace(scorer)
    monkeypatch.setattr(arrays, "_MOST_PER_BATCH", 64)
    with ThreadPoolExecutor(4) as pool:
        for scores in pool.map(lambda _: fresh.scores(SCHOOL.histories.take(slice(None))), range(4)):
            assert_allclose(scores, expected, atol=1e-5)


def test_the_step_that_leads_to_a_resource_gets_the_most_credit(scorer):
    index = SCHOOL.catalogue.index
    given = scorer.contributions(histories_of(SCHOOL.catalogue, ["algebra5", "biology1"]), index["biology2"])
    assert max(given, key=given.get) == index["biology1"]


def test_a_network_is_built_stored_and_served_alone(school, monkeypatch):
    assert school.build(QUICK).model == "updsr"
    served = school.recommend(history=lessons("biology")[:2])
    assert ids(served)[0] == "biology3" and served[0].reasons
    monkeypatch.setattr(base, "find_spec", lambda name: None)
    for needs_torch in (lambda: school.recommend(history=["chess1"]), lambda: train(SCHOOL, "updsr")):
        with pytest.raises(StudypathError, match=r"updsr.*pip install 'studypath\[neural\]'"):
            needs_torch()
