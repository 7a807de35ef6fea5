"""What an event says about a learner's interest, as one signed strength."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints
from studypath.data.records import LEAVING

WEAK, NORMAL, STRONG, AGAINST = 0.6, 1.0, 1.3, -0.6

_ACTION_STRENGTHS = {
    **dict.fromkeys(("view", "click", "open", "preview"), WEAK),
    **dict.fromkeys(("complete", "save", "search", "like", "purchase", "share"), STRONG),
    **dict.fromkeys(("dislike", "dismiss", "unenrol"), AGAINST),
}

ON_ROSTER, TAKEN = "on the roster", "given as taken"
"""A row of the members table, and a resource of a caller's `history`. No stored action has a space in it."""

_MEMBERSHIP = {"enrol": 1, ON_ROSTER: 1, TAKEN: 1, **dict.fromkeys(LEAVING, -1)}

_RATING_SCALES = {1.0: 0.0, 5.0: 1.0, 10.0: 1.0, 100.0: 0.0}
"""The lowest mark of each usual scale, by its highest."""

DEFAULT_TOP_RATING = 5.0


class Logged(NamedTuple):
    """Events as columns, in order of arrival. An `action` is a place in `actions`; an unknown resource is -1."""

    actions: Sequence[str]
    learner: Ints
    resource: Ints
    time: Floats
    action: Ints
    progress: Floats
    score: Floats

    def on_known_resources(self) -> "Logged":
        if (known := self.resource >= 0).all():
            return self
        return Logged._make([self.actions, *(column[known] for column in self[1:])])


class Feedback(NamedTuple):
    strength: Floats
    """Negative where the learner is against the resource."""
    stated: Flags
    """The learner gave an opinion, which outranks whatever their other actions imply."""
    progress: Floats
    membership: Ints
    """1 for joining the resource, -1 for leaving it, else 0."""


def top_rating(ratings: Floats) -> float:
    """The best mark of the scale that these ratings appear to be on."""
    ratings = ratings[~np.isnan(ratings)]
    if not len(ratings):
        return DEFAULT_TOP_RATING
    return min((top for top in _RATING_SCALES if top >= ratings.max()), default=float(ratings.max()))


def interpret(actions: Sequence[str], action: Ints, progress: Floats, score: Floats, top: float) -> Feedback:
    """The feedback of events whose `action` is a place in `actions`; `top` is the best possible rating."""

    def is_action(name: str) -> Flags:
        return np.array([known == name for known in actions], bool)[action]

    strength = np.array([_ACTION_STRENGTHS.get(name, NORMAL) for name in actions])[action]
    stated = strength < 0
    progress = np.where(is_action("complete"), 1.0, progress)
    measured = (progress >= 0) & (strength > 0) & (strength < STRONG)
    strength = np.where(measured, WEAK / 2 + (STRONG - WEAK / 2) * progress, strength)
    if "rate" in actions:
        lowest = _RATING_SCALES.get(top, 0.0)
        rated = is_action("rate") & ~np.isnan(score)
        liking = np.interp(score, np.linspace(lowest, top, 5), [AGAINST, AGAINST / 2, WEAK, NORMAL, STRONG])
        strength, stated = np.where(rated, liking, strength), stated | rated
    membership = np.array([_MEMBERSHIP.get(name, 0) for name in actions], np.int8)[action]
    return Feedback(strength.astype(np.float32), stated, progress.astype(np.float32), membership)
