import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from studypath.data.sparse import Sparse
from studypath.measure import metrics
from studypath.measure.metrics import EMPTY, accuracy, answer_matrix, diversity, novelty

RESOURCES = 8
resources = st.integers(0, RESOURCES - 1)
rankings = st.lists(resources, unique=True)


def matrix(lists):
    return np.array([own + [EMPTY] * (RESOURCES - len(own)) for own in lists])


def measured(lists, gains, k):
    entries = [(row, resource, gain) for row, own in enumerate(gains) for resource, gain in own.items()]
    rows, columns, values = np.array(entries, int).reshape(-1, 3).T
    return accuracy(matrix(lists), answer_matrix(rows, columns, (len(lists), RESOURCES), values), k)


def reference(ranking, gains, k):
    def dcg(values):
        return sum(value / math.log2(place + 2) for place, value in enumerate(values[:k]))

    ranks = [place + 1 for place, resource in enumerate(ranking[:k]) if resource in gains]
    return {
        "ndcg": dcg([gains.get(resource, 0) for resource in ranking]) / (dcg(sorted(gains.values())[::-1]) or 1),
        "hit_rate": float(bool(ranks)),
        "precision": len(ranks) / k,
        "recall": len(ranks) / (len(gains) or 1),
        "mrr": 1 / ranks[0] if ranks else 0,
        "map": sum(hits / rank for hits, rank in enumerate(ranks, 1)) / (min(len(gains), k) or 1),
    }


@given(st.lists(st.tuples(rankings, st.dictionaries(resources, st.integers(1, 5))), min_size=1), st.integers(1, 12))
def test_accuracy_is_within_bounds_and_equals_a_naive_reference(learners, k):
    found = measured(*zip(*learners, strict=True), k)
    for row, (ranking, gains) in enumerate(learners):
        own = {name: values[row] for name, values in found.items()}
        assert own == pytest.approx(reference(ranking, gains, k))
        assert all(0 <= value <= 1 + 1e-12 for value in own.values())


def test_a_repeated_answer_counts_once():
    """https://github.com/MTSWebServices/RecTools/pull/19"""
    found = accuracy(matrix([[3]]), answer_matrix(np.array([0, 0]), np.array([3, 3]), (1, RESOURCES)), 10)
    assert (found["map"], found["recall"], found["ndcg"]) == (1, 1, 1)


def test_the_ideal_list_is_sorted_before_it_is_cut():
    """https://github.com/lenskit/lkpy/issues/309"""
    assert measured([[2, 3, 1]], [{1: 3, 2: 5, 3: 4}], 2)["ndcg"] == 1


@given(st.lists(rankings, min_size=1), st.integers(0, 99), st.sampled_from([1, 20, 1000]))
def test_diversity_equals_a_naive_reference_for_any_block_size(lists, seed, block):
    rng = np.random.default_rng(seed)
    rows, columns = (rng.random((RESOURCES, 4)) < 0.4).nonzero()
    vectors = Sparse.from_entries(rows, columns, rng.random(len(rows)) + 0.1, (RESOURCES, 4)).unit_rows()
    dense = vectors.scipy().toarray()
    distances = [[1 - dense[a] @ dense[b] for a, b in itertools.combinations(own, 2)] for own in lists]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(metrics, "_SIMILARITIES_PER_BLOCK", block)
        found = diversity(matrix(lists), vectors)
    assert found == pytest.approx([np.mean(own) if own else np.nan for own in distances], abs=1e-5, nan_ok=True)


def test_novelty_is_the_mean_surprise_in_bits():
    found = novelty(matrix([[0], [1, 2], []]), np.array([7, 3, 0]), learners=7)
    assert found == pytest.approx([0, 2, np.nan], nan_ok=True)
