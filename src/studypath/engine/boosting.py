"""The ranker's training: boosted trees that correct the blend, under a softmax over each case's candidates."""

from typing import Any, NamedTuple

import numpy as np

from studypath.data.arrays import THREADS, Floats, Ints
from studypath.engine.cases import Cases
from studypath.engine.forest import MOST_LEAVES, Forest
from studypath.progress import Progress
from studypath.training.lightgbm import load_lightgbm

FEWEST_CASES = 300
_VALIDATION_SHARE = 0.12
_FEW_CASES = 8000
_PARAMETERS = {
    "objective": "none",
    "feature_fraction": 0.4,
    "max_bin": 63,
    "bin_construct_sample_cnt": 50_000,
    "use_missing": False,
    "feature_pre_filter": False,
    "force_col_wise": True,
    "deterministic": True,
    # One core is left for the scorers, which are fitted meanwhile.
    "num_threads": max(THREADS - 1, 1),
    "verbose": -1,
}
_FOR_MANY_CASES = {
    "num_iterations": 200,
    "learning_rate": 0.16,
    "num_leaves": MOST_LEAVES,
    "min_sum_hessian_in_leaf": 15.0,
    "lambda_l2": 150.0,
    "use_quantized_grad": True,
    "num_grad_quant_bins": 64,
}
_FOR_FEW_CASES = {
    "num_iterations": 400,
    "learning_rate": 0.07,
    "num_leaves": MOST_LEAVES // 2,
    "min_sum_hessian_in_leaf": 3.0,
    "lambda_l2": 20.0,
    "extra_trees": True,
}
"""Many small steps with random splits average out the noise that a few greedy trees would fit."""


class _Outcomes(NamedTuple):
    """Cases without their features."""

    start: Floats
    answer: Ints
    weight: Floats

    @staticmethod
    def of(parts: list[Cases]) -> "_Outcomes":
        return _Outcomes(*map(np.concatenate, zip(*((p.start, p.answer, p.weight) for p in parts), strict=True)))


def set_aside(learners: Ints, rng: np.random.Generator) -> Ints:
    """A random share of the distinct learners, for the ranker to be checked on."""
    learners = rng.permutation(np.unique(learners))
    return learners[: int(np.ceil(_VALIDATION_SHARE * len(learners)))]


def boosted(
    parts: list[Cases], names: list[str], rng: np.random.Generator, progress: Progress, checked: Ints | None = None,
    seed: int | None = None,
) -> Forest | None:  # fmt: skip
    """As many trees as help on learners who were kept out of their training; None if none do.

    `parts` is emptied, since the features are the largest thing that a build holds. `checked` names those learners.
    """
    if checked is None:
        checked = set_aside(np.concatenate([part.learner for part in parts]), rng)
    to_train, to_check = [], []
    while parts:
        part = parts.pop()
        to_check.append(part.take(kept_out := np.isin(part.learner, checked)))
        to_train.append(part.take(~kept_out))
    training, validation = _Outcomes.of(to_train), _Outcomes.of(to_check)
    if len(training.answer) < FEWEST_CASES or not len(validation.answer):
        return None

    def matrices(cases: list[Cases]) -> list[Floats]:
        return [part.matrix.reshape(len(names), -1).T for part in cases if len(part.answer)]

    lightgbm = load_lightgbm()
    few = len(training.answer) < _FEW_CASES
    parameters: dict[str, Any] = _PARAMETERS | (_FOR_FEW_CASES if few else _FOR_MANY_CASES)
    parameters |= {} if seed is None else {"seed": seed}
    most_trees = parameters["num_iterations"]
    rows = lightgbm.Dataset(matrices(to_train), params=parameters)
    booster = lightgbm.Booster(parameters, rows)
    booster.add_valid(rows.create_valid(matrices(to_check), params=parameters), "validation")
    del to_train, to_check
    weight = (training.weight / training.weight.mean()).astype(np.float32)[:, None]

    def gradients(added: Floats, _: object) -> tuple[Floats, Floats]:
        chance = _chances(training, added)
        curvature = chance * (1 - chance) * weight
        chance[np.arange(len(chance)), training.answer] -= 1
        return (chance * weight).ravel(), curvature.ravel()

    def loss(added: Floats, _: object) -> tuple[str, float, bool]:
        right = _chances(validation, added)[np.arange(len(validation.answer)), validation.answer]
        return "loss", float(-np.average(np.log(right + 1e-12), weights=validation.weight)), False

    losses = [loss(np.zeros(validation.start.size), None)[1]]
    while len(losses) <= most_trees and len(losses) - np.argmin(losses) <= most_trees // 8:
        progress("Training the ranker", len(losses) / most_trees)
        if booster.update(fobj=gradients):
            break
        losses.append(booster.eval_valid(loss)[0][2])
    trees = int(np.argmin(losses))
    return Forest.from_lightgbm(booster.dump_model(trees)["tree_info"], names) if trees else None


def averaged(forests: list[Forest | None]) -> Forest | None:
    """One forest that predicts their mean, in which None predicts zero."""
    grown = [forest for forest in forests if forest]
    if not grown:
        return None
    names = list(dict.fromkeys(name for forest in grown for name in forest.names))
    return Forest(
        names,
        np.append(0, np.concatenate([np.diff(forest.starts) for forest in grown]).cumsum()),
        np.concatenate([np.array([names.index(name) for name in one.names], int)[one.feature] for one in grown]),
        np.concatenate([forest.threshold for forest in grown]),
        np.concatenate([forest.survivors for forest in grown]),
        np.concatenate([forest.leaves for forest in grown]) / len(forests),
    )


def _chances(cases: _Outcomes, added: Floats) -> Floats:
    odds = np.add(cases.start, added.reshape(cases.start.shape), dtype=np.float32)
    np.exp(odds, out=odds)
    # A matrix product would wake BLAS's threads, which then spin on the cores that LightGBM needs.
    odds /= np.einsum("ij->i", odds)[:, None]
    return odds
