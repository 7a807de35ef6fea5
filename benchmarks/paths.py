"""Learning paths: their validity, their time beside an integer program's, and how fast they are planned."""

import argparse
import gc
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array

from benchmarks.process import REPOSITORY
from benchmarks.report import milliseconds, print_heading, print_table, seconds
from benchmarks.scratch import scratch
from benchmarks.timing import REPEATS
from studypath import Workspace
from studypath.paths.results import LearningPath

CONCEPTS, FIELD, RESOURCES = 100_000, 2000, 140_000
_GOALS, _DEEP_GOALS, _SOLVED = 100, 20, 3
_SOLVER_SECONDS = 5


@dataclass(frozen=True)
class Truth:
    """The tables, read without studypath."""

    prerequisites: dict[str, list[str]]
    teachers: dict[str, list[str]]
    duration: dict[str, float]

    @staticmethod
    def of(folder: Path) -> "Truth":
        links, resources = (pl.read_csv(next(folder.glob(f"{name}.csv*"))) for name in ("links", "resources"))

        def sources(relation: str) -> dict[str, list[str]]:
            return dict(links.filter(relation=relation).group_by("target").agg("source").iter_rows())

        durations = dict(resources.select("id", "duration").iter_rows())
        return Truth(sources("prerequisite_of"), sources("teaches"), durations)

    def needed(self, goal: str) -> set[str]:
        found, pending = set(), [goal]
        while pending:
            if (concept := pending.pop()) not in found:
                found.add(concept)
                pending += self.prerequisites.get(concept, ())
        return found

    def is_valid(self, goal: str, path: LearningPath) -> bool:
        """Exactly the ancestors, each taught by its step and after its prerequisites, even those behind a gap."""
        needed, order = self.needed(goal), [concept for step in path.steps for concept in step.concepts]
        place = {concept: number for number, concept in enumerate(order)}

        def latest(concept: str) -> int:
            return max(
                (place[one] if one in place else latest(one) for one in self.prerequisites.get(concept, ())), default=-1
            )

        return (
            sorted(order + path.gaps) == sorted(needed)
            and set(path.gaps) == needed - self.teachers.keys()
            and all(step.resource in self.teachers[concept] for step in path.steps for concept in step.concepts)
            and all(latest(concept) < place[concept] for concept in order)
        )

    def time_of(self, path: LearningPath) -> float:
        return sum(self.duration[resource] for resource in {step.resource for step in path.steps})

    def least_time(self, goal: str) -> float:
        """The solver's lower bound, which is the optimum wherever it finishes."""
        rows = [self.teachers[concept] for concept in sorted(self.needed(goal)) if concept in self.teachers]
        if not rows:
            return 0
        names, columns = np.unique(np.concatenate(rows), return_inverse=True)
        teaches = coo_array((np.ones(len(columns)), (np.arange(len(rows)).repeat(list(map(len, rows))), columns)))
        result = milp(
            [self.duration[name] for name in names], constraints=LinearConstraint(teaches, lb=1), integrality=1,
            bounds=Bounds(0, 1), options={"mip_rel_gap": 0, "time_limit": _SOLVER_SECONDS},
        )  # fmt: skip
        return result.mip_dual_bound


