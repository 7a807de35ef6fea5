"""Asking for jobs, following them, and starting their processes."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from studypath.errors import StudypathError
from studypath.platform.audit import AuditLog
from studypath.platform.bounds import is_row_number
from studypath.platform.errors import Conflict, NotFound
from studypath.platform.identity import Identity
from studypath.platform.jobs.kinds import KINDS
from studypath.platform.jobs.records import Job, Records
from studypath.store import Store

WORKER = f"{__package__}.worker"
DIED = "Its process ended before the work did. The machine may have run out of memory, or been restarted."
NEVER_STARTED = "Its process could not be started. The server's log has the details."

_WAITING = """
    SELECT seq FROM jobs WHERE state = 'queued' AND kind = ? AND coalesce(account, 0) = ? AND arguments = ?
"""


class Jobs:
    """Where a method takes `who`, anyone but an administrator reaches only their own jobs."""

    def __init__(self, store: Store) -> None:
        self._store, self._records, self._audit = store, Records(store), AuditLog(store.database)
        self._launched: set[int] = set()
        self._tending = threading.Lock()

    def submit(self, kind: str, who: Identity | None = None, /, **arguments: Any) -> Job:
        """If the same person's same request is still waiting, that job is given instead of a second."""
        if kind not in KINDS:
            raise StudypathError(f"The kind of job must be one of {', '.join(KINDS)}, not {kind!r}.")
        account, given = who.account if who else None, json.dumps(arguments, sort_keys=True)
        with self._store.database.transaction(write=True) as connection:
            waiting = connection.rows(_WAITING, (kind, account or 0, given))
            number = waiting[0][0] if waiting else connection.next_number("jobs")
            if not waiting:
                row = number, kind, "queued", account, given, time.time()
                connection.insert("jobs", ("seq", "kind", "state", "account", "arguments", "created"), [row])
        if not waiting:
            self._audit.add(who, "job.start", kind, job=number)
        self.tend()
        return self.get(number)

    def get(self, number: int, who: Identity | None = None) -> Job:
        if is_row_number(number) and (found := self._records.where(f"seq = ? AND {_reached_by(who)}", number)):
            return found[0]
        raise NotFound(f"There is no job {number}.")

    def all(self, limit: int = 100, offset: int = 0, who: Identity | None = None, kind: str | None = None) -> list[Job]:
        """The latest first."""
        condition = f"{_reached_by(who)} AND kind = coalesce(?, kind) ORDER BY seq DESC LIMIT ? OFFSET ?"
        return self._records.where(condition, kind, limit, offset)

    def active(self) -> list[Job]:
        """Those that run or wait, oldest first."""
        return self._records.where("state IN ('queued', 'running') ORDER BY seq")

    def cancel(self, number: int, who: Identity | None = None) -> Job:
        """A running job takes a moment to stop."""
        job = self.get(number, who)
        if not job.active:
            raise Conflict(f"Job {number} has already ended.")
        self._records.ask_to_cancel(number)
        if job.state == "queued":
            self._records.end(number, "queued", "cancelled")
        self._audit.add(who, "job.cancel", job.kind, job=number)
        return self.get(number)

    def tend(self) -> None:
        """In each lane that no process holds, close the job that died there and start the next."""
        active = [job for job in self.active() if job.kind in KINDS]
        for lane in {KINDS[job.kind].lane for job in active}:
            jobs = [job for job in active if KINDS[job.kind].lane == lane]
            with self._tending, self._records.lock(lane) as turn:
                if not turn.take():
                    continue
                for job in jobs:
                    if job.state == "running":
                        self._close_dead(job.number)
                waiting = next((job for job in jobs if job.state == "queued"), None)
                if waiting and waiting.number not in self._launched:
                    self._launch(waiting.number)

    def _close_dead(self, number: int) -> None:
        if self._records.asked_to_cancel(number):
            self._records.end(number, "running", "cancelled")
        else:
            self._records.end(number, "running", "failed", error=DIED)

    def _launch(self, number: int) -> None:
        # The URL may hold a password, and a command line is seen by other users.
        environment = os.environ | {"STUDYPATH_DATABASE": self._store.url or ""}
        command = [sys.executable, "-P", "-m", WORKER, str(self._store.folder), str(number)]
        try:
            # In a session of its own it outlives a restart of the server, and can stop all that it has started.
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, env=environment, start_new_session=True
            )
        except OSError as error:
            self._records.end(number, "queued", "failed", error=f"Its process could not be started: {error.strerror}.")
            return
        self._launched.add(number)
        threading.Thread(target=self._follow, args=(number, process), daemon=True).start()

    def _follow(self, number: int, process: subprocess.Popen[bytes]) -> None:
        failed = process.wait()
        # The workspace may have been closed meanwhile. Whoever tends it next does this.
        with suppress(StudypathError):
            try:
                if failed and self.get(number).state == "queued":
                    self._records.end(number, "queued", "failed", error=NEVER_STARTED)
            finally:
                self._launched.discard(number)
            self.tend()


def _reached_by(who: Identity | None) -> str:
    return "TRUE" if who is None or who.role == "admin" else f"account = {who.account or 0:d}"
