"""LensKit's item-kNN and EASE."""

from argparse import Namespace
from typing import Any

import pandas as pd
from lenskit import batch, topn_pipeline
from lenskit.data import from_interactions_df
from lenskit.knn import ItemKNNScorer
from lenskit.knn.ease import EASEScorer
from lenskit.parallel import initialize

from benchmarks.peers.harness import EASE_REGULARISATION, NEIGHBOURS, Adapter, Lists, Numbers, lists_in, main
from benchmarks.timing import CORES, K


class Lenskit(Adapter):
    starts_workers = True

    def __init__(self, events: pd.DataFrame, options: Namespace) -> None:
        super().__init__(events, options)
        # Every core for training, and one for each of the workers that list.
        initialize(processes=CORES, threads=[CORES, 1], backend_threads=[CORES, 1])
        self.dataset = from_interactions_df(events)

    def fit(self) -> Any:
        if self.options.model == "EASE":
            scorer = EASEScorer(regularization=EASE_REGULARISATION)
        else:
            scorer = ItemKNNScorer(feedback="implicit", save_nbrs=NEIGHBOURS)
        pipeline = topn_pipeline(scorer, n=K)
        pipeline.train(self.dataset)
        return pipeline

    def lists(self, model: Any, learners: Numbers) -> Any:
        return batch.recommend(model, learners.tolist(), K, n_jobs=CORES)

    def unpacked(self, lists: Any, learners: Numbers) -> Lists:
        return lists_in(lists.to_df())


if __name__ == "__main__":
    main(Lenskit)
