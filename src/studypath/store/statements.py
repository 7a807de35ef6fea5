"""What learners say of concepts and resources, as a log."""

from collections.abc import Sequence

from studypath.data.records import Statement
from studypath.store.database import Connection
from studypath.store.transaction import Transaction

_OF_LEARNER = """
    SELECT learners.id, stance, subject, time FROM learners JOIN statements ON statements.learner = learners.seq
    WHERE learners.id = ? ORDER BY statements.seq
"""


def add(transaction: Transaction, statements: Sequence[Statement]) -> None:
    learners = transaction.numbers("learners", (statement.learner for statement in statements))
    first = transaction.connection.next_number("statements")
    rows = [(seq, learners[learner], *rest) for seq, (learner, *rest) in enumerate(statements, first)]
    transaction.connection.insert("statements", ("seq", *Statement._fields), rows)


def read(connection: Connection, learner: str) -> list[Statement]:
    return list(map(Statement._make, connection.rows(_OF_LEARNER, (learner,))))
