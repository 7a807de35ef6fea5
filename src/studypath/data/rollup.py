"""Activity on lessons, seen as progress through the courses that hold them."""

from dataclasses import replace

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, kernel
from studypath.data.catalogue import Catalogue
from studypath.data.feedback import STRONG, WEAK, Feedback
from studypath.data.histories import Histories
from studypath.data.learning import Learning

FINISHED = 0.9
"""This much progress finishes a lesson, since the rest is credits and goodbyes."""
ROUNDING = 1e-4
STEPS_AT_ONCE = 500_000


def done_share(progress: Floats) -> Floats:
    """1 for a lesson that is finished, or whose progress is unknown."""
    return np.where(progress < FINISHED - ROUNDING, progress, np.float32(1))


def rolled_up(histories: Histories, catalogue: Catalogue, wholes: Flags) -> Histories:
    """The histories over the flagged resources alone, each step on a part counting as a step on its whole.

    A whole's progress is the share of its study time that is done. A part touched with no known progress is done.
    A part that the learner was against counts against its whole, until they like any other.
    """
    if len(histories) == 1:
        return _rolled_up(histories, catalogue, wholes)
    return Histories.joined(_rolled_up(part, catalogue, wholes) for part in histories.partitions(STEPS_AT_ONCE))


def _rolled_up(histories: Histories, catalogue: Catalogue, wholes: Flags) -> Histories:
    steps, shares = histories.steps, catalogue.wholes
    row, step = histories.positions
    resource = steps.resource[step]
    part, entry = shares.entries(resource)
    part, entry = part[chosen := wholes[shares.columns[entry]]], entry[chosen]
    whole = shares.columns[entry]

    progress = np.empty(len(part), np.float32)
    done = done_share(steps.progress[step])
    scratch = np.zeros((2, len(catalogue)), np.float32)
    _accumulate(row, resource, done, part, whole, shares.values[entry], scratch[0], scratch[1], progress)

    own = np.flatnonzero(wholes[resource])
    order = np.argsort(np.concatenate([own, part]), kind="stable")

    def merged(of_own: Floats | Ints | Flags, of_parts: Floats | Ints | Flags) -> np.ndarray:
        return np.concatenate([of_own, of_parts])[order]

    source, of_part = step[own], steps.strength[step[part]]
    feedback = Feedback(
        merged(steps.strength[source], np.where(of_part < 0, of_part, WEAK + (STRONG - WEAK) * np.sqrt(progress))),
        merged(steps.strength[source] < 0, np.zeros(len(part), bool)),
        merged(steps.progress[source], progress),
        merged(steps.membership[source], np.zeros(len(part), np.int8)),
    )
    time = merged(steps.time[source], steps.time[step[part]])
    learning = Learning(
        merged(steps.studied[source], done_share(progress) * (steps.studied[step[part]] > 0)),
        np.ones(len(order), bool),
        merged(steps.mark[source], np.full(len(part), np.nan, np.float32)),
    )
    learner, resource = merged(row[own], row[part]), merged(resource[own], whole)
    rolled = Histories.from_events(learner, resource, time, feedback, len(histories), len(catalogue), learning)
    return replace(rolled, searches=histories.searches, statements=histories.statements)


@kernel
def _accumulate(
    row: Ints, resource: Ints, done: Floats, part: Ints, whole: Ints, share: Floats,
    counted: Floats, total: Floats, progress: Floats,
) -> None:  # fmt: skip
    """The running progress of `whole[i]` after step `part[i]`. A part that is repeated counts once."""
    begin, gain = 0, 0.0
    for entry in range(len(part)):
        step = part[entry]
        if row[step] != row[part[begin]]:
            for old in range(begin, entry):
                counted[resource[part[old]]] = total[whole[old]] = 0
            begin = entry
        if entry == begin or step != part[entry - 1]:
            gain = done[step] - counted[resource[step]]
            counted[resource[step]] = done[step]
        total[whole[entry]] += gain * share[entry]
        progress[entry] = min(max(total[whole[entry]], 0.0), 1.0)
