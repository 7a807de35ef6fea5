"""Models beside the baselines on one split, with every metric and slice."""

from collections.abc import Sequence
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import Literal

import polars as pl

from studypath.data.records import Edit
from studypath.data.tables import Tables
from studypath.engine.query import Query
from studypath.evaluation.lists import ListBench
from studypath.evaluation.marking import Marking
from studypath.evaluation.results import Evaluation
from studypath.evaluation.terms import BASELINES, ENGINE
from studypath.evaluation.variants import Variant, model_names, shares_of
from studypath.explanations.importance import importance
from studypath.measure.splits import PAIR
from studypath.progress import Progress, part_of, silent
from studypath.readers import ReadOptions, read_table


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
    asked = model_names(models)
    query = Query(k, tuple(kinds), only=None if only is None else tuple(only))
    bench = ListBench(tables, asked, split, test, test_share, query, edits, part_of(progress, 0, 0.05))
    runs = [(Variant(model), 0) for model in dict.fromkeys([*asked, *BASELINES])]
    reports = shares_of(runs, part_of(progress, 0.05, 0.9))
    lists = {variant.model: bench.lists(variant, seed, reports[variant, seed]) for variant, seed in runs}

    progress("Measuring the lists", 0.9)
    exam, cut = bench.exam, bench.split.cut
    marking = Marking(bench.dataset, exam, lists, k)
    engine = bench.trained(Variant(ENGINE), 0, silent) if ENGINE in asked else None
    evaluation = Evaluation(
        split=bench.split.name,
        cut=None if cut is None else datetime.fromtimestamp(cut, UTC),
        k=int(k),
        models=asked,
        slices=marking.slices(),
        counts=bench.counts(),
        dropped=exam.dropped,
        notes=bench.notes(),
        per_learner=marking.per_learner(),
        lists=pl.concat(table.select(pl.lit(model).alias("model"), pl.all()) for model, table in lists.items()),
        importance=importance(engine, exam.histories, query, bench.now) if engine else {},
    )
    progress("Measuring the lists", 1)
    return evaluation
