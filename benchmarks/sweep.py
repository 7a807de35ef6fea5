"""Times every feature through Python, the command line, REST and the pages: the first call, and the median of the rest.

It works on a copy of a built workspace, or else builds an invented platform. Python and the server each get a new
process. The first case is the busiest learner and the largest course, and the others are random.
"""

import argparse
import json
import random
import re
import shlex
import shutil
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from multiprocessing import get_context
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import quote

import numpy as np
import psutil

from benchmarks.report import print_heading, print_table
from benchmarks.sweep_features import PHASES, Case, Feature
from studypath import StudypathError, Workspace

INTERFACES = {"python": "Python", "command": "Command line", "rest": "REST", "page": "Page"}
_PROCESSES = ("python",), ("command",), ("page", "rest")
_CASES, _SECONDS_A_CELL = 8, 0.5
_FEATURES = {feature.name: feature for phase in PHASES for feature in phase}
_OPENING = "Open, or start the server"
_BUSIEST = """
    SELECT id FROM learners WHERE seq = (SELECT learner FROM events GROUP BY learner ORDER BY count(*) DESC LIMIT 1)
"""

Cell = tuple[str, str]
"""A feature's name and an interface."""


@dataclass(frozen=True)
class Sweep:
    folder: Path
    cases: dict[str, list[Case]]
    """By interface, so that each hides and erases something of its own."""
    keys: dict[str, str]
    """For "teacher", "admin" and each case's learner."""
    processor: bool
    patience: float

    def clock(self) -> float:
        if not self.processor:
            return time.perf_counter()
        own = psutil.Process()
        workers = sum(sum(child.cpu_times()[:2]) for child in own.children())
        return time.process_time() + sum(own.cpu_times()[2:4]) + workers


def prepared(school: Workspace, folder: Path) -> tuple[dict[str, list[Case]], dict[str, str]]:
    rng, standing = random.Random(0), school._standing()
    catalogue, curriculum = standing.catalogue, standing.curriculum
    with school._store.database.connection() as connection:
        everyone = [id for (id,) in connection.rows("SELECT id FROM learners ORDER BY seq")]
        busiest = connection.value(_BUSIEST)
    teaching = (standing.visible & (curriculum.taught.lengths > 0)).nonzero()[0].tolist()
    courses = (standing.visible & catalogue.courses).nonzero()[0].tolist() or teaching
    largest = max(courses, key=catalogue.parts.lengths.__getitem__)

    def case(first: bool) -> Case:
        learner, lesson = busiest if first else rng.choice(everyone), rng.choice(teaching)
        concept = rng.choice(list(curriculum.taught.row(lesson)))
        name = re.sub(r"""['"\\]""", "", curriculum.names[concept])
        slip = name[:-1] + name[-2] if len(name) > 4 else name
        ids = catalogue.ids[lesson], catalogue.ids[largest if first else rng.choice(courses)]
        return Case(learner, *ids, curriculum.concepts[concept], name, slip, rng.choice(everyone), "", str(folder))

    cases = {interface: [case(number == 0) for number in range(_CASES)] for interface in INTERFACES}
    served, accounts = [*cases["rest"], *cases["page"]], school.accounts
    used = np.concatenate([school._standing(one.learner).history.steps.resource[:1] for one in served])
    begun = [*used[catalogue.courses[used]], *catalogue.wholes.take(used).columns]
    taught = {one.course for one in served} | {catalogue.ids[course] for course in begun}
    holders = {
        "teacher": accounts.create(_word(), "teacher", courses=taught),
        "admin": accounts.create(_word(), "admin"),
    }
    for learner in {one.learner for one in served}:
        holders[learner] = accounts.of_learner(learner) or accounts.create(_word(), "learner", learner)
    return cases, {name: accounts.keys.create(_word(), account=one.number)[1] for name, one in holders.items()}


def _word() -> str:
    return f"timed{uuid.uuid4().hex[:8]}"


def _filled(template: str, case: Case, escape: Callable[[str], str] = str) -> str:
    return template.format(**{name: escape(value) for name, value in case._asdict().items()})


class Caller:
    """Makes the calls of one process."""

    def __init__(self, sweep: Sweep, interface: str, stack: ExitStack) -> None:
        self.sweep = sweep
        if interface == "command":
            self.command("--help", sweep.cases[interface][0])
            return
        self.school = stack.enter_context(Workspace(sweep.folder))
        self.school.recommend()
        if interface != "python":
            from fastapi.testclient import TestClient

            from studypath.web.app import create_app
            from studypath.web.site import Options
            from studypath.web.warming import kept_warm

            app = create_app(self.school, Options(requests_per_second=1e9))
            stack.enter_context(kept_warm(app.state.site))
            self.client = stack.enter_context(TestClient(app, "http://127.0.0.1", follow_redirects=False))

    def call(self, feature: Feature, interface: str, case: Case) -> None:
        how = getattr(feature, interface)
        if interface == "python":
            how(self.school, case)
        elif interface == "command":
            for command in how.split(" && "):
                self.command(f"{command} --workspace {shlex.quote(str(self.sweep.folder))}", case)
        else:
            key = self.sweep.keys[case.learner if feature.role == "learner" else feature.role]
            for request in how.split(" && "):
                self.request("/api/v1" * (interface == "rest"), request, case, key)

    def command(self, command: str, case: Case) -> None:
        arguments = [sys.executable, "-m", "studypath", *(_filled(word, case) for word in shlex.split(command))]
        if (ended := subprocess.run(arguments, input="", capture_output=True, text=True, check=False)).returncode:
            raise StudypathError(ended.stderr)

    def request(self, root: str, request: str, case: Case, key: str) -> None:
        method, address, *body = request.split(" ", 2)
        content = json.loads(_filled(body[0], case)) if body else None
        headers = {"Authorization": f"Bearer {key}"}
        answer = self.client.request(method, root + _filled(address, case, quote), json=content, headers=headers)
        if answer.is_error:
            raise StudypathError(f"{answer.status_code} {answer.text[:100]!r}")


