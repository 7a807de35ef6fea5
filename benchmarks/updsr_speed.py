"""The CPU time that `updsr` needs to reach the best accuracy of RecTools' SASRec, on one thread."""

import json
from functools import partial
from pathlib import Path

from benchmarks.data import Benchmark
from benchmarks.kgcn_speed import Result, race, race_options
from benchmarks.peers.environments import RECTOOLS
from benchmarks.report import seconds

MODELS = ("updsr:epochs=2", "updsr:epochs=4", "updsr")


def peer_results(epochs: int, share: float, benchmark: Benchmark, folder: Path) -> list[Result]:
    RECTOOLS.install()
    peer = RECTOOLS.run("checkpoints", benchmark.events, folder, str(epochs), str(share))
    reached = json.loads(peer.output.splitlines()[-1])
    if share < 1:
        done, spent, _ = reached[-1]
        print(f"\nAt that pace, an epoch of SASRec on all learners takes {seconds(spent / done / share)}.")
        return []
    return [
        Result(f"{RECTOOLS.label} SASRec, {epoch} epochs", spent, benchmark.ndcg(Path(lists))["all"])
        for epoch, spent, lists in reached
    ]


def main() -> None:
    parser = race_options(__doc__, 25, MODELS)
    parser.add_argument("--share", type=float, default=1, help="only time SASRec, on this share of the learners")
    options = parser.parse_args()
    peer = partial(peer_results, options.epochs, options.share)
    race(options, MODELS, peer, "SASRec", "Ours include denoising, the walks and validation.")


if __name__ == "__main__":
    main()
