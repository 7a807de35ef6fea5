"""From an alignment of two graphs' nodes to a cheaper one, by tabu search over swaps."""

import numpy as np

from studypath.data.arrays import Floats, Ints, kernel
from studypath.learner.matching.graphs import Graphs

SWAPS_PER_NODE = 16
_NOISE = 1e-4


def cheapest_partners(costs: Floats) -> Ints:
    """For each square table of costs, the permutation of its columns whose costs add up to the least."""
    from scipy.optimize import linear_sum_assignment

    return np.array([linear_sum_assignment(table)[1] for table in costs], np.int64).reshape(costs.shape[:2])


def refined(graphs: Graphs, left: Ints, right: Ints, partners: Ints, swaps_per_node: int = SWAPS_PER_NODE) -> Ints:
    """Partners for each pair's left nodes that cost no more than the given ones."""
    best = partners.copy()
    _refine_all(graphs.node_costs(left, right), graphs.links, graphs.sizes, left, right, swaps_per_node, best)
    return best


@kernel
def _refine_all(
    costs: Floats, links: Floats, sizes: Ints, left: Ints, right: Ints, swaps_per_node: int, partners: Ints
) -> None:
    for pair in range(len(left)):
        size = max(sizes[left[pair]], sizes[right[pair]])
        _drop_padding(partners[pair], size)
        _search(costs[pair], links[left[pair]], links[right[pair]], swaps_per_node * size, partners[pair, :size])


@kernel
def _drop_padding(partners: Ints, size: int) -> None:
    """Keeps the first `size` nodes among themselves: relabelling never costs more than deleting and inserting."""
    spare = size
    for node in range(size):
        if partners[node] >= size:
            while partners[spare] >= size:
                spare += 1
            partners[node], partners[spare] = partners[spare], partners[node]


@kernel
def _search(costs: Floats, ours: Floats, theirs: Floats, swaps: int, best: Ints) -> None:
    """Always takes the best swap, even uphill, but for a while not one that puts both nodes back where they were."""
    size, partners = len(best), best.copy()
    # prices[node, partner]: the cost of that pairing, less the links that it would keep as the others now stand.
    prices = costs[:size, :size].copy()
    for node in range(size):
        _reprice(prices, ours[node], theirs[partners[node]], -2)
    barred_until = np.zeros((size, size), np.int32)
    above_best = 0.0
    for swap in range(swaps):
        least, one, other = np.inf, -1, -1
        for first in range(size):
            here = partners[first]
            for second in range(first):
                there = partners[second]
                change = prices[first, there] + prices[second, here] - prices[first, here] - prices[second, there]
                change -= 4 * min(ours[first, second], theirs[here, there])
                if change < least and (
                    min(barred_until[first, there], barred_until[second, here]) <= swap or above_best + change < -_NOISE
                ):
                    least, one, other = change, first, second
        if one < 0:
            return
        for node, partner in ((one, partners[other]), (other, partners[one])):
            # A term that varies breaks cycles.
            barred_until[node, partners[node]] = swap + size + (7 * swap + node) % (2 * size)
            _reprice(prices, ours[node], theirs[partners[node]], 2)
            _reprice(prices, ours[node], theirs[partner], -2)
            partners[node] = partner
        above_best += least
        if above_best < -_NOISE:
            above_best = 0.0
            best[:] = partners


@kernel
def _reprice(prices: Floats, ours: Floats, theirs: Floats, factor: int) -> None:
    """Adds, for the links of one paired node on each side, the weight that each two have in common."""
    for node in range(len(prices)):
        if ours[node]:
            for partner in range(len(prices)):
                prices[node, partner] += factor * min(ours[node], theirs[partner])
