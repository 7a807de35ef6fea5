"""Runs a command and measures it from outside, on Linux or macOS.

A child's peak memory starts from its parent's, so callers import no large library and hold no data.
"""

import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

REPOSITORY = Path(__file__).resolve().parent.parent

_DROPPED = ("PYTHONDONTWRITEBYTECODE", "STUDYPATH_DATABASE", "STUDYPATH_SCHEDULER", "STUDYPATH_WORKSPACE")
"""An installed package has bytecode, and a benchmark must never reach the caller's own workspace."""
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Run(NamedTuple):
    seconds: float
    peak_bytes: int
    """Resident memory of the largest process, where the command starts several."""
    output: str


def run(*command: str | Path, **variables: str) -> Run:
    """Exits with the command's errors if it fails."""
    environment = {name: value for name, value in os.environ.items() if name not in _DROPPED} | variables
    with TemporaryFile("w+", encoding="utf-8") as output, TemporaryFile("w+", encoding="utf-8") as errors:
        started = time.perf_counter()
        with subprocess.Popen(command, stdout=output, stderr=errors, cwd=REPOSITORY, env=environment) as child:
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - started
            child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if child.returncode:
            sys.exit(f"{errors.read()}\n{shlex.join(map(str, command))} ended with status {child.returncode}.")
        return Run(seconds, usage.ru_maxrss * _RSS_UNIT, output.read())
