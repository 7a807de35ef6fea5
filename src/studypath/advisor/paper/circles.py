"""Learners of like taste and the concepts that they prefer, pooled so that nobody's own history is stored."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from studypath.advisor.paper.embeddings import Embeddings, unit
from studypath.advisor.simulation import Uses
from studypath.data.arrays import Floats, Ints
from studypath.data.histories import Histories
from studypath.data.sparse import Sparse

_MOST_LEARNERS, _MOST_CIRCLES = 10_000, 1000
_USUAL_SIZE, _LEAST_SIZE = 8, 5
_MOST_PREFERRED = 200


@dataclass(frozen=True)
class Circles:
    vectors: Floats
    """Of length one."""
    sizes: Ints
    preferred: Sparse
    """Circles by concepts: those that at least half of a circle have studied."""

    @staticmethod
    def of(histories: Histories, uses: Uses, taught: Sparse, embeddings: Embeddings) -> "Circles":
        from scipy.cluster.vq import kmeans2

        random = np.random.default_rng(0)
        learners = random.permutation(np.unique(uses.history))[:_MOST_LEARNERS]
        count = int(np.clip(len(learners) // _USUAL_SIZE, 1, _MOST_CIRCLES))
        vectors = unit(embeddings.learners(histories.take(learners)))
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # Empty circles are dropped below.
            centres, circle = kmeans2(vectors, count, iter=5, minit="points", rng=random)
        used = Sparse.from_entries(uses.history, uses.resource, 1, (len(histories), len(taught))).take(learners)
        members = Sparse.from_entries(circle, np.arange(len(learners)), 1, (count, len(learners)))
        studied, sizes = members.times(used.times(taught).with_values(1), _MOST_PREFERRED), members.lengths
        kept = np.flatnonzero(sizes >= _LEAST_SIZE)
        preferred = studied.where(2 * studied.values >= sizes[studied.rows]).with_values(1)
        return Circles(unit(centres[kept]), sizes[kept], preferred.take(kept))

    def liking(self, concept: int) -> Ints:
        return self._likers.columns[slice(*self._likers.starts[concept : concept + 2])]

    def closest(self, circles: Ints, learner: Floats, learners: int) -> Ints:
        """The closest of these circles by cosine, as many as it takes to hold this many learners."""
        ordered = circles[np.argsort(-(self.vectors[circles] @ learner), kind="stable")]
        return ordered[: self.sizes[ordered].cumsum().searchsorted(learners) + 1]

    def concepts_of(self, circles: Ints) -> Ints:
        return self.preferred.columns[self.preferred.entries(circles)[1]]

    @cached_property
    def _likers(self) -> Sparse:
        return self.preferred.transposed()
