"""From a data set to a recommender, with no settings."""

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from typing import Any

import numpy as np

from studypath.data.allocator import return_freed_memory
from studypath.data.arrays import Flags, in_parallel
from studypath.data.catalogue import Catalogue
from studypath.data.dataset import Dataset
from studypath.data.rollup import rolled_up
from studypath.engine.blend import Blend
from studypath.engine.boosting import boosted, set_aside
from studypath.engine.effort import check_effort, with_networks
from studypath.engine.eligibility import strays
from studypath.engine.lookalikes import lookalikes
from studypath.engine.probe import Probe, fair_sample
from studypath.engine.recommender import LARGE_CATALOGUE, Recommender
from studypath.engine.rehearsal import Fit, Rehearsal
from studypath.engine.stages import Stages
from studypath.errors import NoResources
from studypath.models import NEURAL_SCORERS, SCORERS, Scorer, model_choice, scorer_named
from studypath.models.popularity import PopularityScorer
from studypath.progress import Progress, part_of, silent

_FILLER_WEIGHT = 1e-6
"""Beside a single scorer, popularity only orders the resources of which that scorer says nothing."""


def train(
    dataset: Dataset, model: str | None = None, progress: Progress = silent, settings: Mapping[str, Any] | None = None,
    effort: str = "normal",
) -> Recommender:  # fmt: skip
    """The two-stage engine, or with `model` that one scorer alone. The same data always gives the same result.

    A network's settings follow its name, as in `updsr:width=64,denoise=false`, or are given as `settings`. With
    `effort` "high", the engine gains the networks that help.
    """
    check_effort(effort, model)
    catalogue, histories = dataset.catalogue, dataset.histories
    if not len(catalogue):
        raise NoResources("There are no resources to recommend yet. Run `studypath ingest` on your tables first.")
    scorer, settings = (None, {}) if model is None else model_choice(model, settings)
    alone = scorer.name if scorer else None
    names = list(SCORERS) if alone is None else sorted({alone, PopularityScorer.name} & SCORERS.keys())

    progress("Reading text and links", 0)
    from_catalogue = _fitted((name for name in names if not SCORERS[name].uses_activity), dataset)
    alike = None if alone else lookalikes(from_catalogue, np.arange(len(catalogue)))

    def fit(data: Dataset) -> Blend:
        # What scorers work out from the histories and share is dropped with this view of them.
        data = data.with_histories(data.histories.take(slice(None)))
        from_activity = _fitted((name for name in names if name not in from_catalogue), data)
        return Blend(from_activity | from_catalogue, {}, alike)

    def stages(data: Dataset, offered: Flags, progress: Progress) -> Stages:
        if alone is None:
            return two_stages(data, fit, offered, progress)
        progress(f"Fitting {alone}", 0)
        scorers = fit(data).scorers
        if alone in NEURAL_SCORERS:
            scorers[alone] = NEURAL_SCORERS[alone].fit_with(data, settings, progress)
        return Stages(Blend(scorers, {PopularityScorer.name: _FILLER_WEIGHT, alone: 1.0}))

    learners = PopularityScorer.fit(dataset).learners
    used = np.flatnonzero((learners > 0) & ~strays(catalogue, learners))
    kinds = sorted({catalogue.kinds[resource] for resource in used} or _kinds_to_study(catalogue))
    has_courses = catalogue.courses[catalogue.wholes.take(used).columns].any()
    share = (0.95 if effort == "high" else 0.8) if has_courses else 1
    offered, own_progress = catalogue.of_kinds(kinds), part_of(progress, 0.05, share)
    tried = with_networks(dataset, fit, offered, own_progress) if effort == "high" else None
    main, trials = tried or (stages(dataset, offered, own_progress), [])
    main = main.counting(histories)
    courses = None
    if has_courses:
        course_histories = rolled_up(histories, catalogue, catalogue.courses)
        courses = stages(dataset.with_histories(course_histories), catalogue.courses, part_of(progress, share, 1))
        courses = courses.counting(course_histories)
    return Recommender(
        catalogue, main, courses, kinds, dataset.activity.top_rating, alone, {trial.name: trial for trial in trials}
    )


def _kinds_to_study(catalogue: Catalogue) -> set[str]:
    """Without activity to tell them. Where most courses have lessons, the lessons are listed in their place."""
    kinds = set(catalogue.kinds) - {"module"}
    lessons = catalogue.of_kinds(kinds - {"course"})
    with_lessons = np.unique(catalogue.parts.rows[lessons[catalogue.parts.columns]])
    return kinds - {"course"} if 2 * catalogue.courses[with_lessons].sum() > catalogue.courses.sum() else kinds


def reads_graph(model: str | None) -> bool:
    """Whether training needs the knowledge graph and the lectures' text."""
    if model is None:
        return True
    scorer = scorer_named(model)
    return scorer.name in NEURAL_SCORERS or not scorer.uses_activity


def _fitted(names: Iterable[str], dataset: Dataset) -> dict[str, Scorer]:
    if not _is_large(dataset):
        return dict(in_parallel(lambda name: (name, SCORERS[name].fit(dataset)), names))
    fitted = {}
    for name in names:
        fitted[name] = SCORERS[name].fit(dataset)
        return_freed_memory()
    return fitted


def _is_large(dataset: Dataset) -> bool:
    """Then one thing is done at a time, which uses every core by itself, so that their memory does not add up."""
    return len(dataset.catalogue) > LARGE_CATALOGUE


def two_stages(dataset: Dataset, fit: Fit, offered: Flags, progress: Progress) -> Stages:
    rng = np.random.default_rng(0)
    rehearsal = Rehearsal.of(dataset, fit, rng, part_of(progress, 0, 0.15))
    weights = rehearsal.weights
    if not rehearsal.folds:
        return Stages(replace(fit(dataset), weights=weights))

    progress("Scoring the held-out steps", 0.15)
    parts, names = rehearsal.cases(dataset.catalogue, offered, rng)
    with_cases = np.concatenate([part.learner for part in parts])
    checked = set_aside(with_cases, rng)
    probe = Probe(rehearsal, fair_sample(rehearsal, with_cases, checked), dataset.catalogue, offered, names)
    del rehearsal
    return_freed_memory()
    with ThreadPoolExecutor(1) as pool:
        early = None if _is_large(dataset) else pool.submit(copy_context().run, fit, dataset)
        forest = boosted(parts, names, rng, part_of(progress, 0.3, 0.85), checked)
        progress("Fitting scorers on everything", 0.85)
        final = early.result() if early else fit(dataset)
    return Stages(replace(final, weights=weights), forest, validation=probe.measure(forest))
