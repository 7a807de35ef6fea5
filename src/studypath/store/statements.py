"""What learners say of concepts and resources, as a log."""

from collections.abc import Sequence

from studypath.data.records import OPTS_OUT, Statement
from studypath.store.aliases import LEARNER_NUMBER
from studypath.store.database import Connection, Row
from studypath.store.transaction import Transaction

_ALL = "SELECT learners.id, stance, subject, time FROM learners JOIN statements ON statements.learner = learners.seq"
_OF_LEARNER = f"{_ALL} WHERE learners.seq = {LEARNER_NUMBER} ORDER BY statements.seq"
_MERGES = "SELECT source, target FROM edits WHERE action = 'merge' ORDER BY seq DESC"


def add(transaction: Transaction, statements: Sequence[Statement]) -> None:
    learners = transaction.numbers("learners", (statement.learner for statement in statements))
    first = transaction.connection.next_number("statements")
    rows = [(seq, learners[learner], *rest) for seq, (learner, *rest) in enumerate(statements, first)]
    transaction.connection.insert("statements", ("seq", *Statement._fields), rows)


def read(connection: Connection, learner: str) -> list[Statement]:
    return _after_merges(connection, connection.rows(_OF_LEARNER, (learner,)))


def read_all(connection: Connection) -> list[Statement]:
    return _after_merges(connection, connection.rows(f"{_ALL} ORDER BY statements.seq"))


def opted_out(connection: Connection) -> set[str]:
    return {learner for learner, *_ in connection.rows(f"{_ALL} WHERE stance = ?", (OPTS_OUT,))}


def _after_merges(connection: Connection, rows: Sequence[Row]) -> list[Statement]:
    """What was said of a concept holds for the one into which a teacher has merged it."""
    survivors: dict[str, str] = {}
    for merged, into in connection.rows(_MERGES) if rows else ():
        survivors[merged] = survivors.get(into) or into
    return [
        Statement(learner, stance, survivors.get(subject) or subject, time) for learner, stance, subject, time in rows
    ]
