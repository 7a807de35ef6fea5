"""A real Dask scheduler and workers, each a process of its own that listens on 127.0.0.1 alone."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.process import REPOSITORY

# Even with no dashboard, Dask serves HTTP, and by default on every interface.
_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
_START_SECONDS = 120


class Loopback:
    def __init__(self, folder: Path) -> None:
        self._folder, self.address = folder, ""
        self.processes: list[subprocess.Popen] = []
        """The scheduler, then every worker that was started."""

    def start_scheduler(self) -> None:
        details = self._folder / "scheduler.json"
        self._start("scheduler", ["--port", "0", "--scheduler-file", details], "Scheduler at:")
        while not self.address:
            with suppress(OSError, ValueError):
                self.address = json.loads(details.read_text())["address"]
            time.sleep(0.02)

    def start_worker(self, core: int | None = None, **variables: str) -> subprocess.Popen:
        """With one thread, and no nanny to bring it back."""
        options = [self.address, "--nthreads", "1", "--no-nanny"]
        return self._start("worker", options, "Registered to:", core, **variables)

    def _start(self, role: str, options: list, ready: str, core: int | None = None, **variables: str):
        log = self._folder / f"{role}-{len(self.processes)}.log"
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *options, *_LOOPBACK]
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self._folder)} | variables
        with log.open("w") as output:
            process = subprocess.Popen(command, stdout=output, stderr=output, cwd=REPOSITORY, env=environment)
        self.processes.append(process)
        if core is not None:
            os.sched_setaffinity(process.pid, {core})
        deadline = time.monotonic() + _START_SECONDS
        while ready not in log.read_text():
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The {role} did not start:\n{log.read_text()}")
            time.sleep(0.05)
        return process


@contextmanager
def loopback(folder: Path) -> Iterator[Loopback]:
    """A scheduler with no workers yet. The logs go in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    cluster = Loopback(folder)
    try:
        cluster.start_scheduler()
        yield cluster
    finally:
        for process in reversed(cluster.processes):
            process.kill()
            process.wait()
