"""The chance that one concept is a prerequisite of another, learned from teachers' links where there are enough."""

from functools import partial
from typing import Any

import numpy as np

from studypath.data.arrays import THREADS, Floats, Ints, slices
from studypath.graph.relations.matrices import shares
from studypath.graph.relations.neighbourhood import Neighbourhood
from studypath.graph.relations.prior import log_odds
from studypath.graph.relations.signals import Signals
from studypath.training.lightgbm import load_lightgbm

FEWEST_LABELS = 40
_FEWEST_OF_A_KIND = 10
_MOST_LABELS = 4000
_FOLDS = 8
_CHECKED_FOLDS = 2
_RANDOM_PAIRS, _CANDIDATE_PAIRS = 3, 2
"""Unlabelled pairs taken as negatives, for each link."""
_ALIKE = 20
_SUREST = 0.99
PAIRS_AT_ONCE = 20_000
_MOST_TREES, _PATIENCE = 300, 30
_MANY_PAIRS, _SCREENING_TREES, _HOPELESS = 250_000, 30, -3.0
"""Of more pairs than this, those to which the first trees give such log odds are not shown to the others."""
_PARAMETERS = {
    "objective": "binary",
    "learning_rate": 0.08,
    "num_leaves": 12,
    "min_data_in_leaf": 10,
    "lambda_l2": 10.0,
    "feature_fraction": 0.4,
    "extra_trees": True,
    "max_bin": 63,
    "force_col_wise": True,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}


class PrerequisiteModel:
    """`edges`, `refused` and `candidates` are rows of two concept numbers, the prerequisite first."""

    def __init__(self, signals: Signals, edges: Ints, refused: Ints, candidates: Ints, seed: int = 0) -> None:
        self._signals, self._edges = signals, edges
        self._booster: Any = None
        if len(edges) >= _FEWEST_OF_A_KIND and len(edges) + len(refused) >= FEWEST_LABELS:
            self._alike, self._traits = shares(signals.alike(_ALIKE)), signals.traits()
            self._train(refused, candidates, np.random.default_rng(seed))

    @property
    def trained(self) -> bool:
        """Whether labels gave a model that validated better than the fixed weights."""
        return self._booster is not None

    def chances(self, first: Ints, second: Ints) -> Floats:
        """Two rows: for `first` before `second`, and for `second` before `first`."""
        from scipy.special import expit

        parts = ((first[part], second[part]) for part in slices(len(first), PAIRS_AT_ONCE))
        odds = np.hstack([np.zeros((2, 0)), *(self._log_odds(*part, len(first) > _MANY_PAIRS) for part in parts)])
        chance = expit(odds) + 1e-9
        # Only one direction can hold. Trees score each alone and blur the two, so their split is sharpened.
        split = chance ** (2 if self.trained else 1)
        return np.minimum(chance.sum(0), _SUREST) * split / split.sum(0)

    def _log_odds(self, first: Ints, second: Ints, screen: bool) -> Floats:
        signals = self._signals.of(first, second)
        prior, ends = log_odds(signals), (np.r_[first, second], np.r_[second, first])
        if not self.trained:
            return prior
        text = [values.ravel() for values in (prior, *signals.values())]
        rows = np.array(text + self._traits_of(*ends) + self._graph.of(*ends), np.float32).T
        predict = partial(self._booster.predict, raw_score=True, num_threads=THREADS)
        odds = np.array(predict(rows, num_iteration=_SCREENING_TREES if screen else None))
        if screen and (hopeful := np.flatnonzero(odds > _HOPELESS)).size:
            odds[hopeful] = predict(rows[hopeful])
        return odds.reshape(2, -1)

    def _traits_of(self, source: Ints, target: Ints) -> list[Floats]:
        return [trait[end] for trait in self._traits for end in (source, target)]

    def _train(self, refused: Ints, candidates: Ints, rng: np.random.Generator) -> None:
        count = len(self._signals.concepts)
        pairs, labels = _examples(self._edges, refused, candidates, count, rng)
        # A pair shares its fold with its reverse, and sees only the links of other folds, so never its own label.
        turn = rng.integers(_FOLDS, size=(2, count))

        def fold_of(rows: Ints) -> Ints:
            return (turn[0, rows.min(1)] + turn[1, rows.max(1)]) % _FOLDS

        order = np.argsort(fold_of(pairs), kind="stable")
        pairs, labels = pairs[order], labels[order]
        fold, signals = fold_of(pairs), self._signals.of(*pairs.T)
        checked, prior = fold < _CHECKED_FOLDS, log_odds(signals)[0]
        if any(np.ptp(labels[side], axis=0) == 0 if side.any() else True for side in (checked, ~checked)):
            return
        graph = [
            Neighbourhood(self._edges[fold_of(self._edges) != number], self._alike).of(*pairs[fold == number].T)
            for number in range(_FOLDS)
        ]
        rows = (
            np.vstack(
                [prior, *(values[0] for values in signals.values()), *self._traits_of(*pairs.T), np.hstack(graph)]
            )
            .astype(np.float32)
            .T
        )

        lightgbm = load_lightgbm()
        trial = lightgbm.train(
            _PARAMETERS,
            lightgbm.Dataset(rows[~checked], labels[~checked]),
            _MOST_TREES,
            [lightgbm.Dataset(rows[checked], labels[checked])],
            callbacks=[lightgbm.early_stopping(_PATIENCE, verbose=False)],
        )
        learned = trial.predict(rows[checked], num_threads=1)
        if _mean_rank(learned, labels[checked]) > _mean_rank(prior[checked], labels[checked]):
            self._booster = lightgbm.train(_PARAMETERS, lightgbm.Dataset(rows, labels), trial.best_iteration)
            self._graph = Neighbourhood(self._edges, self._alike)


def _examples(edges: Ints, refused: Ints, candidates: Ints, count: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Links, against rejections, reversed links, and samples of all pairs and of the likely ones."""
    links = rng.permutation(edges)[:_MOST_LABELS]
    likely = rng.permuted(rng.permutation(candidates)[: _CANDIDATE_PAIRS * len(links)], axis=1)
    anything = rng.integers(count, size=(_RANDOM_PAIRS * len(links), 2))
    others = np.unique(np.vstack([rng.permutation(refused)[:_MOST_LABELS], links[:, ::-1], likely, anything]), axis=0)
    others = others[(others[:, 0] != others[:, 1]) & ~np.isin(others @ [count, 1], edges @ [count, 1])]
    return np.vstack([links, others]), np.repeat([1, 0], [len(links), len(others)])


def _mean_rank(scores: Floats, labels: Ints) -> float:
    """Of the positives. It orders models as the area under the ROC curve does."""
    ordered, positive = np.sort(scores), scores[labels == 1]
    return float(np.mean(ordered.searchsorted(positive, "left") + ordered.searchsorted(positive, "right")))
