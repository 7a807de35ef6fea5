"""The people who may sign in, their roles, and teachers' courses."""

import time
import unicodedata
from dataclasses import asdict, dataclass
from typing import Any

from studypath.errors import StudypathError
from studypath.platform.audit import AuditLog
from studypath.platform.credentials import LINK_SECONDS, SESSION_SECONDS, Keys, Tickets, courses_of, require_account
from studypath.platform.errors import Conflict, NotFound
from studypath.platform.identity import Role, as_role
from studypath.platform.secrets import hash_password, password_matches
from studypath.serving.arguments import Id, Names, as_id, as_ids
from studypath.store.aliases import LEARNER_NUMBER
from studypath.store.database import Connection, Database
from studypath.store.transaction import Transaction, write_transaction

LONGEST_NAME = 254

_SELECT = """
    SELECT accounts.seq, name, role, learners.id, active, password_hash IS NOT NULL, created
    FROM accounts LEFT JOIN learners ON learners.seq = learner WHERE name IS NOT NULL
"""
_MATCHING = "replace(folded_name, ?, '') <> folded_name"
_EMPTY = "name = NULL, folded_name = NULL, learner = NULL, password_hash = NULL, active = FALSE"


@dataclass(frozen=True)
class Account:
    number: int
    name: str
    """What they sign in with, in any case."""
    role: Role
    learner: str | None
    active: bool
    has_password: bool
    created: float

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class Accounts:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.sessions = Tickets(database, "session", SESSION_SECONDS)
        self.links = Tickets(database, "link", LINK_SECONDS)
        """One-time links, with which a person chooses a password."""
        self.keys = Keys(database)
        self.audit = AuditLog(database)

    def create(self, name: str, role: str, learner: Id | None = None, courses: Names = None) -> Account:
        """It has no password until its link is used. A learner's id is their name, unless `learner` gives another."""
        name, role = _as_name(name), _as_personal(role)
        learner = name if learner is None and role == "learner" else learner
        with write_transaction(self.database) as transaction:
            number = add_account(transaction.connection, name, role)
            if learner is not None:
                _tie(transaction, number, as_id(learner))
            _grant(transaction.connection, number, as_ids(courses))
        return self.get(number)

    def update(
        self,
        number: int,
        *,
        name: str | None = None,
        role: str | None = None,
        learner: Id | None = None,
        active: bool | None = None,
        courses: Names = None,
    ) -> Account:
        """Change what is given; it counts from their next request. `courses` replaces the earlier grants."""
        with write_transaction(self.database) as transaction:
            connection = transaction.connection
            require_account(connection, number)
            if (role is not None and role != "admin") or active is False:
                _keep_an_administrator(connection, number)
            if name is not None:
                _rename(connection, number, _as_name(name))
            if role is not None:
                connection.rows("UPDATE accounts SET role = ? WHERE seq = ?", (_as_personal(role), number))
            if learner is not None:
                _tie(transaction, number, as_id(learner))
            if active is not None:
                connection.rows("UPDATE accounts SET active = ? WHERE seq = ?", (active, number))
            if active is False:
                for table in ("tickets", "lti_sessions"):
                    connection.rows(f"DELETE FROM {table} WHERE account = ?", (number,))
            if courses is not None:
                _grant(connection, number, as_ids(courses))
            sql = "SELECT 1 FROM accounts WHERE seq = ? AND role = 'learner' AND learner IS NULL"
            if connection.rows(sql, (number,)):
                raise StudypathError("A learner's account needs a learner id.")
        return self.get(number)

    def remove(self, number: int) -> None:
        """The account goes, with its sessions and keys. What the learner has done stays."""
        with self.database.transaction(write=True) as connection:
            require_account(connection, number)
            _keep_an_administrator(connection, number)
            empty_account(connection, number)

    def get(self, number: int) -> Account:
        with self.database.connection() as connection:
            require_account(connection, number)
        return self._where("AND accounts.seq = ?", number)[0]

    def named(self, name: str) -> Account | None:
        return next(iter(self._where("AND folded_name = ?", folded(name))), None)

    def of_learner(self, learner: Id) -> Account | None:
        return next(iter(self._where(f"AND learners.seq = {LEARNER_NUMBER}", as_id(learner))), None)

    def all(self, limit: int = 100, offset: int = 0, search: str = "", role: str | None = None) -> list[Account]:
        """In order of name. `search` is part of a name."""
        filters = {_MATCHING: folded(search), "role = ?": role and as_role(role)}
        given = {condition: value for condition, value in filters.items() if value}
        conditions = "".join(f"AND {condition} " for condition in given)
        return self._where(f"{conditions} ORDER BY folded_name LIMIT ? OFFSET ?", *given.values(), limit, offset)

    def courses(self, number: int) -> frozenset[str]:
        """Those granted, and those in which the members table lists the account's learner id as staff."""
        with self.database.connection() as connection:
            return courses_of(connection, number)

    def set_password(self, number: int, password: str) -> None:
        """It ends the account's sessions and links."""
        hashed = hash_password(password)
        with self.database.transaction(write=True) as connection:
            require_account(connection, number)
            connection.rows("UPDATE accounts SET password_hash = ? WHERE seq = ?", (hashed, number))
            connection.rows("DELETE FROM tickets WHERE account = ?", (number,))

    def with_password(self, name: str, password: str) -> Account | None:
        """The active account that has this name and password."""
        sql = "SELECT seq, password_hash FROM accounts WHERE folded_name = ? AND active"
        with self.database.connection() as connection:
            number, stored = next(iter(connection.rows(sql, (folded(name),))), (0, None))
        return self.get(number) if password_matches(stored, password) else None

    def _where(self, condition: str, *values: object) -> list[Account]:
        with self.database.connection() as connection:
            rows = connection.rows(f"{_SELECT} {condition}", values)
        return [
            Account(number, name, role, learner, bool(active), bool(has_password), created)
            for number, name, role, learner, active, has_password, created in rows
        ]


