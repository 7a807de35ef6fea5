"""Speed and memory, beside irspack, implicit, LensKit and RecTools in one run."""

import csv
import json
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from benchmarks.data import Benchmark, benchmarks_in, command_line
from benchmarks.peers.environments import IMPLICIT, IRSPACK, LENSKIT, RECTOOLS, Peer
from benchmarks.process import Run
from benchmarks.report import accuracy, megabytes, milliseconds, print_heading, print_table, seconds
from benchmarks.scratch import PIPELINE_HEADER, Scratch, events_read, scratch, warm_up
from benchmarks.timing import medians

_CLI_REPEATS = 5
_SAMPLE = 4000
"""LensKit's EASE multiplies the whole dense matrix for each learner, which takes minutes on a large benchmark."""


class Contender(NamedTuple):
    peer: Peer
    model: str
    options: tuple[str, ...] = ()


class Result(NamedTuple):
    label: str
    fit: float
    lists: float
    peak_bytes: int
    ndcg: float | None

    def cells(self, reference: "Result") -> list[str]:
        total = self.fit + self.lists
        times = map(seconds, (self.fit, self.lists, total))
        return [self.label, *times, reference.ratio(total), megabytes(self.peak_bytes), accuracy(self.ndcg)]

    def ratio(self, total: float) -> str:
        return f"{total / (self.fit + self.lists):.2f}"


def contenders(complete: bool, sasrec_epochs: int | None) -> list[Contender]:
    """The first is the reference for ratios."""
    return [
        Contender(IRSPACK, "EASE"),
        Contender(IRSPACK, "RP3beta"),
        Contender(IMPLICIT, "ALS"),
        Contender(IMPLICIT, "BM25"),
        Contender(LENSKIT, "item-kNN"),
        Contender(LENSKIT, "EASE", () if complete else (f"--sample={_SAMPLE}",)),
        Contender(RECTOOLS, "EASE"),
        *([Contender(RECTOOLS, "SASRec", (f"--epochs={sasrec_epochs}",))] if sasrec_epochs else []),
    ]


def result_of(label: str, run: Run, benchmark: Benchmark, workspace: Scratch) -> Result:
    figures = json.loads(run.output.splitlines()[-1])
    if sample := figures.get("sample"):
        label += f" (lists scaled up from {sample:,} learners)"
    ndcg = None if sample else benchmark.ndcg(workspace.lists)["all"]
    return Result(label, figures["fit"], figures["lists"], run.peak_bytes, ndcg)


def peer_result(contender: Contender, benchmark: Benchmark) -> Result:
    peer, model, options = contender
    with scratch(None) as workspace:
        run = peer.run(model, benchmark.events, workspace.lists, *options)
        return result_of(f"{peer.label} {model}", run, benchmark, workspace)


def model_rows(
    benchmark: Benchmark, database: str | None, reference: Result, others: list[Contender]
) -> Iterator[list[str]]:
    with scratch(database) as workspace:
        workspace.studypath("ingest", benchmark.tables)
        for route, label in (("memory", "in memory"), ("workspace", "through `Workspace`, with reading and saving")):
            run = workspace.python("benchmarks.linear", route, workspace.lists)
            yield result_of(f"studypath linear, {label}", run, benchmark, workspace).cells(reference)
    yield reference.cells(reference)
    for contender in others:
        yield peer_result(contender, benchmark).cells(reference)


def print_single_lists(workspace: Scratch) -> None:
    with workspace.lists.open(encoding="utf-8") as file:
        first = next(csv.DictReader(file))

    def cli(*arguments: str) -> str:
        workspace.studypath(*arguments)  # Compiles any kernel that only this command uses.
        return seconds(median(workspace.studypath(*arguments).seconds for _ in range(_CLI_REPEATS)))

    # Edits stay in the workspace, so whatever needs an unedited one comes first.
    commands = [("`--help`", cli("--help")), ("`recommend`", cli("recommend", first["learner"]))]
    latencies = json.loads(workspace.python("benchmarks.latency", workspace.lists).output)
    workspace.studypath("edit", first["resource"], "--tags", "revision")
    commands.append(("`recommend` after a tag edit", cli("recommend", first["learner"])))
    print_table(
        "One list from Python, for random learners.",
        ("List", "Median", "99th percentile", "Slowest"),
        (
            [label, *(milliseconds(times[name]) if name in times else "-" for name in ("median", "p99", "slowest"))]
            for label, times in latencies.items()
        ),
    )
    print_table(f"One command, as the median of {_CLI_REPEATS} processes.", ("Command", "Wall time"), commands)


def ingest_rates(benchmark: Benchmark, database: str | None) -> dict[str, float]:
    with scratch(database) as workspace:
        workspace.studypath("ingest", *(path for path in benchmark.tables.iterdir() if path != benchmark.events))
        runs = {label: workspace.studypath("ingest", benchmark.events, "--json") for label in ("First", "Repeated")}
    return {label: events_read(run) / run.seconds for label, run in runs.items()}


def cold_demo() -> dict[str, float]:
    with scratch(None) as workspace:
        run = workspace.studypath("demo", NUMBA_CACHE_DIR=str(workspace.folder / "kernels"))
    return {"`demo`": run.seconds}


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("name", nargs="?", default="courses", metavar="NAME", help="the benchmark (%(default)s)")
    parser.add_argument("--complete", action="store_true", help="have LensKit's EASE list everyone, not a sample")
    parser.add_argument("--sasrec", type=int, metavar="EPOCHS", help="add RecTools' SASRec, at minutes an epoch")
    options = parser.parse_args()
    [benchmark], database = benchmarks_in(options.data, options.name), options.database
    if benchmark.candidates:
        parser.error(f"the peers cannot rank the candidates of {benchmark.name}, which have no events")
    first, *others = contenders(options.complete, options.sasrec)
    for contender in (first, *others):
        contender.peer.install()

    print_heading(f"Speed on {benchmark.name}", database)
    warm_up(options.data, database)
    reference = peer_result(first, benchmark)
    ratio = f"Times {reference.label}"
    with scratch(database) as workspace:
        pipeline = workspace.pipeline(benchmark)
        ndcg = benchmark.ndcg(workspace.lists)["all"]
        print_table(
            "The whole engine as three processes, from files to a file: wall time and peak memory.",
            ("", *PIPELINE_HEADER, ratio, "NDCG@10"),
            [("studypath", *pipeline.cells(), reference.ratio(pipeline.total.seconds), accuracy(ndcg))],
        )
        print_single_lists(workspace)
    print_table(
        "Ingest of the events file, start-up included, where the catalogue is already stored.",
        ("Ingest", "Events a second"),
        ((label, f"{rate:,.0f}") for label, rate in medians(lambda: ingest_rates(benchmark, database)).items()),
    )
    print_table(
        "The first run, with no compiled kernels. The demo always uses SQLite.",
        ("Command", "Wall time"),
        ((label, seconds(value)) for label, value in medians(cold_demo).items()),
    )
    print_table(
        "Single models. Times leave out imports, loading and writing; memory is the largest process's, with them.",
        ("Model", "Fit", "All lists", "Total", ratio, "Peak memory", "NDCG@10"),
        model_rows(benchmark, database, reference, others),
    )


if __name__ == "__main__":
    main()
