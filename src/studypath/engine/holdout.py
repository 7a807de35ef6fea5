"""Each learner's latest steps, set aside so that the ranker learns from scores that have not seen the answer."""

from dataclasses import dataclass

import numpy as np

from studypath.data.arrays import Floats, Ints, expand
from studypath.data.histories import Histories
from studypath.models.counts import NextSteps

_MOST_CASES = 40_000
_MOST_PER_LEARNER = 8
_SHARE_PER_FOLD = 0.08
"""With more than this share of all steps taken out at once, the scorers would be unlike the final ones."""
_MOST_FOLDS = 5


@dataclass(frozen=True)
class Fold:
    training: Histories
    """All histories, less this fold's held-out steps and whatever followed them."""
    before: Histories
    answer: Ints
    learner: Ints
    weight: Floats


def folds(histories: Histories, rng: np.random.Generator) -> list[Fold]:
    steps = NextSteps.of(histories)
    counts, total = np.bincount(steps.history, minlength=len(histories)), len(steps)
    depth = np.clip(_MOST_CASES // max(int((counts > 0).sum()), 1), 1, _MOST_PER_LEARNER)
    ends = counts.cumsum()
    learner, held = expand(ends - np.minimum(depth, (counts + 1) // 2), ends)
    steps, from_end = steps.take(held), ends[learner] - 1 - held
    step = steps.step
    cases = rng.permutation(np.flatnonzero(steps.place > 0))
    time = np.nan_to_num(steps.time[cases], nan=-np.inf)
    cases = np.sort(cases[np.argsort(time, kind="stable")[-_MOST_CASES:]])
    if not len(cases):
        return []

    count = min(int(np.ceil(len(cases) / (_SHARE_PER_FOLD * total))), _MOST_FOLDS)
    fold_of = rng.permutation(len(histories)) % count
    made = []
    for fold in np.unique(fold_of[learner[cases]]):
        own = cases[fold_of[learner[cases]] == fold]
        end = histories.end.copy()
        np.minimum.at(end, learner[own], step[own])
        training = histories.prefixes(np.arange(len(histories)), end)
        weight = (1.0 + from_end[own]) ** -0.5
        made.append(Fold(training, steps.before.take(own), steps.resource[own], learner[own], weight))
    return made
