"""Ingest: from files to the store, all or nothing. Polars loads only when something is ingested."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from studypath.ingest.report import FileReport, IngestReport, Rejection
from studypath.progress import Progress, silent
from studypath.readers.options import ReadOptions

if TYPE_CHECKING:
    from studypath.store import Store

__all__ = ["FileReport", "IngestReport", "ReadOptions", "Rejection", "ingest"]


def ingest(store: "Store", paths: Sequence[Path], options: ReadOptions, progress: Progress = silent) -> IngestReport:
    """Stores the tables and lectures in files, folders and archives. If a table cannot be read, nothing is stored."""
    from studypath.ingest.pipeline import run

    return run(store, paths, options, progress)
