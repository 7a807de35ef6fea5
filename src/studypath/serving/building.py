"""A build: the graph, then the models, then both made current."""

import time

from studypath.data.dataset import Dataset
from studypath.data.packing import pack
from studypath.engine.training import reads_graph, train
from studypath.graph import stored
from studypath.graph.building import enriched, infer
from studypath.graph.knowledge import KnowledgeGraph
from studypath.progress import Progress, part_of
from studypath.serving.live import FORMAT
from studypath.serving.results import BuildReport
from studypath.store import Store


def build(store: Store, model: str | None, neural: bool, progress: Progress) -> BuildReport:
    started = time.perf_counter()
    with_graph = reads_graph(model) or neural
    progress("Reading the workspace", 0)
    tables, revision = store.snapshot()
    dataset, sources, graph = Dataset.from_tables(tables), None, None
    share = 0.7 if neural else 0.2
    if with_graph:
        sources = infer(tables, dataset, store.edits(), neural, part_of(progress, 0.03, share))
        graph = KnowledgeGraph.of(sources)
        dataset = enriched(dataset, tables, graph)
    del tables
    recommender = train(dataset, model, part_of(progress, share, 0.98))
    progress("Saving the model", 0.98)
    arrays, layout = pack(recommender)
    version = store.publish_model(arrays, {"format": FORMAT, "revision": revision, "layout": layout})
    if sources:
        stored.save(store, sources)
    return BuildReport(
        version,
        recommender.model,
        len(dataset.catalogue),
        len(dataset.histories),
        int(dataset.histories.lengths.sum()),
        recommender.main.blend.weights,
        len(recommender.main.forest or ()),
        graph.counts() if graph else None,
        time.perf_counter() - started,
    )
