"""Held-out steps turned into the ranker's examples: the right resource among a sample of the other candidates."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, batches
from studypath.data.catalogue import Catalogue
from studypath.data.histories import Histories
from studypath.data.partitions import over_partitions
from studypath.data.sparse import best
from studypath.engine.blend import Blend
from studypath.engine.eligibility import rule_out_touched
from studypath.engine.features import as_matrix, features, log_odds
from studypath.engine.holdout import Fold
from studypath.engine.stages import CANDIDATES, SHORTLIST_CANDIDATES

_HEAD, _TAIL = 8, 8
"""A case keeps its best candidates, and a sample of the rest that stands for them all."""
_SHARE_SHOWN_AS_NEW = 0.02
"""The share of resources whose activity an ordinary case hides, so that new resources find their level."""
_NEW_ONLY_SHARE, _NEW_ONLY_POOL = 0.25, 300
"""Further cases hide the activity of every candidate, so that new resources find their order."""
_IMPOSSIBLE = -50.0


@dataclass(frozen=True)
class Cases:
    matrix: Floats
    """Features by cases by candidates."""
    start: Floats
    """Cases by candidates: the log-odds before any tree."""
    answer: Ints
    learner: Ints
    weight: Floats

    def take(self, chosen: Flags) -> "Cases":
        matrix = self.matrix.compress(chosen, 1)
        return Cases(matrix, self.start[chosen], self.answer[chosen], self.learner[chosen], self.weight[chosen])


def feature_names(fold: Fold, blend: Blend, catalogue: Catalogue) -> list[str]:
    one = np.zeros((1, 1), np.int32)
    return list(features(blend, catalogue, fold.before.take(slice(1)), one, one.astype(np.float32)))


def cases_of(
    fold: Fold, blend: Blend, catalogue: Catalogue, offered: Flags, names: list[str], rng: np.random.Generator
) -> list[Cases]:
    ordinary = rng.permutation(len(fold.answer))
    new_only = ordinary[: int(_NEW_ONLY_SHARE * len(ordinary))]

    def parts() -> Iterator[tuple[Histories, _Job]]:
        for rows, flag in ((ordinary, False), (new_only, True)):
            for batch in batches(len(rows), len(catalogue)):
                own = np.sort(rows[batch])
                job = _Job(fold.answer[own], fold.learner[own], fold.weight[own], flag, rng.spawn(1)[0])
                yield fold.before.take(own), job

    return list(over_partitions(_cases, (blend, catalogue, offered, names), parts()))


class _Job(NamedTuple):
    answer: Ints
    learner: Ints
    weight: Floats
    new_only: bool
    rng: np.random.Generator


def _cases(shared: tuple[Blend, Catalogue, Flags, list[str]], histories: Histories, job: _Job) -> Cases:
    blend, catalogue, offered, names = shared
    # A copy, so that a job that is run again draws the same numbers.
    answer, new_only, rng, size = job.answer, job.new_only, deepcopy(job.rng), len(catalogue)
    pool = offered & (rng.random(size) * offered.sum() < _NEW_ONLY_POOL) if new_only else offered
    as_new = rng.random(size) < (1 if new_only else _SHARE_SHOWN_AS_NEW)
    scores = np.tile(np.where(pool, np.float32(0), np.float32(-np.inf)), (len(histories), 1))
    scores[np.arange(len(histories)), answer] = 0
    rule_out_touched(histories, catalogue, scores)
    blend.add_scores(histories, scores, as_new)
    candidates, blended = best(scores, SHORTLIST_CANDIDATES if new_only else CANDIDATES)

    possible = np.isfinite(blended)
    is_answer = (candidates == answer[:, None]) & possible
    found = np.flatnonzero(is_answer.any(1))
    places, correction, answer = _sampled(is_answer[found].argmax(1), possible[found].sum(1), rng)
    chosen = found[:, None], places
    candidates, blended = candidates[chosen], np.where(possible[chosen], blended[chosen], 0)
    described = features(blend, catalogue, histories.take(found), candidates, blended, as_new)
    start = np.where(possible[chosen], log_odds(blended) + correction, _IMPOSSIBLE).astype(np.float32)
    return Cases(as_matrix(described, names, candidates.shape), start, answer, job.learner[found], job.weight[found])


def _sampled(answer: Ints, counts: Ints, rng: np.random.Generator) -> tuple[Ints, Floats, Ints]:
    """The places kept of `counts` candidates, the log of how many each stands for, and the answer's new place.

    The tail is cut into equal strata and one is drawn from each. An answer in the tail is its stratum's draw.
    """
    rows = np.arange(len(answer))
    stride = np.maximum((counts - _HEAD) / _TAIL, 1)[:, None]
    bounds = _HEAD + (np.arange(_TAIL + 1) * stride + 1e-6).astype(int)
    tail = rng.integers(bounds[:, :-1], bounds[:, 1:])
    places = np.hstack([np.tile(np.arange(_HEAD), (len(rows), 1)), tail])
    slot = np.where(answer < _HEAD, answer, _HEAD - 1 + (bounds <= answer[:, None]).sum(1))
    places[rows, slot] = answer
    return places, np.hstack([np.zeros((len(rows), _HEAD)), np.log(np.diff(bounds))]), slot
