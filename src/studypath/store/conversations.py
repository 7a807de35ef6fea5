"""Conversations with the advisor, each kept as one text that the store does not read."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from studypath.data.records import Statement
from studypath.errors import StudypathError
from studypath.store import statements
from studypath.store.aliases import LEARNER_NUMBER
from studypath.store.database import Database
from studypath.store.transaction import Transaction, write_transaction

_SELECT = """
    SELECT conversations.id, learners.id, state
    FROM conversations LEFT JOIN learners ON learners.seq = conversations.learner
"""
_REPLACE = "UPDATE conversations SET state = ?, updated = ? WHERE id = ? AND state = ? RETURNING seq"
_EXPIRE = """
    DELETE FROM conversations
    WHERE updated < ? AND seq IN (SELECT seq FROM conversations WHERE learner IS NULL ORDER BY seq LIMIT 100)
"""
"""Only the oldest are looked at, so that the cost does not grow with their number."""
_ANONYMOUS_SECONDS = 30 * 86400
_TAKE_BACK = f"DELETE FROM statements WHERE learner = {LEARNER_NUMBER} AND stance = ? AND subject = ? AND time = ?"


class Saved(NamedTuple):
    id: str
    learner: str | None
    state: str


class Conversations:
    def __init__(self, database: Database) -> None:
        self._database = database

    def named(self, id: str) -> Saved | None:
        return self._first("WHERE conversations.id = ?", id)

    def latest(self, learner: str) -> Saved | None:
        """The one in which the learner spoke last."""
        order = "ORDER BY updated DESC, conversations.seq DESC LIMIT 1"
        return self._first(f"WHERE conversations.learner = {LEARNER_NUMBER} {order}", learner)

    def save(
        self, saved: Saved, previous: str | None, said: Sequence[Statement] = (), unsaid: Sequence[Statement] = ()
    ) -> None:
        """Replace the `previous` state, or with None add the conversation, and add and remove statements with it."""
        with write_transaction(self._database) as transaction:
            connection = transaction.connection
            if previous is None:
                _add(transaction, saved)
            elif not connection.rows(_REPLACE, (saved.state, time.time(), saved.id, previous)):
                raise StudypathError(
                    "This conversation has gone on elsewhere, or was erased. Resume it, or start anew."
                )
            for statement in unsaid:
                connection.rows(_TAKE_BACK, statement)
            if said:
                statements.add(transaction, said)

    def _first(self, condition: str, value: str) -> Saved | None:
        with self._database.connection() as connection:
            return next(map(Saved._make, connection.rows(f"{_SELECT} {condition}", (value,))), None)


def _add(transaction: Transaction, saved: Saved) -> None:
    """Nobody can ask for an anonymous conversation to be erased, so each new one clears away some that lie idle."""
    if saved.learner is None:
        transaction.connection.rows(_EXPIRE, (time.time() - _ANONYMOUS_SECONDS,))
    learner = saved.learner and transaction.numbers("learners", [saved.learner])[saved.learner]
    row = transaction.connection.next_number("conversations"), saved.id, learner, time.time(), saved.state
    transaction.connection.insert("conversations", ("seq", "id", "learner", "updated", "state"), [row])
