"""The CPU time and memory of each of a build's stages for the graph, and of reading and editing it afterwards.

It works on a copy of an ingested workspace, such as one of `benchmarks.national_data`, and trains no model.
"""

import argparse
import resource
import shutil
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.report import megabytes, milliseconds, print_heading, print_table, seconds
from studypath.data.catalogue import Catalogue
from studypath.data.curriculum import Curriculum
from studypath.data.dataset import Dataset
from studypath.data.records import Link
from studypath.graph import stored
from studypath.graph.building import enriched, infer
from studypath.graph.curriculum import curriculum_of
from studypath.graph.editor import Editor
from studypath.graph.facts import PREREQUISITE_OF
from studypath.graph.following import curriculum_now
from studypath.graph.knowledge import KnowledgeGraph
from studypath.graph.reader import GraphReader
from studypath.progress import silent
from studypath.store import Store
from studypath.store.catalogue import find_resources

_TRIALS = 9


def built(store: Store, events: int | None) -> tuple[Catalogue, Curriculum]:
    rows: list[list[str]] = []

    def stage(name, work, *arguments):
        began, result = time.process_time(), work(*arguments)
        peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        rows.append([name, seconds(time.process_time() - began), megabytes(peak)])
        return result

    tables = stage("Read the tables", lambda: store.snapshot(lean=True).tables)
    tables = replace(tables, events=tables.events[:events])
    dataset = stage("Catalogue and histories", Dataset.from_tables, tables)
    sources = stage("Infer", infer, tables, dataset, [], silent)
    graph = stage("Put the graph together", KnowledgeGraph.of, sources)
    findings = stage("Stage the findings", stored.staged, sources)
    del sources
    dataset = stage("Enrich the data set", enriched, dataset, tables, graph)
    curriculum = stage("Curriculum", curriculum_of, graph, dataset.catalogue)
    counts = ", ".join(f"{count:,} {name}" for name, count in graph.counts().items())
    del graph
    stage("Save", stored.save, store, findings)
    print_table(f"{counts}.", ("Stage", "CPU time", "Peak memory so far"), rows)
    return dataset.catalogue, curriculum


def edited(store: Store, catalogue: Catalogue, curriculum: Curriculum) -> Iterator[list[str]]:
    rng, editor, revision = np.random.default_rng(0), Editor(store), store.head().revision
    concepts, count = curriculum.concepts, len(curriculum.concepts)
    ties = curriculum.prerequisites.where((curriculum.prerequisites.source < count) & curriculum.prerequisites.inferred)

    def concept() -> str:
        return concepts[rng.integers(count)]

    def confirm() -> None:
        tie = rng.integers(len(ties))
        editor.confirm(concepts[ties.source[tie]], PREREQUISITE_OF, concepts[ties.target[tie]])

    def update(links: list[Link], **fields: object) -> None:
        with store.database.connection() as connection:
            found = find_resources(connection, [catalogue.ids[one] for one in rng.integers(len(catalogue), size=5)])
        catalogue.updated([one._replace(**fields) for one in found.values()], links)

    jobs = {
        "Facts about a concept": lambda: GraphReader(store).about(concept()),
        "Confirm a prerequisite": confirm,
        "Rename a concept": lambda: editor.rename(concept(), f"renamed {rng.integers(10**9)}"),
        "Reject a concept": lambda: editor.reject(concept()),
        "The curriculum after those edits": lambda: curriculum_now(store, catalogue, curriculum, revision, 0),
        "Retitle five resources in the catalogue": lambda: update([], title="New"),
        "Hide five, and add a link": lambda: update([Link(catalogue.ids[-1], "teaches", "new")], visible=False),
    }
    for name, job in jobs.items():
        times = []
        for _ in range(_TRIALS):
            began = time.process_time()
            job()
            times.append(time.process_time() - began)
        yield [name, milliseconds(np.median(times)), milliseconds(max(times))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--events", type=int, help="use only the first so many")
    options = parser.parse_args()
    print_heading("The graph at scale", None)
    with tempfile.TemporaryDirectory() as folder:
        store = Store(shutil.copytree(options.workspace, Path(folder, "w")))
        catalogue, curriculum = built(store, options.events)
        print_table(
            f"CPU time of {_TRIALS} trials.", ("Work", "Median", "Slowest"), edited(store, catalogue, curriculum)
        )
        store.close()


if __name__ == "__main__":
    main()
