"""One machine beside one and two Dask workers, each pinned to a core, on every kind of work that a cluster takes.

Needs Linux, two cores, and the cluster and media extras. Everything listens on 127.0.0.1.
"""

import argparse
import hashlib
import os
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple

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
from studypath.data.dataset import Activity
from studypath.engine.cases import cases_of, feature_names
from studypath.engine.holdout import Fold, folds
from studypath.engine.query import Query
from studypath.models import linear, transitions
from studypath.models.counts import co_occurrence, counts_kept, summed

_SCALE, _COUNTED_STEPS, _VIDEOS, _FEW = 0.03, 10_000_000, 16, 100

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


def national(folder: Path, size: float) -> Path:
    national_data.write(folder, _SCALE * size)
    with Workspace(folder / "workspace", database="") as school:
        school.ingest(folder / "export", scheduler="")
        school.build(scheduler="")
        return school.folder


def activity(school: Workspace) -> dict[str, Work]:
    """The stages of a build are timed by themselves, since its other stages stay on one machine."""
    recommender = school._live.current().recommender
    catalogue, blend = recommender.catalogue, recommender.main.blend
    everyone = Activity.from_tables(school._store.snapshot().tables, catalogue, recommender.top_rating).histories
    fold, offered = folds(everyone, np.random.default_rng(0))[0], catalogue.of_kinds(recommender.usual_kinds)
    names = feature_names(fold, blend, catalogue)
    copies = max(round(_COUNTED_STEPS / everyone.lengths.sum()), 1)
    rows, keep = np.tile(np.arange(len(everyone)), copies), counts_kept(len(catalogue))

    def counts(address: str, little: bool) -> object:
        histories = everyone.take(rows[:_FEW] if little else rows)
        jobs = lambda: summed(histories, linear._count, keep), lambda: summed(histories, transitions._count)
        with connected(address, school.folder):
            found = list(in_parallel(lambda job: job(), (*jobs, lambda: [co_occurrence(histories)])))
        return [(matrix.starts, matrix.columns, matrix.values) for matrices in found for matrix in matrices]

    def features(address: str, little: bool) -> object:
        own = _first_cases(fold) if little else fold
        with connected(address, school.folder):
            found = cases_of(own, blend, catalogue, offered, names, np.random.default_rng(0))
        return [(part.matrix, part.start, part.answer) for part in found]

    def lists(address: str, little: bool) -> object:
        if not little:
            return school.recommend_all(scheduler=address).write_csv()
        with connected(address, school.folder):
            return list(recommender.rank_all(everyone.take(slice(_FEW)), Query(), time.time()))

    return {
        f"Counts of {everyone.lengths.sum() * copies / 1e6:.1f} million steps": counts,
        f"Features of {len(fold.answer):,} held-out steps": features,
        f"`recommend_all` for {len(everyone):,} learners": lists,
    }


def _first_cases(fold: Fold) -> Fold:
    few = {name: getattr(fold, name)[:_FEW] for name in ("answer", "learner", "weight")}
    return replace(fold, before=fold.before.take(slice(_FEW)), **few)


def _digest(result: object) -> str:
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
    cost = Cost(wall, *(cpu_seconds() - before).tolist(), _digest(result))
    print(work.__name__, cost, file=sys.stderr, flush=True)
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=float, default=1.0, help="times the usual inputs")
    parser.add_argument("--only", choices=("media", "activity"))
    parser.add_argument("--workspace", type=Path, help="a built one, in place of a generated one")
    options = parser.parse_args()
    print_heading("On a cluster", None)
    with TemporaryDirectory(prefix="studypath-") as folder:
        works = {} if options.only == "activity" else media(Path(folder), options.size)
        if options.only != "media":
            works |= activity(Workspace(options.workspace or national(Path(folder), options.size), database=""))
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
