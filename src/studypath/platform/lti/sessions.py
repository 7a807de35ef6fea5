"""The session that a launch opens. Each launch has its own, with the role and the course of that launch alone."""

import json
import time
from dataclasses import dataclass

from studypath.platform.identity import Identity
from studypath.platform.lti.messages import LinkingSettings
from studypath.platform.lti.platforms import Platform, platform_of
from studypath.platform.lti.shapes import Shape
from studypath.platform.secrets import digest, new_token
from studypath.store.aliases import LEARNER_NUMBER
from studypath.store.database import Database

SESSION_SECONDS = 8 * 3600

_FIND = """
    SELECT details, account, learners.id, lti_platforms.seq, site, settings
    FROM lti_sessions JOIN lti_platforms ON lti_platforms.seq = platform
    LEFT JOIN accounts ON accounts.seq = account LEFT JOIN learners ON learners.seq = lti_sessions.learner
    WHERE digest = ? AND expires > ?
    AND (account IS NULL OR active) AND (lti_sessions.learner IS NULL OR lti_sessions.learner = accounts.learner)
"""
_ADD = f"INSERT INTO lti_sessions VALUES (?, ?, ?, ?, {LEARNER_NUMBER}, ?, ?)"


class Visit(Shape):
    teaches: bool
    course: str | None
    deployment: str
    linking: LinkingSettings | None
    storage: str | None
    """Where the browser keeps no cookie of ours: the platform's frame that keeps values for us instead."""

    @property
    def cookies(self) -> bool:
        return self.storage is None


@dataclass(frozen=True)
class Session:
    handle: str
    """It names the session in addresses, and proves nothing."""
    token: str
    """The secret. It takes both the handle and the database to work it out."""
    platform: Platform
    account: int | None
    learner: str | None
    visit: Visit

    @property
    def who(self) -> Identity:
        name = f"From {self.platform.name}" if self.account else "Guest"
        if not self.visit.teaches:
            return Identity("learner", name, self.account, learner=self.learner)
        return Identity("teacher", name, self.account, courses=frozenset(filter(None, [self.visit.course])))


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def start(self, platform: Platform, account: int | None, learner: str | None, visit: Visit) -> Session:
        handle, salt, now = new_token()[:22], new_token(), time.time()
        details = json.dumps(visit.model_dump() | {"salt": salt})
        with self._database.transaction(write=True) as connection:
            connection.rows("DELETE FROM lti_sessions WHERE expires < ?", (now,))
            number, expires = connection.next_number("lti_sessions"), now + SESSION_SECONDS
            connection.rows(_ADD, (number, digest(handle), platform.number, account, learner, details, expires))
        return Session(handle, digest(salt + handle), platform, account, learner, visit)

    def find(self, handle: str) -> Session | None:
        with self._database.connection() as connection:
            rows = connection.rows(_FIND, (digest(handle), time.time()))
        if not rows:
            return None
        details, (account, learner) = json.loads(rows[0][0]), rows[0][1:3]
        token = digest(details["salt"] + handle)
        return Session(handle, token, platform_of(rows[0][3:]), account, learner, Visit.model_validate(details))

    def end(self, handle: str) -> None:
        with self._database.transaction(write=True) as connection:
            connection.rows("DELETE FROM lti_sessions WHERE digest = ?", (digest(handle),))
