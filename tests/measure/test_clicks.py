from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from studypath.measure.clicks import auc, auc_by_learner, best_threshold, click_metrics

ROWS = st.lists(st.tuples(st.integers(-2, 2), st.booleans(), st.integers(0, 3)), min_size=2, max_size=25).filter(
    lambda rows: len({clicked for _, clicked, _ in rows}) == 2
)


def columns(rows):
    scores, clicked, learner = map(np.array, zip(*rows, strict=True))
    return scores.astype(float), clicked, learner


def by_counting(scores, clicked):
    wins = [(yes > no) + (yes == no) / 2 for yes, no in product(scores[clicked], scores[~clicked])]
    return np.mean(wins) if wins else np.nan


@given(ROWS)
def test_the_pseudo_values_average_to_the_metrics_as_they_are_defined(rows):
    scores, clicked, learner = columns(rows)
    found = {name: values.mean() for name, values in click_metrics(scores, clicked, learner, 5).items()}
    own = [by_counting(scores[learner == one], clicked[learner == one]) for one in range(5)]
    assert auc(scores, clicked) == pytest.approx(found["auc"]) == pytest.approx(by_counting(scores, clicked))
    assert found["f1"] == pytest.approx(2 * (clicked & (scores > 0)).sum() / (clicked.sum() + (scores > 0).sum()))
    assert found["learner_auc"] == pytest.approx(np.nan if np.isnan(own).all() else np.nanmean(own), nan_ok=True)


@given(ROWS, st.lists(st.integers(-9, 9), min_size=4, max_size=4))
def test_nothing_that_is_constant_for_a_learner_moves_their_auc(rows, offsets):
    scores, clicked, learner = columns(rows)
    moved = auc_by_learner(scores + np.array(offsets)[learner], clicked, learner, 4)
    np.testing.assert_allclose(moved, auc_by_learner(scores, clicked, learner, 4))


@given(ROWS)
def test_no_threshold_is_right_more_often_than_the_best(rows):
    scores, clicked, _ = columns(rows)
    right = [((scores > threshold) == clicked).sum() for threshold in (best_threshold(scores, clicked), *range(-3, 3))]
    assert right[0] == max(right)


def test_the_pseudo_values_spread_tells_how_far_the_figure_moves_between_samples():
    rng, learner = np.random.default_rng(0), np.arange(150).repeat(6)
    samples = []
    for _ in range(200):
        clicked = rng.random(len(learner)) < 0.4
        scores = clicked * rng.normal(1, 1, 150)[learner] + rng.normal(size=len(learner))
        samples.append(list(click_metrics(scores, clicked, learner, 150).values()))
    np.testing.assert_allclose(np.std(samples, 2).mean(0) / 150**0.5, np.mean(samples, 2).std(0), rtol=0.15)
