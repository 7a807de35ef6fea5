"""`build --effort high`: the networks are tried one by one, and the ranker is the mean of several.

A network is fitted once for each fold, without that fold's held-out steps, like every other scorer. So the ranker never
sees the score of a network that was trained on the answer.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from studypath.data.arrays import Flags, Ints
from studypath.data.dataset import Dataset
from studypath.data.histories import Histories
from studypath.engine.boosting import FEWEST_CASES, averaged, boosted
from studypath.engine.cases import Cases
from studypath.engine.forest import Forest
from studypath.engine.probe import Probe
from studypath.engine.rehearsal import Fit, Rehearsal
from studypath.engine.stages import Stages
from studypath.engine.trials import Quality, Trial, quality
from studypath.engine.validation import Validation
from studypath.errors import StudypathError
from studypath.models import NEURAL_SCORERS, Scorer
from studypath.models.neural.base import require_torch
from studypath.progress import Progress, part_of

EFFORTS = ("normal", "high")

PLAN: dict[str, dict[str, Any]] = {
    "updsr": {"epochs": 20, "patience": 20, "dropout": 0.3},
    "kgcn": {"epochs": 4, "examples": 40_000},
    "decay": {"epochs": 4, "examples": 30_000},
    "gemrec": {"epochs": 3, "steps_per_epoch": 12_000},
}
"""The networks, likeliest to help first, and their settings. Each caps the examples of an epoch, which bounds the
time without a clock, so that the same data gives the same model."""
_LEAST_GAIN_IN_BLEND, _LEAST_GAIN_IN_RANKER = 0.03, 0.005
"""A network that adds less is not worth the time that it takes from every list."""
_JUDGING_SHARE, _MOST_SCREENED = 0.2, 8000
_RANKERS = 4


def check_effort(effort: str, model: str | None) -> None:
    if effort not in EFFORTS:
        raise StudypathError(f"The effort is {' or '.join(EFFORTS)}, not {effort!r}.")
    if effort == "high":
        if model is not None:
            raise StudypathError("High effort adds networks to the engine, so it cannot go with one model alone.")
        require_torch("A build with high effort")


class _Engine(NamedTuple):
    rehearsal: Rehearsal
    forest: Forest | None
    quality: Quality


@dataclass(frozen=True)
class _Bench:
    dataset: Dataset
    offered: Flags
    judges: Ints
    """The learners who are kept out of every trial's ranker, and on whom it is measured."""

    def cases(self, rehearsal: Rehearsal, seed: int) -> tuple[list[Cases], list[str]]:
        return rehearsal.cases(self.dataset.catalogue, self.offered, np.random.default_rng(seed))

    def engine(self, rehearsal: Rehearsal, progress: Progress) -> _Engine:
        """Every trial draws the same random numbers, so that two differ by little but the network."""
        progress("Scoring the held-out steps", 0)
        forest = boosted(*self.cases(rehearsal, 0), np.random.default_rng(0), progress, self.judges)
        return _Engine(rehearsal, forest, quality(rehearsal, forest, self.judges, self.dataset.catalogue, self.offered))

    def network(self, name: str, histories: Histories, progress: Progress) -> Scorer:
        data = self.dataset.with_histories(histories)
        return NEURAL_SCORERS[name].fit_with(data, PLAN[name], lambda _, done: progress(f"Training {name}", done))

    def tried(self, name: str, engine: _Engine, progress: Progress) -> tuple[Trial, _Engine]:
        """One fold in the blend is a cheap first test. Only a network that passes it is fitted for the others."""
        first, (fold, *others) = engine.rehearsal.first_fold(), engine.rehearsal.folds
        share = 0.8 / (1 + len(others))
        networks = [self.network(name, fold.training, part_of(progress, 0, share))]
        screened = fold.learner[:: 1 + len(fold.learner) // _MOST_SCREENED]
        before, after = (
            quality(rehearsal, None, screened, self.dataset.catalogue, self.offered)
            for rehearsal in (first, first.joined_by(networks))
        )
        if not (trial := Trial.of(name, "blend", before, after, _LEAST_GAIN_IN_BLEND)).kept:
            return trial, engine
        for number, fold in enumerate(others, 1):
            networks.append(self.network(name, fold.training, part_of(progress, number * share, (number + 1) * share)))
        joined = self.engine(engine.rehearsal.joined_by(networks), part_of(progress, 0.8, 1))
        trial = Trial.of(name, "ranker", engine.quality, joined.quality, _LEAST_GAIN_IN_RANKER)
        return trial, joined if trial.kept else engine

    def validation(self, engine: _Engine) -> Validation | None:
        """Of the trial's ranker alone, since the further ones are trained on the judges too."""
        names = engine.forest.names if engine.forest else []
        return Probe(engine.rehearsal, self.judges, self.dataset.catalogue, self.offered, names).measure(engine.forest)

    def ranker(self, engine: _Engine, progress: Progress) -> Forest | None:
        """The trial's ranker and a few more, each with its own sample of candidates and its own learners kept aside."""
        forests = [engine.forest]
        for seed in range(1, _RANKERS):
            own = part_of(progress, (seed - 1) / (_RANKERS - 1), seed / (_RANKERS - 1))
            forests.append(boosted(*self.cases(engine.rehearsal, seed), np.random.default_rng(seed), own, seed=seed))
        return averaged(forests)


def with_networks(dataset: Dataset, fit: Fit, offered: Flags, progress: Progress) -> tuple[Stages, list[Trial]] | None:
    """None where there are too few held-out steps to tell whether a network helps."""
    rng = np.random.default_rng(0)
    rehearsal = Rehearsal.of(dataset, fit, rng, part_of(progress, 0, 0.02))
    if sum(len(fold.answer) for fold in rehearsal.folds) < FEWEST_CASES:
        return None
    learners = rng.permutation(np.unique(np.concatenate([fold.learner for fold in rehearsal.folds])))
    bench = _Bench(dataset, offered, learners[: int(np.ceil(_JUDGING_SHARE * len(learners)))])
    engine, trials = bench.engine(rehearsal, part_of(progress, 0.02, 0.07)), []
    marks = np.linspace(0.07, 0.65, len(PLAN) + 1)
    for name, start, end in zip(PLAN, marks, marks[1:], strict=False):
        trial, engine = bench.tried(name, engine, part_of(progress, start, end))
        trials.append(trial)
    validation = bench.validation(engine)
    forest = bench.ranker(engine, part_of(progress, 0.65, 0.8))

    blend, kept = fit(dataset), [trial.name for trial in trials if trial.kept]
    marks = np.linspace(0.8, 1, len(kept) + 1)
    for name, start, end in zip(kept, marks, marks[1:], strict=False):
        blend.scorers[name] = bench.network(name, dataset.histories, part_of(progress, start, end))
    return Stages(replace(blend, weights=engine.rehearsal.weights), forest, validation=validation), trials
