"""The advisor's success and speed on the test conversations, through the public API after a plain build."""

import argparse
import random
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from benchmarks.process import REPOSITORY
from benchmarks.report import milliseconds, print_heading, print_table, seconds
from studypath import Workspace
from studypath.advisor.simulation import FAILED, MOST_TURNS, OFFERS
from studypath.evaluation.advising import HEADER, Outcome, evaluate_advisor
from studypath.store import Store

ERROR_RATES = 0.0, 0.1
SPEED_HEADER = ("Call", "Count", "Median", "99th percentile", "Median CPU", "99th percentile CPU")


class Wish(NamedTuple):
    learner: str
    resource: str
    group: str
    opening: str


class Clock:
    def __init__(self) -> None:
        self._times: dict[str, list[tuple[float, float]]] = defaultdict(list)

    def timed(self, label: str, call: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        wall, cpu = time.perf_counter(), time.process_time()
        result = call(*arguments, **options)
        self._times[label].append((time.perf_counter() - wall, time.process_time() - cpu))
        return result

    def rows(self) -> Iterator[list[str]]:
        for label, times in self._times.items():
            yield [label, f"{len(times):,}", *map(milliseconds, np.percentile(times, [50, 99], 0).T.ravel())]


def turns_of(school: Workspace, wish: Wish, taught: set[str], wrong: Callable[[], bool], clock: Clock) -> int:
    talk = clock.timed("First turn", school.advise, wish.learner, [wish.opening], offers=OFFERS, ask=["concept"])
    for turn in range(1, MOST_TURNS + 1):
        if wish.resource in talk.turn.resources:
            return turn
        yes = talk.turn.concept is not None and (talk.turn.concept in taught) != wrong()
        clock.timed("Later turns", talk.reply, "yes" if yes else "no")
    return FAILED


def outcomes(school: Workspace, wishes: list[Wish], taught: dict[str, set[str]], clock: Clock) -> Iterator[list[str]]:
    rng = random.Random(0)
    for group in dict.fromkeys(wish.group for wish in wishes):
        for rate in ERROR_RATES:
            turns = [
                turns_of(school, wish, taught[wish.resource], lambda rate=rate: rng.random() < rate, clock)
                for wish in wishes
                if wish.group == group
            ]
            yield Outcome.of("Advisor", group, rate, np.array(turns)).cells()


def print_protocol(school: Workspace, wishes: list[Wish], taught: dict[str, set[str]]) -> None:
    clock = Clock()
    print_table("Every conversation is stored, as in use.", HEADER, outcomes(school, wishes, taught, clock))
    print_table("Time for a call, storage included.", SPEED_HEADER, clock.rows())


def taught_in(links: pl.DataFrame) -> dict[str, set[str]]:
    lists = links.filter(relation="teaches").group_by("source").agg("target")
    return {resource: set(concepts) for resource, concepts in lists.iter_rows()}


def print_rivals(folder: Path) -> None:
    started, store = time.process_time(), Store(folder)
    evaluation = evaluate_advisor(store.snapshot().tables, ERROR_RATES)
    store.close()
    print_table("`evaluate` on learners held out of the input.", HEADER, evaluation.rows())
    print(*evaluation.notes, f"\nIt took {seconds(time.process_time() - started)} of CPU.", sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=REPOSITORY.parent / "shared" / "data" / "advisor")
    parser.add_argument("--any-opening", action="store_true", help="open with any concept of the course")
    parser.add_argument("--rivals", action="store_true", help="compare the policies on validation instead")
    options = parser.parse_args()
    if not (options.data / "test.csv.gz").exists():
        sys.exit(f"Expected test.csv.gz and input/ in {options.data}. Name their folder with --data.")
    print_heading("The advisor", None)
    with TemporaryDirectory(prefix="studypath-") as folder, Workspace(folder) as school:
        school.ingest(options.data / "input")
        if options.rivals:
            print_rivals(school.folder)
            return
        school.build()
        taught = taught_in(pl.read_csv(options.data / "input" / "links.csv.gz"))
        wishes = [Wish(**row) for row in pl.read_csv(options.data / "test.csv.gz").iter_rows(named=True)]
        if options.any_opening:
            rng = random.Random(0)
            wishes = [wish._replace(opening=rng.choice(sorted(taught[wish.resource]))) for wish in wishes]
        print_protocol(school, wishes, taught)


if __name__ == "__main__":
    main()
