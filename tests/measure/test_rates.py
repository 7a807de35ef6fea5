import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from benchmarks.experiments import Scenario, alarms
from studypath.measure.rates import Tally, difference, sample_ratio_p

tallies = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=80).map(
    lambda pairs: Tally(*np.array([(hits, max(hits + misses, 1)) for hits, misses in pairs], float).T)
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(tallies, tallies)
def test_intervals_hold_their_value_and_swapping_the_arms_mirrors_the_difference(one, other):
    own = one.interval()
    assert 0 <= own.low <= own.value <= own.high <= 1
    assert own.low < own.high
    there, back = difference(one, other, 0.05), difference(other, one, 0.05)
    assert (there is None) == (back is None)
    if there:
        assert (there.low, there.value, there.high) == pytest.approx((-back.high, -back.value, -back.low))


def test_repeating_each_learners_outcome_adds_no_certainty():
    clicked = (np.arange(400) < 100).astype(float)
    once, tenfold = Tally(clicked, np.ones(400)).interval(), Tally(10 * clicked, np.full(400, 10.0)).interval()
    wilson = binomtest(100, 400).proportion_ci(method="wilson")
    assert (once.low, once.high) == pytest.approx(tuple(wilson), abs=1e-3)
    assert (tenfold.low, tenfold.high) == pytest.approx((once.low, once.high))


def test_a_rates_interval_covers_the_truth_as_often_as_it_says():
    rng, covered = np.random.default_rng(0), []
    for _ in range(1000):
        shown = 1 + rng.poisson(rng.lognormal(2.5, 0.8, 500))
        found = Tally(rng.binomial(shown, rng.beta(0.4, 3.6, 500)).astype(float), shown.astype(float)).interval()
        covered.append(found.low <= 0.1 <= found.high)
    assert 0.93 < np.mean(covered) < 0.97


def test_arms_that_are_alike_raise_few_false_alarms_though_looked_at_daily():
    found = alarms(Scenario(400, 14), 300)
    assert found["verdict"] <= 0.05
    assert found["mismatch"] <= 0.01
    assert 0.02 < found["once"] < 0.08, "the standard error is neither too small nor too large"
    assert min(found["daily"], found["naive"]) > 0.1, "the simulation is one that misleads the usual tests"


def test_a_real_difference_is_found():
    assert alarms(Scenario(3000, 7, lift=0.6), 20)["verdict"] > 0.8


def test_the_sample_ratio_check_follows_the_planned_shares():
    assert sample_ratio_p([0, 0], [0.5, 0.5]) == sample_ratio_p([9020, 980], [0.9, 0.1]) == 1
    assert sample_ratio_p([5000, 4500], [0.5, 0.5]) < 0.001
    assert sample_ratio_p([500, 500], [0.9, 0.1]) < 1e-50
