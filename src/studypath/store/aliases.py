"""Other ids of one resource or learner. They hold whichever comes first, the alias or the rows that use it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum
from typing import Any

from studypath.store.database import Connection
from studypath.store.transaction import OWNERS, Transaction, aliased

LEARNER_NUMBER = """(
    SELECT seq FROM (SELECT id, seq FROM learners UNION ALL SELECT id, learner FROM learner_aliases) AS known
    WHERE known.id = ?
)"""
"""SQL for the row number of the learner who has this id or alias."""

_VALUES_PER_STATEMENT = 300


class Joined(Enum):
    NEW = 1
    KNOWN = 2
    TAKEN = 3
    """The alias stands for another already, or both learners have an account."""


def add(transaction: Transaction, table: str, pairs: Sequence[tuple[str, str]]) -> list[Joined]:
    """Each pair is the id of a learner or resource and another id of it. What is stored under the latter moves."""
    joiner = _Joiner(transaction, table, pairs)
    outcomes = [joiner.join(id, alias) for id, alias in pairs]
    joiner.store()
    return outcomes


def resolve(connection: Connection, table: str, ids: Sequence[str]) -> dict[str, str]:
    """For those of the ids that are aliases, the learner's or resource's own id."""
    numbers = aliased(connection, table, ids)
    keys = [(number,) for number in set(numbers.values())]
    own: dict[int, str] = dict(connection.find(table, ("seq", "id"), ("seq",), keys))
    return {alias: own[number] for alias, number in numbers.items()}


def originals(connection: Connection, ids: Iterable[str]) -> dict[str, int]:
    """For those of the ids that are aliases of resources, the row number that each stood for at first."""
    if not connection.rows("SELECT 1 FROM resource_aliases LIMIT 1"):
        return {}
    return dict(connection.find("resource_aliases", ("id", "original"), ("id",), [(id,) for id in ids]))


class _Joiner:
    def __init__(self, transaction: Transaction, table: str, pairs: Sequence[tuple[str, str]]) -> None:
        self._transaction, self._connection, self._table = transaction, transaction.connection, table
        self._targets = transaction.numbers(table, (id for id, _ in pairs))
        aliases = sorted({alias for _, alias in pairs})
        self._own: dict[str, int] = dict(self._connection.find(table, ("id", "seq"), ("id",), [(a,) for a in aliases]))
        self._aliased = aliased(self._connection, table, aliases)
        self._new: dict[str, int] = {}
        """The number that each new alias stood for at first."""
        self._moves: dict[int, int] = {}
        self._signed_up: set[int] = set()
        if table == "learners" and self._own:
            self._signed_up = {learner for (learner,) in self._connection.rows("SELECT learner FROM accounts")}

    def join(self, id: str, alias: str) -> Joined:
        target = self._now(self._targets[id])
        former = self._aliased.get(alias) or self._new.get(alias)
        if former:
            return Joined.KNOWN if self._now(former) == target else Joined.TAKEN
        former = self._own.get(alias)
        if former is None:
            self._new[alias] = target
            return Joined.NEW
        if former == target:
            return Joined.KNOWN
        if {former, target} <= self._signed_up:
            return Joined.TAKEN
        if self._is_listed(former) and not self._is_listed(target):
            # The catalogue's id stays the resource's own.
            former, target, alias = target, former, self._id(target)
        if former in self._signed_up:
            self._signed_up.add(target)
        self._new[alias], self._moves[former] = former, target
        return Joined.NEW

    def store(self) -> None:
        owner = OWNERS[self._table]
        columns = ("seq", "id", owner, "original")[: 4 if owner == "resource" else 3]
        numbered = enumerate(self._new.items(), self._connection.next_number(f"{owner}_aliases"))
        rows = [(seq, alias, self._now(first), first)[: len(columns)] for seq, (alias, first) in numbered]
        self._connection.insert(f"{owner}_aliases", columns, rows)
        moves = {former: self._now(former) for former in self._moves}
        if not moves:
            return
        _move_everywhere(self._connection, owner, moves)
        if owner == "learner":
            self._connection.execute_many("DELETE FROM learners WHERE seq = ?", [(former,) for former in moves])
        else:
            self._retire(moves)

    def _retire(self, moves: Mapping[int, int]) -> None:
        """The rows stay, hidden, since a model in use knows them."""
        ids = {self._id(former): self._id(target) for former, target in moves.items()}
        for end in ("source", "target"):
            _move(self._connection, "links", end, ("source", "relation", "target"), ids)
        self._connection.rows("DELETE FROM links WHERE source = target AND relation IN ('part_of', 'prerequisite_of')")
        sql = "UPDATE resources SET visible = ?, place = NULL WHERE seq = ?"
        self._connection.execute_many(sql, [(False, former) for former in moves])
        for number in {*moves, *moves.values()}:
            self._transaction.touch(number)

    def _now(self, number: int) -> int:
        while number in self._moves:
            number = self._moves[number]
        return number

    def _id(self, resource: int) -> str:
        return str(self._connection.value("SELECT id FROM resources WHERE seq = ?", (resource,)))

    def _is_listed(self, number: int) -> bool:
        sql = "SELECT place IS NOT NULL FROM resources WHERE seq = ?"
        return self._table == "resources" and bool(self._connection.value(sql, (number,)))


def _move_everywhere(connection: Connection, column: str, moves: Mapping[int, int]) -> None:
    """The schema says which tables refer to a learner or resource, so that a new table cannot be forgotten."""
    from studypath.store.schema import metadata

    for table in metadata.tables.values():
        if column in table.columns:
            keys = [index.columns.keys() for index in table.indexes if index.unique and column in index.columns]
            # One file's segments must not be mixed with another's.
            key = [column] if table.name == "segments" else next(iter(keys), [])
            _move(connection, table.name, column, key, moves)


def _move(connection: Connection, table: str, column: str, key: Sequence[str], moves: Mapping[Any, Any]) -> None:
    """Gives `column` its new values. A row that would repeat another's unique `key` is dropped."""
    twin = "".join(f" AND kept.{other} = {table}.{other}" for other in key if other != column)
    drop = f"DELETE FROM {table} WHERE {column} = ? AND EXISTS (SELECT 1 FROM {table} AS kept WHERE kept.{column} = ?"
    for formers, among in _in_parts(list(moves)):
        if not key:
            cases = " ".join(f"WHEN {former:d} THEN {moves[former]:d}" for former in formers)
            connection.rows(f"UPDATE {table} SET {column} = CASE {column} {cases} END WHERE {column} {among}", formers)
            continue
        for (former,) in connection.rows(f"SELECT DISTINCT {column} FROM {table} WHERE {column} {among}", formers):
            connection.rows(f"{drop}{twin})", (former, moves[former]))
            connection.rows(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", (moves[former], former))


def _in_parts(values: list[Any]) -> Iterator[tuple[list[Any], str]]:
    for start in range(0, len(values), _VALUES_PER_STATEMENT):
        part = values[start : start + _VALUES_PER_STATEMENT]
        yield part, f"IN ({', '.join('?' * len(part))})"
