"""One write transaction: the revision that it will publish, and the row numbers that stand for ids."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from studypath.data.records import UNLISTED_KIND
from studypath.store.database import Connection, Database
from studypath.store.suppressions import Suppressions

OWNERS = {"learners": "learner", "resources": "resource"}
"""The tables whose rows can have aliases, with the column that refers to them."""


def aliased(connection: Connection, table: str, ids: Sequence[str]) -> dict[str, int]:
    """For those of the ids that are aliases, the row number that each stands for."""
    owner = OWNERS.get(table)
    if not owner or not ids or not connection.rows(f"SELECT 1 FROM {owner}_aliases LIMIT 1"):
        return {}
    return dict(connection.find(f"{owner}_aliases", ("id", owner), ("id",), [(id,) for id in sorted(ids)]))


class Transaction:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.revision: int = connection.value("SELECT revision + 1 FROM head")
        """What changed catalogue rows are stamped with."""
        self.changes = 0
        """How many changes to the catalogue stand. The revision is published only if there are any."""

    def touch(self, resource: int) -> None:
        """Mark the resource with this row number as changed."""
        self.connection.rows("UPDATE resources SET revision = ? WHERE seq = ?", (self.revision, resource))
        self.changes += 1

    def numbers(self, table: str, ids: Iterable[str]) -> dict[str, int]:
        """The row numbers of learners, actions or resources, by id or alias. Unknown ones are created, in order."""
        distinct = list(dict.fromkeys(ids))
        # Sorted probes visit each page of the index once.
        keys = [(id,) for id in sorted(distinct)]
        numbers: dict[str, int] = dict(self.connection.find(table, ("id", "seq"), ("id",), keys))
        numbers |= aliased(self.connection, table, distinct)
        if len(numbers) < len(distinct):
            unknown = [id for id in distinct if id not in numbers]
            if table == "learners":
                Suppressions(self.connection).refuse(unknown)
            first = self.connection.next_number(table)
            created = list(zip(unknown, range(first, first + len(unknown)), strict=True))
            self._create(table, created)
            numbers.update(created)
        return numbers

    def _create(self, table: str, rows: list[tuple[str, int]]) -> None:
        if table != "resources":
            self.connection.insert(table, ("id", "seq"), rows)
            return
        unlisted = [(*row, self.revision, UNLISTED_KIND, True, "[]") for row in rows]
        self.connection.insert(table, ("id", "seq", "revision", "kind", "visible", "tags"), unlisted)
        self.changes += len(rows)


@contextmanager
def write_transaction(database: Database, patience: float | None = None) -> Iterator[Transaction]:
    with database.transaction(write=True, patience=patience) as connection:
        transaction = Transaction(connection)
        yield transaction
        if transaction.changes:
            connection.rows("UPDATE head SET revision = ?", (transaction.revision,))
