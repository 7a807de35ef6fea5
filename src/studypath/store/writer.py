"""What an ingest writes through."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from studypath.data.records import Resource
from studypath.data.segments import Content, Segment
from studypath.store import aliases, catalogue, exported, locations, segments, traits
from studypath.store.database import Connection
from studypath.store.enrolments import Settlement
from studypath.store.gate import Gate
from studypath.store.merge import LAYOUTS, Added, Merger
from studypath.store.mirror import Mirror
from studypath.store.transaction import Transaction

if TYPE_CHECKING:
    import polars as pl

    from studypath.store.signals import Signals
    from studypath.store.staff import Staff


def read_origins(connection: Connection) -> dict[str, Any]:
    """What folders of lectures last said of each resource that came from one, oldest first."""
    return {id: json.loads(origin) for id, origin in connection.rows("SELECT id, origin FROM origins ORDER BY seq")}


class Writer:
    """Adds chunks of the plain tables within one transaction, and reads back what it has added."""

    def __init__(self, transaction: Transaction) -> None:
        # Imported here, because serving loads this module and has no time for Polars.
        from studypath.store.row_numbers import RowNumbers

        self._transaction, self._connection = transaction, transaction.connection
        self._numbers = RowNumbers(transaction)
        self.gate = Gate(self._connection)
        self._mergers = {table: Merger(transaction, table) for table in LAYOUTS}

    def add(self, table: str, frame: pl.DataFrame) -> Added:
        """Add one chunk, typed as in `data.tables.SCHEMAS`. Stored rows keep the columns that the chunk lacks.

        Events have every column, and also `repeat`: how often the same content came before in the same file.
        """
        from studypath.store.event_frames import add_events

        if table == "events":
            new = add_events(self._connection, self._numbers, frame)
            return Added(new, 0, frame.height - new)
        if table == "members":
            frame = frame.with_columns(
                learner=self._numbers.of("learners", frame["learner"]),
                resource=self._numbers.of("resources", frame["resource"]),
            )
        return self._mergers[table].merge(frame.to_dicts(), listing=table == "resources")

    def add_aliases(self, table: str, pairs: Sequence[tuple[str, str]]) -> list[aliases.Joined]:
        """Each pair is the id of one of the `learners` or `resources`, and another id of it."""
        self._numbers.forget()
        return aliases.add(self._transaction, table, pairs)

    def signals(self) -> Signals:
        from studypath.store.signals import Signals

        return Signals(self._transaction, self._numbers)

    def staff(self) -> Staff:
        from studypath.store.staff import Staff

        return Staff(self._connection, self._numbers)

    def mirror(self) -> Mirror:
        return Mirror(self._transaction)

    def settlement(self, now: float, outsiders: Sequence[str]) -> Settlement:
        return Settlement(self._transaction, now, outsiders)

    def own_ids(self, resources: Sequence[str]) -> dict[str, str]:
        """For those of them that are aliases, the resource's own id."""
        return aliases.resolve(self._connection, "resources", resources)

    def with_own_ids(self, table: str, frame: pl.DataFrame) -> pl.DataFrame:
        """A chunk of resources or links without aliases. Events and members are resolved as they are added."""
        for column in {"resources": ["id"], "links": ["source", "target"]}.get(table, ()):
            if own := self.own_ids(frame[column].drop_nulls().unique().to_list()):
                frame = frame.with_columns(frame[column].replace(own))
        return frame

    def describe_unlisted(self, frame: pl.DataFrame) -> Added:
        """Add rows of resources without listing them, and leave the listed ones alone."""
        keys = [(id,) for id in frame["id"].unique()]
        listed = {id for id, place in self._connection.find("resources", ("id", "place"), ("id",), keys) if place}
        return self._mergers["resources"].merge([row for row in frame.to_dicts() if row["id"] not in listed])

    def replace_segments(self, resource: str, content: Sequence[Segment]) -> bool:
        """Whether they differ from the stored ones. Only then does the resource's revision move."""
        return segments.replace(self._transaction, resource, content)

    def replace_content(self, resource: str, content: Content) -> bool:
        """Whether its segments or traits differ from the stored ones."""
        resource = self.own_ids([resource]).get(resource, resource)
        differs = self.replace_segments(resource, content.segments)
        return traits.replace(self._transaction, resource, content.traits) or differs

    def has_content(self, resource: str) -> bool:
        return bool(segments.read(self._connection, resource) or traits.of_resource(self._connection, resource))

    def resources(self, ids: Sequence[str]) -> dict[str, Resource]:
        """Those of them that are stored."""
        return catalogue.find_resources(self._connection, ids)

    def origins(self) -> dict[str, Any]:
        return read_origins(self._connection)

    def set_origins(self, origins: Mapping[str, Any]) -> None:
        sql = "INSERT INTO origins VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET origin = excluded.origin"
        numbered = enumerate(origins.items(), self._connection.next_number("origins"))
        self._connection.execute_many(sql, [(seq, id, json.dumps(origin)) for seq, (id, origin) in numbered])

    def set_locations(self, paths: Mapping[str, Path]) -> None:
        locations.save(self._connection, paths)

    def exported(self, course: str | None, ids: Sequence[str]) -> dict[str, Any]:
        """What exports last said of these resources, and of all in the course."""
        return exported.read(self._connection, course, ids)

    def set_exported(self, course: str, given: Mapping[str, Any]) -> None:
        exported.save(self._connection, course, given)

    def remove_link(self, source: str, relation: str, target: str) -> None:
        """A model in use keeps the link until the next build."""
        sql = "DELETE FROM links WHERE source = ? AND relation = ? AND target = ? RETURNING seq"
        self._transaction.changes += len(self._connection.rows(sql, (source, relation, target)))

    def links(self, relation: str) -> list[tuple[str, str]]:
        """The (source, target) pairs of one relation, in order of arrival."""
        sql = "SELECT source, target FROM links WHERE relation = ? ORDER BY seq"
        return self._connection.rows(sql, (relation,))

    def unlisted(self) -> list[str]:
        """The resources that events or members name but no resources table lists."""
        sql = (
            "SELECT id FROM resources WHERE place IS NULL AND id NOT IN (SELECT id FROM resource_aliases) ORDER BY seq"
        )
        return [id for (id,) in self._connection.rows(sql)]
