"""The engine's scores as chances that each resource is the one that a learner has come for."""

import numpy as np

from studypath.data.arrays import Flags, Floats
from studypath.data.histories import Histories
from studypath.engine.query import Query
from studypath.engine.recommender import Recommender
from studypath.engine.stages import CANDIDATES

_SHARPNESS = 1.15
"""Held-out steps show the engine's chances to be a little too flat; this power corrects them."""
_EVEN_SHARE = 0.03
"""This much of the prior is spread evenly, for the wishes that no history foretells."""
_EVEN_SHARE_OF_NEWCOMERS = 0.9
"""A newcomer who asks for advice has seen the popular list, and wants something else."""


def prior_of(recommender: Recommender, history: Histories, wanted: Flags) -> Floats:
    """Above zero for exactly the resources that may be offered. It adds up to one, unless there are none."""
    scores = recommender.mask(history, wanted)
    eligible = scores[0] == 0
    if not eligible.any():
        return np.zeros(len(eligible))
    stages, seen = recommender.stages_for(history, wanted)
    stages.blend.add_scores(seen, scores)
    chances = np.maximum(scores[0], 0).astype(float)
    # The blend and the ranker are both fitted by likelihood, but the ranker knows only the odds among its candidates.
    (candidates,), (ranked,) = recommender.rank(history, wanted, Query(CANDIDATES))
    candidates, ranked = candidates[ranked > 0], ranked[ranked > 0]
    chances[candidates] = ranked / ranked.sum() * chances[candidates].sum()
    chances **= _SHARPNESS
    even = _EVEN_SHARE if history.lengths[0] or history.searches else _EVEN_SHARE_OF_NEWCOMERS
    chances = (1 - even) * chances / (chances.sum() or 1) + even * eligible / eligible.sum()
    return chances / chances.sum()
