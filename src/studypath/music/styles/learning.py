"""A classifier that answers only where cross-validation shows that it can: shrunken linear discriminants."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from studypath.music.styles.features import Vector

FEWEST_WORKS = 5
PRECISION = 0.85
_FOLDS = 5
_SHRINKAGE = 0.4
_TYPICAL = 90
"""A piece further from a label's mean than this percentile of its own pieces may be of a kind that no label has."""
_OTHER = ""


class Guess(NamedTuple):
    label: str
    confidence: float
    """The share of held-out answers that were right, among those at least as clear."""


@dataclass(frozen=True)
class _Discriminant:
    labels: NDArray[np.str_]
    whitening: Vector
    means: Vector
    priors: Vector

    @staticmethod
    def of(features: Vector, labels: NDArray[np.str_]) -> "_Discriminant":
        names, index, counts = np.unique(labels, return_inverse=True, return_counts=True)
        means = np.array([features[index == label].mean(axis=0) for label in range(len(names))])
        residuals = features - means[index]
        scale = residuals.std(axis=0) + 0.3 * features.std(axis=0) + 0.01
        scatter = (residuals / scale).T @ (residuals / scale) / len(features)
        root = np.linalg.cholesky((1 - _SHRINKAGE) * scatter + _SHRINKAGE * np.eye(len(scale)))
        whitening = np.linalg.inv(root).T / scale[:, None]
        return _Discriminant(names, whitening, means @ whitening, np.log(counts))

    def judge(self, features: Vector) -> tuple[NDArray[np.str_], Vector, Vector]:
        """Each row's label, its lead over the next one in log odds, and its squared distance from the label's mean."""
        points = features @ self.whitening
        distances = (
            np.square(points).sum(axis=1)[:, None] - 2 * points @ self.means.T + np.square(self.means).sum(axis=1)
        )
        odds = self.priors - distances / 2
        best, ranked = odds.argmax(axis=1), np.sort(odds, axis=1)
        return self.labels[best], ranked[:, -1] - ranked[:, -2], distances[np.arange(len(best)), best]


def guess(features: Vector, labels: Sequence[str], works: Sequence[str], unlabelled: Vector) -> list[Guess | None]:
    """A label, or None, for each row of `unlabelled`. Rows of one work are held out together."""
    counts = Counter(label for label, _ in set(zip(labels, works, strict=True)))
    truth = np.array([label if counts[label] >= FEWEST_WORKS else _OTHER for label in labels])
    folds = _folds(truth, works)
    guesses: list[Guess | None] = [None] * len(unlabelled)
    if any(len(set(truth[folds != fold])) < 2 for fold in range(_FOLDS)):
        return guesses
    said, leads, distances = truth.copy(), np.zeros(len(truth)), np.zeros(len(truth))
    for held in (folds == fold for fold in set(folds)):
        said[held], leads[held], distances[held] = _Discriminant.of(features[~held], truth[~held]).judge(features[held])
    answers, clearness, remoteness = _Discriminant.of(features, truth).judge(unlabelled)
    # A work is one trial, however many files it has.
    once = np.unique(works, return_index=True)[1]
    truth, said, leads, distances = truth[once], said[once], leads[once], distances[once]
    for label in set(truth) - {_OTHER}:
        right = truth[said == label] == label
        least, precision = _reliable(leads[said == label], right, np.mean(truth == label))
        if precision:
            furthest = np.percentile(distances[said == label][right], _TYPICAL)
            for row in np.flatnonzero((answers == label) & (clearness >= least) & (remoteness <= furthest)):
                guesses[row] = Guess(str(label), precision)
    return guesses


def _folds(labels: NDArray[np.str_], works: Sequence[str]) -> NDArray[np.intp]:
    """Each label's works are dealt out in turn."""
    dealt: dict[str, int] = defaultdict(int)
    fold: dict[str, int] = {}
    for label, work in zip(labels, works, strict=True):
        if work not in fold:
            fold[work] = dealt[label] % _FOLDS
            dealt[label] += 1
    return np.array([fold[work] for work in works], np.intp)


def _reliable(leads: Vector, right: NDArray[np.bool_], chance: float) -> tuple[float, float]:
    """The least lead at which held-out answers were right often enough, and beyond chance, with that share; else 0."""
    from scipy.special import bdtrc

    order = np.argsort(-leads)
    hits, answers = right[order].cumsum(), np.arange(1, len(order) + 1)
    precision = (hits + 0.5) / (answers + 1)
    good = np.flatnonzero((precision >= PRECISION) & (bdtrc(hits - 1, answers, chance) < 0.002) & right[order])
    return (float(leads[order][good[-1]]), round(min(float(precision[good[-1]]), 0.95), 2)) if len(good) else (0, 0)
