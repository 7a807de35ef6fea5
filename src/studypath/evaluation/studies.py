"""Runs every variant that a study's tables name, once for each seed, and tests the differences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from studypath.data.arrays import Floats
from studypath.errors import StudypathError
from studypath.evaluation.bench import Bench
from studypath.evaluation.findings import Row, Study, Table
from studypath.evaluation.plans import Plan, ablation_plan, graph_plan, models_plan
from studypath.evaluation.terms import ENGINE, FEW_LEARNERS, THOROUGH_ENGINE
from studypath.evaluation.tuning import search_space, tune
from studypath.evaluation.variants import Variant, has_graph, network_of, shares_of
from studypath.measure.intervals import Bootstrap
from studypath.measure.significance import compared
from studypath.progress import Progress, part_of

_PUBLISHED_SPLITS = 5
_MOST_SEEDS, _MOST_TRIALS = 100, 10_000

_Runs = dict[str, Floats]
"""For each metric, seeds by learners."""


@dataclass(frozen=True)
class Design:
    """What is asked for. It refuses what cannot be done before any work begins."""

    models: Sequence[str]
    clicks: bool = False
    ablate: bool = False
    graph_test: bool = False
    trials: int = 0
    seeds: int | None = None

    def __post_init__(self) -> None:
        if self.seeds is not None and not (isinstance(self.seeds, int) and 1 <= self.seeds <= _MOST_SEEDS):
            raise StudypathError(f"The number of seeds must be from 1 to {_MOST_SEEDS}, not {self.seeds!r}.")
        if not (isinstance(self.trials, int) and 0 <= self.trials <= _MOST_TRIALS):
            raise StudypathError(f"The number of trials must be from 0 to {_MOST_TRIALS:,}, not {self.trials!r}.")
        if self.clicks and THOROUGH_ENGINE in self.models:
            raise StudypathError("High effort applies to lists. For clicks, name a network, as in --model kgcn.")
        if self.ablate and not self.with_parts:
            raise StudypathError("Only the engine at normal effort and the networks have parts to leave out.")
        for model in (self.networks or self.models) if self.trials else ():
            search_space(model)

    @property
    def networks(self) -> list[str]:
        return [model for model in self.models if network_of(model)]

    @property
    def with_parts(self) -> list[str]:
        return [model for model in self.models if model == ENGINE or network_of(model)]


def run(bench: Bench, design: Design, progress: Progress) -> Study:
    if design.graph_test and not has_graph(bench.dataset):
        raise StudypathError("There is no graph to test: no tags, and no links other than part_of.")
    # The rows on which one split is tuned are test rows of the others.
    seeds = design.seeds or (_PUBLISHED_SPLITS if design.clicks and not design.trials else 1)
    tuned = design.networks if design.trials else []
    share = len(tuned) * design.trials / (len(tuned) * design.trials + seeds * len(design.models))
    tunings = [
        tune(bench, model, design.trials, part_of(progress, *(share * end / len(tuned) for end in (at, at + 1))))
        for at, model in enumerate(tuned)
    ]
    plans = [models_plan(bench, design.models, tunings)]
    plans += [ablation_plan(bench, model) for model in design.with_parts if design.ablate]
    plans += [graph_plan(bench, model) for model in design.models if design.graph_test]
    runs = _measured(bench, plans, seeds, part_of(progress, share, 1))

    notes = bench.notes()
    if design.clicks and tunings and seeds > 1:
        notes.append("Tuning saw the first split's validation rows, and some of those are test rows of the others.")
    if seeds > 1 and not any(map(bench.varies, runs)):
        seeds = 1
        notes.append("None of these models depends on chance, so each ran once.")
    bootstrap = Bootstrap(len(bench.learners))
    tables = [_table(bench, plan, runs, bootstrap) for plan in plans]
    progress("Testing the differences", 1)
    return Study(
        bench.task, bench.method(), seeds, dict(bench.metrics), bench.tested, tables, tunings, bench.counts(), notes,
        _per_learner(bench, plans, runs),
    )  # fmt: skip


def _measured(bench: Bench, plans: Sequence[Plan], seeds: int, progress: Progress) -> dict[Variant, _Runs]:
    variants = dict.fromkeys(variant for plan in plans for variant in plan.rows.values())
    jobs = [(variant, seed) for seed in range(seeds) for variant in variants if not seed or bench.varies(variant)]
    marks: dict[Variant, list[dict[str, Floats]]] = {variant: [] for variant in variants}
    for (variant, seed), report in shares_of(jobs, progress).items():
        marks[variant].append(bench.marks(variant, seed, report))
    return {
        variant: {name: np.stack([one[name] for one in own]) for name in bench.metrics}
        for variant, own in marks.items()
    }


def _table(bench: Bench, plan: Plan, runs: Mapping[Variant, _Runs], bootstrap: Bootstrap) -> Table:
    """A learner's values are averaged over the seeds first, so that more seeds do not pass for more learners."""
    means = {label: _means(runs[variant]) for label, variant in plan.rows.items()}
    reference = max(plan.references, key=lambda label: means[label][bench.tested[0]].mean())
    others = [(label, name) for label in plan.rows if label != reference for name in bench.tested]
    tests = compared({(label, name): means[label][name] - means[reference][name] for label, name in others}, bootstrap)
    if len(bench.learners) < FEW_LEARNERS:
        tests = {key: replace(test, p_value=1.0) for key, test in tests.items()}
    rows = {
        label: Row(
            variant.model,
            {name: bootstrap.mean(values) for name, values in means[label].items()},
            _deviations(runs[variant]),
            {name: test for (own, name), test in tests.items() if own == label},
        )
        for label, variant in plan.rows.items()
    }
    return Table(plan.kind, plan.title, reference, rows, plan.finding(rows, reference))


def _means(runs: _Runs) -> dict[str, Floats]:
    return {name: values.mean(0) for name, values in runs.items()}


def _deviations(runs: _Runs) -> dict[str, float]:
    figures = {name: values.mean(1) for name, values in runs.items()}
    return {name: float(own.std(ddof=1)) for name, own in figures.items() if len(own) > 1 and np.isfinite(own).all()}


def _per_learner(bench: Bench, plans: Sequence[Plan], runs: Mapping[Variant, _Runs]) -> pl.DataFrame:
    return pl.concat(
        pl.DataFrame({"learner": bench.learners, **_means(runs[variant])}, nan_to_null=True).select(
            pl.lit(plan.title).alias("table"), pl.lit(label).alias("row"), pl.all()
        )
        for plan in plans
        for label, variant in plan.rows.items()
    )
