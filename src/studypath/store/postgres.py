"""PostgreSQL, through psycopg 3."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from studypath.errors import StudypathError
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

_WRITE_LOCK = int.from_bytes(b"studypat")
_SETTINGS = """
    SET jit = off; SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3
"""
"""Compiling a query costs more than any of ours takes to run. A machine that vanishes loses its locks in a minute."""
_KEEPALIVE = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}


class PostgresConnection(Connection):
    driver: psycopg.Connection[Row]

    def __init__(self, driver: psycopg.Connection[Row]) -> None:
        self.driver = driver

    def is_alive(self) -> bool:
        try:
            # The first may read only the server's farewell.
            self.driver.pgconn.consume_input()
            self.driver.pgconn.consume_input()
        except psycopg.OperationalError:
            return False
        return True

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        cursor = self.driver.execute(sql.replace("?", "%s"), parameters or None)
        return [] if cursor.rownumber is None else cursor.fetchall()

    def batches(self, sql: str, size: int) -> Iterator[list[Row]]:
        with self.driver.cursor("batches", binary=True) as cursor:
            cursor.execute(sql)
            while rows := cursor.fetchmany(size):
                yield rows

    def execute_many(self, sql: str, rows: Sequence[Row]) -> None:
        self.driver.cursor().executemany(sql.replace("?", "%s"), rows)

    def find(self, table: str, columns: Sequence[str], by: Sequence[str], keys: Sequence[Row]) -> list[Row]:
        if not keys:
            return []
        arrays = ", ".join("%b::text[]" if isinstance(part, str) else "%b::bigint[]" for part in keys[0])
        match = " AND ".join(f'{table}."{column}" = wanted."{column}"' for column in by)
        # The lateral limit forces index probes. A table that is being filled has no statistics to plan a join by.
        sql = f"""
            SELECT found.* FROM unnest({arrays}) AS wanted ({quoted(by)}),
            LATERAL (SELECT {quoted(columns)} FROM {table} WHERE {match} LIMIT 1) AS found
        """
        return self.driver.execute(sql, [list(part) for part in zip(*keys, strict=True)], prepare=False).fetchall()

    def insert(self, table: str, columns: Sequence[str], rows: Sequence[Row]) -> None:
        if rows:
            with self.driver.cursor().copy(f"COPY {table} ({quoted(columns)}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)

    def insert_unseen(self, table: str, frame: pl.DataFrame) -> int:
        # COPY cannot skip conflicts, so the rows pass through a temporary table.
        staging, columns = f"incoming_{table}", quoted(frame.columns)
        self.rows(f"CREATE TEMPORARY TABLE IF NOT EXISTS {staging} (LIKE {table}) ON COMMIT DROP")
        with self.driver.cursor().copy(f"COPY {staging} ({columns}) FROM STDIN (FORMAT csv)") as copy:
            for part in frame.iter_slices(50_000):
                copy.write(part.write_csv(include_header=False, quote_style="necessary"))
        sql = f"INSERT INTO {table} ({columns}) SELECT {columns} FROM {staging} ON CONFLICT DO NOTHING"
        inserted = self.driver.execute(sql).rowcount
        self.rows(f"TRUNCATE {staging}")
        return inserted

    def as_lines(self, column: str, *, nullable: bool) -> str:
        return f"string_agg(coalesce({column}::text, '{MISSING_INTEGER}'), '\n')"

    def has_table(self, table: str) -> bool:
        return self.value("SELECT to_regclass(?)", (table,)) is not None


class PostgresDatabase(Database):
    sqlalchemy_url = "postgresql+psycopg://"
    shared = True
    driver_error = psycopg.Error
    begin_reading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    # Read committed, so that a writer that waited for the lock sees what the one before it wrote.
    begin_writing = f"BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({_WRITE_LOCK})"

    def __init__(self, url: str) -> None:
        given = _parse(url)
        self._options: dict[str, Any] = {"connect_timeout": 10, **_KEEPALIVE, **given, "client_encoding": "UTF8"}
        super().__init__(f"{given.get('dbname', '(default)')} on PostgreSQL at {given.get('host', 'this machine')}")

    def connect(self) -> Connection:
        driver = psycopg.connect(autocommit=True, **self._options)
        driver.execute(f"SET lock_timeout = {milliseconds_to_wait()}; {_SETTINGS}")
        return PostgresConnection(driver)

    def begin_writing_within(self, connection: Connection, patience: float) -> None:
        brief, usual = (f"SET LOCAL lock_timeout = {milliseconds_to_wait(one)}" for one in (patience, math.inf))
        connection.rows(f"{brief}; {self.begin_writing}; {usual}")

    def rewrite(self, tables: Sequence[str]) -> None:
        with self.connection() as connection:
            connection.rows(f"VACUUM (FULL, ANALYZE) {', '.join(tables)}")
            # The planner's statistics hold samples of the values. Only the database's owner may; others are skipped.
            connection.rows("VACUUM FULL pg_statistic")

    def describe(self, fault: Exception) -> str:
        if isinstance(fault, psycopg.errors.LockNotAvailable):
            return LOCKED
        if isinstance(fault, psycopg.errors.DiskFull):
            return FULL
        # Later lines can quote the rows, and with them learners' ids.
        cause = " ".join(str(fault).partition("\n")[0].split()).rstrip(".")
        lost = isinstance(fault, psycopg.OperationalError) and fault.sqlstate is None
        return f"cannot be reached: {cause}." if lost else f"reported: {cause}."


def _parse(url: str) -> dict[str, Any]:
    """Connection options. In a malformed URL any part may be a piece of the password, so none is quoted."""
    malformed = StudypathError(
        "The database URL is malformed. Write postgresql://USER:PASSWORD@HOST:PORT/NAME, "
        "and percent-encode any @, /, ? or % in the password."
    )
    try:
        options = conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        raise malformed from None
    port, place = str(options.get("port", "")), f"{options.get('host')}{options.get('dbname')}"
    if "@" in place or port.strip("0123456789,"):
        raise malformed
    return options