def add_account(connection: Connection, name: str, role: Role) -> int:
    """Within the caller's write transaction."""
    number = connection.next_number("accounts")
    connection.insert("accounts", ("seq", "role", "active", "created"), [(number, role, True, time.time())])
    _rename(connection, number, name)
    return number


def empty_account(connection: Connection, number: int) -> None:
    """Leave nothing that names the person, within the caller's write transaction."""
    connection.rows(f"UPDATE accounts SET {_EMPTY} WHERE seq = ?", (number,))
    sql = "UPDATE api_keys SET name = '', revoked = coalesce(revoked, ?) WHERE account = ?"
    connection.rows(sql, (time.time(), number))
    for table in ("tickets", "grants"):
        connection.rows(f"DELETE FROM {table} WHERE account = ?", (number,))


def folded(name: str) -> str:
    storable = name.replace("\0", "\ufffd").encode(errors="replace").decode()
    return unicodedata.normalize("NFKC", storable).casefold().strip()


def _as_name(name: str) -> str:
    name = name.strip()
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise StudypathError(f"An account's name needs from 1 to {LONGEST_NAME} printable characters.")
    return name


def _as_personal(role: str) -> Role:
    if role == "service":
        raise StudypathError("A service has no account. Create an API key with that role.")
    return as_role(role)


def _rename(connection: Connection, number: int, name: str) -> None:
    if connection.rows("SELECT 1 FROM accounts WHERE folded_name = ? AND seq <> ?", (folded(name), number)):
        raise Conflict(f"There is already an account named {name!r}.")
    connection.rows("UPDATE accounts SET name = ?, folded_name = ? WHERE seq = ?", (name, folded(name), number))


def _tie(transaction: Transaction, number: int, learner: str) -> None:
    tie = transaction.numbers("learners", [learner])[learner], number
    if transaction.connection.rows("SELECT 1 FROM accounts WHERE learner = ? AND seq <> ?", tie):
        raise Conflict(f"The learner {learner!r} already has an account.")
    transaction.connection.rows("UPDATE accounts SET learner = ? WHERE seq = ?", tie)


def _grant(connection: Connection, number: int, courses: tuple[str, ...]) -> None:
    keys = [(course,) for course in set(courses)]
    found: dict[str, int] = dict(connection.find("resources", ("id", "seq"), ("id",), keys))
    if unknown := [course for course in courses if course not in found]:
        raise NotFound(f"There is no course with the id {unknown[0]!r}.")
    connection.rows("DELETE FROM grants WHERE account = ?", (number,))
    rows = [(seq, number, course) for seq, course in enumerate(found.values(), connection.next_number("grants"))]
    connection.insert("grants", ("seq", "account", "resource"), rows)


def _keep_an_administrator(connection: Connection, leaving: int) -> None:
    if connection.rows("SELECT seq FROM accounts WHERE role = 'admin' AND active") == [(leaving,)]:
        raise Conflict("This is the only administrator. Make another one first.")
