"""The CPU time that `kgcn` and `decay` need to reach the best accuracy of RecBole's KGCN, on one thread."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import closing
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


def peer_results(benchmark: Benchmark, epochs: int, folder: Path) -> list[Result]:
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


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("name", nargs="?", default="tutorials", metavar="NAME", help="the benchmark (%(default)s)")
    parser.add_argument("--epochs", type=int, default=150, help="RecBole's (%(default)s)")
    parser.add_argument("--model", action="append", help=f"ours, with any settings ({', '.join(MODELS)})")
    options = parser.parse_args()
    [benchmark] = benchmarks_in(options.data, options.name)
    RECBOLE.install()
    os.environ.update(CUDA_VISIBLE_DEVICES="", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    torch.set_num_threads(1)

    print_heading(f"Training time on {benchmark.name}", options.database)
    with scratch(options.database) as workspace:
        workspace.studypath("ingest", benchmark.tables)
        with closing(Store(workspace.folder / "workspace", database_url(workspace.database))) as store:
            dataset = Dataset.from_tables(store.snapshot().tables)
        peers = peer_results(benchmark, options.epochs, workspace.folder)
        best = max(peers, key=lambda result: result.ndcg)
        ours = own_results(benchmark, dataset, options.model or list(MODELS), workspace.lists)
        print_table(
            "CPU seconds on one thread, with authored links alone. Ours include sampling the graph and validation.",
            ("Model", "Training", "NDCG@10", "Times faster to RecBole's best"),
            (cells(result, best) for results in (peers, ours) for result in results),
        )


if __name__ == "__main__":
    main()
