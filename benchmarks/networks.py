"""NDCG@10 and cost of networks alone, or of the engine with high effort, through `Workspace`."""

import sys
import time
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from benchmarks.data import Benchmark, benchmarks_in, command_line
from benchmarks.report import accuracy, milliseconds, print_heading, print_table, seconds
from benchmarks.scratch import Scratch, scratch
from benchmarks.timing import K, timed
from studypath import Workspace
from studypath.models import NEURAL_SCORERS
from studypath.serving.build_report import BuildReport

_TIMED_LISTS = 100


class Measured(NamedTuple):
    report: BuildReport
    cpu_seconds: float
    ndcg: float
    learners: list[str]


def opened(place: Scratch) -> Workspace:
    return Workspace(place.folder / "workspace", place.database or None)


def measured(benchmark: Benchmark, school: Workspace, place: Scratch, choice: str) -> Measured:
    """`choice` is a model with any settings, or an effort."""
    started = time.process_time()
    report = school.build(effort=choice) if choice in ("normal", "high") else school.build(choice)
    spent, lists = time.process_time() - started, school.recommend_all(K)
    lists.write_csv(place.lists)
    learners = lists["learner"].unique(maintain_order=True).head(_TIMED_LISTS).to_list()
    return Measured(report, spent, benchmark.ndcg(place.lists)["all"], learners)


def rows(benchmark: Benchmark, choices: list[str], database: str | None) -> Iterator[list[str]]:
    with scratch(database) as place, opened(place) as school:
        school.ingest(benchmark.tables)
        for choice in choices:
            report, spent, ndcg, learners = measured(benchmark, school, place, choice)
            print(*report.networks, sep="\n", file=sys.stderr)
            one_list = median(timed(school.recommend, learner)[0] for learner in learners)
            command = place.studypath("recommend", learners[0]).seconds
            kept = ", ".join(trial.name for trial in report.networks if trial.kept) or "-"
            times = seconds(spent), seconds(report.seconds), milliseconds(one_list), seconds(command)
            yield [benchmark.name, f"`{choice}`", accuracy(ndcg), kept, *times]


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", default=["tutorials", "videos", "courses"])
    parser.add_argument("--model", action="append", default=[], help="with any settings (each network)")
    parser.add_argument("--effort", action="append", default=[], choices=("normal", "high"))
    options = parser.parse_args()
    choices = options.model + options.effort or list(NEURAL_SCORERS)
    benchmarks = benchmarks_in(options.data, *options.names)
    print_heading("Networks", options.database)
    print_table(
        "A build includes the graph. One list is the median in a running process, and the command starts a new one.",
        (
            "Benchmark",
            "Model or effort",
            "NDCG@10",
            "Networks kept",
            "Build, CPU",
            "Build, wall",
            "One list",
            "Command",
        ),
        (row for benchmark in benchmarks for row in rows(benchmark, choices, options.database)),
    )


if __name__ == "__main__":
    main()
