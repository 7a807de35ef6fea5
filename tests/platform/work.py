"""Kinds of job for the tests. Their processes run this module in place of the worker's, to learn of them."""

import os
import sys
import time
from pathlib import Path

from studypath.errors import StudypathError
from studypath.platform.jobs.kinds import KINDS, Kind

HELD = Kind("Held", "tests.platform.work:held", "build")


def held(store, progress, until, fault=None):
    """Writes, as an ingest does, and holds the write lock until a file appears."""
    with store.database.transaction(write=True) as connection:
        connection.rows("UPDATE head SET revision = revision + 1")
        progress(f"Process {os.getpid()}", 0.5)
        deadline = time.monotonic() + 60
        while not Path(until).exists() and time.monotonic() < deadline:
            time.sleep(0.02)
    if fault:
        raise {"own": StudypathError("The table is empty."), "other": KeyError("learner-7")}[fault]
    return {"niceness": os.nice(0)}


def awaited(jobs, number):
    """The job once it has ended. It is tended meanwhile, as a server would."""
    while (job := jobs.get(number)).active:
        jobs.tend()
        time.sleep(0.1)
    return job


if __name__ == "__main__":
    from studypath.platform.jobs import queue, worker

    KINDS["held"], queue.WORKER = HELD, "tests.platform.work"
    worker.main(*sys.argv[1:])
