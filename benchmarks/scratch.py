"""A throw-away workspace, driven through the real command line."""

import json
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import quote

from benchmarks.data import Benchmark, benchmarks_in
from benchmarks.process import Run, run
from benchmarks.report import megabytes, seconds

PIPELINE_HEADER = ("Ingest", "Build", "All lists", "Total")


class Pipeline(NamedTuple):
    ingest: Run
    build: Run
    lists: Run

    @property
    def total(self) -> Run:
        return Run(sum(step.seconds for step in self), max(step.peak_bytes for step in self), "")

    def cells(self) -> list[str]:
        return [f"{seconds(step.seconds)}, {megabytes(step.peak_bytes)}" for step in (*self, self.total)]


@dataclass(frozen=True)
class Scratch:
    folder: Path
    database: str

    @property
    def lists(self) -> Path:
        return self.folder / "lists.csv"

    def python(self, module: str, *arguments: str | Path, **variables: str) -> Run:
        place = {"STUDYPATH_WORKSPACE": str(self.folder / "workspace"), "STUDYPATH_DATABASE": self.database}
        return run(sys.executable, "-m", module, *arguments, **place, **variables)

    def studypath(self, *arguments: str | Path, **variables: str) -> Run:
        return self.python("studypath", *arguments, **variables)

    def pipeline(self, benchmark: Benchmark) -> Pipeline:
        """From the tables to `self.lists` with no settings, as three processes."""
        only = ("--only", benchmark.candidates) if benchmark.candidates else ()
        return Pipeline(
            self.studypath("ingest", benchmark.tables, "--json"),
            self.studypath("build", "--json"),
            self.studypath("recommend", "--all", "--output", self.lists, *only),
        )


@contextmanager
def scratch(database: str | None) -> Iterator[Scratch]:
    with TemporaryDirectory(prefix="studypath-") as folder, _schema(database) if database else nullcontext("") as url:
        yield Scratch(Path(folder), url)


def warm_up(data: Path, database: str | None) -> None:
    """Fill the caches of bytecode and compiled kernels, which a user does once, on the smallest benchmark."""
    with scratch(database) as workspace:
        workspace.pipeline(min(benchmarks_in(data), key=lambda benchmark: benchmark.events.stat().st_size))


def events_read(ingest: Run) -> int:
    return sum(file["read"] for file in json.loads(ingest.output)["files"] if file["table"] == "events")


@contextmanager
def _schema(database: str) -> Iterator[str]:
    """A URL that sees only a new, empty schema, so that the database's own tables are never touched."""
    import psycopg

    name = f"benchmark_{uuid.uuid4().hex}"
    with psycopg.connect(database, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {name}")
        try:
            yield f"{database}{'&' if '?' in database else '?'}options={quote(f'-c search_path={name}')}"
        finally:
            connection.execute(f"DROP SCHEMA {name} CASCADE")
