"""Ids in the workspace's other files."""

import csv
import json
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from studypath.cluster import scratch
from studypath.data.output import replacing, without_formulas
from studypath.platform.erasure.mentions import Mentions
from studypath.platform.uploads import folders
from studypath.search import keeping
from studypath.store import Store, inbox
from studypath.store.sqlite import FILE_NAME

_MADE_AGAIN = ("report.html", "cache/*.json")
_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_AS_IT_IS: dict[str, Any] = {"newline": "", "encoding": "utf-8", "errors": "surrogateescape"}
_UPLOADS = "SELECT arguments, state IN ('queued', 'running') FROM jobs WHERE kind = 'upload'"


def clear_leftovers(store: Store) -> None:
    """Of killed runs on a cluster, and of uploads that are not being read. The lectures that the player serves stay."""
    scratch.sweep(store.folder)
    with store.database.connection() as connection:
        active = {json.loads(arguments).get("upload"): bool(busy) for arguments, busy in connection.rows(_UPLOADS)}
    folders.tidy(store, [upload for upload, busy in active.items() if upload and not busy])
    folders.sweep(store, [upload for upload, busy in active.items() if busy], time.time())


def clean(store: Store, ids: Collection[str], mentions: Mentions) -> list[str]:
    """Takes the learners out of tables, and deletes what can be made again. Gives the files that it changed."""
    clear_leftovers(store)
    reports = (path for pattern in _MADE_AGAIN for path in store.folder.glob(pattern) if mentions.in_file(path))
    changed = [*store.folder.glob("checkpoints/*.checkpoint"), *reports, *_indexes(store, mentions)]
    for path in changed:
        path.unlink(missing_ok=True)
    # Our own tables put a mark before an id that a spreadsheet would take for a formula.
    written = {*ids, *without_formulas(pl.DataFrame({"id": list(ids)}, {"id": pl.String}))["id"]}
    for path in list(_files(store)):
        with suppress(FileNotFoundError, csv.Error, pl.exceptions.PolarsError):
            if not path.is_relative_to(store.folder / folders.FOLDER) and _drop_rows(path, written):
                changed.append(path)
    return sorted(path.relative_to(store.folder).as_posix() for path in changed)


def remaining(store: Store, mentions: Mentions) -> list[str]:
    """The files that still mention them, or that cannot be read to tell."""
    found = []
    for path in _files(store) if mentions else ():
        name = path.relative_to(store.folder).as_posix().encode(errors="replace").decode()
        try:
            if mentions.places([name]) or mentions.in_file(path):
                found.append(mentions.redacted(name))
        except FileNotFoundError:
            continue
        except OSError as error:
            found.append(f"{name} ({error.strerror})")
    return sorted(found)


def _indexes(store: Store, mentions: Mentions) -> Iterator[Path]:
    """They outlast an edit of the text that they were made from, and hold its pieces with nothing between them."""
    for path in (store.folder / keeping.FOLDER).rglob("*"):
        with suppress(OSError):
            if path.is_file() and mentions.in_file(path, run_on=True):
                yield path


def _files(store: Store) -> Iterator[Path]:
    """Never the database's own: closing a second handle on one of those would drop this process's locks on it."""
    own = {store.folder / part / f"{FILE_NAME}{end}" for part in ("", inbox.FOLDER) for end in ("", "-wal", "-shm")}
    return (path for path in store.folder.rglob("*") if path not in own and path.is_file() and not path.is_symlink())


def _drop_rows(path: Path, ids: Collection[str]) -> bool:
    """From a table that has a column `learner`, as all that studypath writes do."""
    if path.suffix == ".parquet" and "learner" in pl.read_parquet_schema(path):
        table, theirs = pl.scan_parquet(path, glob=False), pl.col("learner").cast(pl.String).is_in(list(ids))
        if table.select(theirs.any()).collect().item():
            with replacing(path) as draft:
                table.remove(theirs).sink_parquet(draft)
            return True
    if path.suffix in _DELIMITERS and any(theirs for theirs, _ in _records(path, ids)):
        with replacing(path) as draft, draft.open("w", **_AS_IT_IS) as file:
            file.writelines(text for theirs, text in _records(path, ids) if not theirs)
        return True
    return False


def _records(path: Path, ids: Collection[str]) -> Iterator[tuple[bool, str]]:
    """Whether each record is one of theirs, and its very text. Nothing, if there is no column `learner`."""
    read: list[str] = []

    def lines() -> Iterator[str]:
        with path.open(**_AS_IT_IS) as file:
            for line in file:
                read.append(line)
                yield line

    column = None
    for cells in csv.reader(lines(), delimiter=_DELIMITERS[path.suffix]):
        theirs = column is not None and column < len(cells) and cells[column].strip() in ids
        if column is None:
            if "learner" not in (header := [cell.strip('\ufeff" ').lower() for cell in cells]):
                return
            column = header.index("learner")
        yield theirs, "".join(read)
        read.clear()
