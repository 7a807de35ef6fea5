"""What serving reads of the catalogue, and edits to single resources."""

import json
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

from studypath.data.records import LEARNER_ROLE, Link, Resource
from studypath.errors import StudypathError
from studypath.store.database import Connection, Row, quoted
from studypath.store.merge import Merger
from studypath.store.traits import with_estimated_level
from studypath.store.transaction import Transaction

_NUMBER_FIELDS = ("duration", "position", "opens", "closes", "start", "end")
_VISIBLE, _TAGS = Resource._fields.index("visible"), Resource._fields.index("tags")

# The unary plus stops SQLite from scanning the whole table to save itself a sort.
_CHANGED_RESOURCES = with_estimated_level(
    f"SELECT {quoted(Resource._fields)} FROM resources WHERE revision > ? ORDER BY +place NULLS LAST, seq"
)
_CHANGED_LINKS = f"SELECT {quoted(Link._fields)} FROM links WHERE revision > ? ORDER BY +seq"
_CLOSED = """
    SELECT id FROM resources WHERE seq IN (SELECT resource FROM members WHERE role = ?) ORDER BY place NULLS LAST, seq
"""


class Changes(NamedTuple):
    revision: int
    resources: list[Resource]
    links: list[Link]
    closed: list[str]
    """All resources that have a member who is a learner, whether or not they changed."""


def read_changes(connection: Connection, since: int) -> Changes:
    return Changes(
        connection.value("SELECT revision FROM head"),
        changed(connection, since),
        list(map(Link._make, connection.rows(_CHANGED_LINKS, (since,)))),
        [id for (id,) in connection.rows(_CLOSED, (LEARNER_ROLE,))],
    )


def changed(connection: Connection, since: int) -> list[Resource]:
    return [_resource(row) for row in connection.rows(_CHANGED_RESOURCES, (since,))]


def find_resources(connection: Connection, ids: Sequence[str]) -> dict[str, Resource]:
    rows = connection.find("resources", Resource._fields, ("id",), [(id,) for id in ids])
    return {row[0]: _resource(row) for row in rows}


def edit_resource(transaction: Transaction, id: str, fields: Mapping[str, Any]) -> None:
    row = {name: _checked(name, value) for name, value in fields.items()}
    if not transaction.connection.rows("SELECT 1 FROM resources WHERE id = ?", (id,)):
        raise StudypathError(f"There is no resource with the id {id!r}.")
    Merger(transaction, "resources").merge([{"id": id, **row}])


def _resource(row: Row) -> Resource:
    values = list(row)
    values[_VISIBLE] = bool(row[_VISIBLE])
    values[_TAGS] = () if row[_TAGS] == "[]" else tuple(json.loads(row[_TAGS]))
    return Resource._make(values)


def _checked(name: str, value: Any) -> Any:
    """SQLite stores a value of any type, and the fault would show only at the next build."""
    if name not in Resource._field_defaults:
        raise StudypathError(f"{name!r} cannot be edited. Choose from: {', '.join(Resource._field_defaults)}.")
    if value is None:
        return None
    if name in _NUMBER_FIELDS:
        if isinstance(value, Real):
            return float(value)
        expected = "a number"
    elif name == "visible":
        if value in (True, False):
            return bool(value)
        expected = "True or False"
    elif name == "tags":
        if isinstance(value, list | tuple) and all(isinstance(tag, str) for tag in value):
            return value
        expected = "a list of texts"
    elif isinstance(value, str):
        return value
    else:
        expected = "text"
    raise StudypathError(f"A resource's {name} must be {expected}, not {value!r}.")
