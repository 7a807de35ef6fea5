"""irspack's EASE and RP3beta."""

from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pandas as pd
from irspack import DenseSLIMRecommender, RP3betaRecommender
from irspack.utils.id_mapping import retrieve_recommend_from_score

from benchmarks.peers.harness import EASE_REGULARISATION, NEIGHBOURS, Adapter, Lists, Numbers, main
from benchmarks.timing import CORES, K

_BLOCK = 2048
"""Each block copies EASE's weights, so much smaller blocks are slower, and much larger ones only take more memory."""


class Irspack(Adapter):
    def __init__(self, events: pd.DataFrame, options: Namespace) -> None:
        super().__init__(events, options)
        self.seen = self.matrix()

    def fit(self) -> Any:
        if self.options.model == "EASE":
            return DenseSLIMRecommender(self.seen, reg=EASE_REGULARISATION).learn()
        return RP3betaRecommender(self.seen, beta=0.3, top_k=NEIGHBOURS, normalize_weight=True, n_threads=CORES).learn()

    def lists(self, model: Any, learners: Numbers) -> Any:
        def block(start: int) -> Any:
            scores = model.get_score_remove_seen(learners[start : start + _BLOCK])
            return retrieve_recommend_from_score(scores, [], K, n_threads=1)

        # irspack scores on one thread, so blocks run side by side to give it every core.
        with ThreadPoolExecutor(CORES) as pool:
            return list(pool.map(block, range(0, len(learners), _BLOCK)))

    def unpacked(self, lists: Any, learners: Numbers) -> Lists:
        return zip(learners, ([item for item, _ in pairs] for block in lists for pairs in block), strict=True)


if __name__ == "__main__":
    main(Irspack)
