"""What may be used only once: the nonce of a launch, and a link for dynamic registration."""

import time

from studypath.platform.secrets import digest
from studypath.store.database import Connection


def add_ticket(connection: Connection, token: str, expires: float, invitation: str | None = None) -> bool:
    """False if it is there already. The caller holds the write lock."""
    connection.rows("DELETE FROM lti_tickets WHERE expires < ?", (time.time(),))
    sql = "INSERT INTO lti_tickets VALUES (?, ?, ?, ?) ON CONFLICT (digest) DO NOTHING RETURNING seq"
    return bool(connection.rows(sql, (connection.next_number("lti_tickets"), digest(token), invitation, expires)))


def invitation_of(connection: Connection, token: str) -> str | None:
    sql = "SELECT max(invitation) FROM lti_tickets WHERE digest = ? AND expires > ?"
    return connection.value(sql, (digest(token), time.time()))


def remove_ticket(connection: Connection, token: str) -> bool:
    return bool(connection.rows("DELETE FROM lti_tickets WHERE digest = ? RETURNING seq", (digest(token),)))