def generate(folder: Path) -> list[str]:
    """Fields of concepts that build on near neighbours and on the first two fields. Gives the concepts."""
    rng = np.random.default_rng(0)
    later = np.arange(CONCEPTS).repeat(rng.integers(1, 5, CONCEPTS))
    earlier = later - rng.integers(1, 60, len(later))
    foundation = (rng.random(len(later)) < 0.01) & (later >= 2 * FIELD)
    earlier[foundation] = rng.integers(0, 2 * FIELD, foundation.sum())
    kept = foundation | (earlier // FIELD == later // FIELD)
    counts = rng.choice([1, 2, 3, 4, 6], RESOURCES, p=[0.45, 0.3, 0.13, 0.08, 0.04])
    teacher = np.arange(RESOURCES).repeat(counts)
    taught = (rng.integers(0, CONCEPTS, RESOURCES)[teacher] + rng.integers(0, 25, len(teacher))) % CONCEPTS
    concepts, resources = (
        np.char.add(kind, np.arange(n).astype(str)) for kind, n in (("k", CONCEPTS), ("r", RESOURCES))
    )
    links = [
        pl.DataFrame(
            {"source": concepts[earlier[kept]], "relation": "prerequisite_of", "target": concepts[later[kept]]}
        ),
        pl.DataFrame({"source": resources[teacher], "relation": "teaches", "target": concepts[taught]}),
    ]
    minutes = (10 + 10 * counts) * rng.uniform(0.6, 1.4, RESOURCES)
    folder.mkdir(parents=True)
    pl.concat(links).unique(maintain_order=True).write_csv(folder / "links.csv")
    pl.DataFrame({"id": resources, "kind": "video", "duration": 60 * minutes.round()}).write_csv(
        folder / "resources.csv"
    )
    pl.DataFrame({"id": concepts, "name": concepts}).write_csv(folder / "concepts.csv")
    return concepts.tolist()


def row(name: str, school: Workspace, truth: Truth, goals: Sequence[str], solved: int) -> list[str]:
    """The first `solved` goals are compared with the integer program."""
    school.path(max(goals, key=lambda goal: len(truth.needed(goal))), inferred=False)
    valid, sizes, spent, times, in_full = 0, [], [], [], []
    for goal in goals:
        started = time.process_time()
        path = school.path(goal, inferred=False)
        times.append(time.process_time() - started)
        path.to_dict()
        in_full.append(time.process_time() - started)
        valid += truth.is_valid(goal, path)
        sizes.append(len(path.names))
        spent.append(truth.time_of(path))
    pairs = [(own, truth.least_time(goal)) for goal, own in zip(goals[:solved], spent, strict=False)]
    total = sum(own for own, _ in pairs) / sum(least for _, least in pairs)
    worst = max(own / least for own, least in pairs if least)
    return [
        name, f"{median(sizes):,.0f}, {max(sizes):,}", f"{valid} of {len(goals)}",
        f"{total - 1:z.2%}", f"{worst - 1:z.2%}",
        *map(milliseconds, (median(times), np.percentile(times, 99), np.percentile(in_full, 99))),
    ]  # fmt: skip


def real_rows(tables: Path, commands: list[list[str]]) -> Iterator[list[str]]:
    truth, goals = Truth.of(tables), pl.read_csv(tables / "concepts.csv.gz")["id"].to_list()
    with scratch(None) as place, Workspace(place.folder / "workspace") as school:
        school.ingest(tables)
        school.build()
        yield row("Metacademy", school, truth, goals, len(goals))
        deepest = max(goals, key=lambda goal: len(truth.needed(goal)))
        runs = [place.studypath("path", deepest).seconds for _ in range(REPEATS)]
        commands.append([f"`studypath path {deepest}`", seconds(median(runs))])


def generated_rows(school: Workspace, tables: Path, concepts: list[str]) -> Iterator[list[str]]:
    truth, rng = Truth.of(tables), np.random.default_rng(1)
    # The checker's million objects would otherwise be charged to whichever path sets off a collection.
    gc.freeze()
    yield row("Generated, any goal", school, truth, rng.choice(concepts, _GOALS, replace=False).tolist(), _SOLVED)
    yield row("Generated, the last of a field", school, truth, concepts[::-FIELD][:_DEEP_GOALS], _SOLVED)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = REPOSITORY.parent / "shared" / "data" / "paths"
    parser.add_argument("--data", type=Path, default=default, help="the benchmark's folder (%(default)s)")
    parser.add_argument("--large", action="store_true", help=f"plan in a generated graph of {CONCEPTS:,} concepts")
    arguments = parser.parse_args()
    header = (
        "Goals",
        "Concepts: median, most",
        "Valid",
        "Excess time",
        "At worst",
        "Median",
        "p99",
        "p99 with to_dict",
    )
    print_heading("Paths", None)
    if arguments.large:
        with scratch(None) as place, Workspace(place.folder / "workspace") as school:
            concepts = generate(place.folder / "tables")
            school.ingest(place.folder / "tables")
            school.build()
            print_table("Processor time.", header, generated_rows(school, place.folder / "tables", concepts))
        return
    if not (arguments.data / "input").exists():
        sys.exit(f"Expected the tables in {arguments.data / 'input'}. Name their folder with --data.")
    commands: list[list[str]] = []
    print_table("Processor time.", header, real_rows(arguments.data / "input", commands))
    print_table("A new process, by the clock.", ("Command", "Time"), commands)


if __name__ == "__main__":
    main()
