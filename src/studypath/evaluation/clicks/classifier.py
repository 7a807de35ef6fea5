"""The engine for click prediction: boosted trees over the signals, trained on rows that the signals have not seen."""

from dataclasses import dataclass

import numpy as np

from studypath.data.arrays import THREADS, Flags, Floats, Ints
from studypath.data.clicks import Pairs
from studypath.evaluation.clicks.signals import Signals
from studypath.evaluation.clicks.split import ClickSplit, with_clicks_only
from studypath.progress import Progress
from studypath.training.lightgbm import load_lightgbm

_FOLDS = 10
_MOST_TREES, _PATIENCE = 500, 20
_PARAMETERS = {
    "objective": "binary",
    "learning_rate": 0.12,
    "num_leaves": 16,
    "min_data_in_leaf": 30,
    "feature_fraction": 0.25,
    "lambda_l2": 20.0,
    "max_bin": 63,
    "bin_construct_sample_cnt": 30_000,
    "force_col_wise": True,
    "deterministic": True,
    "num_threads": max(THREADS - 1, 1),
    "verbose": -1,
}


@dataclass(frozen=True)
class Described:
    """The signals of a split's rows, by name."""

    training: dict[str, Floats]
    validation: dict[str, Floats]
    test: dict[str, Floats]
    lengths: Ints
    """The length of the history from which each training row was described."""

    @staticmethod
    def of(split: ClickSplit, signals: Signals, progress: Progress) -> "Described":
        """A training row is described from the other folds' clicks, or it would find itself in the history."""
        rows, validation, test = *split.clicks, split.test
        fold = np.random.default_rng(0).permutation(len(rows.clicked)) % _FOLDS
        training: dict[str, Floats] = {}
        lengths = np.zeros(len(fold), int)
        for number in np.unique(fold):
            progress("Describing the pairs", number / (_FOLDS + 1))
            own = fold == number
            dataset = with_clicks_only(split.dataset, Pairs(rows.history, rows.resource, rows.clicked & ~own))
            lengths[own] = dataset.histories.lengths[rows.history[own]]
            for name, values in signals.at(dataset, rows.history[own], rows.resource[own]).items():
                training.setdefault(name, np.zeros(len(fold), np.float32))[own] = values
        checked, tested = (signals.at(split.dataset, pairs.history, pairs.resource) for pairs in (validation, test))
        return Described(training, checked, tested, lengths)


def engine_logits(split: ClickSplit, described: Described, without: str | None) -> tuple[Floats, Floats]:
    """For the validation rows, which only stop the training, and the test rows."""
    names = [name for name in described.training if name.partition(".")[0] != without]
    training, validation, test = (
        np.stack([part[name] for name in names], 1, dtype=np.float32)
        for part in (described.training, described.validation, described.test)
    )
    labels, checks = split.clicks
    weight = _levelling(described.lengths, labels.clicked)
    check_weight = _levelling(split.dataset.histories.lengths[checks.history], checks.clicked)
    lightgbm = load_lightgbm()
    rows = lightgbm.Dataset(training, labels.clicked, weight=weight, params=_PARAMETERS)
    checked = rows.create_valid(validation, checks.clicked, weight=check_weight)
    stopping = lightgbm.early_stopping(_PATIENCE, verbose=False)
    booster = lightgbm.train(_PARAMETERS, rows, _MOST_TREES, [checked], callbacks=[stopping])
    return booster.predict(validation, raw_score=True), booster.predict(test, raw_score=True)


def _levelling(lengths: Ints, clicked: Flags) -> Floats:
    """Weights under which clicks are as common after a history of any length.

    Where each learner has as many non-clicks as clicks, a short history hints that their clicks fell among the
    held-out rows. That is an artefact of the split, and the trees must not learn it.
    """
    band = np.ceil(2 * np.log2(lengths + 1)).astype(int)
    share = (np.bincount(band, clicked) / np.maximum(np.bincount(band), 1))[band]
    return np.where(clicked, (1 - share) / (1 - clicked.mean()), share / clicked.mean()) + 1e-6
