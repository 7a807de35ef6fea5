"""What events and steps say of learning, as opposed to interest."""

from typing import NamedTuple

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, kernel


class Learning(NamedTuple):
    """One entry for each event."""

    studied: Floats
    """The share of the resource that was studied."""
    measured: Flags
    """That share was logged, and so outranks one that is only presumed."""
    mark: Floats
    """An answer's score from 0 to 1, or NaN."""

    @staticmethod
    def of_finished(count: int) -> "Learning":
        return Learning(np.ones(count, np.float32), np.zeros(count, bool), np.full(count, np.nan, np.float32))


_LATEST_ANSWER = 0.6
"""How much an answer counts against those before it in the same step."""


def by_step(
    learning: Learning, order: Ints, step: Ints, time: Floats, progress: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """The columns studied, mark, learned and spread of `Steps`. `step` is the step of each event in `order`."""
    count = len(progress)
    studied, spread = np.zeros(count, np.float32), np.zeros(count, np.float32)
    mark, learned = np.full(count, np.nan, np.float32), np.full(count, np.nan)
    _merge(order, step, time, *learning, progress, studied, mark, learned, spread)
    return studied, mark, learned, spread


@kernel
def _merge(
    order: Ints, steps: Ints, time: Floats, studied: Floats, measured: Flags, mark: Floats, progress: Floats,
    step_studied: Floats, step_mark: Floats, learned: Floats, spread: Floats,
) -> None:  # fmt: skip
    for place in range(len(order)):
        event, step = order[place], steps[place]
        share = 0.0 if progress[step] < 1 and not measured[event] else studied[event]
        telling = share > 0 and share >= step_studied[step]
        if telling:
            step_studied[step] = share
        if not np.isnan(mark[event]):
            earlier = mark[event] if np.isnan(step_mark[step]) else step_mark[step]
            step_mark[step], telling = earlier + _LATEST_ANSWER * (mark[event] - earlier), True
        if telling and not np.isnan(time[event]):
            if not np.isnan(learned[step]):
                spread[step] += time[event] - learned[step]
            learned[step] = time[event]
