"""The test of what comes next: splits the data, then trains and asks models through the code that serves learners."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import polars as pl

from studypath.data.arrays import Floats
from studypath.data.dataset import Dataset
from studypath.data.records import Edit
from studypath.data.tables import Tables
from studypath.engine.lists import list_table
from studypath.engine.query import Query
from studypath.engine.recommender import Recommender
from studypath.engine.training import reads_graph, train
from studypath.errors import StudypathError
from studypath.evaluation.ablation import RANKER, parts_of_engine, without_cause, without_ranker
from studypath.evaluation.bench import Bench
from studypath.evaluation.exam import Exam, exam_of
from studypath.evaluation.terms import BASELINES, ENGINE, FEW_LEARNERS, METRICS, REASONS, THOROUGH_ENGINE
from studypath.evaluation.variants import Variant, is_engine, network_of, on_graph, reseeded
from studypath.graph.building import enriched, infer
from studypath.graph.knowledge import KnowledgeGraph
from studypath.measure import splits
from studypath.measure.metrics import accuracy
from studypath.measure.splits import Split
from studypath.models.syllabus import SyllabusScorer
from studypath.progress import Progress, part_of, silent

_METHODS = {
    "time": "The latest activity was held out, and each model ranked every eligible resource for each learner.",
    "last": "Each learner's last new resource was held out, and each model ranked every eligible resource for them.",
    "given": "The given test rows were held out, and each model ranked every eligible resource for each learner.",
}


class ListBench(Bench):
    """The graph is inferred only if one of `models` reads it."""

    task = "lists"
    metrics = {name: METRICS[name] for name in ("ndcg", "hit_rate", "recall", "mrr")}  # noqa: RUF012
    tested = ("ndcg",)
    baselines = tuple(BASELINES)

    def __init__(
        self, tables: Tables, models: Sequence[str], split: str | None, test: pl.DataFrame | None, test_share: float,
        query: Query, edits: Sequence[Edit], progress: Progress = silent,
    ) -> None:  # fmt: skip
        progress("Splitting the activity", 0)
        self._tables, self._models, self._test_share, self._edits = tables, models, test_share, edits
        self.query, self.split = query, _split(tables, split, test, test_share, query)
        training = self.split.training
        self.dataset, self.now = _as_it_stood(self.split)
        if not self.dataset.histories.lengths.any():
            raise StudypathError(
                "There is too little activity to evaluate: "
                "none is left to learn from once the test events are held out."
            )
        if any(is_engine(model) or reads_graph(model) for model in models):
            graph = KnowledgeGraph.of(infer(training, self.dataset, edits, progress))
            self.dataset = enriched(self.dataset, training, graph)
        self._kept = {"popularity": train(self.dataset, "popularity")}
        self.exam = exam_of(self.split, self.dataset.activity, self._kept["popularity"], query, self.now)
        self.learners = self.exam.learners

    def trained(self, variant: Variant, seed: int, progress: Progress) -> Recommender:
        model, dataset = reseeded(variant.model, seed), on_graph(self.dataset, variant.graph, seed)
        if variant.without:
            whole = self.trained(Variant(model), seed, progress)
            if variant.without == RANKER:
                return without_ranker(whole)
            return without_cause(whole, dataset, variant.without, progress)
        if variant.graph == "true" and model in self._kept:
            return self._kept[model]
        if model == THOROUGH_ENGINE:
            return train(dataset, None, progress, effort="high")
        recommender = train(dataset, None if model == ENGINE else model, progress)
        if variant == Variant(ENGINE):
            self._kept[model] = recommender
        return recommender

    def lists(self, variant: Variant, seed: int, progress: Progress) -> pl.DataFrame:
        recommender, exam = self.trained(variant, seed, part_of(progress, 0, 0.7)), self.exam
        return list_table(recommender, exam.learners, exam.histories, self.query, self.now, part_of(progress, 0.7, 1))

    def marks(self, variant: Variant, seed: int, progress: Progress) -> dict[str, Floats]:
        lists = self.exam.as_matrix(self.lists(variant, seed, progress), self.dataset.catalogue.ids)
        found = accuracy(lists, self.exam.answers, self.query.k)
        return {name: found[name] for name in self.metrics}

    def validation_score(self, model: str, progress: Progress) -> float:
        return float(self._validation.marks(Variant(model), 0, progress)["ndcg"].mean())

    @cached_property
    def _validation(self) -> "ListBench":
        """The training data, split once more in the same way."""
        training, name = self.split.training, None if self.split.name == "given" else self.split.name
        return ListBench(training, self._models, name, None, self._test_share, self.query, self._edits)

    def engine_parts(self) -> dict[str, str]:
        return parts_of_engine()

    def varies(self, variant: Variant) -> bool:
        return variant.graph == "shuffled" or network_of(variant.model) is not None

    def method(self) -> str:
        return f"{_METHODS[self.split.name]} The figures are for lists of {self.query.k}."

    def counts(self) -> dict[str, int]:
        tables, split, dataset, exam = self._tables, self.split, self.dataset, self.exam
        return {
            "events": len(tables.events),
            "training_events": len(split.training.events),
            "training_learners": int((dataset.histories.lengths > 0).sum()),
            "resources": len(dataset.catalogue),
            "eligible_resources": int(exam.eligible.sum()),
            "test_learners": len(exam.learners),
            "answers": len(exam.answers.columns),
        }

    def notes(self) -> list[str]:
        return list(_notes(self._tables, self.split, self.dataset, self.exam))


def _split(tables: Tables, name: str | None, test: pl.DataFrame | None, test_share: float, query: Query) -> Split:
    if name not in (None, "time", "last"):
        raise StudypathError(f"The split is time or last, not {name!r}.")
    if test is not None:
        if name:
            raise StudypathError("A test table is a split of its own. Give either a split or a test table.")
        return splits.given(tables, test)
    if name is None and (given := splits.as_it_came(tables)):
        return given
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
