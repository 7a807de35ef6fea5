"""Shapley values (Shapley, 1953) of any game, as weights on the worth of a batch of coalitions."""

from functools import cache
from math import comb
from typing import NamedTuple

import numpy as np

from studypath.data.arrays import Flags, Floats


class Plan(NamedTuple):
    """The players' values are `weights @ worth`, where `worth` holds what each of the coalitions gets."""

    coalitions: Flags
    """Coalitions by players. The first is empty and the last is everyone."""
    weights: Floats


@cache
def exact(players: int) -> Plan:
    coalitions = _members(np.arange(2**players), players)
    sizes = coalitions.sum(1)
    # The chance that exactly a given set of others comes before a player. No set of others is everyone.
    chance = np.array([1 / (players * comb(players - 1, size)) for size in range(players)] + [0.0])
    return Plan(coalitions, np.where(coalitions.T, chance[sizes - 1], -chance[sizes]))


@cache
def sampled(players: int, permutations: int) -> Plan:
    """From seeded orders of arrival, each also reversed; exact if that takes no more coalitions.

    The gains along each order add up to the whole, so the estimates do too.
    """
    if 2**players <= permutations * players + 1:
        return exact(players)
    drawn = np.random.default_rng(0).permuted(np.tile(np.arange(players), (permutations // 2, 1)), axis=1)
    orders = np.vstack([drawn, drawn[:, ::-1]])
    arrived = np.pad((1 << orders).cumsum(1), ((0, 0), (1, 0)))
    distinct, place = np.unique(arrived, return_inverse=True)
    weights = np.zeros((players, len(distinct)))
    np.add.at(weights, (orders, place[:, 1:]), 1 / len(orders))
    np.add.at(weights, (orders, place[:, :-1]), -1 / len(orders))
    return Plan(_members(distinct, players), weights)


def _members(bits: np.ndarray, players: int) -> Flags:
    return (bits[:, None] >> np.arange(players) & 1).astype(bool)
