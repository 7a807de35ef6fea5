"""Vectors for resources and concepts. A learner's vector comes from their history, so no learner is stored."""

from dataclasses import dataclass

import numpy as np

from studypath.data.arrays import Floats
from studypath.data.histories import RECENT, Histories


@dataclass(frozen=True)
class Embeddings:
    newcomer: Floats
    tastes: Floats
    """What having used each resource adds to a learner's vector."""
    resources: Floats
    concepts: Floats

    def learners(self, histories: Histories) -> Floats:
        """Resources that were added after training are passed over."""
        weights = histories.weights(RECENT)
        weights = weights.where(weights.columns < len(self.tastes))
        vectors = np.tile(self.newcomer, (len(histories), 1))
        np.add.at(vectors, weights.rows, weights.values[:, None] * self.tastes[weights.columns])
        return vectors

    def scores(self, learner: Floats, accepted: tuple[int, ...]) -> Floats:
        """f(v) = u·v + Σ v·p over the accepted concepts p."""
        return self.resources @ (learner + self.concepts[list(accepted)].sum(0))


def unit(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
