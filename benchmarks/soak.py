"""Keeps a real server at full load, with rebuilds and edits throughout. An error or growth fails it. Linux only."""

import json
import sys
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from threading import Event
from typing import NamedTuple

from benchmarks import national_data
from benchmarks.data import command_line
from benchmarks.load import Answer, Load, request, send
from benchmarks.report import milliseconds, print_heading, print_table
from benchmarks.scratch import Scratch, scratch
from benchmarks.served import School, Server, prepare, serving
from benchmarks.soak_traffic import Traffic
from studypath import Workspace
from studypath.web.routing import API

CONNECTIONS, REBUILDS, EDITS_A_REBUILD, QUARTERS = 8, 12, 5, 4
_SETTLING_SECONDS = 60


class Sample(NamedTuple):
    own_megabytes: float
    """Resident memory that no file backs."""
    resident_megabytes: float
    threads: float
    files: float
    maps: float
    """Of models and search indexes."""

    @staticmethod
    def of(pid: int) -> "Sample":
        process = Path(f"/proc/{pid}")
        status = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
        own, resident = (int(status[name].split()[0]) * 1024 / 1e6 for name in ("RssAnon", "VmRSS"))
        files, maps = len(list((process / "fd").iterdir())), (process / "maps").read_text().count("arrays.bin")
        return Sample(own, resident, int(status["Threads"]), files, maps)


