"""Removes people's rows. The schema says where they are, so that a new table cannot be forgotten."""

import time
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from studypath.data.records import LEARNER_ROLE, OPTS_OUT, Statement
from studypath.store import statements
from studypath.store.database import Connection, Database, Row
from studypath.store.transaction import Transaction

PERSON_COLUMNS = ("learner", "account")

KEPT_WITHOUT_NAME = ("accounts", "api_keys", "audit", "jobs")
"""Their rows stay, so that the audit log keeps its meaning. Once the account is emptied, they lead to nobody."""

NOBODY = "[erased]"
"""Stands in for an id in a text, and on a class list that would otherwise be empty."""

_NUMBERS_PER_STATEMENT = 5000
_LISTED_IN = f"SELECT resource, revision FROM members WHERE role = '{LEARNER_ROLE}' AND learner IN ({{}})"
_HAS_LIST = f"SELECT 1 FROM members WHERE role = '{LEARNER_ROLE}' AND resource = ? LIMIT 1"


def personal_tables() -> dict[str, list[str]]:
    """Each table that refers to people, with the columns that do."""
    from studypath.store.schema import metadata

    found = {name: [one for one in PERSON_COLUMNS if one in table.columns] for name, table in metadata.tables.items()}
    return {name: columns for name, columns in found.items() if columns}


def among(connection: Connection, sql: str, numbers: Collection[int]) -> Iterator[Row]:
    """Runs a statement that holds `IN ({})` for the row numbers, some at a time."""
    listed = sorted(numbers)
    for start in range(0, len(listed), _NUMBERS_PER_STATEMENT):
        part = ", ".join(f"{number:d}" for number in listed[start : start + _NUMBERS_PER_STATEMENT])
        yield from connection.rows(sql.format(part))


def ids_of(connection: Connection, learners: Collection[int]) -> dict[str, int]:
    """Every id and alias of the learners, with whose it is."""
    own = among(connection, "SELECT id, seq FROM learners WHERE seq IN ({})", learners)
    others = among(connection, "SELECT id, learner FROM learner_aliases WHERE learner IN ({})", learners)
    found: dict[Any, Any] = dict([*own, *others])
    return found


def forget(connection: Connection, learners: Collection[int], accounts: Collection[int] = ()) -> dict[str, int]:
    """Counts the deleted rows of each table. Their bytes stay on disk until `scrub`."""
    numbers, deleted = {"learner": learners, "account": accounts}, Counter[str]()
    courses: dict[int, int] = dict(among(connection, _LISTED_IN, learners))
    for table, columns in personal_tables().items():
        for column in columns:
            if table not in KEPT_WITHOUT_NAME:
                sql = f"DELETE FROM {table} WHERE {column} IN ({{}}) RETURNING 1"
                deleted[table] += len(list(among(connection, sql, numbers[column])))
            elif column == "learner":
                list(among(connection, f"UPDATE {table} SET learner = NULL WHERE learner IN ({{}})", learners))
    deleted["learners"] = len(list(among(connection, "DELETE FROM learners WHERE seq IN ({}) RETURNING 1", learners)))
    _keep_closed(connection, courses)
    return dict(+deleted)


def _keep_closed(connection: Connection, courses: dict[int, int]) -> None:
    """A course with nobody on its list is open to all. `courses` has the revision at which each had someone."""
    if emptied := [course for course in courses if not connection.rows(_HAS_LIST, (course,))]:
        transaction = Transaction(connection)
        # Opting out keeps the stand-in out of training and of teachers' tables.
        if not statements.read(connection, NOBODY):
            statements.add(transaction, [Statement(NOBODY, OPTS_OUT, "", time.time())])
        nobody, first = transaction.numbers("learners", [NOBODY])[NOBODY], connection.next_number("members")
        rows = [(seq, courses[course], nobody, course, LEARNER_ROLE) for seq, course in enumerate(emptied, first)]
        connection.insert("members", ("seq", "revision", "learner", "resource", "role"), rows)


def unscrubbed(database: Database) -> list[int]:
    """The erasures whose rows are deleted, but may still have bytes on disk."""
    with database.connection() as connection:
        return [number for (number,) in connection.rows("SELECT seq FROM erasures WHERE NOT scrubbed")]


def scrub(database: Database) -> None:
    """The database's part of `Store.scrub`."""
    if waiting := unscrubbed(database):
        database.rewrite(["learners", "inbox", *personal_tables()])
        with database.transaction(write=True) as connection:
            list(among(connection, "UPDATE erasures SET scrubbed = TRUE WHERE seq IN ({})", waiting))
