import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_1samp

from studypath.measure.intervals import Bootstrap
from studypath.measure.significance import compared, holm, paired_p_value


def test_the_p_value_is_students_and_passes_over_unknown_learners():
    values = np.random.default_rng(0).normal(0.3, 1, 20)
    assert paired_p_value(np.append(values, np.nan)) == pytest.approx(ttest_1samp(values, 0).pvalue)
    assert [paired_p_value(np.array(same)) for same in ([0.0, 0.0], [1.0], [1.0, 1.0])] == [1, 1, 0]


def test_holms_correction_on_a_worked_example():
    assert holm(np.array([0.04, 0.01, 0.03, 0.5])) == pytest.approx([0.09, 0.04, 0.09, 0.5])


@given(st.lists(st.floats(0, 1), max_size=8))
def test_a_corrected_value_lies_between_the_raw_one_and_bonferronis(listed):
    raw = np.array(listed)
    assert (raw <= holm(raw)).all() and (holm(raw) <= np.minimum(raw * len(raw), 1)).all()


def test_many_comparisons_of_equals_rarely_find_anything_and_a_real_gap_is_found():
    rng, bootstrap = np.random.default_rng(0), Bootstrap(40)
    alarms = [holm(np.array([paired_p_value(rng.normal(size=40)) for _ in range(10)])).min() < 0.05 for _ in range(300)]
    assert np.mean(alarms) < 0.08
    found = compared({gap: rng.normal(gap, 1, 40) for gap in (-1, 0, 1)}, bootstrap)
    assert [one.standing for one in found.values()] == ["behind", "undecided", "ahead"]
