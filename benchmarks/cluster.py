"""One machine beside one and two Dask workers, each pinned to a core, on every kind of work that a cluster takes.

Needs Linux, two cores, and the cluster and media extras. Everything listens on 127.0.0.1.
"""

import argparse
import hashlib
import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import psutil

from benchmarks import national_data
from benchmarks.lecture_studio import Scene, record
from benchmarks.loopback import Loopback, loopback
from benchmarks.report import print_heading, print_table, seconds
from benchmarks.timing import timed
from studypath import Workspace
from studypath.cluster import connected
from studypath.data.arrays import in_parallel
from studypath.engine.cases import cases_of
from studypath.models import linear, transitions
from studypath.models.counts import co_occurrence, counts_kept, summed

_SCALE, _COPIES, _FOLDS, _VIDEOS = 0.1, 4, 2, 16

Work = Callable[[str, bool], object]
"""Does the work at an address, or here for "". With the flag it does a little, to load libraries and kernels."""


class Cost(NamedTuple):
    wall: float
    client: float
    scheduler: float
    workers: float
    digest: str


def media(folder: Path, size: float) -> dict[str, Work]:
    """Slide videos with captions, so that no speech model is needed."""
    count = max(round(_VIDEOS * size), 2)
    (course := folder / "course").mkdir()
    for number in range(count):
        lines = [f"Step {step} of method {number} keeps the table sorted" for step in range(4)]
        scenes = [Scene(f"Lecture {number}, part {part}", lines[part:], seconds=5) for part in range(2)]
        record(course / f"{number}.mp4", scenes, sound=False, inset=False, rate=1)
        (course / f"{number}.srt").write_text(f"1\n00:00:00,000 --> 00:00:04,000\nThis is lecture {number}.\n")

    def ingest(address: str, little: bool) -> object:
        with Workspace(mkdtemp(dir=folder), database="") as school:
            school.ingest([course / "0.mp4", course / "1.mp4"] if little else course, scheduler=address)
            return [school._store.segments(resource.id) for resource in school._store.changes(0).resources]

    return {f"`ingest` of {count} slide videos": ingest}


def activity(folder: Path, size: float) -> dict[str, Work]:
    national_data.write(folder, _SCALE * size)
    school = Workspace(folder / "workspace", database="")
    school.ingest(folder / "export", scheduler="")
    shutil.rmtree(folder / "export")
    with patch("studypath.engine.rehearsal.cases_of", wraps=cases_of) as watched:
        report = school.build(scheduler="")
    fold, blend, catalogue, offered, names, _ = watched.call_args_list[0].args
    rows, keep = np.tile(np.arange(len(fold.training)), _COPIES), counts_kept(len(catalogue))

    def counts(address: str, little: bool) -> object:
        histories = fold.training.take(rows[: len(rows) // _COPIES // 2] if little else rows)
        jobs = lambda: summed(histories, linear._count, keep), lambda: summed(histories, transitions._count)
        with connected(address, school.folder):
            found = list(in_parallel(lambda job: job(), (*jobs, lambda: [co_occurrence(histories)])))
        return [(matrix.starts, matrix.columns, matrix.values) for matrices in found for matrix in matrices]

    def features(address: str, little: bool) -> object:
        with connected(address, school.folder):
            seeds = range(1 if little else _FOLDS)
            found = [cases_of(fold, blend, catalogue, offered, names, np.random.default_rng(seed)) for seed in seeds]
        return [(part.matrix, part.start, part.answer) for parts in found for part in parts]

    def lists(address: str, little: bool) -> object:
        return None if little else school.recommend_all(scheduler=address)

    return {
        f"Counts of {fold.training.lengths.sum() * _COPIES / 1e6:.1f} million steps": counts,
        f"Features of {len(fold.answer) * _FOLDS:,} held-out steps": features,
        f"`recommend_all` for {report.learners:,} learners": lists,
    }


def _digest(result: object) -> str:
    if hasattr(result, "write_csv"):
        result = result.write_csv()
    digest = hashlib.sha256()
    for part in result if isinstance(result, list) else [result]:
        for one in part if isinstance(part, tuple) else [part]:
            digest.update(one.tobytes() if isinstance(one, np.ndarray) else repr(one).encode())
    return digest.hexdigest()


def measured(work: Work, cluster: Loopback | None) -> Cost:
    def cpu_seconds() -> np.ndarray:
        others = [sum(psutil.Process(one.pid).cpu_times()[:2]) for one in cluster.processes] if cluster else [0]
        return np.array([time.process_time(), others[0], sum(others[1:])])

    work(address := cluster.address if cluster else "", True)
    before = cpu_seconds()
    wall, result = timed(work, address, False)
    return Cost(wall, *cpu_seconds() - before, _digest(result))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=float, default=1.0, help="times the usual inputs")
    parser.add_argument("--only", choices=("media", "activity"))
    options = parser.parse_args()
    print_heading("On a cluster", None)
    with TemporaryDirectory(prefix="studypath-") as folder:
        makers = [make for make in (media, activity) if options.only in (None, make.__name__)]
        works = {name: work for make in makers for name, work in make(Path(folder), options.size).items()}
        costs = {name: [measured(work, None)] for name, work in works.items()}
        with loopback(Path(folder, "cluster")) as cluster:
            for core in sorted(os.sched_getaffinity(0))[:2]:
                cluster.start_worker(core)
                for name, work in works.items():
                    costs[name].append(measured(work, cluster))

    def row(name: str, here: Cost, one: Cost, two: Cost) -> list[str]:
        equal = "yes" if here.digest == one.digest == two.digest else "NO"
        return [name, *(seconds(cost.wall) for cost in (here, one, two)), f"{one.wall / two.wall:.2f}", equal]

    print_table(
        "Wall time. The client and the scheduler run on the same machine as the workers.",
        ("", "No cluster, all cores", "One worker", "Two workers", "Speed-up", "Equal results"),
        (row(name, *own) for name, own in costs.items()),
    )
    print_table(
        "CPU time.",
        ("", "No cluster", "One worker", "Two workers", "Client of the two", "Their scheduler"),
        (
            [name, *map(seconds, (here.client, one.workers, two.workers, two.client, two.scheduler))]
            for name, (here, one, two) in costs.items()
        ),
    )


if __name__ == "__main__":
    main()
