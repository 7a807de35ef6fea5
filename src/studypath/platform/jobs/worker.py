"""The process of one job: `python -m studypath.platform.jobs.worker FOLDER NUMBER`."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeVar

from studypath.errors import StudypathError
from studypath.platform.jobs.kinds import KINDS
from studypath.platform.jobs.queue import Jobs
from studypath.platform.jobs.records import Job, Records, State
from studypath.progress import Progress
from studypath.settings import database_url
from studypath.store import Store
from studypath.store.database import Locked

_Value = TypeVar("_Value")
_NICENESS, _LOCK_SECONDS, _BEAT_SECONDS = 15, 2, 0.2


def _run(store: Store, number: int) -> None:
    """Two servers may each start a process for one job. Only the first to hold the lane does the work."""
    jobs, records = Jobs(store), Records(store)
    job = jobs.get(number)
    with records.lock(KINDS[job.kind].lane) as turn:
        if turn.take(_LOCK_SECONDS) and _patiently(lambda: records.start(number)):
            outcome = _outcome(store, records, job)
            _patiently(lambda: records.end(number, "running", *outcome))
    jobs.tend()


def _outcome(store: Store, records: Records, job: Job) -> tuple[State, Any, str | None]:
    finished = threading.Event()
    threading.Thread(target=_die_if_cancelled, args=(records, job.number, finished), daemon=True).start()
    try:
        return "done", resolve_name(KINDS[job.kind].work)(store, _reporter(records, job.number), **job.arguments), None
    except StudypathError as error:
        return "failed", None, str(error).replace("\0", "").encode(errors="replace").decode()
    except Exception as error:
        logging.getLogger("studypath").exception("Job %d failed.", job.number)
        return "failed", None, f"It met a fault ({type(error).__name__}). The server's log has the details."
    finally:
        finished.set()


def _reporter(records: Records, number: int) -> Progress:
    last_stage, last_time = "", 0.0
    writing = threading.Lock()

    def report(stage: str, done: float) -> None:
        nonlocal last_stage, last_time
        if stage != last_stage or time.monotonic() - last_time > _BEAT_SECONDS:
            last_stage, last_time = stage, time.monotonic()
            with writing, suppress(OSError):
                records.report(number, stage, done)

    return report


def _die_if_cancelled(records: Records, number: int, finished: threading.Event) -> None:
    """An exception could not reach compiled code, nor the processes that the work has started."""
    while not finished.wait(_BEAT_SECONDS):
        if records.asked_to_cancel(number):
            if os.name == "posix" and os.getpgrp() == os.getpid():
                os.killpg(os.getpid(), signal.SIGKILL)
            os._exit(1)


def _patiently(write: Callable[[], _Value]) -> _Value:
    """An ingest may hold the write lock for longer than a writer usually waits."""
    while True:
        with suppress(Locked):
            return write()


def main(folder: str, number: str) -> None:
    if os.name == "posix":
        os.nice(_NICENESS)
    _run(Store(Path(folder), database_url(None)), int(number))


if __name__ == "__main__":
    main(*sys.argv[1:])
