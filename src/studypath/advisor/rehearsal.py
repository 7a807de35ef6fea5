"""Conversations with simulated learners, whose wishes the engine behind the advisor has not seen."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from studypath.advisor.dialogue import Policy
from studypath.advisor.simulation import Case, HeldOut, Wishes, mistakes_of
from studypath.advisor.stock import Stock
from studypath.data.arrays import Ints

_MOST_CASES = 1000
_KEPT_CHANCES = 2_000_000


class Rehearsal:
    """A network learns on `practice`. Policies are measured on the other learners, `known`, and on `newcomers`."""

    def __init__(self, stock: Stock, held_out: HeldOut) -> None:
        self.stock, self.histories = stock, held_out.training
        wishes, random = Wishes(stock), np.random.default_rng(0)
        known = wishes.of_known(held_out)
        self.known = known[::2][:_MOST_CASES]
        self.newcomers = wishes.of_newcomers(_MOST_CASES, random)
        self.practice = known[1::2] + wishes.of_newcomers(len(known) // 2, random)
        self.start = lru_cache(_KEPT_CHANCES // len(stock.wanted))(lambda case: case.start(stock))

    def turns(self, policy: Policy, cases: Sequence[Case], error_rate: float) -> Ints:
        """The turn on which each conversation succeeds. Every policy meets the same mistakes."""
        random = np.random.default_rng(0)
        return np.array([case.turns(policy, self.start(case), mistakes_of(error_rate, random)) for case in cases], int)
