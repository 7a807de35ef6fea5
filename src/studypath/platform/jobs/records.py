"""What is kept of a job: a row, and while it lasts a few files.

Progress and requests to cancel are files, because an ingest holds the database's one write lock until it ends.
"""

import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from studypath.platform.jobs.kinds import KINDS
from studypath.store import Store
from studypath.store.database import Row
from studypath.store.turns import Turn

State = Literal["queued", "running", "done", "failed", "cancelled"]

_SELECT = "SELECT seq, kind, state, account, arguments, result, error, created, started, finished FROM jobs"


@dataclass(frozen=True)
class Job:
    number: int
    kind: str
    state: State
    account: int | None
    """Who asked for it. None for the schedule, or a key that has no account."""
    arguments: dict[str, Any]
    result: Any
    error: str | None
    created: float
    started: float | None
    finished: float | None
    title: str
    stage: str | None
    """What it is doing now."""
    progress: float
    """From 0 to 1."""

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class Records:
    def __init__(self, store: Store) -> None:
        self._database, self._folder = store.database, store.folder / "jobs"

    def where(self, condition: str, *values: object) -> list[Job]:
        with self._database.connection() as connection:
            return [self._job(*row) for row in connection.rows(f"{_SELECT} WHERE {condition}", values)]

    def start(self, number: int) -> bool:
        sql = "UPDATE jobs SET state = 'running', started = ? WHERE seq = ? AND state = 'queued' RETURNING seq"
        with self._database.transaction(write=True) as connection:
            return bool(connection.rows(sql, (time.time(), number)))

    def end(self, number: int, was: State, state: State, result: Any = None, error: str | None = None) -> None:
        """Nothing happens unless the job is still as it `was`."""
        sql = "UPDATE jobs SET state = ?, result = ?, error = ?, finished = ? WHERE seq = ? AND state = ? RETURNING seq"
        with self._database.transaction(write=True) as connection:
            ended = connection.rows(sql, (state, json.dumps(result), error, time.time(), number, was))
        for file in self._folder.glob(f"{number}.*") if ended else ():
            file.unlink(missing_ok=True)

    def lock(self, lane: str) -> Turn:
        """Held by the process of the lane's running job, on whichever machine."""
        return Turn(self._database, self._folder.parent, f"{self._folder.name}/{lane}.lock")

    def report(self, number: int, stage: str, done: float) -> None:
        draft = self._made(f"{number}.draft")
        draft.write_text(json.dumps([stage, float(done)]))
        draft.replace(self._folder / f"{number}.progress")

    def ask_to_cancel(self, number: int) -> None:
        self._made(f"{number}.cancel").touch()

    def asked_to_cancel(self, number: int) -> bool:
        return (self._folder / f"{number}.cancel").exists()

    def _made(self, name: str) -> Path:
        self._folder.mkdir(exist_ok=True)
        return self._folder / name

    def _job(self, number: int, kind: str, state: State, account: int | None, *rest: Any) -> Job:
        arguments, result, *rest_of_row = rest
        stage, done = self._progress(number) if state == "running" else (None, float(state == "done"))
        title = KINDS[kind].title if kind in KINDS else kind
        row: Row = number, kind, state, account, json.loads(arguments), json.loads(result or "null"), *rest_of_row
        return Job(*row, title=title, stage=stage, progress=done)  # type: ignore[misc]

    def _progress(self, number: int) -> tuple[str, float]:
        try:
            stage, done = json.loads((self._folder / f"{number}.progress").read_text())
        except (OSError, ValueError):
            stage, done = "Starting", 0.0
        return "Stopping" if self.asked_to_cancel(number) else stage, done
