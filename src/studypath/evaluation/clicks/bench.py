"""Any model on the click test: the engine's classifier, a network, or a scorer."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from studypath.data.arrays import Floats
from studypath.data.clicks import Pairs
from studypath.data.records import Edit
from studypath.data.tables import Tables
from studypath.engine.training import train
from studypath.evaluation.bench import Bench
from studypath.evaluation.clicks.classifier import Described, engine_logits
from studypath.evaluation.clicks.signals import Signals
from studypath.evaluation.clicks.split import FEWEST_NON_CLICKS, ClickSplit, Labelled
from studypath.evaluation.terms import CLICK_METRICS, ENGINE
from studypath.evaluation.variants import Variant, network_of, on_graph, reseeded
from studypath.graph.building import enriched, infer
from studypath.graph.knowledge import KnowledgeGraph
from studypath.measure.clicks import auc, best_threshold, click_metrics
from studypath.models import model_choice
from studypath.progress import Progress, part_of, silent


class ClickBench(Bench):
    task = "clicks"
    metrics = CLICK_METRICS
    tested = ("auc", "learner_auc")
    baselines = ("popularity",)

    def __init__(self, tables: Tables, edits: Sequence[Edit] = (), progress: Progress = silent) -> None:
        progress("Labelling the pairs", 0)
        labelled = Labelled.of(tables)
        self.dataset, self.learners = labelled.dataset, labelled.learners
        has_text = any(one.title or one.description for one in self.dataset.resources) or len(tables.segments)
        if has_text or edits:
            # This data set holds no activity, so one graph serves every split.
            graph = KnowledgeGraph.of(infer(tables, self.dataset, edits, progress))
            self.dataset = enriched(self.dataset, tables, graph)
        self._labelled = replace(labelled, dataset=self.dataset)
        self._seed, self._split = 0, self._labelled.split(0)
        self._described: Described | None = None

    def marks(self, variant: Variant, seed: int, progress: Progress) -> dict[str, Floats]:
        logits, test = self._logits(variant, seed, progress)[1], self._split.test
        return click_metrics(logits, test.clicked, test.history, len(self.learners))

    def validation_score(self, model: str, progress: Progress) -> float:
        return auc(self._logits(Variant(model), 0, progress)[0], self._split.clicks.validation.clicked)

    def engine_parts(self) -> dict[str, str]:
        return self._signals.causes

    def varies(self, variant: Variant) -> bool:
        return True

    def method(self) -> str:
        how = "at random, 60/20/20" if self._labelled.parts is None else "as they came"
        return f"The pairs of learner and resource were divided into training, validation and test rows {how}."

    def counts(self) -> dict[str, int]:
        rows = dict(zip(("training", "validation", "test"), (*self._split.clicks, self._split.test), strict=True))
        clicks = int(self._labelled.pairs.clicked.sum())
        return {
            "learners": len(self.learners),
            "resources": len(self.dataset.catalogue),
            "links": len(self.dataset.catalogue.graph.source),
            "clicks": clicks,
            "non_clicks": sum(len(pairs.clicked) for pairs in rows.values()) - clicks,
        } | {f"{name}_rows": len(pairs.clicked) for name, pairs in rows.items()}

    def notes(self) -> list[str]:
        sampled = (
            f"Under {FEWEST_NON_CLICKS:.0%} of the pairs are non-clicks, so beside each click one was drawn at random "
            "from the used resources that the learner never touched."
        )
        return [sampled] if self._labelled.needs_sampling else []

    @cached_property
    def _signals(self) -> Signals:
        return Signals(self.dataset)

    def _logits(self, variant: Variant, seed: int, progress: Progress) -> tuple[Floats, Floats]:
        """Of the validation rows and the test rows. The latest seed's split and signals are kept."""
        if seed != self._seed:
            self._seed, self._split, self._described = seed, self._labelled.split(seed), None
        split = replace(self._split, dataset=on_graph(self._split.dataset, variant.graph, seed))
        if variant.model != ENGINE:
            return _scorer_logits(split, reseeded(variant.model, seed), progress)
        if variant.graph == "true":
            described = self._described or Described.of(split, self._signals, part_of(progress, 0, 0.6))
            self._described = described
        else:
            described = Described.of(split, Signals(split.dataset), part_of(progress, 0, 0.6))
        progress("Training the classifier", 0.6)
        return engine_logits(split, described, variant.without)


def _scorer_logits(split: ClickSplit, model: str, progress: Progress) -> tuple[Floats, Floats]:
    """A network learns from the labels. Any other scorer only ranks, so the validation rows set its threshold."""
    dataset, validation = split.dataset, split.clicks.validation
    if network := network_of(model):
        score = network.fit_with(dataset, model_choice(model)[1], progress, split.clicks).logits_at
    else:
        score = train(dataset, model, progress).main.blend.scores_at

    def scores(pairs: Pairs) -> Floats:
        return score(dataset.histories.take(pairs.history), pairs.resource[:, None].astype(np.int32))[:, 0].astype(
            float
        )

    checked = scores(validation)
    threshold = 0.0 if network else best_threshold(checked, validation.clicked)
    return checked - threshold, scores(split.test) - threshold
