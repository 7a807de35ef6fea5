"""Copies of a whole database. A SQLite file is the common form, since it also says which migrations it lacks."""

import errno
import os
import sqlite3
from contextlib import closing
from pathlib import Path

from studypath.errors import StudypathError
from studypath.progress import Progress, part_of
from studypath.store import inbox
from studypath.store.database import Connection, Database, quoted
from studypath.store.migrate import VERSION_TABLE, ensure_current
from studypath.store.schema import metadata
from studypath.store.sqlite import FILE_NAME, SqliteDatabase
from studypath.store.store import Store

Counts = dict[str, int]

_ROWS_PER_BATCH = 5000


def save_copy(store: Store, folder: Path, progress: Progress) -> None:
    """Write one moment of a database as SQLite in an empty folder. No writer has to wait."""
    progress("Copying the database", 0)
    if store.database.shared:
        with store.database.transaction() as source:
            _dump(source, folder, progress)
        return
    # The inbox goes first, so that an event which leaves it meanwhile is found among the stored ones.
    waiting = folder / "waiting.db"
    if (store.folder / inbox.FOLDER / FILE_NAME).exists():
        with closing(SqliteDatabase(store.folder / inbox.FOLDER)) as own_file:
            _vacuum_into(own_file, waiting)
    _vacuum_into(store.database, folder / FILE_NAME)
    if waiting.exists():
        with closing(SqliteDatabase(folder)) as copy, copy.connection() as connection:
            connection.rows("ATTACH CAST(? AS TEXT) AS waiting", (os.fsencode(waiting),))
            if connection.rows("SELECT 1 FROM waiting.sqlite_master WHERE name = 'inbox'"):
                connection.rows("INSERT OR IGNORE INTO main.inbox SELECT * FROM waiting.inbox")
        waiting.unlink()


def checked_counts(folder: Path) -> Counts:
    """The rows in each table of a copy, of whatever version, after SQLite has looked at each of its pages."""
    with closing(SqliteDatabase(folder)) as copy, copy.connection() as connection:
        if (finding := connection.value("PRAGMA quick_check(1)")) != "ok":
            raise StudypathError(f"The copy of the database is damaged: {finding}.")
        tables = connection.rows("SELECT name FROM sqlite_master WHERE type = 'table' AND name <> ?", (VERSION_TABLE,))
        return {table: _count(connection, table) for (table,) in sorted(tables)}


def is_unused(connection: Connection) -> bool:
    """Whether it is new, or has only been opened."""
    tables = (table for table in metadata.tables if table != "head" and connection.has_table(table))
    return not any(connection.rows(f"SELECT 1 FROM {table} LIMIT 1") for table in tables)


def copy_rows(source: Connection, target: Connection, progress: Progress) -> None:
    """Into an unused database of the same version. Both are in a transaction."""
    counts = {table: _count(source, table) for table in metadata.tables}
    done, total = 0, sum(counts.values())
    target.rows("DELETE FROM head")
    for name, table in metadata.tables.items():
        columns = table.columns.keys()
        order = " ORDER BY seq" if "seq" in columns else ""
        for rows in source.batches(f"SELECT {quoted(columns)} FROM {name}{order}", _ROWS_PER_BATCH):
            target.insert(name, columns, rows)
            progress("Copying the database", (done := done + len(rows)) / total)
        if (copied := _count(target, name)) != counts[name]:
            raise StudypathError(f"The table {name} has {counts[name]:,} rows, but {copied:,} were copied.")


def _vacuum_into(database: Database, path: Path) -> None:
    """Unlike a copy of the pages, it takes no byte of a deleted row along."""
    with database.connection() as source:
        try:
            source.rows("VACUUM INTO CAST(? AS TEXT)", (os.fsencode(path.absolute()),))
        except sqlite3.OperationalError as fault:
            # It is the copy's disk that is full, not the database's.
            if fault.sqlite_errorcode == sqlite3.SQLITE_FULL:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from None
            raise


def _dump(source: Connection, folder: Path, progress: Progress) -> None:
    with closing(SqliteDatabase(folder)) as copy:
        ensure_current(copy)
        with copy.connection() as target:
            # A draft needs no journal, and indexes are quicker to make at the end.
            target.rows("PRAGMA journal_mode = OFF")
            target.rows("BEGIN")
            indexes = target.rows("SELECT name, sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL")
            for name, _ in indexes:
                target.rows(f"DROP INDEX {name}")
            copy_rows(source, target, part_of(progress, 0, 0.8))
            for _, definition in indexes:
                target.rows(definition)
            target.rows("COMMIT")


def _count(connection: Connection, table: str) -> int:
    return int(connection.value(f"SELECT count(*) FROM {quoted([table])}"))
