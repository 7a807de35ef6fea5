"""Splits the data, then trains and asks each model through the same code that serves learners."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import Literal

import polars as pl

from studypath.data.dataset import Dataset
from studypath.data.records import Edit
from studypath.data.tables import Tables
from studypath.engine.lists import list_table
from studypath.engine.query import Query
from studypath.engine.training import reads_graph, train
from studypath.errors import StudypathError
from studypath.evaluation.exam import Exam, exam_of
from studypath.evaluation.marking import Marking
from studypath.evaluation.results import Evaluation
from studypath.evaluation.terms import BASELINES, ENGINE, FEW_LEARNERS, REASONS
from studypath.graph.building import enriched, infer
from studypath.graph.knowledge import KnowledgeGraph
from studypath.measure import splits
from studypath.measure.splits import PAIR, Split
from studypath.models import SCORERS
from studypath.models.syllabus import SyllabusScorer
from studypath.progress import Progress, part_of, silent
from studypath.readers import ReadOptions, read_table

_ENGINE_EFFORT = 10
"""About how many single scorers take as long as the engine."""


def read_test(path: str | PathLike[str], options: ReadOptions | None = None) -> pl.DataFrame:
    """The learner and resource of each row of a given split."""
    return read_table(Path(path), "events", options or ReadOptions()).select(PAIR).drop_nulls()


def evaluate(
    tables: Tables,
    models: Sequence[str] = (),
    split: Literal["time", "last"] | None = None,
    test: pl.DataFrame | None = None,
    test_share: float = 0.2,
    k: int = 10,
    only: Sequence[str] | None = None,
    kinds: Sequence[str] = (),
    progress: Progress = silent,
    edits: Sequence[Edit] = (),
) -> Evaluation:
    """Compare `models`, by default the engine, with the baselines. The same data gives the same result."""
    asked = _model_names(models)
    query = Query(k, tuple(kinds), only=None if only is None else tuple(only))
    progress("Splitting the activity", 0)
    parts = _split(tables, split, test, test_share, query)
    dataset, now = _as_it_stood(parts)
    if not dataset.histories.lengths.any():
        raise StudypathError(
            "There is too little activity to evaluate: none is left to learn from once the test events are held out."
        )
    if any(reads_graph(None if model == ENGINE else model) for model in asked):
        sources = infer(parts.training, dataset, edits, part_of(progress, 0, 0.05))
        dataset = enriched(dataset, parts.training, KnowledgeGraph.of(sources))
    popularity = train(dataset, "popularity")
    exam = exam_of(parts, dataset.activity, popularity, query, now)

    lists = {}
    for model, report in _with_progress(list(dict.fromkeys([*asked, *BASELINES])), part_of(progress, 0.05, 0.9)):
        scorer = None if model == ENGINE else model
        recommender = popularity if model == popularity.model else train(dataset, scorer, part_of(report, 0, 0.7))
        lists[model] = list_table(recommender, exam.learners, exam.histories, query, now, part_of(report, 0.7, 1))

    progress("Measuring the lists", 0.9)
    marking = Marking(dataset, exam, lists, k)
    evaluation = Evaluation(
        split=parts.name,
        cut=None if parts.cut is None else datetime.fromtimestamp(parts.cut, UTC),
        k=int(k),
        models=asked,
        slices=marking.slices(),
        counts=_counts(tables, parts, dataset, exam),
        dropped=exam.dropped,
        notes=list(_notes(tables, parts, dataset, exam)),
        per_learner=marking.per_learner(),
        lists=pl.concat(table.select(pl.lit(model).alias("model"), pl.all()) for model, table in lists.items()),
    )
    progress("Measuring the lists", 1)
    return evaluation


def _model_names(models: Sequence[str]) -> list[str]:
    known = [ENGINE, *SCORERS]
    for model in models:
        if model.casefold() not in known:
            raise StudypathError(f"There is no model named {model!r}. The models are: {', '.join(known)}.")
    return list(dict.fromkeys(model.casefold() for model in models)) or [ENGINE]


def _split(tables: Tables, name: str | None, test: pl.DataFrame | None, test_share: float, query: Query) -> Split:
    if name not in (None, "time", "last"):
        raise StudypathError(f"The split is time or last, not {name!r}.")
    if test is not None:
        if name:
            raise StudypathError("A test table is a split of its own. Give either a split or a test table.")
        return splits.given(tables, test)
    among = None if query.only is None else set(query.only)
    if query.kinds:
        of_kinds = set(tables.resources.filter(pl.col("kind").is_in(query.kinds))["id"])
        among = of_kinds if among is None else among & of_kinds
    if name == "time" or (name is None and splits.can_split_by_time(tables)):
        return splits.by_time(tables, test_share, among)
    return splits.leave_last_out(tables, among)


def _as_it_stood(split: Split) -> tuple[Dataset, float]:
    """The training data, and the moment at which the lists are made.

    Without a cut each learner's moment is their own, so whatever has opened by today counts as open.
    """
    if split.cut is not None:
        return Dataset.from_tables(split.training), split.cut
    never_closing = split.training.resources.with_columns(closes=pl.lit(None, pl.Float64))
    return Dataset.from_tables(replace(split.training, resources=never_closing)), time.time()


def _with_progress(models: list[str], progress: Progress) -> Iterator[tuple[str, Progress]]:
    """Each model with a callback for its share of the work, which puts its name before each stage."""

    def named(model: str) -> Progress:
        return lambda stage, done: progress(f"{model}: {stage}", done)

    efforts = [_ENGINE_EFFORT if model == ENGINE else 1 for model in models]
    for number, model in enumerate(models):
        start, end = (sum(efforts[:stop]) / sum(efforts) for stop in (number, number + 1))
        yield model, part_of(named(model), start, end)


def _counts(tables: Tables, split: Split, dataset: Dataset, exam: Exam) -> dict[str, int]:
    return {
        "events": len(tables.events),
        "training_events": len(split.training.events),
        "training_learners": int((dataset.histories.lengths > 0).sum()),
        "resources": len(dataset.catalogue),
        "eligible_resources": int(exam.eligible.sum()),
        "test_learners": len(exam.learners),
        "answers": len(exam.answers.columns),
    }


def _notes(tables: Tables, split: Split, dataset: Dataset, exam: Exam) -> Iterator[str]:
    if len(exam.learners) < FEW_LEARNERS:
        yield f"With fewer than {FEW_LEARNERS} test learners, the intervals are rough and may be too narrow."
    if (newcomers := (exam.histories.lengths == 0).mean()) > 0.5:
        yield (
            f"{newcomers:.0%} of the test learners are newcomers, for whom no model can make a personal list. "
            "The figures by length of history show the others."
        )
    if not exam.eligible[SyllabusScorer.fit(dataset).table.columns].any():
        yield "These resources have no syllabus order, so next in syllabus mostly falls back on popularity."
    if split.name == "time" and (untimed := tables.events["time"].null_count()):
        yield f"Events without a time, used neither for training nor as answers: {untimed:,}."
    if split.name == "given" and (removed := len(tables.events) - len(split.training.events)):
        yield f"Events left out of training because they match a test row, or follow one that does: {removed:,}."
    if left_out := len(tables.members) - len(split.training.members):
        yield f"Memberships left out of training because they could reveal the test period: {left_out:,}."
    for reason, count in exam.out_of_reach.items():
        yield f"Given answers that count as misses for every model ({REASONS[reason].lower()}): {count:,}."
