"""Replaces what the last build inferred, in short transactions. Readers see the old rows until all the new are in."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

import polars as pl

from studypath.store import graph
from studypath.store.database import Connection, Database, Row
from studypath.store.graph import BUILD_SHIFT, INFERRED_CONCEPTS, INFERRED_FACTS, Table
from studypath.store.graph_names import key_of, unindexed

ROWS_AT_ONCE = 20_000
_PAUSE_SECONDS = 0.03
"""SQLite keeps no queue for its lock, so another writer gets in only if it tries while nobody holds it."""


class Findings(NamedTuple):
    """As they will be stored, in a fraction of the memory that their records take."""

    concepts: pl.DataFrame
    facts: pl.DataFrame
    names: pl.DataFrame

    @staticmethod
    def of(concepts: Sequence[Row], facts: Sequence[Row]) -> "Findings":
        """From tuples with the fields of `Concept` and `Fact`."""
        names = _names((key_of(name), id) for id, own, aliases, *_ in concepts for name in (own, *aliases))
        return Findings(_frame(INFERRED_CONCEPTS, concepts), _frame(INFERRED_FACTS, facts), names)


def publish(database: Database, findings: Findings) -> None:
    """What an interrupted call has written is never read, and the next call removes it. The revision stays."""
    with database.transaction() as connection:
        revision, authored = connection.value("SELECT revision FROM head"), _names(unindexed(connection))
    with database.transaction(write=True) as connection:
        connection.insert("graph_builds", ["seq"], [(build := connection.next_number("graph_builds"),)])
    for table, frame in (INFERRED_CONCEPTS, findings.concepts), (INFERRED_FACTS, findings.facts):
        for part in frame.with_columns(seq=pl.int_range(pl.len()) + (build << BUILD_SHIFT)).iter_slices(ROWS_AT_ONCE):
            rows = part.rows()
            with _turn(database, len(rows)) as connection:
                connection.insert(table.name, part.columns, rows)
    names = pl.concat([authored.with_columns(build=0), findings.names.with_columns(build=build)])
    for part in names.sort("name").iter_slices(ROWS_AT_ONCE):
        with _turn(database, part.height) as connection:
            connection.insert_unseen("graph_names", part)
    with database.transaction(write=True) as connection:
        connection.rows("UPDATE graph_builds SET revision = ? WHERE seq = ?", (revision, build))
    _remove_before(database, build)


def _remove_before(database: Database, build: int) -> None:
    for table in INFERRED_CONCEPTS.name, INFERRED_FACTS.name:
        while True:
            with database.connection() as connection:
                oldest = f"SELECT seq FROM {table} WHERE seq < ? ORDER BY seq LIMIT {ROWS_AT_ONCE}"
                sql = f"SELECT count(*), max(seq) FROM ({oldest}) AS oldest"
                ((count, last),) = connection.rows(sql, (build << BUILD_SHIFT,))
            if not count:
                break
            with _turn(database, count) as connection:
                connection.rows(f"DELETE FROM {table} WHERE seq <= ?", (last,))
    with database.transaction(write=True) as connection:
        connection.rows("DELETE FROM graph_names WHERE build > 0 AND build < ?", (build,))
        connection.rows("DELETE FROM graph_builds WHERE seq < ?", (build,))


@contextmanager
def _turn(database: Database, rows: int) -> Iterator[Connection]:
    with database.transaction(write=True) as connection:
        yield connection
    if rows == ROWS_AT_ONCE:
        time.sleep(_PAUSE_SECONDS)


def _frame(table: Table, rows: Sequence[Row]) -> pl.DataFrame:
    schema = {name: pl.Float64 if name == "confidence" else pl.String for name in table.columns}
    parts = (graph.encoded(table, rows[first : first + ROWS_AT_ONCE]) for first in range(0, len(rows), ROWS_AT_ONCE))
    return pl.concat([pl.DataFrame(schema=schema), *(pl.DataFrame(part, schema, orient="col") for part in parts)])


def _names(pairs: Iterable[tuple[str, str]]) -> pl.DataFrame:
    schema, rest = {"name": pl.String, "node": pl.String}, iter(pairs)
    parts = iter(lambda: list(islice(rest, ROWS_AT_ONCE)), [])
    return pl.concat([pl.DataFrame(schema=schema), *(pl.DataFrame(part, schema, orient="row") for part in parts)])
