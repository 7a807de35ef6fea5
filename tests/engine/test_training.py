import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from studypath.data.catalogue import Catalogue
from studypath.data.packing import pack
from studypath.engine import boosting, cases
from studypath.engine.blend import fitted_weights
from studypath.engine.forest import MOST_LEAVES, Forest
from studypath.engine.holdout import folds
from studypath.engine.training import train
from studypath.models import SCORERS
from tests.schools import CATALOGUE, dataset_of, histories_of, videos, walks

VIDEOS = Catalogue().updated(videos(8))


@settings(max_examples=10)
@given(st.integers(0, 999), st.sampled_from([2, 7, MOST_LEAVES]), st.sampled_from([1, 128, 300]))
def test_the_forest_predicts_as_lightgbm_does(seed, leaves, count):
    lightgbm, rng = boosting.load_lightgbm(), np.random.default_rng(seed)
    rows = (rng.normal(size=(400, 5)) * (rng.random((400, 5)) < 0.7)).astype(np.float32)
    # Neighbouring floats have a threshold between them that single precision cannot hold.
    rows[:, 0] = 1 + rng.integers(4, size=400) * np.finfo(np.float32).eps
    target = (rows[:, 0] - 1) * 1e7 + np.sin(3 * rows[:, 1]) * rows[:, 3]
    options = {"num_leaves": leaves, "min_data_in_leaf": 2, "use_missing": False, "num_threads": 1, "verbose": -1}
    booster = lightgbm.train(options, lightgbm.Dataset(rows, target), 6)

    forest = Forest.from_lightgbm(booster.dump_model()["tree_info"], list("abcde"))
    matrix = np.ascontiguousarray(rows[:count].T[["abcde".index(name) for name in forest.names]])
    assert_allclose(forest.predict(matrix[:, None])[0], booster.predict(rows[:count], num_threads=1), atol=1e-5)


@settings(max_examples=60)
@given(st.integers(1, 400).flatmap(lambda count: st.tuples(st.integers(0, count - 1), st.just(count))), st.integers(0))
def test_a_sampled_case_holds_its_answer_and_stands_for_every_candidate(case, seed):
    answer, count = case
    (places,), (correction,), (slot,) = cases._sampled(*np.array([[answer], [count]]), np.random.default_rng(seed))
    assert places[slot] == answer
    assert (np.diff(places) > 0).all()
    assert np.exp(correction[places < count]).sum() == pytest.approx(count)


@settings(max_examples=50)
@given(st.lists(st.lists(st.sampled_from(VIDEOS.ids), max_size=10), min_size=1, max_size=8))
def test_no_held_out_answer_is_in_its_history_or_its_folds_training(routes):
    def resources(histories, row):
        return histories.steps.resource[histories.begin[row] : histories.end[row]].tolist()

    histories, held = histories_of(VIDEOS, *routes), []
    for fold in folds(histories, np.random.default_rng(0)):
        for case, (learner, answer) in enumerate(zip(fold.learner, fold.answer, strict=True)):
            whole, before = resources(histories, learner), resources(fold.before, case)
            assert before == whole[: whole.index(answer)] != []
            assert answer not in resources(fold.training, learner)
            held.append((learner, answer))
    assert len(set(held)) == len(held)
    assert {learner for learner, _ in held} == {row for row, route in enumerate(routes) if len(set(route)) > 1}


def test_the_blend_weighs_scorers_by_the_steps_that_they_foresee():
    scorers = [SCORERS[name] for name in ("popularity", "text", "linear")]
    weights = fitted_weights(scorers, np.repeat([[0.5, 0, 0], [0, 0.5, -1]], [7500, 2500], axis=0))
    assert weights == pytest.approx({"popularity": 0.75, "text": 0.25, "linear": 0}, abs=0.1)


def test_the_same_data_gives_the_same_model_and_it_names_no_learner():
    dataset = dataset_of(**CATALOGUE, events=walks())
    (arrays, layout), (again, layout_again) = pack(train(dataset)), pack(train(dataset))
    assert layout == layout_again
    for name, array in arrays.items():
        assert_array_equal(array, again[name])
        assert b"learner-" not in array.tobytes()
