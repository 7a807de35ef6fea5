"""The knowledge graph's rows, as plain tuples in order: teachers' edits, and what the last build inferred."""

import json
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from studypath.data.records import Edit, Link
from studypath.store.database import Connection, Row, quoted

_JSON_COLUMNS = ("aliases", "evidence")
# NumPy's scalars are not JSON numbers.
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=lambda number: number.item()).encode

BUILD_SHIFT = 32
BUILD_IN_USE = "SELECT coalesce(max(seq), 0) FROM graph_builds WHERE revision IS NOT NULL"
_IN_USE = f"seq >> {BUILD_SHIFT} = ({BUILD_IN_USE})"
_VALUES_A_QUERY = 500


class Table(NamedTuple):
    name: str
    columns: tuple[str, ...]
    condition: str = "TRUE"
    """Which of its rows count."""


EDITS = Table("edits", Edit._fields)
LINKS = Table("links", Link._fields)
AUTHORED_CONCEPTS = Table("concepts", ("id", "name", "description", "aliases"))
INFERRED_CONCEPTS = Table(
    "inferred_concepts", ("id", "name", "aliases", "kind", "description", "confidence", "origin"), _IN_USE
)
INFERRED_FACTS = Table("inferred_facts", ("source", "relation", "target", "confidence", "origin", "evidence"), _IN_USE)


def read(connection: Connection, table: Table) -> list[Row]:
    sql = f"SELECT {quoted(table.columns)} FROM {table.name} WHERE {table.condition} ORDER BY seq"
    return _decoded(table, connection.rows(sql))


def read_at(
    connection: Connection, table: Table, keys: Sequence[str], ids: Collection[str], relations: Sequence[str] = ()
) -> list[Row]:
    """The rows, in order, with one of the ids in one of the columns `keys`; and with one of the relations, if any."""
    found: dict[int, Row] = {}
    for key in keys:
        rows = select_at(connection, table, f"seq, {quoted(table.columns)}", key, ids, relations)
        found |= {row[0]: row[1:] for row in rows}
    return _decoded(table, [found[seq] for seq in sorted(found)])


def select_at(
    connection: Connection, table: Table, selected: str, key: str, ids: Collection[str], relations: Sequence[str] = ()
) -> list[Row]:
    start = f"SELECT {selected} FROM {table.name} WHERE {table.condition}"
    start += f" AND relation IN ({','.join('?' * len(relations))})" * bool(relations)
    wanted, rows = sorted(ids), []
    for first in range(0, len(wanted), _VALUES_A_QUERY):
        part = wanted[first : first + _VALUES_A_QUERY]
        rows += connection.rows(f"{start} AND {key} IN ({','.join('?' * len(part))})", (*relations, *part))
    return rows


def link_relations(connection: Connection) -> list[str]:
    """Each is one step along the index, where `DISTINCT` would read all of it."""
    found = [""]
    while following := connection.value("SELECT min(relation) FROM links WHERE relation > ?", found[-1:]):
        found.append(following)
    return found[1:]


def inferred_relations(connection: Connection) -> list[str]:
    return sorted(row[0] for row in connection.rows(f"SELECT DISTINCT relation FROM inferred_facts WHERE {_IN_USE}"))


def changed(connection: Connection, revision: int, edits: int) -> bool:
    since = (f"SELECT 1 FROM {table} WHERE revision > ? LIMIT 1" for table in ("links", "concepts"))
    return connection.value("SELECT count(*) FROM edits") != edits or any(
        connection.rows(sql, (revision,)) for sql in since
    )


def changes(connection: Connection, revision: int, most: int) -> tuple[list[str], list[Row]]:
    """The ids of concepts and the triples of links that have changed after a revision, up to `most` of each."""
    concepts, links = (
        connection.rows(f"SELECT {selected} WHERE revision > ? LIMIT ?", (revision, most))
        for selected in ("id FROM concepts", "source, relation, target FROM links")
    )
    return [id for (id,) in concepts], links


def append(connection: Connection, table: Table, rows: Sequence[Row], first: int | None = None) -> None:
    if rows:
        first = first or connection.next_number(table.name)
        numbered = list(zip(range(first, first + len(rows)), *encoded(table, rows), strict=True))
        connection.insert(table.name, ("seq", *table.columns), numbered)


def encoded(table: Table, rows: Sequence[Row]) -> list[list[Any]]:
    """Column by column, as they are stored."""
    converters: dict[str, Callable[[Any], Any]] = {"confidence": float, **dict.fromkeys(_JSON_COLUMNS, _encode)}
    columns = zip(table.columns, zip(*rows, strict=True), strict=False)
    return [list(map(converters[name], values) if name in converters else values) for name, values in columns]


def _decoded(table: Table, rows: list[Row]) -> list[Row]:
    if set(table.columns).isdisjoint(_JSON_COLUMNS):
        return rows
    columns = [
        json.loads(f"[{','.join(values)}]") if name in _JSON_COLUMNS else values
        for name, values in zip(table.columns, zip(*rows, strict=True), strict=False)
    ]
    return list(zip(*columns, strict=True))
