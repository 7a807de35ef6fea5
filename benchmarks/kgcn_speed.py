"""The CPU time that `kgcn` and `decay` need to reach the best accuracy of RecBole's KGCN, on one thread."""

import json
import os
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch

from benchmarks.data import Benchmark, benchmarks_in, command_line
from benchmarks.peers.environments import RECBOLE
from benchmarks.report import accuracy, print_heading, print_table, seconds
from benchmarks.scratch import scratch
from benchmarks.timing import K
from studypath.data.dataset import Dataset
from studypath.engine.lists import list_table
from studypath.engine.query import Query
from studypath.engine.training import train
from studypath.settings import database_url
from studypath.store import Store

MODELS = ("kgcn:epochs=1", "kgcn", "decay")


class Result(NamedTuple):
    label: str
    seconds: float
    ndcg: float


def peer_results(epochs: int, benchmark: Benchmark, folder: Path) -> list[Result]:
    RECBOLE.install()
    checkpoints = json.loads(RECBOLE.run(benchmark.tables, folder, str(epochs)).output.splitlines()[-1])
    return [
        Result(f"{RECBOLE.label} KGCN, {epoch} epochs", spent, benchmark.ndcg(Path(lists))["all"])
        for epoch, spent, lists in checkpoints
    ]


def own_results(benchmark: Benchmark, dataset: Dataset, models: list[str], lists: Path) -> Iterator[Result]:
    train(dataset, "kgcn:epochs=1,examples=1")  # Loads the optimiser and the compiled kernels.
    for model in models:
        started = time.process_time()
        recommender = train(dataset, model)
        spent, activity = time.process_time() - started, dataset.activity
        list_table(recommender, activity.learners, activity.histories, Query(K), time.time()).write_csv(lists)
        yield Result(f"studypath `{model}`", spent, benchmark.ndcg(lists)["all"])


def cells(result: Result, best: Result) -> list[str]:
    ratio = f"{best.seconds / result.seconds:.1f}" if result.ndcg >= best.ndcg else "-"
    return [result.label, seconds(result.seconds), accuracy(result.ndcg), ratio]


def race_options(description: str | None, epochs: int, models: Sequence[str]) -> ArgumentParser:
    parser = command_line(description)
    parser.add_argument("name", nargs="?", default="tutorials", metavar="NAME", help="the benchmark (%(default)s)")
    parser.add_argument("--epochs", type=int, default=epochs, help="the peer's (%(default)s)")
    parser.add_argument("--model", action="append", help=f"ours, with any settings ({', '.join(models)})")
    return parser


def race(
    options: Namespace, models: Sequence[str], peer: Callable[[Benchmark, Path], list[Result]], name: str, note: str
) -> None:
    """Prints the `peer`'s results and ours, on one thread. A peer that gives none ends the race."""
    [benchmark] = benchmarks_in(options.data, options.name)
    os.environ.update(CUDA_VISIBLE_DEVICES="", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    torch.set_num_threads(1)

    print_heading(f"Training time on {benchmark.name}", options.database)
    with scratch(options.database) as workspace:
        if not (peers := peer(benchmark, workspace.folder)):
            return
        best = max(peers, key=lambda result: result.ndcg)
        workspace.studypath("ingest", benchmark.tables)
        with closing(Store(workspace.folder / "workspace", database_url(workspace.database))) as store:
            dataset = Dataset.from_tables(store.snapshot().tables)
        ours = own_results(benchmark, dataset, options.model or list(models), workspace.lists)
        print_table(
            f"CPU seconds on one thread, with authored links alone. {note}",
            ("Model", "Training", "NDCG@10", f"Times faster to {name}'s best"),
            (cells(result, best) for results in (peers, ours) for result in results),
        )


def main() -> None:
    options = race_options(__doc__, 150, MODELS).parse_args()
    peer = partial(peer_results, options.epochs)
    race(options, MODELS, peer, "RecBole", "Ours include sampling the graph and validation.")


if __name__ == "__main__":
    main()
