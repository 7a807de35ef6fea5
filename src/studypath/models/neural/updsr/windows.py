"""From histories to what the network reads: the latest steps, a sample of all steps, and a weighted bag of them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, kernel
from studypath.data.feedback import NORMAL
from studypath.data.histories import Histories
from studypath.models.neural.updsr.denoising import LIKELY, REACH, Likeness
from studypath.models.neural.updsr.settings import Settings

MEMORY = 128
"""Nothing before a history's latest steps is read."""
MARKS = 9
"""What the network is told of a step besides its resource: see `_mark`."""
_BAG = 24


class Windows(NamedTuple):
    resources: Ints
    """Histories by places: the short window and then the long one, each from the latest step backwards, then -1."""
    marks: Floats
    bag: Ints
    """The latest resources of all the histories, end to end."""
    bag_weights: Floats
    bag_starts: Ints


@dataclass(frozen=True)
class Reader:
    """Reads any prefixes of one set of histories. A window never depends on a step after its prefix."""

    settings: Settings
    likeness: Likeness
    earlier: Floats

    @staticmethod
    def of(histories: Histories, likeness: Likeness, settings: Settings) -> "Reader":
        return Reader(settings, likeness, likeness.to_earlier(histories))

    def windows(self, histories: Histories, random: np.random.Generator | None = None) -> Windows:
        """The long window's steps are evenly spaced. `random` shifts them, for training."""
        count, chosen, steps = len(histories), self.settings, histories.steps
        places, room = chosen.short + chosen.long, int(np.minimum(histories.lengths, _BAG).sum())
        made = Windows(
            np.full((count, places), -1), np.zeros((count, places, MARKS), np.float32),
            np.empty(room, int), np.empty(room, np.float32), np.zeros(count + 1, int),
        )  # fmt: skip
        _fill(
            histories.begin, histories.end, steps.resource, steps.time, steps.strength, steps.first, self.earlier,
            self.likeness.doubt, random.random(count) if random else np.zeros(count), chosen.short, chosen.denoise,
            float(chosen.threshold), chosen.actions, *made,
        )  # fmt: skip
        size = made.bag_starts[-1]
        return made._replace(bag=made.bag[:size], bag_weights=made.bag_weights[:size])


def remembered(histories: Histories) -> Histories:
    begin = np.maximum(histories.begin, histories.end - MEMORY)
    return Histories(histories.steps, begin, histories.end, histories.resource_count)


@kernel
def _fill(
    begin: Ints, end: Ints, resource: Ints, time: Floats, strength: Floats, first: Flags, earlier: Floats,
    doubt: Floats, shift: Floats, short: int, denoise: bool, threshold: float, actions: bool,
    resources: Ints, marks: Floats, bag: Ints, bag_weights: Floats, bag_starts: Ints,
) -> None:  # fmt: skip
    kept, support, stray = np.empty(MEMORY, np.int64), np.empty(MEMORY, np.float32), np.empty(MEMORY, np.float32)
    picked, long = np.empty(resources.shape[1], np.int64), resources.shape[1] - short
    falling = np.arange(1.0, _BAG + 1) ** -0.5
    for row in range(len(begin)):
        count, last, oldest = 0, end[row] - 1, max(begin[row], end[row] - MEMORY)
        for step in range(last, oldest - 1, -1):
            kept[count] = step
            support[count] = _support(earlier, step, oldest, last) if denoise and last > oldest else 1
            stray[count] = doubt[resource[step]] if denoise and support[count] < threshold else 0
            # The last two steps may be the start of something new, so the network is left to weigh them.
            count += strength[step] > 0 and (stray[count] < LIKELY or step >= last - 1)

        picked[:] = -1
        _pick_latest(kept[:count], strength, actions, picked[:short])
        for place in range(min(long, count)):
            picked[short + place] = int((place + shift[row]) * max(count / long, 1))
        for place in range(len(picked)):
            lag = int(picked[place])
            if lag >= 0:
                step = kept[lag]
                resources[row, place] = resource[step]
                power, seconds = strength[step] if actions else NORMAL, time[last] - time[step]
                _mark(marks[row, place], lag, support[lag], stray[lag], power, seconds, first[step])

        start, size = bag_starts[row], min(count, _BAG)
        for lag in range(size):
            bag[start + lag] = resource[kept[lag]]
            bag_weights[start + lag] = falling[lag] * (1 - stray[lag]) * falling[size - 1] ** 0.5
        bag_starts[row + 1] = start + size


@kernel
def _support(earlier: Floats, step: int, oldest: int, last: int) -> float:
    best = 0.0
    for lag in range(1, REACH + 1):
        if step - lag >= oldest:
            best = max(best, earlier[step, lag - 1])
        if step + lag <= last:
            best = max(best, earlier[step + lag, lag - 1])
    return best


@kernel
def _pick_latest(kept: Ints, strength: Floats, actions: bool, picked: Ints) -> None:
    """The last step and the strong ones among the latest few come first, and weak ones fill the gaps."""
    near, gaps = min(len(kept), 2 * len(picked)), len(picked) - 1
    for lag in range(1, near):
        gaps -= actions and strength[kept[lag]] >= NORMAL
    place = 0
    for lag in range(near):
        strong = lag == 0 or (actions and strength[kept[lag]] >= NORMAL)
        if place < len(picked) and (strong or gaps > 0):
            picked[place] = lag
            place += 1
            gaps -= not strong


@kernel
def _mark(marks: Floats, lag: int, support: float, stray: float, strength: float, seconds: float, first: bool) -> None:
    fit = np.log(np.float32(0.05 + support))
    marks[0], marks[1] = lag == 0, np.log(np.float32(1 + lag))
    marks[2], marks[3], marks[4] = stray, fit, fit * (lag == 0)
    marks[5], marks[6] = 2 * (strength - NORMAL), not first
    if seconds > 0:
        marks[7], marks[8] = np.log(np.float32(1 + seconds / 600)) / 3, seconds > 3600
