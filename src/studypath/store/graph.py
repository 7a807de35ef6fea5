"""The knowledge graph's rows, as plain tuples in order: teachers' edits, and what the last build inferred."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from studypath.data.records import Edit
from studypath.store.database import Connection, Row, quoted

_JSON_COLUMNS = ("aliases", "evidence")
_NUMBER_COLUMNS = ("confidence",)
# NumPy's scalars are not JSON numbers.
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=lambda number: number.item()).encode


class Table(NamedTuple):
    name: str
    columns: tuple[str, ...]


EDITS = Table("edits", Edit._fields)
AUTHORED_CONCEPTS = Table("concepts", ("id", "name", "description", "aliases"))
INFERRED_CONCEPTS = Table("inferred_concepts", ("id", "name", "aliases", "kind", "description", "confidence", "origin"))
INFERRED_FACTS = Table("inferred_facts", ("source", "relation", "target", "confidence", "origin", "evidence"))


def read(connection: Connection, table: Table) -> list[Row]:
    rows = connection.rows(f"SELECT {quoted(table.columns)} FROM {table.name} ORDER BY seq")
    columns = [
        json.loads(f"[{','.join(values)}]") if name in _JSON_COLUMNS else values
        for name, values in zip(table.columns, zip(*rows, strict=True), strict=False)
    ]
    return list(zip(*columns, strict=True))


def changed(connection: Connection, revision: int, edits: int) -> bool:
    since = (f"SELECT 1 FROM {table} WHERE revision > ? LIMIT 1" for table in ("links", "concepts"))
    return connection.value("SELECT count(*) FROM edits") != edits or any(
        connection.rows(sql, (revision,)) for sql in since
    )


def append(connection: Connection, table: Table, rows: Sequence[Row]) -> None:
    if not rows:
        return
    first = connection.next_number(table.name)
    columns = [
        map(_encode, values) if name in _JSON_COLUMNS else map(float, values) if name in _NUMBER_COLUMNS else values
        for name, values in zip(table.columns, zip(*rows, strict=True), strict=True)
    ]
    numbered = list(zip(range(first, first + len(rows)), *columns, strict=True))
    connection.insert(table.name, ("seq", *table.columns), numbered)


def replace(connection: Connection, table: Table, rows: Sequence[Row]) -> None:
    # PostgreSQL's TRUNCATE would make readers wait.
    connection.rows(f"DELETE FROM {table.name}")
    append(connection, table, rows)
