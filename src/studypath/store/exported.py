"""What the exports of courses last said of each resource."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from studypath.store import aliases
from studypath.store.database import Connection

_OF_COURSE = """
    SELECT id, given FROM exported WHERE course = ? OR course IN (
        SELECT id FROM resource_aliases WHERE resource = (SELECT seq FROM resources WHERE id = ?)
    ) ORDER BY seq
"""
_SAVE = """
    INSERT INTO exported VALUES (?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET course = excluded.course, given = excluded.given
"""


def read(connection: Connection, course: str | None, ids: Sequence[str]) -> dict[str, Any]:
    """Of these resources and of all in the course, each under the id that it has now."""
    rows = connection.rows(_OF_COURSE, (course, course)) if course else []
    rows += connection.find("exported", ("id", "given"), ("id",), [(id,) for id in ids])
    own = aliases.resolve(connection, "resources", [id for id, _ in rows]) if course else {}
    # What was said under a resource's own id outranks what was said under an alias.
    return {own.get(id) or id: json.loads(given) for id, given in sorted(rows, key=lambda row: row[0] not in own)}


def save(connection: Connection, course: str, given: Mapping[str, Any]) -> None:
    numbered = enumerate(given.items(), connection.next_number("exported"))
    connection.execute_many(_SAVE, [(seq, id, course, json.dumps(fields)) for seq, (id, fields) in numbered])
