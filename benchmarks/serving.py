"""Times a real server on `courses`: lists, batches of events, and pages. The load generator shares its cores.

With --database the server uses PostgreSQL, whose own processor time is not counted as the server's.
"""

import itertools
import json
import random
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.data import benchmarks_in, command_line
from benchmarks.load import request, send
from benchmarks.report import milliseconds, print_heading, print_table
from benchmarks.scratch import scratch
from benchmarks.served import School, Server, prepare, serving
from studypath import Workspace
from studypath.web.routing import API

RATE, BATCH = 500, 1000
_PAGE_REPEATS = 5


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
    rng, numbers = random.Random(0), itertools.count()

    def batch(size: int, id: Callable[[], str]) -> bytes:
        pairs = zip(rng.choices(school.learners, k=size), rng.choices(school.resources, k=size), strict=True)
        events = [{"learner": one, "resource": taken, "id": id()} for one, taken in pairs]
        return request(f"{API}/events", server.key, {"events": events})

    kinds = {"random": lambda: f"{rng.getrandbits(128):x}", "rising": lambda: f"{next(numbers):032x}"}
    for size, kind in (BATCH, "random"), (BATCH // 10, "random"), (BATCH // 10, "rising"):
        batches = [batch(size, kinds[kind]) for _ in range(int(10 * seconds * BATCH / size) // 2)]
        load, cpu = server.load(batches, 2)
        accepted = sum(json.loads(answer.body)["accepted"] for answer in load.answers)
        assert accepted == size * len(batches)
        yield [
            f"{size:,}, {kind} ids",
            f"{accepted / load.seconds:,.0f}",
            milliseconds(load.percentile(0.5)),
            milliseconds(cpu),
        ]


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
            print_table("Events, on two connections.", header, event_rows(server, school, options.seconds))


if __name__ == "__main__":
    main()
