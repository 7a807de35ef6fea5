"""Measures a build's validation figures."""

from typing import NamedTuple

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, batches
from studypath.data.catalogue import Catalogue
from studypath.data.sparse import best
from studypath.engine.blend import Blend
from studypath.engine.boosting import set_aside
from studypath.engine.eligibility import rule_out_touched
from studypath.engine.features import as_matrix, features, log_odds
from studypath.engine.forest import Forest
from studypath.engine.holdout import Fold
from studypath.engine.rehearsal import Rehearsal
from studypath.engine.stages import CANDIDATES, Stages
from studypath.engine.validation import Figures, Validation
from studypath.measure.rates import Tally
from studypath.models.popularity import PopularityScorer

_LIST_LENGTH = 10
_MOST_STEPS = 1000


class _Batch(NamedTuple):
    learner: Ints
    matrix: Floats
    odds: Floats
    trusted: Flags
    right: Flags
    """Steps by the blend's candidates, best first: where the answer is."""
    right_by_popularity: Flags


class Probe:
    """Some held-out steps, described before the ranker is trained, so that the folds' scorers need not be kept."""

    def __init__(
        self, rehearsal: Rehearsal, learners: Ints, catalogue: Catalogue, offered: Flags, names: list[str]
    ) -> None:
        """`learners` are in random order, and the first few hundred are used."""
        self._names, self._batches = names, []
        held = np.concatenate([fold.learner for fold in rehearsal.folds])
        sample = learners[np.bincount(held)[learners].cumsum() <= _MOST_STEPS]
        for fold, blend in rehearsal.weighted():
            rows = np.flatnonzero(np.isin(fold.learner, sample))
            for batch in batches(len(rows), len(catalogue)):
                self._batches.append(_described(fold, rows[batch], blend, catalogue, offered, names))

    def measure(self, forest: Forest | None) -> Validation | None:
        if not self._batches:
            return None
        learners, learner = np.unique(np.concatenate([batch.learner for batch in self._batches]), return_inverse=True)

        def figures(right: list[Flags]) -> Figures:
            listed = np.concatenate(right)[:, :_LIST_LENGTH]
            gains = listed.sum(1), (listed / np.log2(np.arange(listed.shape[1]) + 2)).sum(1)
            steps = np.bincount(learner).astype(float)
            return Figures(*(Tally(np.bincount(learner, gain).astype(float), steps).interval() for gain in gains))

        return Validation(
            len(learner),
            len(learners),
            figures([self._reordered(batch, forest) for batch in self._batches]),
            figures([batch.right for batch in self._batches]),
            figures([batch.right_by_popularity for batch in self._batches]),
        )

    def _reordered(self, batch: _Batch, forest: Forest | None) -> Flags:
        if forest is None:
            return batch.right
        added = forest.predict(batch.matrix[[self._names.index(name) for name in forest.names]])
        order = np.argsort(-(batch.odds + added * batch.trusted[:, None]), axis=1, kind="stable")
        return np.take_along_axis(batch.right, order, 1)


def fair_sample(rehearsal: Rehearsal, with_cases: Ints, checked: Ints) -> Ints:
    """The checked learners, and a like share of those whose answers were never candidates and so gave no cases."""
    rng = np.random.default_rng(0)
    missed = np.setdiff1d(np.concatenate([fold.learner for fold in rehearsal.folds]), with_cases)
    return rng.permutation(np.concatenate([checked, set_aside(missed, rng)]))


def _described(fold: Fold, rows: Ints, blend: Blend, catalogue: Catalogue, offered: Flags, names: list[str]) -> _Batch:
    histories, answer = fold.before.take(rows), fold.answer[rows, None]
    scores = np.tile(np.where(offered, np.float32(0), np.float32(-np.inf)), (len(rows), 1))
    rule_out_touched(histories, catalogue, scores)
    by_popularity = scores.copy()
    Blend(blend.scorers, {PopularityScorer.name: 1.0}).add_scores(histories, by_popularity)
    popular, popularity = best(by_popularity, _LIST_LENGTH)
    blend.add_scores(histories, scores)
    candidates, blended = best(scores, CANDIDATES)
    return _Batch(
        fold.learner[rows],
        as_matrix(features(blend, catalogue, histories, candidates, blended), names, candidates.shape),
        log_odds(blended),
        Stages.trusts_ranker(histories),
        (candidates == answer) & np.isfinite(blended),
        (popular == answer) & np.isfinite(popularity),
    )
