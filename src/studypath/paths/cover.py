"""Weighted set cover: the cheapest choice of options that leaves no need unmet.

Each need has a price, moved by subgradient steps towards the Lagrangian dual. The prices give a lower bound, and point
to a cover at every step. Where the best cover and the bound do not meet, the search branches.
"""

from collections.abc import Sequence

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, kernel

_WORK = 12_000_000
"""Visits to (need, option) pairs. Work is counted, not timed, so that the same request gives the same path."""
_MOST_STEPS, _FEWEST_STEPS = 2000, 20
_STEPS_AT_ROOT, _STEPS_IN_BRANCH = 250, 25
_CLOSE_ENOUGH = 1e-4


def cheapest_cover(needs: Sequence[Sequence[int]], costs: dict[int, float]) -> set[int]:
    """Options such that each need has one of its own among them. No need may be empty."""
    chosen = {options[0] for options in needs if len(options) == 1}
    open_needs = [options for options in needs if chosen.isdisjoint(options)]
    if not open_needs:
        return chosen
    flat = np.array([option for options in open_needs for option in options])
    lengths = np.array([len(options) for options in open_needs])
    names, options = np.unique(flat, return_inverse=True)
    met = np.arange(len(lengths)).repeat(lengths)[np.argsort(options, kind="stable")]
    problem = np.append(0, lengths.cumsum()), options, np.append(0, np.bincount(options).cumsum()), met
    cost = np.array([costs[name] for name in names.tolist()], float)
    steps = int(np.clip(_WORK // (3 * len(flat)), _FEWEST_STEPS, _MOST_STEPS))
    return chosen | set(names[_search(problem, cost, steps)].tolist())


_Problem = tuple[Ints, Ints, Ints, Ints]
"""Where each need's options start, and those options; where each option's needs start, and those needs."""


def _search(problem: _Problem, cost: Floats, steps: int) -> Flags:
    """Depth first. A branch takes an option by making it free, or bars it by making it dearer than any cover."""
    starts, options, option_starts, _ = problem
    prices = np.minimum.reduceat((cost / np.diff(option_starts))[options], starts[:-1])
    dearest_first = np.argsort(-cost, kind="stable")
    best, barred = np.ones(len(cost), bool), 2 * cost.sum() + 1
    branches, allowance = [(cost, 0.0, prices)], _STEPS_AT_ROOT
    while branches and steps > 0:
        own, paid, prices = branches.pop()
        prices, allowance = prices.copy(), min(allowance, steps)
        reduced, share, direction = np.empty(len(cost)), np.zeros(len(cost)), np.zeros(len(prices))
        picked, covers = np.empty(len(cost), np.bool_), np.empty(len(prices), np.int64)
        hopeful = _relax(
            *problem, cost, own, paid, dearest_first, prices, best, allowance, reduced, share, picked, covers, direction
        )
        doubt = share * (1 - share) * own * (own <= cost)
        steps, allowance = steps - allowance, _STEPS_IN_BRANCH
        if hopeful and doubt[option := doubt.argmax()] > 0:
            without, taken = own.copy(), own.copy()
            without[option], taken[option] = barred, 0
            branches += (without, paid, prices), (taken, paid + cost[option], prices)
    return best


@kernel
def _relax(
    starts: Ints, options: Ints, option_starts: Ints, met: Ints, cost: Floats, own: Floats, paid: float,
    dearest_first: Ints, prices: Floats, best: Flags, steps: int,
    reduced: Floats, share: Floats, taken: Flags, covers: Ints, direction: Floats,
) -> bool:  # fmt: skip
    """Improves `prices` and `best` in place, and adds to `share` how often the prices pay for each option.

    False if nothing better lies here. It is all plain loops, since array expressions take seconds to compile.
    """
    count, least, highest, pace, stalled = len(prices), _total(cost, best), -np.inf, 1.0, 0
    for _ in range(steps):
        bound, length = paid, 0.0
        for need in range(count):
            bound += prices[need]
            covers[need] = 0
        for option in range(len(cost)):
            left = own[option]
            for entry in range(option_starts[option], option_starts[option + 1]):
                left -= prices[met[entry]]
            reduced[option], taken[option] = left, left <= 0
            if taken[option]:
                bound += left
                share[option] += 1 / steps
                for entry in range(option_starts[option], option_starts[option + 1]):
                    covers[met[entry]] += 1
        for need in range(count):
            slope = 1 - covers[need]
            direction[need] = 0 if slope < 0 and prices[need] == 0 else slope + 0.5 * direction[need]
            length += direction[need] * direction[need]
        _complete(starts, options, option_starts, met, own, reduced, prices, dearest_first, taken, covers)
        total = _total(cost, taken)
        if total < least:
            least = total
            for option in range(len(cost)):
                best[option] = taken[option]
        stalled, highest = (0, bound) if bound > highest else (stalled + 1, highest)
        if highest >= least * (1 - _CLOSE_ENOUGH):
            return False
        if stalled % 8 == 7:
            pace *= 0.6
        stride = pace * (least - bound) / (length if length > 1 else 1.0)
        for need in range(count):
            price = prices[need] + stride * direction[need]
            prices[need] = price if price > 0 else 0.0
    return True


@kernel
def _total(cost: Floats, taken: Flags) -> float:
    total = 0.0
    for option in range(len(cost)):
        total += cost[option] if taken[option] else 0.0
    return total


@kernel
def _complete(
    starts: Ints, options: Ints, option_starts: Ints, met: Ints, cost: Floats, reduced: Floats, prices: Floats,
    dearest_first: Ints, taken: Flags, covers: Ints,
) -> None:  # fmt: skip
    """Makes a cover of the options that the prices pay for: adds what is missing, then drops what is spare."""
    for need in range(len(covers)):
        if covers[need]:
            continue
        choice, lowest = -1, np.inf
        for place in range(starts[need], starts[need + 1]):
            option = options[place]
            waste, gain = reduced[option], 0
            for entry in range(option_starts[option], option_starts[option + 1]):
                if covers[met[entry]]:
                    waste += prices[met[entry]]
                else:
                    gain += 1
            score = (waste + 1e-3 * cost[option]) / gain
            if score < lowest:
                choice, lowest = option, score
        taken[choice] = True
        for entry in range(option_starts[choice], option_starts[choice + 1]):
            covers[met[entry]] += 1
    for option in dearest_first:
        if taken[option]:
            taken[option] = False
            for entry in range(option_starts[option], option_starts[option + 1]):
                taken[option] |= covers[met[entry]] == 1
            if not taken[option]:
                for entry in range(option_starts[option], option_starts[option + 1]):
                    covers[met[entry]] -= 1
