"""What learners may ask for: their data, its erasure, and lists that are not personal."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from studypath.data.records import OPTS_OUT, Statement
from studypath.engine.standing import Standing
from studypath.errors import StudypathError
from studypath.platform.audit import AuditLog
from studypath.platform.erasure.erasing import HOLD, Erasure, erase, numbers_of
from studypath.platform.erasure.ledger import save_ledger
from studypath.platform.errors import NotFound
from studypath.platform.identity import Identity
from studypath.platform.personal import PersonalData, personal_data
from studypath.platform.retention import Retention
from studypath.progress import Progress, silent
from studypath.serving.arguments import Id, Names, as_id, as_ids
from studypath.store import Store, statements
from studypath.store.aliases import LEARNER_NUMBER
from studypath.store.database import Connection
from studypath.store.suppressions import LEARNER, Suppressions
from studypath.store.transaction import write_transaction

ERASURE = "erasure"

_ASK = "INSERT INTO requests VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
_REQUESTS = "SELECT id, kind, time FROM requests JOIN learners ON learners.seq = learner ORDER BY requests.seq"
_ERASURES = "SELECT seq, time, scrubbed, readmitted FROM erasures ORDER BY seq DESC LIMIT ? OFFSET ?"
_CHOICE = f"FROM statements WHERE learner = {LEARNER_NUMBER} AND stance = '{OPTS_OUT}'"


@dataclass(frozen=True)
class OpenRequest:
    learner: str
    kind: str
    """`hold` or `erasure`."""
    time: float


@dataclass(frozen=True)
class PastErasure:
    number: int
    time: float
    finished: bool
    """False if it was interrupted before the database's files were rewritten."""
    readmitted: bool


@dataclass(frozen=True)
class Choices:
    personalised: bool
    erasure_requested: bool
    held: bool
    """A hold keeps their data from being erased or expiring."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class Rights:
    """A learner may be named by any of their ids. What is done goes in the audit log, in the name of `who`."""

    def __init__(self, store: Store, standing: Callable[[str], Standing], who: Identity | None = None) -> None:
        self._store, self._database, self._standing, self._who = store, store.database, standing, who
        self._audit = AuditLog(store.database)
        self.retention = Retention(store, who)

    def export(self, learner: Id) -> PersonalData:
        learner = as_id(learner)
        self._store.drain(learner)
        with self._database.connection() as connection:
            _number(connection, learner)
        if self._who is None or self._who.learner != learner:
            self._audit.add(self._who, "learner.export", learner=learner)
        return personal_data(self._store, self._standing(learner))

    def erase(self, learners: Names, *, unknown_too: bool = False, progress: Progress = silent) -> Erasure:
        """All of them, or on a refusal none. With `unknown_too`, ids that are not here are kept from ever arriving."""
        if not (ids := as_ids(learners)):
            raise StudypathError("Name at least one learner to erase.")
        erasure = erase(self._store, ids, unknown_too, progress)
        self._audit.add(self._who, "learner.erase", learners=len(erasure.numbers), erasure=erasure.numbers[0])
        return erasure

    def readmit(self, learner: Id) -> None:
        """For an erased learner who chooses to come back. Events from before their erasure still stay out."""
        learner = as_id(learner)
        with self._database.transaction(write=True) as connection:
            if not (number := Suppressions(connection).barred(LEARNER, [learner]).get(learner)):
                raise NotFound(f"No erased learner had the id {learner!r}, or they have been readmitted already.")
            connection.rows("UPDATE erasures SET readmitted = TRUE WHERE seq = ?", (number,))
            save_ledger(connection, self._store.folder)
        self._audit.add(self._who, "learner.readmit", erasure=number)

    def hold(self, learner: Id, held: bool = True) -> Choices:
        """While a request for their records is pending, nothing of theirs is erased or expires."""
        return self._request(as_id(learner), HOLD, held, "learner.hold" if held else "learner.release")

    def request_erasure(self, learner: Id, asked: bool = True) -> Choices:
        """An administrator decides, since an institution may have to keep its records."""
        return self._request(as_id(learner), ERASURE, asked, "learner.request" if asked else "learner.withdraw")

    def personalise(self, learner: Id, personalised: bool = True) -> Choices:
        """With False they get the list that a newcomer would, and nothing is learned from them."""
        learner = as_id(learner)
        with write_transaction(self._database) as transaction:
            connection = transaction.connection
            if personalised:
                connection.rows(f"DELETE {_CHOICE}", (learner,))
            elif not connection.rows(f"SELECT 1 {_CHOICE}", (learner,)):
                statements.add(transaction, [Statement(learner, OPTS_OUT, "", time.time())])
                connection.rows(f"DELETE FROM impressions WHERE learner = {LEARNER_NUMBER}", (learner,))
        self._audit.add(self._who, "learner.opt_in" if personalised else "learner.opt_out", learner=learner)
        return self.choices(learner)

    def choices(self, learner: Id) -> Choices:
        learner = as_id(learner)
        with self._database.connection() as connection:
            kinds = connection.rows(f"SELECT kind FROM requests WHERE learner = {LEARNER_NUMBER}", (learner,))
            return Choices(
                not connection.rows(f"SELECT 1 {_CHOICE}", (learner,)), (ERASURE,) in kinds, (HOLD,) in kinds
            )

    def requests(self) -> list[OpenRequest]:
        """Holds and requests to be erased, oldest first."""
        with self._database.connection() as connection:
            return [OpenRequest(*row) for row in connection.rows(_REQUESTS)]

    def erasures(self, limit: int = 100, offset: int = 0) -> list[PastErasure]:
        """The latest first."""
        with self._database.connection() as connection:
            rows = connection.rows(_ERASURES, (limit, offset))
        return [PastErasure(number, time, bool(scrubbed), bool(back)) for number, time, scrubbed, back in rows]

    def _request(self, learner: str, kind: str, pending: bool, action: str) -> Choices:
        with self._database.transaction(write=True) as connection:
            number = _number(connection, learner)
            if pending:
                connection.rows(_ASK, (connection.next_number("requests"), number, kind, time.time()))
            else:
                connection.rows("DELETE FROM requests WHERE learner = ? AND kind = ?", (number, kind))
        self._audit.add(self._who, action, learner=learner)
        return self.choices(learner)


def _number(connection: Connection, learner: str) -> int:
    if number := numbers_of(connection, [learner]).get(learner):
        return number
    raise NotFound(f"Nothing is held on the learner {learner!r}.")
