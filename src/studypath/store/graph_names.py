"""Finds what may bear a name, in any letter case. SQL cannot fold case as Python does, so builds keep an index.

It gives too much sooner than too little, since it also holds the names that things once had.
"""

import json
from collections.abc import Iterator
from functools import cached_property

from studypath.store.database import Connection, Database
from studypath.store.graph import BUILD_IN_USE

_LONGEST_KEY = 100
_NEARBY = 1000
_UNLISTED = """
    SELECT DISTINCT {0}, {0}, '[]' FROM links WHERE revision > ?
    AND NOT EXISTS (SELECT 1 FROM concepts WHERE id = {0}) AND NOT EXISTS (SELECT 1 FROM resources WHERE id = {0})
"""
_NAMED_SINCE = (
    "SELECT id, coalesce(nullif(title, ''), id), '[]' FROM resources WHERE revision > ?",
    "SELECT id, coalesce(nullif(name, ''), id), aliases FROM concepts WHERE revision > ?",
    *map(_UNLISTED.format, ("source", "target")),
)


def key_of(name: str) -> str:
    return name.casefold()[:_LONGEST_KEY]


def unindexed(connection: Connection) -> Iterator[tuple[str, str]]:
    """The key and the node of each name that the plain tables have gained since the build in use."""
    revision = connection.value("SELECT coalesce(max(revision), -1) FROM graph_builds")
    for sql in _NAMED_SINCE:
        yield from _keys(connection.rows(sql, (revision,)))


def _keys(rows: list[tuple[str, str, str]]) -> Iterator[tuple[str, str]]:
    for id, name, aliases in rows:
        yield key_of(name), id
        if aliases != "[]":
            yield from ((key_of(alias), id) for alias in json.loads(aliases))


class Names:
    """For one head of the store."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def bearers(self, name: str) -> list[str]:
        with self._database.connection() as connection:
            rows = connection.rows("SELECT node FROM graph_names WHERE name = ?", (key_of(name),))
        return [*(node for (node,) in rows), *self._unindexed.get(key_of(name), ())]

    def nearby(self, name: str) -> list[str]:
        """The bearers of the names that stand closest to it in the alphabet."""
        key, found = key_of(name), []
        with self._database.connection() as connection:
            for side in (">= ? ORDER BY name", "< ? ORDER BY name DESC"):
                found += connection.rows(f"SELECT node FROM graph_names WHERE name {side} LIMIT {_NEARBY}", (key,))
        keys = sorted([*self._unindexed, key])
        around = keys[max((place := keys.index(key)) - _NEARBY, 0) : place + _NEARBY]
        return [*(node for (node,) in found), *(node for one in around for node in self._unindexed.get(one, ()))]

    @cached_property
    def _unindexed(self) -> dict[str, list[str]]:
        with self._database.transaction() as connection:
            pairs = list(unindexed(connection))
            # Earlier releases kept no index.
            if not connection.value(BUILD_IN_USE):
                pairs += _keys(connection.rows("SELECT id, name, aliases FROM inferred_concepts"))
        found: dict[str, list[str]] = {}
        for key, node in pairs:
            found.setdefault(key, []).append(node)
        return found
