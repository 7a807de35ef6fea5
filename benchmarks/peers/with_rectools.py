"""RecTools' EASE and SASRec."""

from argparse import Namespace
from typing import Any

import pandas as pd
from pytorch_lightning import seed_everything
from rectools.dataset import Dataset
from rectools.models import EASEModel, SASRecModel

from benchmarks.peers.harness import EASE_REGULARISATION, Adapter, Lists, Numbers, lists_in, main
from benchmarks.timing import CORES, K

_LARGE = 500_000
"""From this many events on, SASRec has the width and batch size that the data's README gives for courses."""


class Rectools(Adapter):
    def __init__(self, events: pd.DataFrame, options: Namespace) -> None:
        super().__init__(events, options)
        # Its models read only the order from times, and some benchmarks have none.
        self.dataset = Dataset.construct(events.assign(weight=1.0, datetime=pd.to_datetime(events.index, unit="s")))

    def fit(self) -> Any:
        if self.options.model == "EASE":
            return EASEModel(EASE_REGULARISATION, recommend_n_threads=CORES).fit(self.dataset)
        seed_everything(0)
        width, batch = (256, 512) if len(self.events) >= _LARGE else (128, 64)
        return SASRecModel(
            n_blocks=2,
            n_heads=2,
            n_factors=width,
            session_max_len=30,
            dropout_rate=0.3,
            loss="softmax",
            lr=0.001,
            batch_size=batch,
            epochs=self.options.epochs,
        ).fit(self.dataset)

    def lists(self, model: Any, learners: Numbers) -> Any:
        return model.recommend(learners, self.dataset, K, filter_viewed=True, on_unsupported_targets="ignore")

    def unpacked(self, lists: Any, learners: Numbers) -> Lists:
        return lists_in(lists)


if __name__ == "__main__":
    main(Rectools)
