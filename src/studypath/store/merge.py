"""Merges rows into the catalogue's tables, and tells new from updated from duplicate."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, NamedTuple

from studypath.data.records import LEARNER_ROLE, Link, Resource
from studypath.errors import StudypathError
from studypath.store.database import Row
from studypath.store.transaction import Transaction


class Added(NamedTuple):
    """What became of a chunk's rows. The three numbers add up to its height."""

    new: int
    updated: int
    """Negative if the chunk undoes earlier chunks' updates, so that the ingest's total counts only those that stand."""
    duplicate: int


class Layout(NamedTuple):
    key: tuple[str, ...]
    defaults: Mapping[str, Any]
    """The other columns, each with the value that it has when it is absent or cleared."""


LAYOUTS = {
    "resources": Layout(("id",), {**Resource._field_defaults, "tags": "[]"}),
    "concepts": Layout(("id",), {"name": None, "description": None, "aliases": "[]"}),
    "links": Layout(("source", "relation", "target"), Link._field_defaults),
    "members": Layout(("learner", "resource"), {"role": LEARNER_ROLE}),
}

LIST_COLUMNS = ("tags", "aliases")
"""These are stored as JSON text."""


@dataclass(slots=True)
class _Original:
    """A row as it was before this transaction updated it."""

    digest: bytes
    revision: int
    updates: int = 0


class Merger:
    """Merges into one table for the length of one transaction."""

    def __init__(self, transaction: Transaction, table: str) -> None:
        self._transaction, self._connection, self._table = transaction, transaction.connection, table
        self._key, self._defaults = LAYOUTS[table]
        self._columns = (*self._key, *self._defaults, "revision", "seq")
        self._originals: dict[Row, _Original] = {}

    def merge(self, rows: Sequence[Mapping[str, Any]], *, listing: bool = False) -> Added:
        """Each row has the key columns and any of the others. Of rows with one key, the last wins.

        `listing` says that the rows come from a resources table, which gives them their place in the catalogue.
        """
        incoming = self._by_key(rows)
        width = len(self._key)
        found = self._connection.find(self._table, self._columns, self._key, list(incoming))
        stored = {row[:width]: row[width:] for row in found}
        blank, first = tuple(self._defaults.values()), self._connection.next_number(self._table)
        inserts: list[Row] = []
        updates: list[Row] = []
        counts: dict[Row, int] = {}
        for key, given in incoming.items():
            if key not in stored:
                inserts.append((*key, *self._apply(blank, given), self._transaction.revision, first + len(inserts)))
                continue
            before, (revision, seq) = stored[key][:-2], stored[key][-2:]
            if (after := self._apply(before, given)) != before:
                revision, counts[key] = self._note_update(key, before, after, revision)
                updates.append((*after, revision, seq))
        self._write(inserts, updates)
        self._transaction.changes += len(inserts) + sum(counts.values())
        new = self._place(list(incoming)) if listing else {row[:width] for row in inserts}
        updated = sum(count for key, count in counts.items() if key not in new)
        return Added(len(new), updated, len(rows) - len(new) - updated)

    def _by_key(self, rows: Iterable[Mapping[str, Any]]) -> dict[Row, Mapping[str, Any]]:
        """The last row of each key, in the order of first mention."""
        incoming = {tuple(map(row.get, self._key)): row for row in rows}
        if any(None in key for key in incoming):
            raise StudypathError(f"Each row of {self._table} needs its {', '.join(self._key)}.")
        return incoming

    def _apply(self, before: Row, given: Mapping[str, Any]) -> Row:
        return tuple(
            _stored_value(column, given[column], old, default) if column in given else old
            for (column, default), old in zip(self._defaults.items(), before, strict=True)
        )

    def _note_update(self, key: Row, before: Row, after: Row, revision: int) -> tuple[int, int]:
        """The row's new revision, and what it adds to the count of updates.

        A file that lists an id twice changes the row and changes it back each time it is ingested again.
        """
        original = self._originals.setdefault(key, _Original(_digest(before), revision))
        if original.updates and _digest(after) == original.digest:
            del self._originals[key]
            return original.revision, -original.updates
        original.updates += 1
        return self._transaction.revision, 1

    def _write(self, inserts: Sequence[Row], updates: Sequence[Row]) -> None:
        self._connection.insert(self._table, self._columns, inserts)
        assignments = ", ".join(f'"{column}" = ?' for column in (*self._defaults, "revision"))
        self._connection.execute_many(f"UPDATE {self._table} SET {assignments} WHERE seq = ?", updates)

    def _place(self, keys: Sequence[Row]) -> set[Row]:
        """Append the resources that were not yet listed to the catalogue's order, and return them."""
        places: dict[str, int | None] = dict(self._connection.find("resources", ("id", "place"), ("id",), keys))
        unplaced = [id for (id,) in keys if places[id] is None]
        first = self._connection.next_number("resources", "place")
        rows = [(place, self._transaction.revision, id) for place, id in enumerate(unplaced, first)]
        self._connection.execute_many("UPDATE resources SET place = ?, revision = ? WHERE id = ?", rows)
        self._transaction.changes += len(unplaced)
        for id in unplaced:
            self._originals.pop((id,), None)
        return {(id,) for id in unplaced}


def _stored_value(column: str, value: Any, old: Any, default: Any) -> Any:
    # NaN counts as null: SQLite would store it so, and it never equals itself.
    if value is None or value != value:
        # An empty cell must not unhide a resource.
        return old if column == "visible" else default
    return json.dumps(list(value), ensure_ascii=False) if column in LIST_COLUMNS else value


def _digest(values: Row) -> bytes:
    # SQLite gives booleans back as integers.
    plain = [int(value) if isinstance(value, bool) else value for value in values]
    return blake2b(ascii(plain).encode(), digest_size=16).digest()
