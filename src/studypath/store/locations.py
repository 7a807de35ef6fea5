"""Where each resource's file lay when it was last ingested."""

import json
from collections.abc import Mapping
from pathlib import Path

from studypath.data.records import Resource
from studypath.store.database import Connection

_SAVE = """
    INSERT INTO locations SELECT ?, id, file, ? FROM resources WHERE id = ? AND file IS NOT NULL
    ON CONFLICT (id) DO UPDATE SET file = excluded.file, path = excluded.path
"""


def save(connection: Connection, paths: Mapping[str, Path]) -> None:
    # JSON can hold a name whose bytes are not text.
    numbered = enumerate(paths.items(), connection.next_number("locations"))
    connection.execute_many(_SAVE, [(seq, json.dumps(str(path)), id) for seq, (id, path) in numbered])


def read(connection: Connection, resource: Resource) -> Path | None:
    """None if the resource has since been given another file."""
    rows = connection.rows("SELECT path FROM locations WHERE id = ? AND file = ?", (resource.id, resource.file))
    return Path(json.loads(rows[0][0])) if rows else None


def sharing(connection: Connection, resource: Resource) -> list[str]:
    """The ids of the other resources that were cut from the same file."""
    sql = "SELECT id FROM locations WHERE path = (SELECT path FROM locations WHERE id = ?) AND id <> ?"
    return [id for (id,) in connection.rows(sql, (resource.id, resource.id))]


def read_origins(connection: Connection, resource: Resource) -> dict[str, object]:
    """Those of a lecture that a folder gave, and of what holds it."""
    origins: dict[str, object] = {}
    id: str | None = resource.id
    while id and (rows := connection.rows("SELECT origin FROM origins WHERE id = ?", (id,))):
        origin = origins[id] = json.loads(rows[0][0])
        id = None if origin["whole"] in origins else origin["whole"]
    return origins