def _work(sweep: Sweep, cells: list[Cell], parent: Connection) -> None:
    """Sends the seconds that opening took, and then for each cell those of each call, and None."""
    with ExitStack() as stack:
        began = sweep.clock()
        caller = Caller(sweep, cells[0][1], stack)
        parent.send(sweep.clock() - began)
        for name, interface in cells:
            spent = []
            for case in sweep.cases[interface]:
                began = sweep.clock()
                try:
                    caller.call(_FEATURES[name], interface, case._replace(fresh=_word()))
                except StudypathError as error:
                    print(f"{name}, {interface}: {error}", file=sys.stderr)
                    continue
                spent.append(sweep.clock() - began)
                parent.send(spent[-1])
                if sum(spent[1:]) > _SECONDS_A_CELL or spent[0] > sweep.patience / 4:
                    break
            parent.send(None)


def _run(sweep: Sweep, cells: list[Cell], times: dict[Cell, list[float]]) -> None:
    """Takes from `cells` those that one process gets through. A call that outlasts the patience ends the process."""
    context = get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    worker = context.Process(target=_work, args=(sweep, list(cells), sender))
    worker.start()
    sender.close()
    try:
        times.setdefault((_OPENING, cells[0][1]), [receiver.recv()])
        while cells:
            spent = times[cells.pop(0)] = []
            while (answered := receiver.poll(sweep.patience)) and (seconds := receiver.recv()) is not None:
                spent.append(seconds)
            if not answered:
                spent.append(float("inf"))
                return
        worker.join(sweep.patience)
    except EOFError:
        sys.exit("A process of the sweep failed.")
    finally:
        with suppress(psutil.NoSuchProcess):
            for process in [*(started := psutil.Process(worker.pid)).children(recursive=True), started]:
                process.kill()
        worker.join()


def rows(sweep: Sweep, pattern: str, through: list[str]) -> Iterator[list[str]]:
    for phase, features in enumerate(PHASES):
        chosen = [feature for feature in features if re.search(pattern, feature.name, re.IGNORECASE)]
        times: dict[Cell, list[float]] = {}
        for interfaces in _PROCESSES:
            cells = [(one.name, way) for way in interfaces if way in through for one in chosen if getattr(one, way)]
            while cells:
                _run(sweep, cells, times)
        for name in [_OPENING] * (phase == 0) + [feature.name for feature in chosen]:
            if any(shown := [_shown(times.get((name, interface)), sweep.patience) for interface in through]):
                yield [name, *shown]


def _shown(seconds: list[float] | None, patience: float) -> str:
    if not seconds:
        return "" if seconds is None else "refused"
    figures = [seconds[0], median(seconds[1:])] if len(seconds) > 1 else seconds
    return " / ".join(f"over {patience:g} s" if one == float("inf") else f"{1000 * one:,.0f}" for one in figures)


def _build(folder: Path, scale: float) -> None:
    from benchmarks.national_data import write

    write(folder.parent, scale)
    with Workspace(folder) as school:
        school.ingest(folder.parent / "export")
        school.build()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path, nargs="?", help="a built SQLite workspace")
    parser.add_argument("--scale", type=float, default=0.01, help="else of 30 million events (%(default)s)")
    parser.add_argument("--in-place", action="store_true", help="make no copy, and so edit and erase in the workspace")
    parser.add_argument("--only", default="", metavar="PATTERN", help="the features whose names match")
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--patience", type=float, default=10, help="the seconds that a call may take (%(default)s)")
    parser.add_argument("--processor", action="store_true", help="count processor time, as on a busy machine")
    options = parser.parse_args()
    print_heading("Every feature", None)
    with TemporaryDirectory(prefix="studypath-") as scratch:
        folder = Path(scratch, "workspace")
        if options.workspace is None:
            _build(folder, options.scale)
        else:
            folder = options.workspace if options.in_place else shutil.copytree(options.workspace, folder)
        with Workspace(folder) as school:
            sweep = Sweep(folder, *prepared(school, Path(scratch)), options.processor, options.patience)
        caption = f"Milliseconds {'of processor time' if options.processor else 'by the clock'}: first call / median."
        header = ["", *(INTERFACES[interface] for interface in options.through)]
        print_table(caption, header, rows(sweep, options.only, options.through))


if __name__ == "__main__":
    main()
