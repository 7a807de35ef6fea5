"""From a data set to a recommender, with no settings."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from studypath.data.arrays import Flags, Floats, in_parallel
from studypath.data.dataset import Dataset
from studypath.data.rollup import rolled_up
from studypath.engine.blend import Blend, fitted_weights
from studypath.engine.boosting import boosted
from studypath.engine.cases import cases_of, feature_names
from studypath.engine.holdout import Fold, folds
from studypath.engine.lookalikes import lookalikes
from studypath.engine.recommender import Recommender
from studypath.engine.stages import Stages
from studypath.errors import StudypathError
from studypath.models import SCORERS, Scorer, scorer_named
from studypath.models.popularity import PopularityScorer
from studypath.models.starts import StartScorer
from studypath.progress import Progress, part_of, silent

_NEWCOMER_WEIGHT = 5.0
"""Held-out steps all follow a history, so they cannot weigh the scorer that speaks only where there is none."""
_FILLER_WEIGHT = 1e-6
"""Beside a single scorer, popularity only orders the resources of which that scorer says nothing."""


def train(dataset: Dataset, model: str | None = None, progress: Progress = silent) -> Recommender:
    """The two-stage engine, or with `model` that one scorer alone. The same data always gives the same result."""
    catalogue, histories = dataset.catalogue, dataset.histories
    if not len(catalogue):
        raise StudypathError("There are no resources to recommend yet. Run `studypath ingest` on your tables first.")
    alone = None if model is None else scorer_named(model)
    scorers = list(SCORERS.values()) if alone is None else list(dict.fromkeys([alone, PopularityScorer]))

    progress("Reading text and links", 0)
    from_catalogue = _fitted((scorer for scorer in scorers if not scorer.uses_activity), dataset)

    alike = None if alone else lookalikes(from_catalogue, np.arange(len(catalogue)))

    def stages(data: Dataset, offered: Flags, progress: Progress) -> Stages:
        if alone is None:
            return _two_stages(data, Blend(from_catalogue, {}, alike), offered, progress)
        progress(f"Fitting {alone.name}", 0)
        fitted = _fitted((scorer for scorer in scorers if scorer.uses_activity), data) | from_catalogue
        return Stages(Blend(fitted, {PopularityScorer.name: _FILLER_WEIGHT, alone.name: 1.0}))

    used = np.unique(histories.steps.resource[histories.positions[1]])
    kinds = sorted({catalogue.kinds[resource] for resource in used} or set(catalogue.kinds) - {"module"})
    has_courses = catalogue.courses[catalogue.wholes.take(used).columns].any()
    main = stages(dataset, catalogue.of_kinds(kinds), part_of(progress, 0.05, 0.8 if has_courses else 1))
    courses = None
    if has_courses:
        course_histories = rolled_up(histories, catalogue, catalogue.courses)
        courses = stages(dataset.with_histories(course_histories), catalogue.courses, part_of(progress, 0.8, 1))
    return Recommender(catalogue, main, courses, kinds, dataset.activity.top_rating, alone and alone.name)


def _fitted(scorers: Iterable[type[Scorer]], dataset: Dataset) -> dict[str, Scorer]:
    return {scorer.name: scorer for scorer in in_parallel(lambda scorer: scorer.fit(dataset), scorers)}


def _two_stages(dataset: Dataset, from_catalogue: Blend, offered: Flags, progress: Progress) -> Stages:
    rng = np.random.default_rng(0)
    held_out = folds(dataset.histories, rng)

    def fit(data: Dataset) -> dict[str, Scorer]:
        return _fitted((scorer for scorer in SCORERS.values() if scorer.uses_activity), data) | from_catalogue.scorers

    def chances(fold: Fold, scorers: dict[str, Scorer]) -> Floats:
        return np.hstack([scorers[name].scores_at(fold.before, fold.answer[:, None]) for name in SCORERS])

    fitted = []
    for number, fold in enumerate(held_out):
        progress("Fitting scorers without the latest steps", 0.15 * number / len(held_out))
        fitted.append(fit(dataset.with_histories(fold.training)))
    seen = np.vstack([np.zeros((0, len(SCORERS))), *map(chances, held_out, fitted)])
    weights = fitted_weights(list(SCORERS.values()), seen) | {StartScorer.name: _NEWCOMER_WEIGHT}

    def blend(scorers: dict[str, Scorer]) -> Blend:
        return Blend(scorers, weights, from_catalogue.lookalikes)

    if not held_out:
        return Stages(blend(fit(dataset)))

    progress("Scoring the held-out steps", 0.15)
    catalogue = dataset.catalogue
    names = feature_names(held_out[0], blend(fitted[0]), catalogue)
    parts = []
    while held_out:
        parts += cases_of(held_out.pop(), blend(fitted.pop()), catalogue, offered, names, rng)
    with ThreadPoolExecutor(1) as pool:
        final = pool.submit(fit, dataset)
        forest = boosted(parts, names, rng, part_of(progress, 0.3, 1))
        return Stages(blend(final.result()), forest)
