from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from studypath.explanations import shapley


def values(plan, worth):
    return plan.weights @ np.array([worth(frozenset(np.flatnonzero(row).tolist())) for row in plan.coalitions])


def any_game(players, seed):
    table = np.random.default_rng(seed).normal(size=2**players)
    return lambda coalition: table[sum(1 << player for player in coalition)]


@given(st.integers(1, 5), st.integers(0, 999))
def test_exact_values_are_the_mean_gain_over_every_order(players, seed):
    worth, orders = any_game(players, seed), list(permutations(range(players)))
    gains = np.zeros(players)
    for order in orders:
        for place, player in enumerate(order):
            gains[player] += worth(order[: place + 1]) - worth(order[:place])
    assert values(shapley.exact(players), worth) == pytest.approx(gains / len(orders))


@given(st.integers(1, 10), st.integers(0, 999))
def test_sampled_values_add_up_to_the_whole_gain(players, seed):
    worth = any_game(players, seed)
    assert values(shapley.sampled(players, 6), worth).sum() == pytest.approx(worth(range(players)) - worth(()))


def test_reversed_orders_make_a_game_of_pairs_exact():
    pairs = np.random.default_rng(0).normal(size=(9, 9))

    def worth(coalition):
        return pairs[np.ix_(list(coalition), list(coalition))].sum() if coalition else 0

    assert len(shapley.sampled(9, 6).coalitions) < 56
    assert values(shapley.sampled(9, 6), worth) == pytest.approx(values(shapley.exact(9), worth))
