"""What a network added to the engine, measured on held-out steps."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from studypath.data.arrays import Flags, Ints, batches
from studypath.data.catalogue import Catalogue
from studypath.engine.eligibility import rule_out_touched
from studypath.engine.forest import Forest
from studypath.engine.rehearsal import Rehearsal
from studypath.engine.stages import CANDIDATES, Stages

_LIST_LENGTH = 10
_LEAST_CHANCE = 1e-3
"""Stands in for the chance of an answer that is no candidate."""


class Quality(NamedTuple):
    ndcg: float
    log_chance: float
    """Of the right next step. It decides, since on a few hundred steps it varies far less by luck than NDCG does."""

    def gain_over(self, other: "Quality") -> float:
        return float(np.expm1(self.log_chance - other.log_chance))


@dataclass(frozen=True)
class Trial:
    """One network, tried on top of those that were kept before it."""

    name: str
    kept: bool
    stage: str
    """Where it was measured: in the `blend` if it added too little there to go further, else in the `ranker`."""
    gain: float
    """The share by which the chance given to the right next step rose, as a geometric mean."""
    ndcg_before: float
    ndcg_after: float

    @staticmethod
    def of(name: str, stage: str, before: Quality, after: Quality, least_gain: float) -> "Trial":
        gain = after.gain_over(before)
        return Trial(name, gain >= least_gain, stage, gain, before.ndcg, after.ndcg)


def quality(
    rehearsal: Rehearsal, forest: Forest | None, learners: Ints, catalogue: Catalogue, offered: Flags
) -> Quality:
    """Of the lists that these learners would have had before each of their held-out steps."""
    gains, chances, weights = [], [], []
    for fold, blend in rehearsal.weighted():
        chosen = np.flatnonzero(np.isin(fold.learner, learners))
        for batch in batches(len(chosen), len(catalogue)):
            histories, answer = fold.before.take(chosen[batch]), fold.answer[chosen[batch], None]
            mask = np.tile(np.where(offered, np.float32(0), np.float32(-np.inf)), (len(histories), 1))
            rule_out_touched(histories, catalogue, mask)
            listed, scores = Stages(blend, forest).rank(catalogue, histories, mask, CANDIDATES, CANDIDATES, 0, blend)
            right, scores = (listed == answer) & np.isfinite(scores), np.maximum(scores, 0)
            gains.append((right[:, :_LIST_LENGTH] / np.log2(np.arange(_LIST_LENGTH) + 2)).sum(1))
            chances.append((scores * right).sum(1) / (scores.sum(1) + 1e-30))
            weights.append(fold.weight[chosen[batch]])
    weight = np.concatenate(weights)
    logs = np.log(np.concatenate(chances) + _LEAST_CHANCE)
    return Quality(float(np.average(np.concatenate(gains), weights=weight)), float(np.average(logs, weights=weight)))
