"""implicit's ALS and BM25."""

from argparse import Namespace
from typing import Any

import pandas as pd
from implicit.cpu.als import AlternatingLeastSquares
from implicit.nearest_neighbours import BM25Recommender
from threadpoolctl import threadpool_limits

from benchmarks.peers.harness import NEIGHBOURS, Adapter, Lists, Numbers, main
from benchmarks.timing import CORES, K


class Implicit(Adapter):
    def __init__(self, events: pd.DataFrame, options: Namespace) -> None:
        super().__init__(events, options)
        self.seen = self.matrix().astype("float32" if options.model == "ALS" else "float64")

    def fit(self) -> Any:
        # implicit asks for this, as it trains on threads of its own. Listing gains from those of BLAS.
        with threadpool_limits(1, "blas"):
            if self.options.model == "ALS":
                model = AlternatingLeastSquares(64, regularization=30, alpha=10, num_threads=CORES, random_state=0)
            else:
                model = BM25Recommender(NEIGHBOURS, num_threads=CORES)
            model.fit(self.seen, show_progress=False)
        return model

    def lists(self, model: Any, learners: Numbers) -> Any:
        return model.recommend(learners, self.seen[learners], N=K)

    def unpacked(self, lists: Any, learners: Numbers) -> Lists:
        return zip(learners, (items[items >= 0] for items in lists[0]), strict=True)


if __name__ == "__main__":
    main(Implicit)
