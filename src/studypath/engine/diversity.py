"""Maximal marginal relevance (Carbonell and Goldstein, 1998): each pick pays for resembling the earlier ones."""

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.data.histories import Histories
from studypath.engine.blend import Blend


def spread(candidates: Ints, odds: Floats, count: int, diversity: float, likeness: Blend, size: int) -> Ints:
    """The places of `count` picks from each row. The best candidate always stays first."""
    rows = np.arange(len(candidates))
    waiting = odds > -np.inf
    finite = np.where(waiting, odds, 0)
    low = finite.min(1, keepdims=True, where=waiting, initial=1e9)
    high = finite.max(1, keepdims=True, where=waiting, initial=-1e9)
    relevance = (finite - low) / np.maximum(high - low, 1e-9)
    resemblance = np.zeros(odds.shape, np.float32)
    picks = np.empty((len(rows), count), int)
    for turn in range(count):
        # The small remainder of relevance breaks ties at full diversity.
        merit = (1.001 - diversity) * relevance - diversity * resemblance
        # Once the eligible candidates are used up, picks fall on the last place, which is then not eligible.
        picks[:, turn] = np.where(waiting.any(1), np.where(waiting, merit, -np.inf).argmax(1), odds.shape[1] - 1)
        waiting[rows, picks[:, turn]] = False
        alike = likeness.scores_at(Histories.of_one_resource(candidates[rows, picks[:, turn]], size), candidates)
        resemblance = np.maximum(resemblance, np.sqrt(np.maximum(alike, 0) / (alike.max(1, keepdims=True) + 1e-4)))
    return picks
