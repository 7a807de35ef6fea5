import numpy as np
import pytest

from studypath.measure.intervals import Bootstrap, Estimate, coverage
from studypath.measure.metrics import EMPTY


@pytest.mark.parametrize("learners", [200, 20_000])
def test_a_mean_s_interval_is_as_wide_as_theory_says(learners):
    values = np.sort(np.random.default_rng(1).random(learners))
    estimate = Bootstrap(learners).mean(values)
    assert estimate.value == pytest.approx(values.mean())
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 * values.std() / learners**0.5, rel=0.1)
    assert estimate == Bootstrap(learners).mean(values)


def test_learners_without_a_figure_are_left_out():
    bootstrap = Bootstrap(3)
    assert bootstrap.mean(np.array([np.nan, 1, 3])) == Estimate(2, 1, 3)
    assert bootstrap.mean(np.array([np.nan, 1, np.nan])) == Estimate(1)
    assert bootstrap.mean(np.full(3, np.nan)) == Estimate(None)


def test_coverage_counts_listed_resources_once():
    assert coverage(np.array([[0, 1], [1, EMPTY]]), 8).value == 0.25
    assert coverage(np.array([[0, 1]]), 8) == Estimate(0.25)


@pytest.mark.parametrize("skew", [0.5, 1, 2])
def test_the_coverage_interval_holds_the_expected_coverage_without_being_vacuous(skew):
    rng = np.random.default_rng(0)
    appeal = -skew * np.log(np.arange(1, 201))
    estimates = [coverage(np.argsort(-appeal - rng.gumbel(size=(60, 200)))[:, :5], 200) for _ in range(300)]
    values, lows, highs = np.array([(e.value, e.low, e.high) for e in estimates]).T
    assert ((lows <= values.mean()) & (values.mean() <= highs)).mean() >= 0.93
    assert (highs - lows).mean() < 2 * (2 * 1.96 * values.std())
