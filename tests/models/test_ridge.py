import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from studypath.data.sparse import Sparse
from studypath.models import SCORERS, ridge
from tests.schools import CATALOGUE, dataset_of, walks


@settings(max_examples=20)
@given(st.integers(0, 999), st.integers(2, 12))
def test_each_column_equals_a_regression_on_the_other_resources(seed, size):
    used = (np.random.default_rng(seed).random((15, size)) < 0.3).astype(np.float32)
    gram = used.T @ used
    table = ridge.solve_in_blocks(
        Sparse.from_entries(*gram.nonzero(), gram[gram != 0], gram.shape),
        2.0,
        lambda inverse, block, targets: inverse[:, :targets] / -inverse.diagonal()[:targets],
    )
    for target, column in enumerate(table.scipy().toarray().T):
        others = used * (np.arange(size) != target)
        expected = np.linalg.solve(others.T @ others + 2 * np.eye(size), others.T @ used[:, target])
        assert_allclose(column, expected, atol=1e-4)


@pytest.mark.parametrize("name", ["linear", "ease"])
def test_small_blocks_stay_close_to_the_whole_solve(name, monkeypatch):
    dataset = dataset_of(**CATALOGUE, events=walks())
    whole = SCORERS[name].fit(dataset).scores(dataset.histories)
    for setting in ("WHOLE_BLOCK", "_MOST_TARGETS"):
        monkeypatch.setattr(ridge, setting, 10)
    blocked = SCORERS[name].fit(dataset).scores(dataset.histories)
    assert 0 < np.linalg.norm(blocked - whole) < 0.1 * np.linalg.norm(whole)
