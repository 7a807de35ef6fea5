"""The CPU time that `updsr` needs to reach the best accuracy of RecTools' SASRec, on one thread."""

import json
import os
from contextlib import closing
from pathlib import Path

import torch

from benchmarks.data import benchmarks_in, command_line
from benchmarks.kgcn_speed import Result, cells, own_results
from benchmarks.peers.environments import RECTOOLS
from benchmarks.report import print_heading, print_table, seconds
from benchmarks.scratch import scratch
from studypath.data.dataset import Dataset
from studypath.settings import database_url
from studypath.store import Store

MODELS = ("updsr:epochs=2", "updsr:epochs=4", "updsr")


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("name", nargs="?", default="tutorials", metavar="NAME", help="the benchmark (%(default)s)")
    parser.add_argument("--epochs", type=int, default=25, help="SASRec's (%(default)s)")
    parser.add_argument("--share", type=float, default=1, help="only time SASRec, on this share of the learners")
    parser.add_argument("--model", action="append", help=f"ours, with any settings ({', '.join(MODELS)})")
    options = parser.parse_args()
    [benchmark] = benchmarks_in(options.data, options.name)
    RECTOOLS.install()
    os.environ.update(CUDA_VISIBLE_DEVICES="", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    torch.set_num_threads(1)

    print_heading(f"Training time on {benchmark.name}", options.database)
    with scratch(options.database) as workspace:
        peer = RECTOOLS.run("checkpoints", benchmark.events, workspace.folder, str(options.epochs), str(options.share))
        reached = json.loads(peer.output.splitlines()[-1])
        if options.share < 1:
            epochs, spent, _ = reached[-1]
            print(
                f"\nAt that pace, an epoch of SASRec on all learners takes {seconds(spent / epochs / options.share)}."
            )
            return
        peers = [
            Result(f"{RECTOOLS.label} SASRec, {epoch} epochs", spent, benchmark.ndcg(Path(lists))["all"])
            for epoch, spent, lists in reached
        ]
        best = max(peers, key=lambda result: result.ndcg)
        workspace.studypath("ingest", benchmark.tables)
        with closing(Store(workspace.folder / "workspace", database_url(workspace.database))) as store:
            dataset = Dataset.from_tables(store.snapshot().tables)
        ours = own_results(benchmark, dataset, options.model or list(MODELS), workspace.lists)
        print_table(
            "CPU seconds on one thread. Ours include denoising, the walks and validation, with authored links alone.",
            ("Model", "Training", "NDCG@10", "Times faster to SASRec's best"),
            (cells(result, best) for results in (peers, ours) for result in results),
        )


if __name__ == "__main__":
    main()
