"""Who changed what, and when. People are named by number, so that erasing them leaves nothing here to find."""

import json
import time
from dataclasses import asdict, dataclass
from typing import Any

from studypath.platform.identity import Identity
from studypath.store.aliases import LEARNER_NUMBER
from studypath.store.database import Database

_ADD = f"""
    INSERT INTO audit (seq, time, account, api_key, action, subject, learner, details)
    VALUES (?, ?, ?, ?, ?, ?, {LEARNER_NUMBER}, ?)
"""
_READ = """
    SELECT audit.seq, time, audit.account, api_key, coalesce(accounts.name, api_keys.name), action, subject,
        learners.id, details
    FROM audit
    LEFT JOIN accounts ON accounts.seq = audit.account
    LEFT JOIN api_keys ON api_keys.seq = audit.api_key
    LEFT JOIN learners ON learners.seq = audit.learner
    WHERE substr(action, 1, ?) = ? ORDER BY audit.seq DESC LIMIT ? OFFSET ?
"""


@dataclass(frozen=True)
class AuditEntry:
    number: int
    time: float
    account: int | None
    key: int | None
    actor: str | None
    """The present name of the account or key. None for a removed account, a stranger, or the command line."""
    action: str
    subject: str | None
    learner: str | None
    details: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class AuditLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self, who: Identity | None, action: str, subject: str | None = None, learner: str | None = None, **details: Any
    ) -> None:
        """A learner's id goes in `learner` alone, and an account's name nowhere: give its number in the details."""
        account, key = (who.account, who.key) if who else (None, None)
        with self._database.transaction(write=True) as connection:
            number = connection.next_number("audit")
            connection.rows(_ADD, (number, time.time(), account, key, action, subject, learner, json.dumps(details)))

    def entries(self, limit: int = 100, offset: int = 0, action: str = "") -> list[AuditEntry]:
        """The latest first, of those whose action begins with `action`."""
        with self._database.connection() as connection:
            rows = connection.rows(_READ, (len(action), action, limit, offset))
        return [AuditEntry(*row[:-1], json.loads(row[-1])) for row in rows]  # type: ignore[call-arg]
