"""Times a real server on `courses`: lists, batches of events, and pages. The load generator shares its cores."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.data import benchmarks_in, command_line
from benchmarks.load import Load, request, send
from benchmarks.report import milliseconds, print_heading, print_table
from benchmarks.scratch import scratch
from studypath import Workspace
from studypath.web.access import Access
from studypath.web.app import create_app
from studypath.web.routing import API, GuardedRoute

RATE, BATCH = 500, 1000
_PAGE_REPEATS = 5
_STAFF = {Access.TEACHER: "teacher", Access.COURSE_TEACHER: "teacher", Access.SERVICE: "admin", Access.ADMIN: "admin"}


@dataclass(frozen=True)
class School:
    learners: list[str]
    resources: list[str]
    credentials: dict[str, str]
    """A header line for each role."""
    pages: list[tuple[str, str]]
    """Each address, and the role that asks for it."""


@dataclass(frozen=True)
class Server:
    port: int
    key: str

    def cpu_seconds(self) -> float:
        text = send(self.port, [request("/metrics", self.key)]).answers[0].body.decode()
        found = re.search(r"^process_cpu_seconds_total (.+)", text, re.M)
        return float(found[1]) if found else float("nan")

    def load(self, requests: list[bytes], connections: int, rate: float | None = None) -> tuple[Load, float]:
        """Also gives the server's processor time for each request."""
        before = self.cpu_seconds()
        load = send(self.port, requests, connections, rate)
        if failed := [answer for answer in load.answers if answer.status != 200]:
            sys.exit(f"{len(failed)} requests failed, the first with {failed[0].status}: {failed[0].body!r}")
        return load, (self.cpu_seconds() - before) / len(requests)


def prepare(workspace: Workspace) -> School:
    """The teacher gets the most popular course, and the learner is the one with the most events."""
    app = create_app(workspace)
    with app.state.site.store.database.connection() as connection:
        busiest = "SELECT id FROM {0}s JOIN (SELECT {0}, count(*) AS n FROM events GROUP BY 1) AS c ON seq = {0}"
        learners, resources = (
            [id for (id,) in connection.rows(busiest.format(name) + " ORDER BY n DESC, seq")]
            for name in ("learner", "resource")
        )
    accounts = workspace.accounts
    credentials = {"service": f"Authorization: Bearer {accounts.keys.create('benchmark', 'service')[1]}"}
    for role, details in ("learner", {"learner": learners[0]}), ("teacher", {"courses": resources[0]}), ("admin", {}):
        account = accounts.create(f"benchmark {role}", role, **details)
        credentials[role] = f"Cookie: studypath={accounts.sessions.issue(account.number)}"
    concept = next((one.id for one in workspace.knowledge(learners[0]).concepts), resources[0])
    values = {"course": resources[0], "resource": resources[0], "goal": resources[-1], "q": "data", "id": concept}
    values |= {"concept": concept, "name": "data"}
    routes = [route for route in app.routes if isinstance(route, GuardedRoute) and "GET" in route.methods]
    pages = [_page(route, values) for route in routes if not route.path.startswith(API) or route.path.endswith("/docs")]
    return School(learners, resources, credentials, pages)


def _page(route: GuardedRoute, values: dict[str, str]) -> tuple[str, str]:
    names = {field.alias for field in route.dependant.query_params}
    names |= {"course"} if route.declared.access is Access.COURSE_TEACHER else set()
    query = urlencode({name: value for name, value in values.items() if name in names})
    return re.sub(r"{.*?}", "1", route.path) + f"?{query}" * bool(query), _STAFF.get(route.declared.access, "learner")


@contextmanager
def serving(folder: Path, database: str, key: str) -> Iterator[Server]:
    command = sys.executable, "-m", "studypath", "serve", "--port", "0", "--json", "--workspace", str(folder)
    environment = os.environ | {"STUDYPATH_DATABASE": database, "STUDYPATH_PUBLIC_URL": ""}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            started = json.loads("".join(takewhile("}\n".__ne__, process.stdout or ())) + "}")
            yield Server(int(started["url"].rpartition(":")[2]), key)
        finally:
            process.terminate()


def list_rows(server: Server, school: School, seconds: float) -> Iterator[list[str]]:
    rng, count = random.Random(0), int(RATE * seconds)

    def lists(count: int) -> list[bytes]:
        learners = rng.sample(school.learners, count) if count < len(school.learners) else school.learners
        return [request(f"{API}/recommendations?{urlencode({'learner': one})}", server.key) for one in learners]

    server.load(lists(50), 1)
    for label, arguments in {
        "One connection": (lists(count // 2), 1),
        f"{RATE} a second, on 32 connections": (lists(count), 32, RATE),
        "As fast as 8 connections can": (lists(count), 8),
    }.items():
        load, cpu = server.load(*arguments)
        assert all(len(json.loads(answer.body)["items"]) == 10 for answer in load.answers)
        times = load.percentile(0.5), load.percentile(0.99), cpu
        yield [label, f"{len(load.answers) / load.seconds:,.0f}", *map(milliseconds, times)]


def event_rows(server: Server, school: School, seconds: float) -> Iterator[list[str]]:
    rng = random.Random(0)

    def batch(size: int) -> bytes:
        pairs = zip(rng.choices(school.learners, k=size), rng.choices(school.resources, k=size), strict=True)
        events = [{"learner": one, "resource": taken, "id": f"{rng.getrandbits(128):x}"} for one, taken in pairs]
        return request(f"{API}/events", server.key, json.dumps({"events": events}).encode())

    for size in BATCH, BATCH // 10:
        batches = [batch(size) for _ in range(int(10 * seconds))]
        load, cpu = server.load(batches, 2)
        accepted = sum(json.loads(answer.body)["accepted"] for answer in load.answers)
        assert accepted == size * len(batches)
        yield [f"{size:,}", f"{accepted / load.seconds:,.0f}", milliseconds(load.percentile(0.5)), milliseconds(cpu)]


def page_rows(server: Server, school: School) -> Iterator[list[str]]:
    for address, role in school.pages:
        first, *later = send(server.port, [request(address, school.credentials[role])] * (1 + _PAGE_REPEATS)).answers
        median = sorted(answer.seconds for answer in later)[_PAGE_REPEATS // 2]
        yield [f"`{address.partition('?')[0]}`", role, str(first.status), *map(milliseconds, (first.seconds, median))]


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--built", type=Path, help="a SQLite workspace built from courses, of which a copy is used")
    parser.add_argument("--seconds", type=float, default=10, help="the length of the steady run (%(default)s)")
    options = parser.parse_args()
    if options.built and options.database:
        parser.error("--built cannot be used with --database")
    print_heading("Serving", options.database)
    with scratch(options.database) as place:
        folder = place.folder / "workspace"
        if options.built:
            shutil.copytree(options.built, folder)
        else:
            place.studypath("ingest", benchmarks_in(options.data, "courses")[0].tables)
            place.studypath("build")
        with Workspace(folder, place.database) as workspace:
            school = prepare(workspace)
        with serving(folder, place.database, school.credentials["service"]) as server:
            header = "", "Lists a second", "Median", "99th percentile", "Server's CPU a list"
            print_table("Lists of 10, without reasons.", header, list_rows(server, school, options.seconds))
            print_table("Pages.", ("Page", "As", "Status", "First", "Median"), page_rows(server, school))
            header = "Batch", "Events a second", "Median", "Server's CPU a batch"
            print_table(
                "Events with random ids, on two connections.", header, event_rows(server, school, options.seconds)
            )


if __name__ == "__main__":
    main()
