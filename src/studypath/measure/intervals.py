"""95% confidence intervals: how far a figure could move with another sample of as many learners."""

from dataclasses import dataclass

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.measure.metrics import EMPTY

_RESAMPLES = 2000
_MOST_GROUPS = 1000
_NORMAL_QUANTILE = 1.96


@dataclass(frozen=True)
class Estimate:
    value: float | None
    """None where no learner has the figure."""
    low: float | None = None
    high: float | None = None
    """The bounds are None for a single learner."""


class Bootstrap:
    """Percentile intervals for means over the same learners, from one seeded set of resamples.

    Many learners are first dealt at random into groups, which are resampled whole. The groups are independent, so
    the interval is as valid, and its cost hardly grows with the learners.
    """

    def __init__(self, learners: int, seed: int = 0) -> None:
        rng = np.random.default_rng(seed)
        groups = min(learners, _MOST_GROUPS)
        self._group = rng.permutation(learners) % groups
        draws = rng.integers(groups, size=(_RESAMPLES, groups)) + groups * np.arange(_RESAMPLES)[:, None]
        self._times_drawn = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(float)

    def mean(self, values: Floats) -> Estimate:
        """Learners whose value is NaN are left out."""
        known = ~np.isnan(values)
        if known.sum() < 2:
            return Estimate(float(values[known][0]) if known.any() else None)
        totals = self._times_drawn @ np.bincount(self._group, np.where(known, values, 0))
        counts = self._times_drawn @ np.bincount(self._group, known)
        low, high = np.quantile(totals[counts > 0] / counts[counts > 0], [0.025, 0.975]).tolist()
        mean = float(values[known].mean())
        return Estimate(mean, min(low, mean), max(high, mean))


def coverage(lists: Ints, eligible: int) -> Estimate:
    """The share of the eligible resources that appear in any list, with a jackknife interval.

    A resample can only lose resources, so a bootstrap interval would lie below the figure itself. The jackknife's
    variance errs on the large side (Efron and Stein, 1981). It is taken as at least one resource, because a sample
    in which no resource is listed just once does not prove that there could be none.
    """
    row, place = (lists != EMPTY).nonzero()
    resource = lists[row, place]
    appearances = np.bincount(resource)
    covered = int(np.count_nonzero(appearances))
    if len(lists) < 2:
        return Estimate(covered / eligible)
    lost_without_learner = np.bincount(row, appearances[resource] == 1, len(lists))
    margin = _NORMAL_QUANTILE * max((len(lists) - 1) * float(lost_without_learner.var()), 1) ** 0.5
    return Estimate(covered / eligible, max(covered - margin, 0) / eligible, min(covered + margin, eligible) / eligible)