def quarters(samples: Sequence[Sample]) -> list[Sample]:
    """The medians of each."""
    parts = (samples[len(samples) * n // QUARTERS : len(samples) * (n + 1) // QUARTERS] for n in range(QUARTERS))
    return [Sample(*map(median, zip(*part, strict=True))) for part in parts]


def growth(samples: Sequence[Sample]) -> list[str]:
    """What rose from the second quarter to the last. Caches fill in the first, and pools move by a few."""
    _, early, _, late = quarters(samples)
    allowed = Sample(0.05 * early.own_megabytes, 0.05 * early.resident_megabytes, 3, 3, 2)
    return [
        f"{name} grew from {before:,.0f} to {after:,.0f}"
        for name, before, after, margin in zip(Sample._fields, early, late, allowed, strict=True)
        if after > before + margin
    ]


@dataclass
class Record:
    samples: list[Sample] = field(default_factory=list)
    """One a second."""
    answers: dict[str, list[Answer]] = field(default_factory=dict)
    errors: Counter[str] = field(default_factory=Counter)
    rebuilds: Counter[str] = field(default_factory=Counter)
    """Those that ended under load, by command."""

    def send(self, server: Server, requests: list[bytes]) -> None:
        try:
            answers = send(server.port, requests, CONNECTIONS).answers
        except (OSError, EOFError) as error:
            self.errors[f"A round was cut off: {error!r}"] += 1
            return
        for answer in answers:
            method, target = answer.request.decode().split(maxsplit=2)[:2]
            path = target.partition("?")[0] + " with reasons" * ("reasons=" in target)
            kind = f"{method} {path.removeprefix(API)}" if path.startswith(API) and "/docs" not in path else "Pages"
            self.answers.setdefault(kind, []).append(answer._replace(request=b"", body=b""))
            if answer.status not in (200, 201):
                self.errors[f"{answer.status} from {method} {path}: {answer.body[:200]!r}"] += 1


def _sample(server: Server, record: Record, ended: Event) -> None:
    while not ended.wait(1):
        record.samples.append(Sample.of(server.pid))


def _rebuild(place: Scratch, record: Record, pause: float, ended: Event) -> None:
    """By the commands, since a server's own build job gives way to requests, and could not keep this pace."""
    started = time.monotonic()
    for done, command in enumerate(cycle(("update", "build", "update"))):
        if ended.wait(started + (done + 0.2) * pause - time.monotonic()):
            return
        version = json.loads(place.studypath(command, "--json").output)["version"]
        record.rebuilds[command] += not ended.is_set()
        print(f"Version {version} by {command}. {record.samples[-1:]} Errors: {dict(record.errors)}", file=sys.stderr)


def soak(place: Scratch, server: Server, traffic: Traffic, concept: str, seconds: float) -> Record:
    record, ended, started, edits = Record(), Event(), time.monotonic(), 0
    with ThreadPoolExecutor() as pool:
        sampling = pool.submit(_sample, server, record, ended)
        rebuilding = pool.submit(_rebuild, place, record, seconds / REBUILDS, ended)
        try:
            while (share := (time.monotonic() - started) / seconds) < 1 and not sampling.done():
                requests = traffic.round()
                if edits < share * REBUILDS * EDITS_A_REBUILD:
                    edits += 1
                    requests.insert(0, traffic.catalogue_edit() if edits % 3 else traffic.graph_edit(concept))
                record.send(server, requests)
        finally:
            ended.set()
        if error := sampling.exception():
            sys.exit(f"The server has gone: {error!r}")
        rebuilding.result()
    return record


def _rows(workspace: Workspace, sql: str) -> list[tuple]:
    with workspace.accounts.database.connection() as connection:
        return connection.rows(sql)


def _traffic(workspace: Workspace, school: School, server: Server) -> tuple[Traffic, str]:
    """Also a concept for the teacher to rename. Pages that need a token or a job's number are left out."""
    first = send(server.port, [request(address, school.credentials[role]) for address, role in school.pages]).answers
    pages = [page for page, answer in zip(school.pages, first, strict=True) if not 300 <= answer.status < 500]
    admin = f"Authorization: Bearer {workspace.accounts.keys.create('soak', 'admin')[1]}"
    taught = send(server.port, [request(f"{API}/teach/concepts?course={school.course}", admin)]).answers[0]
    concepts = _rows(workspace, "SELECT id, name FROM concepts")
    lessons = [id for (id,) in _rows(workspace, "SELECT id FROM resources WHERE kind = 'video' ORDER BY seq")]
    return Traffic(replace(school, pages=pages), concepts, lessons, admin), json.loads(taught.body)["items"][-1]["id"]


def _disagreements(workspace: Workspace, server: Server, traffic: Traffic) -> list[str]:
    """Between what was sent and built, and what is stored and served."""
    ((stored,),) = _rows(workspace, "SELECT count(*) FROM events WHERE id IS NOT NULL")
    latest, deadline = workspace.models.all()[0].number, time.monotonic() + _SETTLING_SECONDS
    while (served := server.metric("studypath_model_version")) != latest and time.monotonic() < deadline:
        time.sleep(0.2)
    pairs = {"Events sent and stored": (traffic.events, stored), "Versions built and served": (latest, served)}
    return [f"{name} differ: {pair}" for name, pair in pairs.items() if pair[0] != pair[1]]


def _report(record: Record, seconds: float, events: int) -> None:
    rebuilds = f"{record.rebuilds['build']} builds and {record.rebuilds['update']} updates"
    total = sum(map(len, record.answers.values()))
    print(f"\n{total:,} requests in {seconds:,.0f} s, with {events:,} events, {rebuilds}.")
    loads = {kind: Load(answers, seconds) for kind, answers in sorted(record.answers.items())}
    rows = (
        [kind, f"{len(load.answers):,}", *(milliseconds(load.percentile(share)) for share in (0.5, 0.99, 1))]
        for kind, load in loads.items()
    )
    print_table(f"On {CONNECTIONS} connections.", ("", "Requests", "Median", "99th percentile", "Slowest"), rows)
    named = [*enumerate(quarters(record.samples), 1), ("Peak", map(max, zip(*record.samples, strict=True)))]
    header = "Quarter", "Own memory, MB", "Resident, MB", "Threads", "Open files", "Mapped models and indexes"
    print_table("The server's medians.", header, ([str(name), *(f"{n:,.0f}" for n in one)] for name, one in named))


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--minutes", type=float, default=20, help="how long (%(default)s)")
    options = parser.parse_args()
    print_heading("Soak", options.database)
    with scratch(options.database) as place, TemporaryFile("w+") as log:
        national_data.write(place.folder, scale=0.01, activity=0.05)
        place.studypath("ingest", place.folder / "export")
        place.studypath("build")
        with Workspace(place.folder / "workspace", place.database) as workspace:
            school = prepare(workspace)
            with serving(workspace.folder, place.database, school.credentials["service"], log=log) as server:
                traffic, concept = _traffic(workspace, school, server)
                record = soak(place, server, traffic, concept, 60 * options.minutes)
                record.errors.update(_disagreements(workspace, server, traffic))
        log.seek(0)
        record.errors.update(f"Logged: {line}" for line in log.read().splitlines())
    _report(record, 60 * options.minutes, traffic.events)
    faults = [f"{count:,} times: {error}" for error, count in record.errors.items()] + growth(record.samples)
    print("", *faults or ["No errors, and no growth."], sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
