"""Simple policies with hard filters, against which the advisor is measured. They rank by the advisor's prior."""

import numpy as np

from studypath.advisor.dialogue import Action, Dialogue
from studypath.data.arrays import Flags, Floats, Ints
from studypath.data.sparse import best


def offering_only(dialogue: Dialogue) -> Action:
    return best_of(dialogue, dialogue.prior, holding(dialogue))


def entropy_rule(dialogue: Dialogue) -> Action:
    """Ask for the most even split and eliminate, until one offer holds all that is left."""
    left = holding(dialogue) & (_taught(dialogue, dialogue.refused) == 0)
    if left.sum() > dialogue.offers:
        share = dialogue.traits.shares(left)
        evenness = np.minimum(share, 1 - share) * dialogue.askable
        if evenness.max(initial=0) * left.sum() > 0.5:
            return int(evenness.argmax())
    return best_of(dialogue, dialogue.prior, left)


def holding(dialogue: Dialogue) -> Flags:
    """The resources that have not been refused, and teach every accepted concept."""
    return dialogue.belief.open & (_taught(dialogue, dialogue.accepted) == len(dialogue.accepted))


def best_of(dialogue: Dialogue, scores: Floats, candidates: Flags) -> Ints:
    """An offer of the best candidates, filled with the best of the rest."""
    ranked = np.where(dialogue.belief.open, scores - ~candidates * (np.ptp(scores) + 1e-6), -np.inf)
    (resources,), (values,) = best(ranked[None].astype(np.float32), dialogue.offers)
    return resources[values > -np.inf]


def _taught(dialogue: Dialogue, concepts: tuple[int, ...]) -> Ints:
    """How many of these concepts each resource teaches."""
    teachers = dialogue.traits.teachers
    return np.bincount(teachers.columns[teachers.entries(np.array(concepts, int))[1]], minlength=teachers.width)
