"""Histories as the networks need them: in bounded batches, with steps left out, or with steps held out."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, batches
from studypath.data.histories import Histories, Steps
from studypath.models.counts import NextSteps

_VALIDATION_SHARE, _MOST_VALIDATION_STEPS = 0.2, 3000
_LIST_LENGTH = 10


def batches_of(histories: Histories) -> list[slice]:
    return batches(len(histories), histories.resource_count)


def only_steps(histories: Histories, kept: Flags) -> Histories:
    """The histories with only the flagged ones of their `positions`, laid end to end."""
    row, step = histories.positions
    lengths = np.bincount(row[kept], minlength=len(histories))
    steps, end = Steps._make(column[step[kept]] for column in histories.steps), lengths.cumsum()
    return Histories(steps, end - lengths, end, histories.resource_count)


class Validation(NamedTuple):
    """The last new step of some learners, by which training knows when to stop."""

    training: Histories
    """All the histories, in the same rows, less those steps and whatever followed them."""
    before: Histories
    answer: Ints

    @staticmethod
    def of(histories: Histories, seed: int) -> "Validation":
        steps = NextSteps.of(histories)
        last = np.flatnonzero((np.diff(steps.history, append=-1) != 0) & (steps.before.lengths > 0))
        count = min(int(_VALIDATION_SHARE * len(last)), _MOST_VALIDATION_STEPS)
        held = np.sort(np.random.default_rng(seed).permutation(last)[:count])
        end = histories.end.copy()
        end[steps.history[held]] = steps.before.end[held]
        training = histories.prefixes(np.arange(len(histories)), end)
        return Validation(training, steps.before.take(held), steps.resource[held])

    def ndcg(self, logits: Callable[[Histories], Floats]) -> float:
        """NDCG@10 among the resources that each learner has not touched. Ties count against the answer."""
        total = 0.0
        for rows in batches_of(self.before):
            before = self.before.take(rows)
            scores = np.array(logits(before))
            if np.isnan(scores).any():
                return np.nan
            row, step = before.positions
            scores[row, before.steps.resource[step]] = -np.inf
            rank = (scores >= np.take_along_axis(scores, self.answer[rows, None], 1)).sum(1)
            total += float(((rank <= _LIST_LENGTH) / np.log2(rank + 1)).sum())
        return total / max(len(self.answer), 1)
