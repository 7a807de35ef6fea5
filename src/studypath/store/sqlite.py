"""The default database: one SQLite file in the workspace."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from studypath.errors import Unavailable
from studypath.store import database
from studypath.store.database import (
    FULL,
    LOCKED,
    MISSING_INTEGER,
    Connection,
    Database,
    Row,
    milliseconds_to_wait,
    quoted,
)

if TYPE_CHECKING:
    import polars as pl

FILE_NAME = "studypath.db"

_ROWS_PER_STATEMENT = 200
_CACHE_KIB, _BULK_CACHE_KIB = 16 * 1024, 256 * 1024
_LOG_PAGES = 6000
"""Each batch of events dirties pages all over two indexes. A long log has each copied back once for many batches."""
_SETTINGS = f"""
    PRAGMA page_size = 8192;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA cache_size = -{_CACHE_KIB};
    PRAGMA wal_autocheckpoint = {_LOG_PAGES};
    PRAGMA journal_size_limit = 67108864;
"""


class SqliteConnection(Connection):
    driver: sqlite3.Connection

    def __init__(self, driver: sqlite3.Connection) -> None:
        self.driver = driver

    @contextmanager
    def bulk_loading(self) -> Iterator[None]:
        # A log in time order touches every page of the learners' index in each chunk.
        self.rows(f"PRAGMA cache_size = -{_BULK_CACHE_KIB}")
        yield
        self.rows(f"PRAGMA cache_size = -{_CACHE_KIB}")

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        return self.driver.execute(sql, parameters).fetchall()

    def batches(self, sql: str, size: int) -> Iterator[list[Row]]:
        cursor = self.driver.execute(sql)
        while rows := cursor.fetchmany(size):
            yield rows

    def execute_many(self, sql: str, rows: Sequence[Row]) -> None:
        self.driver.executemany(sql, rows)

    def find(self, table: str, columns: Sequence[str], by: Sequence[str], keys: Sequence[Row]) -> list[Row]:
        match = " AND ".join(f'"{column}" = column{number}' for number, column in enumerate(by, 1))
        found = []
        for values, parameters in _batches(list(chain.from_iterable(keys)), len(by)):
            found += self.rows(f"SELECT {quoted(columns)} FROM ({values}) CROSS JOIN {table} ON {match}", parameters)
        return found

    def insert(self, table: str, columns: Sequence[str], rows: Sequence[Row]) -> None:
        # Any fault ends the whole transaction, so the statement needs no journal of its own.
        self._insert("INSERT OR FAIL", table, columns, list(chain.from_iterable(rows)))

    def insert_unseen(self, table: str, frame: pl.DataFrame) -> int:
        inserted = 0
        for part in frame.iter_slices(100 * _ROWS_PER_STATEMENT):
            cells: list[Any] = [None] * (part.height * part.width)
            for offset, column in enumerate(part):
                cells[offset :: part.width] = column.to_list()
            inserted += self._insert("INSERT OR IGNORE", table, frame.columns, cells)
        return inserted

    def as_lines(self, column: str, *, nullable: bool) -> str:
        value = f"coalesce({column}, '{MISSING_INTEGER}')" if nullable else column
        return f"group_concat({value}, '\n')"

    def has_table(self, table: str) -> bool:
        return bool(self.rows("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)))

    def _insert(self, verb: str, table: str, columns: Sequence[str], cells: list[Any]) -> int:
        start = f"{verb} INTO {table} ({quoted(columns)}) "
        batches = _batches(cells, len(columns))
        return sum(self.driver.execute(start + values, parameters).rowcount for values, parameters in batches)


class _LoneReader(SqliteConnection):
    """On a full disk there is no room for the file that connections share. One at a time can read without it."""

    reusable = False

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        if sql == SqliteDatabase.begin_writing:
            full = sqlite3.OperationalError()
            full.sqlite_errorcode = sqlite3.SQLITE_FULL
            raise full
        return super().rows(sql, parameters)


class SqliteDatabase(Database):
    sqlalchemy_url = "sqlite://"
    shared = False
    driver_error = sqlite3.Error
    begin_reading = "BEGIN"
    begin_writing = "BEGIN IMMEDIATE"

    def __init__(self, folder: Path) -> None:
        super().__init__(str(folder / FILE_NAME))
        self._path = folder.absolute() / FILE_NAME

    def connect(self) -> Connection:
        timeout = database.LOCK_TIMEOUT_SECONDS
        deadline, alone = time.monotonic() + timeout, False
        while True:
            driver = sqlite3.connect(self._path, timeout=timeout, isolation_level=None, check_same_thread=False)
            try:
                driver.executescript("PRAGMA locking_mode = EXCLUSIVE;" * alone + _SETTINGS)
                return _LoneReader(driver) if alone else SqliteConnection(driver)
            except sqlite3.Error as fault:
                driver.close()
                if getattr(fault, "sqlite_errorcode", 0) == sqlite3.SQLITE_IOERR_SHMSIZE and not alone:
                    alone = True
                    continue
                # Two processes that switch a new file to WAL at once fail without waiting for the busy timeout.
                if _code(fault) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def begin_writing_within(self, connection: Connection, patience: float) -> None:
        connection.rows(f"PRAGMA busy_timeout = {milliseconds_to_wait(patience)}")
        # A connection on which this fails is not used again.
        connection.rows(self.begin_writing)
        connection.rows(f"PRAGMA busy_timeout = {milliseconds_to_wait()}")

    def rewrite(self, tables: Sequence[str]) -> None:
        # `secure_delete` would miss the copies that earlier writes left in the spare room of pages.
        with self.connection() as connection:
            connection.rows("VACUUM")
            deadline = time.monotonic() + database.LOCK_TIMEOUT_SECONDS
            # It waits for readers, but not for another checkpoint.
            while (busy := connection.value("PRAGMA wal_checkpoint(TRUNCATE)")) and time.monotonic() < deadline:
                time.sleep(0.05)
        if busy:
            raise Unavailable(f"The database {self.name} is in the middle of a long read or write, such as a build.")

    def describe(self, fault: Exception) -> str:
        match _code(fault):
            case sqlite3.SQLITE_BUSY:
                return LOCKED
            case sqlite3.SQLITE_FULL:
                return FULL
            case sqlite3.SQLITE_IOERR:
                return "cannot be written or read. Its disk may be full or failing, or a limit on files was reached."
            case sqlite3.SQLITE_NOTADB | sqlite3.SQLITE_CORRUPT:
                return "is damaged or is not a database. Restore it from a backup, or move it away and ingest again."
            case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY:
                return "cannot be opened for writing. Check the permissions of the file and its folder."
            case _:
                return f"reported: {fault}."


def _code(fault: Exception) -> int:
    """The primary result code, without the extended code's detail."""
    return getattr(fault, "sqlite_errorcode", 0) & 0xFF


def _batches(cells: list[Any], width: int) -> Iterator[tuple[str, list[Any]]]:
    """`VALUES` clauses with their parameters. Many rows to a statement is much faster than `executemany`."""
    row = f"({','.join('?' * width)})"
    step = _ROWS_PER_STATEMENT * width
    for start in range(0, len(cells), step):
        parameters = cells[start : start + step]
        yield "VALUES " + ",".join([row] * (len(parameters) // width)), parameters
