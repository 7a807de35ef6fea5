"""From a data set to a recommender, with no settings."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np

from studypath.data.arrays import Flags, in_parallel
from studypath.data.dataset import Dataset
from studypath.data.rollup import rolled_up
from studypath.engine.blend import Blend, fitted_weights
from studypath.engine.boosting import boosted
from studypath.engine.cases import cases_of, feature_names
from studypath.engine.eligibility import strays
from studypath.engine.holdout import folds
from studypath.engine.lookalikes import lookalikes
from studypath.engine.recommender import Recommender
from studypath.engine.stages import Stages
from studypath.errors import StudypathError
from studypath.models import NEURAL_SCORERS, SCORERS, Scorer, model_choice, scorer_named
from studypath.models.popularity import PopularityScorer
from studypath.models.starts import StartScorer
from studypath.progress import Progress, part_of, silent

_NEWCOMER_WEIGHT = 5.0
"""Held-out steps all follow a history, so they cannot weigh the scorer that speaks only where there is none."""
_FILLER_WEIGHT = 1e-6
"""Beside a single scorer, popularity only orders the resources of which that scorer says nothing."""


def train(
    dataset: Dataset, model: str | None = None, progress: Progress = silent, settings: Mapping[str, Any] | None = None
) -> Recommender:
    """The two-stage engine, or with `model` that one scorer alone. The same data always gives the same result.

    A network's settings follow its name, as in `updsr:width=64,denoise=false`, or are given as `settings`.
    """
    catalogue, histories = dataset.catalogue, dataset.histories
    if not len(catalogue):
        raise StudypathError("There are no resources to recommend yet. Run `studypath ingest` on your tables first.")
    scorer, settings = (None, {}) if model is None else model_choice(model, settings)
    alone = scorer and scorer.name
    names = list(SCORERS) if alone is None else sorted({alone, PopularityScorer.name} & SCORERS.keys())

    progress("Reading text and links", 0)
    from_catalogue = _fitted((name for name in names if not SCORERS[name].uses_activity), dataset)
    alike = None if alone else lookalikes(from_catalogue, np.arange(len(catalogue)))

    def fit(data: Dataset) -> Blend:
        from_activity = _fitted((name for name in names if name not in from_catalogue), data)
        return Blend(from_activity | from_catalogue, {}, alike)

    def stages(data: Dataset, offered: Flags, progress: Progress) -> Stages:
        if alone is None:
            return _two_stages(data, fit, offered, progress)
        progress(f"Fitting {alone}", 0)
        scorers = fit(data).scorers
        if alone in NEURAL_SCORERS:
            scorers[alone] = NEURAL_SCORERS[alone].fit_with(data, settings, progress)
        return Stages(Blend(scorers, {PopularityScorer.name: _FILLER_WEIGHT, alone: 1.0}))

    step = histories.positions[1]
    learners = np.bincount(histories.steps.resource[step], histories.steps.first[step], len(catalogue))
    used = np.flatnonzero((learners > 0) & ~strays(catalogue, learners))
    kinds = sorted({catalogue.kinds[resource] for resource in used} or set(catalogue.kinds) - {"module"})
    has_courses = catalogue.courses[catalogue.wholes.take(used).columns].any()
    main = stages(dataset, catalogue.of_kinds(kinds), part_of(progress, 0.05, 0.8 if has_courses else 1))
    main = main.counting(histories)
    courses = None
    if has_courses:
        course_histories = rolled_up(histories, catalogue, catalogue.courses)
        courses = stages(dataset.with_histories(course_histories), catalogue.courses, part_of(progress, 0.8, 1))
        courses = courses.counting(course_histories)
    return Recommender(catalogue, main, courses, kinds, dataset.activity.top_rating, alone)


def reads_graph(model: str | None) -> bool:
    """Whether training needs the knowledge graph and the lectures' text."""
    if model is None:
        return True
    scorer = scorer_named(model)
    return scorer.name in NEURAL_SCORERS or not scorer.uses_activity


def _fitted(names: Iterable[str], dataset: Dataset) -> dict[str, Scorer]:
    return dict(in_parallel(lambda name: (name, SCORERS[name].fit(dataset)), names))


def _two_stages(dataset: Dataset, fit: Callable[[Dataset], Blend], offered: Flags, progress: Progress) -> Stages:
    """`fit` gives the scorers for a data set, as a blend that has no weights yet."""
    rng = np.random.default_rng(0)
    held_out = folds(dataset.histories, rng)
    blends, chances = [], [np.zeros((0, len(SCORERS)))]
    for number, fold in enumerate(held_out):
        progress("Fitting scorers without the latest steps", 0.15 * number / len(held_out))
        blends.append(fit(dataset.with_histories(fold.training)))
        chances.append(
            np.hstack([blends[-1].scorers[name].scores_at(fold.before, fold.answer[:, None]) for name in SCORERS])
        )
    weights = fitted_weights(list(SCORERS.values()), np.vstack(chances)) | {StartScorer.name: _NEWCOMER_WEIGHT}
    if not held_out:
        return Stages(replace(fit(dataset), weights=weights))

    progress("Scoring the held-out steps", 0.15)
    names = feature_names(held_out[0], blends[0], dataset.catalogue)
    parts = []
    while held_out:
        parts += cases_of(
            held_out.pop(), replace(blends.pop(), weights=weights), dataset.catalogue, offered, names, rng
        )
    with ThreadPoolExecutor(1) as pool:
        final = pool.submit(fit, dataset)
        forest = boosted(parts, names, rng, part_of(progress, 0.3, 1))
        return Stages(replace(final.result(), weights=weights), forest)
