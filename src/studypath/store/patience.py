"""A write transaction for callers who have something else to do when the database is locked."""

from collections.abc import Iterator
from contextlib import contextmanager

from studypath.store import database as defaults
from studypath.store.database import LOCKED, Connection, Database
from studypath.store.transaction import Transaction


@contextmanager
def write_within(database: Database, seconds: float) -> Iterator[Transaction | None]:
    """As `write_transaction`, or None if the write lock does not come in time."""
    with database.connection() as connection:
        if not _begin(database, connection, seconds):
            yield None
            return
        yield (transaction := Transaction(connection))
        if transaction.changes:
            connection.rows("UPDATE head SET revision = ?", (transaction.revision,))
        connection.rows("COMMIT")


def _begin(database: Database, connection: Connection, seconds: float) -> bool:
    usual = round(1000 * defaults.LOCK_TIMEOUT_SECONDS)
    # To PostgreSQL, zero means for ever.
    brief = max(min(round(1000 * seconds), usual), 1)
    try:
        if database.shared:
            limit = "SET LOCAL lock_timeout ="
            connection.rows(f"{limit} {brief}; {database.begin_writing}; {limit} {usual}")
        else:
            connection.rows(f"PRAGMA busy_timeout = {brief}")
            connection.rows(database.begin_writing)
    except database.driver_error as fault:
        if database.describe(fault) != LOCKED:
            raise
        if database.shared:
            connection.rows("ROLLBACK")
        return False
    finally:
        if not database.shared:
            connection.rows(f"PRAGMA busy_timeout = {usual}")
    return True
