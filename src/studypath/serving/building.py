"""A build: the graph, then the models, then both made current."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from studypath.advisor.learned import ADVISOR
from studypath.advisor.training import train_advisor
from studypath.data.allocator import return_freed_memory
from studypath.data.collector import collector_paused
from studypath.data.curriculum import Curriculum
from studypath.data.dataset import Dataset
from studypath.data.records import Edit
from studypath.data.tables import Tables
from studypath.engine.effort import check_effort
from studypath.engine.training import reads_graph, train
from studypath.graph import stored
from studypath.graph.building import NeuralPass, enriched, infer
from studypath.graph.curriculum import curriculum_of
from studypath.graph.knowledge import KnowledgeGraph
from studypath.graph.neural import require_extra
from studypath.progress import Progress, part_of
from studypath.serving.build_report import BuildReport
from studypath.serving.live import CURRICULUM
from studypath.serving.publishing import publish, report_of, wait_for_writers
from studypath.store import Store
from studypath.store.graph_builds import Findings
from studypath.store.turns import Turn
from studypath.training.checkpoints import resumable

_DEFAULTS: dict[str, Any] = {"model": None, "effort": "normal", "neural": False, "encoder": None}


def _neural_pass(store: Store, encoder: str | None) -> NeuralPass:
    from studypath.ingest.lectures.outline import files_on_disk

    require_extra()
    return NeuralPass(encoder, files_on_disk(store.origins()))


def build(
    store: Store, model: str | None, effort: str, neural: bool, encoder: str | None, progress: Progress
) -> BuildReport:
    check_effort(effort, model)
    with turn(store, progress):
        return build_in_turn(store, model, effort, neural, encoder, progress)


@contextmanager
def turn(store: Store, progress: Progress) -> Iterator[None]:
    """Builds take turns: two at once could leave one's graph beside the other's model."""
    with Turn(store.database, store.folder, "build.lock") as own:
        if not own.take():
            progress("Waiting for another build to end", 0)
            own.take(math.inf)
        yield


def options_in_use(store: Store) -> dict[str, Any]:
    """Those that made the model in use, so that a rebuild never drops what someone chose."""
    manifests = map(store.versions.manifest, [store.head().model, *store.versions.published()])
    return _DEFAULTS | dict(next(filter(None, manifests), {}).get("options", {}))


def build_in_turn(
    store: Store, model: str | None, effort: str, neural: bool, encoder: str | None, progress: Progress
) -> BuildReport:
    started = time.perf_counter()
    second_pass = _neural_pass(store, encoder) if neural or encoder else None
    with_graph = reads_graph(model) or second_pass
    progress("Reading the workspace", 0)
    edits = store.edits()
    tables, revision, last_event = store.snapshot(lean=True)
    dataset, tables = Dataset.from_tables(tables), replace(tables, events=tables.events.clear())
    share, graph = 0.7 if second_pass else 0.05 if effort == "high" else 0.2, None
    if with_graph:
        return_freed_memory()
        dataset, graph = _with_graph(store, tables, dataset, edits, second_pass, part_of(progress, 0.03, share))
    del tables
    return_freed_memory()
    trained = 0.9 if effort == "high" else 0.98
    with resumable(store.folder / "checkpoints"):
        recommender = train(dataset, model, part_of(progress, share, trained), effort=effort)
    companions: dict[str, object] = {CURRICULUM: graph.curriculum} if graph else {}
    if graph and effort == "high":
        companions[ADVISOR] = train_advisor(dataset, graph.curriculum, part_of(progress, trained, 0.98))
    wait_for_writers(store, progress)
    progress("Saving the model", 0.98)
    # The graph goes first, so that an interruption never leaves a model serving facts that no teacher can see.
    if graph:
        stored.save(store, graph.findings)
    steps, validation = int(dataset.histories.lengths.sum()), recommender.main.validation
    manifest = {
        "revision": revision,
        "edits": len(edits),
        "last_event": last_event,
        "resources": len(dataset.catalogue),
        "learners": len(dataset.histories),
        "steps": steps,
        "options": {"model": model, "effort": effort, "neural": neural, "encoder": encoder},
        "validation": validation and asdict(validation),
        # An update leaves these as they are.
        "built": time.time(),
        "built_revision": revision,
        "built_steps": steps,
    }
    version = publish(store, recommender, manifest, companions)
    return report_of(version, recommender, manifest, graph.counts if graph else None, started)


class _Graph(NamedTuple):
    """What is kept of the graph while the models are trained. Its facts, as objects, take several times the memory."""

    findings: Findings
    curriculum: Curriculum
    counts: dict[str, int]


@collector_paused()
def _with_graph(
    store: Store, tables: Tables, dataset: Dataset, edits: list[Edit], neural: NeuralPass | None, progress: Progress
) -> tuple[Dataset, _Graph]:
    earlier = stored.inferred_concepts(store.inferred_concepts())
    sources = infer(tables, dataset, edits, part_of(progress, 0, 0.9), earlier, neural)
    progress("Putting the graph together", 0.9)
    graph = KnowledgeGraph.of(sources)
    dataset = enriched(dataset, tables, graph)
    return dataset, _Graph(stored.staged(sources), curriculum_of(graph, dataset.catalogue), graph.counts())
