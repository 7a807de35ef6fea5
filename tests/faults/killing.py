"""Runs work on fresh copies of a workspace, and kills it at seeded steps."""

import os
import pickle
import random
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

from studypath import Workspace

KILLS = 40
"""For each of five kinds of work on each database."""

_TURNING_POINTS = ("COMMIT", "VACUUM", "os.rename", "fsync")
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"), "1")


class Place(NamedTuple):
    folder: Path
    url: str | None

    def open(self):
        return Workspace(self.folder, self.url or "")


@contextmanager
def running_nursery():
    environment = os.environ | _ONE_THREAD | {"PYTHONHASHSEED": "0"}
    command, root = [sys.executable, "-m", "tests.faults.nursery"], Path(__file__).parents[2]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=root, env=environment) as process:
        yield process


class Killer:
    """`origin` is the workspace that each run starts from, in a folder whose other files are copied along."""

    def __init__(self, nursery, origin, server):
        self._nursery, self.origin, self._server = nursery, origin, server
        self._steps = []

    @contextmanager
    def finished(self, work):
        """A copy on which the work has run to its end. Its steps are those that `killed` chooses from."""
        with self._copy() as place:
            status, told = self._run(work, place, None)
            assert status == 0 and told["acknowledged"]
            (self._steps,) = told["steps"]
            yield place

    def killed(self, work, check, kills=KILLS):
        """Calls `check` with each copy and what was acknowledged there. Gives the set of what it returned."""
        outcomes = set()
        for step in self._chosen(work, kills):
            with self._copy() as place:
                status, told = self._run(work, place, step)
                assert (status, told.get("died at")) == (-signal.SIGKILL, [self._steps[step]]), "steps must repeat"
                try:
                    outcomes.add(check(place, told.get("acknowledged", [])))
                except Exception as error:
                    error.add_note(
                        f"Killed at step {step} of {len(self._steps)}, after {self._steps[: step + 1][-5:]}."
                    )
                    raise
        return outcomes

    def _chosen(self, seed, kills):
        """Half lie just before or after a step that makes something durable, which chance alone would mostly miss."""
        rng, steps = random.Random(seed), self._steps
        turning = [step for step in range(1, len(steps)) if {steps[step - 1], steps[step]} & set(_TURNING_POINTS)]
        chosen = {len(steps) - 1, *rng.sample(turning, min(kills // 2, len(turning)))}
        others = [step for step in range(len(steps)) if step not in chosen]
        return sorted([*chosen, *rng.sample(others, kills - len(chosen))])

    @contextmanager
    def _copy(self):
        home = self.origin.folder.parent
        copy = shutil.copytree(home, home.with_name("copy"))
        try:
            with self._server.copy_of(self.origin.url) if self.origin.url else nullcontext() as url:
                yield Place(copy / self.origin.folder.name, url)
        finally:
            shutil.rmtree(copy)

    def _run(self, work, place, fatal):
        pickle.dump((work, *place, fatal), self._nursery.stdin)
        self._nursery.stdin.flush()
        status, told = pickle.load(self._nursery.stdout)
        assert "error" not in told, told["error"][0]
        return status, told
