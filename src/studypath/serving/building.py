"""A build: the graph, then the models, then both made current."""

import time
from dataclasses import asdict

from filelock import FileLock, Timeout

from studypath.advisor.learned import ADVISOR
from studypath.advisor.training import train_advisor
from studypath.data.dataset import Dataset
from studypath.data.packing import pack
from studypath.engine.effort import check_effort
from studypath.engine.training import reads_graph, train
from studypath.errors import StudypathError
from studypath.graph import stored
from studypath.graph.building import NeuralPass, enriched, infer
from studypath.graph.curriculum import curriculum_of
from studypath.graph.knowledge import KnowledgeGraph
from studypath.graph.neural import require_extra
from studypath.progress import Progress, part_of
from studypath.serving.build_report import BuildReport
from studypath.serving.live import CURRICULUM, FORMAT
from studypath.store import Store
from studypath.training.checkpoints import resumable


def _neural_pass(store: Store, encoder: str | None) -> NeuralPass:
    from studypath.ingest.lectures.outline import files_on_disk

    require_extra()
    return NeuralPass(encoder, files_on_disk(store.origins()))


def build(
    store: Store, model: str | None, effort: str, neural: bool, encoder: str | None, progress: Progress
) -> BuildReport:
    """Builds take turns: two at once could leave one's graph beside the other's model."""
    check_effort(effort, model)
    lock = FileLock(store.folder / "build.lock")
    try:
        turn = lock.acquire(blocking=False)
    except Timeout:
        progress("Waiting for another build to end", 0)
        turn = lock.acquire()
    except OSError as error:
        raise StudypathError(f"Cannot write in {store.folder}: {error.strerror}.") from None
    with turn:
        return _build(store, model, effort, neural, encoder, progress)


def _build(
    store: Store, model: str | None, effort: str, neural: bool, encoder: str | None, progress: Progress
) -> BuildReport:
    started = time.perf_counter()
    second_pass = _neural_pass(store, encoder) if neural or encoder else None
    with_graph = reads_graph(model) or second_pass
    progress("Reading the workspace", 0)
    edits = store.edits()
    tables, revision = store.snapshot()
    dataset, sources, graph = Dataset.from_tables(tables), None, None
    share = 0.7 if second_pass else 0.05 if effort == "high" else 0.2
    if with_graph:
        earlier = stored.inferred_concepts(store.inferred_concepts())
        sources = infer(tables, dataset, edits, part_of(progress, 0.03, share), earlier, second_pass)
        graph = KnowledgeGraph.of(sources)
        dataset = enriched(dataset, tables, graph)
    del tables
    trained = 0.9 if effort == "high" else 0.98
    with resumable(store.folder / "checkpoints"):
        recommender = train(dataset, model, part_of(progress, share, trained), effort=effort)
    companions: dict[str, object] = {}
    if graph:
        companions[CURRICULUM] = curriculum = curriculum_of(graph, dataset.catalogue)
        if effort == "high":
            companions[ADVISOR] = train_advisor(dataset, curriculum, part_of(progress, trained, 0.98))
    progress("Saving the model", 0.98)
    arrays, layouts = pack({"recommender": recommender, **companions})
    layout = layouts["dict"].pop("recommender")
    # The graph goes first, so that an interruption never leaves a model serving facts that no teacher can see.
    if sources:
        stored.save(store, sources)
    manifest = {"format": FORMAT, "revision": revision, "edits": len(edits), "layout": layout}
    validation = recommender.main.validation
    resources, learners, steps = len(dataset.catalogue), len(dataset.histories), int(dataset.histories.lengths.sum())
    manifest |= {"resources": resources, "learners": learners, "steps": steps}
    manifest["options"] = {"model": model, "effort": effort, "neural": neural, "encoder": encoder}
    manifest["validation"] = validation and asdict(validation)
    version = store.publish_model(arrays, manifest | {"companions": layouts["dict"]})
    return BuildReport(
        version,
        recommender.model,
        resources,
        learners,
        steps,
        recommender.main.blend.weights,
        len(recommender.main.forest or ()),
        graph.counts() if graph else None,
        time.perf_counter() - started,
        list(recommender.trials.values()),
        validation,
    )
