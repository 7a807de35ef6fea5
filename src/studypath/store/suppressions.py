"""Keyed hashes of the ids that erased learners went by, which keep them from being stored again."""

import math
import secrets
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from typing import NamedTuple

from studypath.errors import StudypathError
from studypath.store.database import Connection, Row

LEARNER, LAUNCH, EVENT = "learner", "launch", "event"
"""The kinds of id: a learner's own or an alias, a platform's for a person, and that of an event which named them."""

_ADD = "INSERT INTO suppressions VALUES (?, ?, ?) ON CONFLICT (digest) DO UPDATE SET erasure = excluded.erasure"


def keyed_digest(secret: str, kind: str, id: str) -> str:
    text = id.encode(errors="surrogatepass")
    return blake2b(text, digest_size=16, key=secret.encode(), person=kind.encode()).hexdigest()


class Suppressed(NamedTuple):
    erasure: int
    until: float
    """Activity from before this time stays out. It is infinite unless the learner has been readmitted."""


class Suppressions:
    """It is false, and costs one small query, where nobody has ever been erased."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._secret: str | None = connection.value("SELECT max(secret) FROM suppression_keys")

    def __bool__(self) -> bool:
        return self._secret is not None

    def find(self, kind: str, ids: Iterable[str]) -> dict[str, Suppressed]:
        if not self or not self._connection.rows("SELECT 1 FROM suppressions WHERE kind = ? LIMIT 1", (kind,)):
            return {}
        wanted = {keyed_digest(self._secret or "", kind, id): id for id in ids}
        found = self._connection.find("suppressions", ("digest", "erasure"), ("digest",), [(key,) for key in wanted])
        numbers = [(number,) for number in {number for _, number in found}]
        erasures = self._connection.find("erasures", ("seq", "time", "readmitted"), ("seq",), numbers)
        until = {number: time if readmitted else math.inf for number, time, readmitted in erasures}
        return {wanted[digest]: Suppressed(number, until[number]) for digest, number in found}

    def barred(self, kind: str, ids: Iterable[str]) -> dict[str, int]:
        """The erasure of each of the ids whose learner has not been readmitted."""
        return {id: one.erasure for id, one in self.find(kind, ids).items() if one.until == math.inf}

    def refuse(self, learners: Iterable[str]) -> None:
        if self.barred(LEARNER, learners):
            raise StudypathError(
                "That learner has been erased, so nothing is stored for them. If they have chosen to come back, an "
                "administrator can readmit them."
            )

    def add(self, kind: str, erasures: Mapping[str, int]) -> None:
        """Within a write transaction."""
        secret = self._secret or secrets.token_hex(32)
        self.adopt(secret, [(keyed_digest(secret, kind, id), kind, number) for id, number in erasures.items()])

    def adopt(self, secret: str, rows: Sequence[Row]) -> None:
        """Each row is a digest, its kind and its erasure. Those of another secret than ours would match nothing."""
        if self._secret is None:
            self._secret = secret
            self._connection.insert("suppression_keys", ("seq", "secret"), [(1, secret)])
        if secret == self._secret:
            self._connection.execute_many(_ADD, rows)
