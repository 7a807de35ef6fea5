"""Sessions, one-time links and API keys. Only their digests are stored, and each use is checked in the database."""

import time
from dataclasses import asdict, dataclass
from typing import Any

from studypath.data.records import LEARNER_ROLE
from studypath.errors import StudypathError
from studypath.platform.bounds import is_row_number
from studypath.platform.errors import NotFound
from studypath.platform.identity import Identity, Role, as_role
from studypath.platform.secrets import digest, new_token
from studypath.serving.arguments import as_id
from studypath.store.database import Connection, Database, Row

SESSION_SECONDS = 14 * 86400
LINK_SECONDS = 86400

_BY_TICKET = """
    SELECT role, name, accounts.seq, NULL, learners.id
    FROM tickets JOIN accounts ON accounts.seq = account LEFT JOIN learners ON learners.seq = learner
    WHERE digest = ? AND kind = ? AND expires > ? AND active
"""
_KEYS = "api_keys LEFT JOIN accounts ON accounts.seq = account"
_KEY_ROLE = "coalesce(api_keys.role, accounts.role)"
_BY_KEY = f"""
    SELECT {_KEY_ROLE}, coalesce(accounts.name, api_keys.name), account, api_keys.seq, learners.id
    FROM {_KEYS} LEFT JOIN learners ON learners.seq = learner
    WHERE digest = ? AND revoked IS NULL AND (account IS NULL OR active)
"""
_LIST_KEYS = f"SELECT api_keys.seq, api_keys.name, {_KEY_ROLE}, account, api_keys.created, revoked FROM {_KEYS}"
_COURSES = """
    SELECT id FROM grants JOIN resources ON resources.seq = resource WHERE account = ?
    UNION
    SELECT id FROM accounts JOIN members ON members.learner = accounts.learner
    JOIN resources ON resources.seq = resource WHERE accounts.seq = ? AND members.role <> ?
"""


class Tickets:
    """Tokens that stand for an account until they expire."""

    def __init__(self, database: Database, kind: str, seconds: float) -> None:
        self._database, self._kind, self._seconds = database, kind, seconds

    def issue(self, account: int, seconds: float | None = None) -> str:
        token, now = new_token(), time.time()
        with self._database.transaction(write=True) as connection:
            require_account(connection, account)
            connection.rows("DELETE FROM tickets WHERE expires < ?", (now,))
            expires = now + (self._seconds if seconds is None else seconds)
            row = connection.next_number("tickets"), digest(token), self._kind, account, expires
            connection.insert("tickets", ("seq", "digest", "kind", "account", "expires"), [row])
        return token

    def identify(self, token: str) -> Identity | None:
        with self._database.connection() as connection:
            return _identity(connection, connection.rows(_BY_TICKET, (digest(token), self._kind, time.time())))

    def end(self, token: str) -> bool:
        """True for exactly one of those who end the same ticket."""
        with self._database.transaction(write=True) as connection:
            sql = "DELETE FROM tickets WHERE digest = ? AND kind = ? RETURNING seq"
            return bool(connection.rows(sql, (digest(token), self._kind)))

    def end_all(self, account: int) -> None:
        with self._database.transaction(write=True) as connection:
            connection.rows("DELETE FROM tickets WHERE account = ? AND kind = ?", (account, self._kind))


@dataclass(frozen=True)
class Key:
    number: int
    name: str
    role: Role
    account: int | None
    created: float
    revoked: float | None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, name: str, role: str | None = None, account: int | None = None) -> tuple[Key, str]:
        """A service or admin key, or one that acts as an account. Its secret is given only here."""
        if (role is None) == (account is None) or (role is not None and as_role(role) not in ("service", "admin")):
            raise StudypathError("A key needs either the role service or admin, or an account to act as.")
        if not name.strip():
            raise StudypathError("A key needs a name, to say what uses it.")
        name, secret = as_id(name), new_token("sp_")
        with self._database.transaction(write=True) as connection:
            if account is not None:
                require_account(connection, account)
            number = connection.next_number("api_keys")
            row = number, digest(secret), name, role, account, time.time()
            connection.insert("api_keys", ("seq", "digest", "name", "role", "account", "created"), [row])
            return Key(*connection.rows(f"{_LIST_KEYS} WHERE api_keys.seq = ?", (number,))[0]), secret

    def all(self) -> list[Key]:
        """The latest first, revoked ones included."""
        with self._database.connection() as connection:
            return [Key(*row) for row in connection.rows(f"{_LIST_KEYS} ORDER BY api_keys.seq DESC")]

    def revoke(self, number: int) -> None:
        sql = "UPDATE api_keys SET revoked = coalesce(revoked, ?) WHERE seq = ? RETURNING seq"
        with self._database.transaction(write=True) as connection:
            if not is_row_number(number) or not connection.rows(sql, (time.time(), number)):
                raise NotFound(f"There is no key number {number}.")

    def identify(self, secret: str) -> Identity | None:
        with self._database.connection() as connection:
            return _identity(connection, connection.rows(_BY_KEY, (digest(secret),)))


def courses_of(connection: Connection, account: int) -> frozenset[str]:
    return frozenset(course for (course,) in connection.rows(_COURSES, (account, account, LEARNER_ROLE)))


def require_account(connection: Connection, account: int) -> None:
    sql = "SELECT 1 FROM accounts WHERE seq = ? AND name IS NOT NULL"
    if not is_row_number(account) or not connection.rows(sql, (account,)):
        raise NotFound(f"There is no account number {account}.")


def _identity(connection: Connection, rows: list[Row]) -> Identity | None:
    if not rows:
        return None
    who = Identity(*rows[0])
    return who._replace(courses=courses_of(connection, who.account)) if who.role == "teacher" and who.account else who
