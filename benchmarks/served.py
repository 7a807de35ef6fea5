"""A real server for the benchmarks to load, and the people and pages of its school."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import IO
from urllib.parse import urlencode

from benchmarks.load import Load, request, send
from studypath import Workspace
from studypath.web.access import Access
from studypath.web.app import create_app
from studypath.web.routing import API, GuardedRoute

_CPU = "process_cpu_seconds_total"
_STAFF = {Access.TEACHER: "teacher", Access.COURSE_TEACHER: "teacher", Access.SERVICE: "admin", Access.ADMIN: "admin"}


@dataclass(frozen=True)
class School:
    learners: list[str]
    resources: list[str]
    course: str
    """The teacher's."""
    credentials: dict[str, str]
    """A header line for each role."""
    pages: list[tuple[str, str]]
    """Each address, and the role that asks for it."""


@dataclass(frozen=True)
class Server:
    port: int
    pid: int
    key: str

    def metric(self, name: str) -> float:
        text = send(self.port, [request("/metrics", self.key)]).answers[0].body.decode()
        found = re.search(f"^{name} (.+)", text, re.M)
        return float(found[1]) if found else float("nan")

    def load(self, requests: list[bytes], connections: int, rate: float | None = None) -> tuple[Load, float]:
        """Also gives the server's processor time for each request."""
        before = self.metric(_CPU)
        load = send(self.port, requests, connections, rate)
        if failed := [answer for answer in load.answers if answer.status != 200]:
            sys.exit(f"{len(failed)} requests failed, the first with {failed[0].status}: {failed[0].body!r}")
        return load, (self.metric(_CPU) - before) / len(requests)


def prepare(workspace: Workspace) -> School:
    """The teacher gets the most popular course, and the learner is the one with the most events."""
    app = create_app(workspace)
    with app.state.site.store.database.connection() as connection:
        busiest = "SELECT id FROM {0}s JOIN (SELECT {0}, count(*) AS n FROM events GROUP BY 1) AS c ON seq = {0}"
        learners, resources = (
            [id for (id,) in connection.rows(busiest.format(name) + " ORDER BY n DESC, seq")]
            for name in ("learner", "resource")
        )
        courses = {id for (id,) in connection.rows("SELECT id FROM resources WHERE kind = 'course'")}
    accounts, course = workspace.accounts, next(filter(courses.__contains__, resources), resources[0])
    credentials = {"service": f"Authorization: Bearer {accounts.keys.create('benchmark', 'service')[1]}"}
    for role, details in ("learner", {"learner": learners[0]}), ("teacher", {"courses": course}), ("admin", {}):
        account = accounts.create(f"benchmark {role}", role, **details)
        credentials[role] = f"Cookie: studypath={accounts.sessions.issue(account.number)}"
    concept = next((one.id for one in workspace.knowledge(learners[0]).concepts), resources[0])
    values = {"course": course, "resource": resources[0], "goal": resources[-1], "q": "data", "id": concept}
    values |= {"concept": concept, "name": "data"}
    routes = [route for route in app.routes if isinstance(route, GuardedRoute) and "GET" in route.methods]
    pages = [_page(route, values) for route in routes if not route.path.startswith(API) or route.path.endswith("/docs")]
    return School(learners, resources, course, credentials, pages)


def _page(route: GuardedRoute, values: dict[str, str]) -> tuple[str, str]:
    names = {field.alias for field in route.dependant.query_params}
    names |= {"course"} if route.declared.access is Access.COURSE_TEACHER else set()
    query = urlencode({name: value for name, value in values.items() if name in names})
    return re.sub(r"{.*?}", "1", route.path) + f"?{query}" * bool(query), _STAFF.get(route.declared.access, "learner")


@contextmanager
def serving(folder: Path, database: str, key: str, *, log: IO[str] | None = None) -> Iterator[Server]:
    command = sys.executable, "-m", "studypath", "serve", "--port", "0", "--json", "--workspace", str(folder)
    environment = os.environ | {"STUDYPATH_DATABASE": database, "STUDYPATH_PUBLIC_URL": ""}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True, env=environment) as process:
        try:
            started = json.loads("".join(takewhile("}\n".__ne__, process.stdout or ())) + "}")
            yield Server(int(started["url"].rpartition(":")[2]), process.pid, key)
        finally:
            process.terminate()
