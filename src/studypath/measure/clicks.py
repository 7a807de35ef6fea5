"""Metrics of click prediction. Each is computed once over all rows, never averaged over batches."""

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints


def auc(scores: Floats, clicked: Flags) -> float:
    """The chance that a click outscores a non-click, with ties counting half. NaN unless there are both."""
    return float(auc_by_learner(scores, clicked, np.zeros(len(scores), int), 1)[0])


def auc_by_learner(scores: Floats, clicked: Flags, learner: Ints, learners: int) -> Floats:
    """The AUC among each learner's own rows, which nothing that is constant for a learner can move."""
    wins = np.bincount(learner, _beaten(scores, ~clicked, learner) * clicked, learners)
    pairs = np.bincount(learner, clicked, learners) * np.bincount(learner, ~clicked, learners)
    return wins / np.where(pairs > 0, pairs, np.nan)


def click_metrics(logits: Floats, clicked: Flags, learner: Ints, learners: int) -> dict[str, Floats]:
    """AUC, F1 at a chance of one half, and the mean AUC per learner, each as one pseudo-value for every learner.

    The pseudo-values' mean is the metric, and their spread is its sampling error over learners, to first order (for
    AUC, DeLong's). So these metrics get their intervals and paired tests just as means over learners do.
    """

    def by_learner(values: Floats | Flags) -> Floats:
        return np.bincount(learner, values, learners).astype(float)

    everyone, said = np.zeros(len(logits), int), logits > 0
    of_clicks = by_learner(_beaten(logits, ~clicked, everyone) * clicked / (~clicked).sum())
    of_others = by_learner(_beaten(-logits, clicked, everyone) * ~clicked / clicked.sum())
    halves = _pseudo_values(of_clicks, by_learner(clicked)) + _pseudo_values(of_others, by_learner(~clicked))
    own = auc_by_learner(logits, clicked, learner, learners)
    return {
        "auc": halves - halves.mean() / 2,
        "f1": _pseudo_values(2 * by_learner(said & clicked), by_learner(said) + by_learner(clicked)),
        "learner_auc": _pseudo_values(np.nan_to_num(own), np.isfinite(own).astype(float)),
    }


def best_threshold(scores: Floats, clicked: Flags) -> float:
    """The score above which a yes is right most often, as it is above a chance of one half."""
    distinct, place = np.unique(scores, return_inverse=True)
    gain_by_refusing = np.bincount(place, np.where(clicked, -1, 1)).cumsum()
    return float(distinct[gain_by_refusing.argmax()] if gain_by_refusing.max() >= 0 else distinct[0] - 1)


def _pseudo_values(parts: Floats, sizes: Floats) -> Floats:
    """Of the ratio of their sums."""
    if not sizes.any():
        return np.full(len(sizes), np.nan)
    ratio = parts.sum() / sizes.sum()
    return ratio + (parts - ratio * sizes) / sizes.mean()


def _beaten(scores: Floats, rivals: Flags, group: Ints) -> Floats:
    """For each row, the rivals in its group that score lower, plus half of those that tie."""
    ranks = np.unique(scores, return_inverse=True)[1]
    floor = group.astype(np.int64) * len(scores)
    keys = floor + ranks
    ordered = np.sort(keys[rivals])
    return (ordered.searchsorted(keys) + ordered.searchsorted(keys, "right")) / 2 - ordered.searchsorted(floor)
