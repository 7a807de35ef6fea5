"""Passes, with which a browser that keeps no cookie follows a link. Each works once, on whichever server gets it."""

import hmac
import time
from pathlib import Path

from studypath.platform.lti.sessions import Session
from studypath.platform.secrets import new_token

_SECONDS = 20
_CLOCK_TOLERANCE = 60


def new_pass(session: Session) -> str:
    """It follows the handle in an address."""
    stamp = f"{int(time.time()) + _SECONDS}.{new_token()[:12]}"
    return f".{stamp}.{_seal(session, stamp)}"


class Passes:
    """A spent pass is an empty file in the workspace, since a row would make each link wait for an ingest to end."""

    def __init__(self, workspace: Path) -> None:
        self._folder = workspace / "passes"

    def spend(self, session: Session, stamp: str, seal: str) -> bool:
        if _expiry(stamp) <= time.time() or not hmac.compare_digest(seal, _seal(session, stamp)):
            return False
        self._folder.mkdir(exist_ok=True)
        try:
            (self._folder / f"{_expiry(stamp)}.{seal}").touch(exist_ok=False)
        except FileExistsError:
            return False
        return True

    def sweep(self) -> None:
        for spent in self._folder.glob("[0-9]*.*"):
            if _expiry(spent.name) < time.time() - _CLOCK_TOLERANCE:
                spent.unlink(missing_ok=True)


def _expiry(stamp: str) -> int:
    return int(stamp.partition(".")[0])


def _seal(session: Session, stamp: str) -> str:
    return hmac.digest(session.token.encode(), stamp.encode(), "sha256").hex()[:32]
