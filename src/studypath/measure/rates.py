"""Rates such as clicks per suggestion, with the learner as the unit of chance.

One learner's outcomes go together, so variances come from learners' totals by the delta method (Deng, Knoblich and Lu,
2018). Differences get a confidence sequence (Waudby-Smith et al., 2024), which holds however often it is looked at.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from studypath.data.arrays import Floats

NORMAL_95 = 1.959964
FEWEST_LEARNERS, FEWEST_SUCCESSFUL = 30, 10
"""In each arm, and with a success in either. With fewer, a difference is too far from normal for an interval."""
_TIGHTEST_AT = 10_000
"""The number of trials at which a sequence is least wide. Any number keeps it valid."""
_SHARE_PRIOR = 100


@dataclass(frozen=True)
class Interval:
    value: float
    low: float
    high: float


class Tally(NamedTuple):
    """One number of each for every learner. A success may be a fraction."""

    successes: Floats
    trials: Floats

    @property
    def rate(self) -> float:
        return float(self.successes.sum() / self.trials.sum())

    @property
    def variance(self) -> float:
        count, residuals = len(self.trials), self.successes - self.rate * self.trials
        return float(np.square(residuals).sum() / self.trials.sum() ** 2 * count / max(count - 1, 1))

    def interval(self) -> Interval:
        """Wilson's, at 95%, for the number of independent trials that would vary as much."""
        rate, variance = self.rate, self.variance
        worth = min(rate * (1 - rate) / variance, self.trials.sum()) if variance > 1e-18 else len(self.trials)
        pull = NORMAL_95**2 / float(worth)
        middle, radius = rate + pull / 2, math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
        low, high = (middle - radius) / (1 + pull), (middle + radius) / (1 + pull)
        return Interval(rate, min(max(low, 0.0), rate), max(min(high, 1.0), rate))


def standard_error(control: Tally, other: Tally) -> float:
    """Of the difference. A small arm that has had no success yet would seem certain, so pooling sets a floor."""
    sizes = len(control.trials), len(other.trials)
    both = Tally(*map(np.concatenate, zip(control, other, strict=True)))
    pooled = both.variance * sum(sizes) ** 2 / math.prod(sizes)
    return math.sqrt(max(control.variance + other.variance, pooled))


def difference(control: Tally, other: Tally, alpha: float) -> Interval | None:
    """The chance that it ever leaves out the true difference is at most `alpha`. None while there is too little."""
    successful = np.count_nonzero(control.successes) + np.count_nonzero(other.successes)
    if min(len(control.trials), len(other.trials)) < FEWEST_LEARNERS or successful < FEWEST_SUCCESSFUL:
        return None
    # Trials are the clock, since they go on growing after the last learner has joined.
    surprise = -2 * math.log(alpha)
    time = float(control.trials.sum() + other.trials.sum()) * (surprise + math.log1p(surprise)) / _TIGHTEST_AT
    radius = standard_error(control, other) * math.sqrt((1 + 1 / time) * (math.log1p(time) + surprise))
    gap = other.rate - control.rate
    return Interval(gap, max(gap - radius, -1.0), min(gap + radius, 1.0))


def sample_ratio_p(counts: Sequence[int], shares: Sequence[float]) -> float:
    """A p-value for "the arms fill in these shares" that holds at every look (Lindon and Malek, 2022)."""
    evidence = math.lgamma(_SHARE_PRIOR) - math.lgamma(_SHARE_PRIOR + sum(counts))
    for count, share in zip(counts, shares, strict=True):
        prior = _SHARE_PRIOR * share
        evidence += math.lgamma(prior + count) - math.lgamma(prior) - count * math.log(share)
    return math.exp(-max(evidence, 0.0))
