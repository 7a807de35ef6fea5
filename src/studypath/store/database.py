"""What the store needs of a database. `sqlite.py` and `postgres.py` supply the few parts that differ.

Queries are plain SQL that both databases accept, with `?` for parameters. They go straight to the driver: importing
SQLAlchemy would take a third of the time that one `recommend` command has.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, ClassVar

from studypath.errors import StudypathError, Unavailable

if TYPE_CHECKING:
    import polars as pl

Row = tuple[Any, ...]

LOCK_TIMEOUT_SECONDS = 30.0
FULL = "cannot grow, because the disk is full. Free some space and try again."
LOCKED = "is locked by another writer, probably an ingest. Try again when that has finished."
MISSING_INTEGER = "-"


class Locked(Unavailable):
    """Another writer held the database for too long. Nothing has changed."""


def milliseconds_to_wait(patience: float = math.inf) -> int:
    # To PostgreSQL, zero means for ever.
    return max(round(1000 * min(patience, LOCK_TIMEOUT_SECONDS)), 1)


def quoted(columns: Iterable[str]) -> str:
    """A column list. Some names, such as `group` and `end`, are SQL keywords."""
    return ", ".join(f'"{column}"' for column in columns)


class Connection(ABC):
    """A driver connection in autocommit mode, used by one thread at a time."""

    driver: Any
    reusable = True

    def is_alive(self) -> bool:
        """False once the server has ended it. Asking takes no round trip."""
        return True

    @contextmanager
    def bulk_loading(self) -> Iterator[None]:
        """Tunes the connection for an ingest, where the database has anything to tune."""
        yield

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        return self.rows(sql, parameters)[0][0]

    def next_number(self, table: str, column: str = "seq") -> int:
        """One past the column's highest value. Only the holder of the write lock can rely on it."""
        return int(self.value(f"SELECT coalesce(max({column}), 0) + 1 FROM {table}"))

    @abstractmethod
    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        """Run one statement and return its rows, if it has any."""

    @abstractmethod
    def batches(self, sql: str, size: int) -> Iterator[list[Row]]:
        """Within a transaction, the rows of a query that are too many to hold at once."""

    @abstractmethod
    def execute_many(self, sql: str, rows: Sequence[Row]) -> None: ...

    @abstractmethod
    def find(self, table: str, columns: Sequence[str], by: Sequence[str], keys: Sequence[Row]) -> list[Row]:
        """The given columns of the rows that have one of `keys` in the unique columns `by`, in any order."""

    @abstractmethod
    def insert(self, table: str, columns: Sequence[str], rows: Sequence[Row]) -> None:
        """Insert rows that are known to be new."""

    @abstractmethod
    def insert_unseen(self, table: str, frame: pl.DataFrame) -> int:
        """Insert the rows that break no unique index, and count them."""

    @abstractmethod
    def as_lines(self, column: str, *, nullable: bool) -> str:
        """An SQL aggregate that gives an integer column as one text: a value or `MISSING_INTEGER` on each line."""

    @abstractmethod
    def has_table(self, table: str) -> bool: ...


class Database(ABC):
    """Lends connections and transactions to any thread, and turns the driver's faults into `StudypathError`."""

    sqlalchemy_url: ClassVar[str]
    shared: ClassVar[bool]
    """Whether other machines can reach it."""
    driver_error: ClassVar[type[Exception]]
    begin_reading: ClassVar[str]
    begin_writing: ClassVar[str]
    """Also takes the one write lock. With writers in single file, revisions and row numbers follow commit order."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._idle: list[Connection] = []
        self._closed = False

    @abstractmethod
    def connect(self) -> Connection: ...

    @abstractmethod
    def begin_writing_within(self, connection: Connection, patience: float) -> None:
        """Only the wait for the write lock is cut short."""

    @abstractmethod
    def describe(self, fault: Exception) -> str:
        """The rest of a sentence that begins with the database's name."""

    @abstractmethod
    def rewrite(self, tables: Sequence[str]) -> None:
        """Write at least these tables anew, so that their files keep no byte of a deleted row."""

    def explain(self, fault: Exception) -> StudypathError:
        if isinstance(fault, UnicodeEncodeError):
            return StudypathError(f"{fault.object[:80]!a} is not valid Unicode text.")
        cause = self.describe(fault)
        return (Locked if cause == LOCKED else Unavailable)(f"The database {self.name} {cause}")

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        connection = None
        try:
            connection = self._borrow()
            yield connection
        except BaseException as error:
            # Closing rolls back, whatever state an interrupt has left the connection in.
            if connection is not None:
                connection.driver.close()
            if isinstance(error, self.driver_error | UnicodeEncodeError):
                if not isinstance(explained := self.explain(error), Locked):
                    # After a server restart the idle connections are dead too.
                    self._close_idle()
                raise explained from None
            raise
        if connection.reusable:
            self._idle.append(connection)
        else:
            connection.driver.close()
        if self._closed:
            self._close_idle()

    @contextmanager
    def transaction(self, *, write: bool = False, patience: float | None = None) -> Iterator[Connection]:
        """All reads see one state of the database; all writes take effect, or none.

        A writer raises `Locked` after the usual wait for another, or after `patience` seconds.
        """
        with self.connection() as connection:
            if patience is None:
                connection.rows(self.begin_writing if write else self.begin_reading)
            else:
                self.begin_writing_within(connection, patience)
            yield connection
            connection.rows("COMMIT")

    def close(self) -> None:
        self._closed = True
        self._close_idle()

    def _borrow(self) -> Connection:
        if self._closed:
            raise Unavailable(f"The database {self.name} has been closed.")
        with suppress(IndexError):
            # A restart of the server must not cost a long build its result.
            while not (connection := self._idle.pop()).is_alive():
                connection.driver.close()
            return connection
        return self.connect()

    def _close_idle(self) -> None:
        while True:
            try:
                self._idle.pop().driver.close()
            except IndexError:
                return
