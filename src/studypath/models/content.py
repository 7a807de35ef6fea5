"""The shared part of scorers that compare resources by what they contain: words, or links."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from studypath.data.arrays import Floats, Ints, padded
from studypath.data.histories import LAST, RECENT, Histories
from studypath.data.sparse import Sparse
from studypath.models.base import Edits, TableScorer
from studypath.models.counts import neighbours_kept

_POSTINGS = 400
"""A term leads to at most this many resources while neighbours are sought, which keeps the search linear."""
_SHRINK = 0.05


@dataclass(frozen=True)
class ContentScorer(TableScorer):
    """The table holds each resource's nearest neighbours. The ranker also gets exact cosines in each view."""

    uses_activity = False

    totals: Floats
    """What each row of squared cosines was divided by."""
    views: dict[str, Sparse]
    """Resources by terms, with rows of unit length."""

    def features(self, histories: Histories, candidates: Ints) -> dict[str, Floats]:
        return {
            f"{name}.{span}": histories.weights(recency).similarity_at(vectors, vectors, candidates)
            for name, vectors in self.views.items()
            for span, recency in (("recent", RECENT), ("last", LAST))
        }

    def patched(self, edits: Edits) -> Self:
        """New resources resemble nothing yet."""
        size = len(edits.catalogue)
        views = {name: view.resized(size, view.width) for name, view in self.views.items()}
        return replace(self, table=self.table.resized(size, size), totals=padded(self.totals, size), views=views)

    def cosines(self) -> Sparse:
        """Of each resource with its nearest neighbours."""
        return self.table.with_values(np.sqrt(self.table.scaled(self.totals).values))

    def with_vectors(self, views: dict[str, Sparse], vectors: Sparse, changed: Ints) -> Self:
        """The scorer with new views, and with neighbours by `vectors` found again for the changed resources."""
        size = len(vectors)
        postings = vectors.transposed()
        if len(changed) > _POSTINGS:
            postings = postings.pruned(_POSTINGS)
        is_changed = np.zeros(size, bool)
        is_changed[changed] = True
        found = vectors.where(is_changed[vectors.rows]).times(postings, neighbours_kept(size) + 1).without_diagonal()
        found = found.with_values(found.values**2)
        old = self.table.resized(size, size).scaled(padded(self.totals, size))
        old = old.where(~is_changed[old.rows] & ~is_changed[old.columns])
        similar = old + found + found.where(~is_changed[found.columns]).transposed()
        totals = similar.row_sums() + np.float32(_SHRINK)
        return replace(self, table=similar.scaled(1 / totals), totals=totals, views=views)


def no_neighbours() -> tuple[Sparse, Floats]:
    """The table and totals of an empty catalogue."""
    return Sparse.one_per_row(np.zeros(0, int), 0, 0), np.zeros(0, np.float32)
