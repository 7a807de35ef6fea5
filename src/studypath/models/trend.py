"""What learners were starting around the time of a history's last step, or most lately if it has no time."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.data.dataset import Dataset
from studypath.data.histories import Histories
from studypath.data.sparse import Sparse
from studypath.models.base import TableScorer
from studypath.models.counts import NEIGHBOURS, News, NextSteps

_MOST_PERIODS, _FEWEST_STEPS = 400, 30
_FAST, _SLOW = 0.5, 0.93
"""How much of a period's weight is left one period later."""


@dataclass(frozen=True)
class TrendScorer(TableScorer):
    """The tables have a row for each period. Periods hold equal numbers of steps."""

    name = "trend"
    prior_weight = 0.1

    slow: Sparse
    period_starts: Floats
    """The start of every period but the first."""

    @classmethod
    def fit(cls, dataset: Dataset) -> Self:
        steps = NextSteps.of(dataset.histories)
        time = steps.time
        timed = ~np.isnan(time)
        count = int(np.clip(timed.sum() // _FEWEST_STEPS, 1, _MOST_PERIODS))
        starts = np.quantile(time[timed], np.arange(1, count) / count) if count > 1 else np.zeros(0)
        period = np.where(timed, starts.searchsorted(time, "right"), 0)
        counts = Sparse.from_entries(period, steps.resource, steps.weight, (count, len(dataset.catalogue))).shares()
        later, earlier = np.tril_indices(count)

        def fading(rate: float) -> Sparse:
            weights = Sparse.from_entries(later, earlier, rate ** (later - earlier), (count, count))
            return weights.where(weights.values > 0.01).shares().times(counts, 3 * NEIGHBOURS)

        return cls(fading(_FAST), fading(_SLOW), starts)

    def informed(self, news: News) -> Self:
        """The new steps are one more period, which counts by its size."""
        steps, periods = news.steps, min(len(self.period_starts) + 1, _MOST_PERIODS)
        start = np.fmin.reduce(steps.time, initial=np.inf)
        if start == np.inf:
            return self
        shares = Sparse.from_entries(np.zeros(len(steps)), steps.resource, steps.weight, (1, self.table.width)).shares()

        def fading(table: Sparse, rate: float) -> Sparse:
            left, last = np.full(1, rate ** (news.share * periods)), table.take(np.array([len(self.period_starts)]))
            row = Sparse.total([last.scaled(left), shares.scaled(1 - left)], 3 * NEIGHBOURS)
            return Sparse.stack([table.band(slice(0, len(self.period_starts) + 1)), row])

        starts = np.append(self.period_starts, self.period_starts.max(initial=start))
        return type(self)(fading(self.table, _FAST), fading(self.slow, _SLOW), starts)

    def rows(self, histories: Histories) -> Sparse:
        def periods() -> Sparse:
            return Sparse.one_per_row(
                self.period_starts.searchsorted(histories.latest_time, "right"), 1, len(self.table)
            )

        return histories.derived(self, periods)

    def features(self, histories: Histories, candidates: Ints) -> dict[str, Floats]:
        return {"slow": self.rows(histories).product_at(self.slow, candidates)}

    def contributions(self, history: Histories, resource: int) -> dict[int, float]:
        return {}
