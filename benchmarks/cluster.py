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
from studypath.engine.holdout import folds
from studypath.engine.lists import list_table
from studypath.engine.query import Query
from studypath.models import linear, transitions
from studypath.models.counts import co_occurrence, counts_kept, summed

_VIDEOS, _COUNTED_STEPS, _CASES, _LISTS = 28, 12_000_000, 100_000, 100_000
_SCALE, _FEW = 0.03, 2000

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
            school.ingest(sorted(course.glob("*.mp4"))[:4] if little else course, scheduler=address)
            return [school._store.segments(resource.id) for resource in school._store.changes(0).resources]

    return {f"`ingest` of {count} slide videos": ingest}


def national(folder: Path) -> Path:
    national_data.write(folder, _SCALE)
    with Workspace(folder / "workspace", database="") as school:
        school.ingest(folder / "export", scheduler="")
        school.build(scheduler="")
        return school.folder


def activity(school: Workspace, size: float) -> dict[str, Work]:
    """The stages of a build are timed by themselves, since its other stages stay on one machine."""
    recommender = school._live.current().recommender
    catalogue, blend = recommender.catalogue, recommender.main.blend
    everyone = Activity.from_tables(school._store.snapshot().tables, catalogue, recommender.top_rating).histories
    fold, offered = folds(everyone, np.random.default_rng(0))[0], catalogue.of_kinds(recommender.usual_kinds)
    names, now = feature_names(fold, blend, catalogue), time.time()
    # Learners are repeated as needed, so that the build beforehand can be small.
    counted = np.arange(round(size * _COUNTED_STEPS / everyone.lengths.mean())) % len(everyone)
    held_out, ranked = (
        np.arange(round(size * _CASES)) % len(fold.answer),
        np.arange(round(size * _LISTS)) % len(everyone),
    )

    def counts(address: str, little: bool) -> object:
        histories, keep = everyone.take(counted[:_FEW] if little else counted), counts_kept(len(catalogue))
        jobs = (
            lambda: [co_occurrence(histories)],
            lambda: summed(histories, linear._count, keep),
            lambda: summed(histories, transitions._count),
        )
        with connected(address, school.folder):
            found = list(in_parallel(lambda job: job(), jobs))
        return [(matrix.starts, matrix.columns, matrix.values) for matrices in found for matrix in matrices]

    def features(address: str, little: bool) -> object:
        rows = held_out[:_FEW] if little else held_out
        columns = {name: getattr(fold, name)[rows] for name in ("answer", "learner", "weight")}
        own = replace(fold, before=fold.before.take(rows), **columns)
        with connected(address, school.folder):
            found = cases_of(own, blend, catalogue, offered, names, np.random.default_rng(0))
        return [(part.matrix, part.start, part.answer) for part in found]

    def ranking(address: str, little: bool) -> object:
        rows = ranked[:_FEW] if little else ranked
        with connected(address, school.folder):
            table = list_table(recommender, list(map(str, range(len(rows)))), everyone.take(rows), Query(), now)
        return table.hash_rows().to_numpy()

    def command(address: str, little: bool) -> object:
        return None if little else school.recommend_all(scheduler=address).hash_rows().to_numpy()

    return {
        f"`build`: counts of {everyone.lengths[counted].sum() / 1e6:.1f} million steps": counts,
        f"`build`: features of {len(held_out):,} held-out steps": features,
        f"`recommend --all`: ranking {len(ranked):,} histories": ranking,
        f"`recommend --all`: the whole call, for {len(everyone):,} learners": command,
    }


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
            works |= activity(Workspace(options.workspace or national(Path(folder)), database=""), options.size)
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
