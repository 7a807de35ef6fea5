"""Runs queries in worker processes, which stay alive so that the next query finds its graph loaded."""

import json
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from studypath.errors import StudypathError
from studypath.search.sparql.results import Solutions

LONGEST_QUERY = 20_000
_MOST_WORKERS = 3


class Limits(NamedTuple):
    seconds: float = 10
    megabytes: int = 1024
    """Beyond what the graph itself takes."""
    rows: int = 10_000
    characters: int = 10_000_000


class Endpoint:
    def __init__(self, limits: Limits = Limits()) -> None:  # noqa: B008
        self._limits = limits
        self._idle: list[_Worker] = []
        self._lock, self._turns = threading.Lock(), threading.Semaphore(_MOST_WORKERS)

    def run(self, query: str, key: str, graph: Callable[[], Path]) -> Solutions:
        """`graph` gives the file of sections that `key` stands for. It is called only if no worker holds that."""
        if len(query) > LONGEST_QUERY:
            raise StudypathError(f"The query has {len(query):,} characters, and the limit is {LONGEST_QUERY:,}.")
        with self._turns:
            worker = self._idle_one(key) or _Worker(key, graph(), self._limits)
            reply = worker.ask(query)
            with self._lock:
                self._idle.append(worker)
                while len(self._idle) > _MOST_WORKERS:
                    self._idle.pop(0).stop()
        if "error" in reply:
            raise StudypathError(reply["error"])
        return Solutions(**reply)

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().stop()

    def _idle_one(self, key: str) -> "_Worker | None":
        with self._lock:
            found = [place for place, worker in enumerate(self._idle) if worker.key == key and worker.alive]
            return self._idle.pop(found[-1]) if found else None


class _Worker:
    def __init__(self, key: str, graph: Path, limits: Limits) -> None:
        self.key, self._limits = key, limits
        # -P keeps the current folder out of the worker's imports.
        command = [
            sys.executable,
            "-P",
            "-m",
            "studypath.search.sparql.worker",
            str(graph),
            str(limits.megabytes << 20),
        ]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.stop = weakref.finalize(self, _stop, self._process)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, query: str) -> dict[str, Any]:
        process, limits = self._process, self._limits
        assert process.stdin and process.stdout and process.stderr
        with suppress(OSError):
            process.stdin.write(json.dumps([query, limits.seconds, limits.rows, limits.characters]).encode() + b"\n")
            process.stdin.flush()
        if (line := process.stdout.readline()).endswith(b"\n"):
            return json.loads(line)
        last_words = process.stderr.read().decode(errors="replace")
        self.stop()
        raise StudypathError(_cause(last_words, limits))


def _cause(last_words: str, limits: Limits) -> str:
    advice = "Narrow its patterns, or join them by shared variables."
    if "Timeout" in last_words:
        return f"The query was stopped at the limit of {limits.seconds:g} seconds. {advice}"
    if "memory" in last_words.lower():
        return f"The query was stopped at the limit of {limits.megabytes:,} MB of memory. {advice}"
    if last_words.strip():
        return f"The SPARQL engine stopped: {last_words.strip().splitlines()[-1][:200]}"
    return "The SPARQL engine stopped. The query may be nested too deeply."


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:
        process.kill()
