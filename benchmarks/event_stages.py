"""Processor time and memory of storing events and reading them back, on an export from `national_data`."""

import argparse
import resource
import time
import tracemalloc
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.report import megabytes, print_heading, print_table, seconds
from studypath import Workspace
from studypath.data.dataset import Dataset
from studypath.data.rollup import rolled_up
from studypath.store import Store


def ingest(export: Path, workspace: Path, database: str | None) -> Iterator[str]:
    with Workspace(workspace, database) as school:
        accepted = school.ingest(export / "export").accepted
    yield f"Ingest of {accepted:,} rows"


def read(export: Path, workspace: Path, database: str | None) -> Iterator[str]:
    with closing(Store(workspace, database)) as store:
        tables, _, mark = store.snapshot(lean=True)
        yield f"Snapshot of {tables.events.height:,} events"
        dataset = Dataset.from_tables(tables)
        yield f"Catalogue, and histories of {len(dataset.histories.steps.time):,} steps"
        del tables
        tracemalloc.start()
        rolled_up(dataset.histories, dataset.catalogue, dataset.catalogue.courses)
        added = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield f"Rolling up to courses, which allocates {megabytes(added)} at most"
        del dataset
        with Workspace(workspace, database) as school:
            accepted = school.ingest(export / "next-day").accepted
        yield f"Ingest of the next day's {accepted:,} events"
        yield f"Reading its learners' {store.latest(mark).now.events.height:,} events"


def timed(stages: Iterator[str]) -> Iterator[list[str]]:
    cpu, wall = time.process_time(), time.perf_counter()
    for stage in stages:
        peak = megabytes(1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
        yield [stage, seconds(time.process_time() - cpu), seconds(time.perf_counter() - wall), peak]
        cpu, wall = time.process_time(), time.perf_counter()


def main() -> None:
    parts = {"ingest": ingest, "read": read}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts, help="`read` needs the workspace that `ingest` leaves, and adds to it")
    parser.add_argument("export", type=Path)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--database", metavar="URL", help="an empty PostgreSQL database; its own time is not counted")
    options = parser.parse_args()
    print_heading("Events", options.database)
    stages = parts[options.part](options.export, options.workspace, options.database)
    print_table("In one process, on Linux.", ("Stage", "CPU", "Wall", "Peak so far"), timed(stages))


if __name__ == "__main__":
    main()
