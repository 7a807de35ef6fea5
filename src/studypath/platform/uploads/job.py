"""The job that reads an upload, and then asks for a build."""

import json
import os
import re
from dataclasses import dataclass, replace
from typing import Any

from studypath.errors import StudypathError
from studypath.ingest import IngestReport, ingest
from studypath.platform.errors import NotFound
from studypath.platform.identity import Identity
from studypath.platform.jobs import Job, Jobs
from studypath.platform.uploads.folders import folder_of, tidy
from studypath.progress import Progress
from studypath.readers.finding import natural_order
from studypath.readers.options import ReadOptions
from studypath.store import Store

UPLOAD = "upload"
MAX_UNPACKED_GB = 10
"""Less than for `ingest`, since whoever uploads does not own the disk."""

_PERSONAL = ("events", "members")
_CELL = re.compile(r"^(\w+) '.*' ")


@dataclass(frozen=True)
class Tally:
    read: int
    accepted: int
    updated: int
    duplicate: int
    ignored: int
    rejected: int


@dataclass(frozen=True)
class UploadedFile(Tally):
    file: str
    table: str


@dataclass(frozen=True)
class RejectedRow:
    file: str
    line: int | None
    cause: str


@dataclass(frozen=True)
class SkippedFile:
    name: str
    reason: str


@dataclass(frozen=True)
class UploadReport(Tally):
    files: list[UploadedFile]
    skipped: list[SkippedFile]
    rejections: list[RejectedRow]
    """At most 1,000 of each file."""
    notes: list[str]
    build: int | None
    """The number of the job that rebuilds the model."""


def read_upload(
    store: Store, progress: Progress, upload: str, course: str | None, account: int | None, options: dict[str, Any]
) -> dict[str, Any]:
    """Without a course, the files may hold anything."""
    from studypath.platform.uploads.confined import ingest_into

    folder, reading = folder_of(store, upload), replace(ReadOptions(**options), max_unpacked_gb=MAX_UNPACKED_GB)
    paths, prefix = sorted(folder.iterdir(), key=lambda path: natural_order(path.name)), f"{folder}{os.sep}"
    try:
        report = (
            ingest(store, paths, reading, progress)
            if course is None
            else ingest_into(store, course, folder, paths, reading, progress)
        )
    except StudypathError as error:
        raise StudypathError(str(error).replace(prefix, "")) from None
    finally:
        tidy(store, [upload])
    _drop_personal_cells(report)
    # The build is the uploader's job too, so that they can follow it.
    build = (
        Jobs(store).submit("build", Identity("teacher", "", account)) if report.accepted or report.duplicate else None
    )
    told = json.dumps(report.to_dict() | {"build": build and build.number})
    result: dict[str, Any] = json.loads(told.replace(json.dumps(prefix)[1:-1], ""))
    return result


def upload_of(jobs: Jobs, number: int, who: Identity) -> Job:
    if (job := jobs.get(number, who)).kind != UPLOAD:
        raise NotFound(f"Job {number} is not an upload.")
    return job


def rejections_csv(report: UploadReport) -> str:
    import polars as pl

    from studypath.data.output import without_formulas

    rows = [(row.file, row.line, row.cause) for row in report.rejections]
    table = pl.DataFrame(rows, {"file": pl.String, "line": pl.Int64, "cause": pl.String}, orient="row")
    return without_formulas(table).write_csv(include_bom=True)


def _drop_personal_cells(report: IngestReport) -> None:
    """A job's record outlives a learner's erasure, and a misplaced cell may be their id. The line says enough."""
    for file in report.files:
        if file.table in _PERSONAL:
            file.rejections = [one._replace(cause=_CELL.sub(r"\1 ", one.cause)) for one in file.rejections]
