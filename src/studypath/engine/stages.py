"""The two stages together: the blend proposes, the ranker orders, and diversity spreads."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, slices
from studypath.data.catalogue import Catalogue
from studypath.data.histories import Histories
from studypath.data.sparse import Sparse
from studypath.data.terms import Mask
from studypath.engine.blend import Blend
from studypath.engine.diversity import spread
from studypath.engine.features import as_matrix, features, groups_of, log_odds
from studypath.engine.followers import followers
from studypath.engine.forest import Forest
from studypath.engine.validation import Validation

CANDIDATES = 48
SHORTLIST_CANDIDATES = 384
"""For a caller who names the resources to choose from, and so expects each of them to be weighed."""


@dataclass(frozen=True)
class Stages:
    blend: Blend
    forest: Forest | None = None
    followers: Sparse | None = None
    """For reasons: see `followers.py`. Without it, they say nothing of who took two resources."""
    validation: Validation | None = None

    def counting(self, histories: Histories) -> "Stages":
        """With the followers in the histories that it was trained on."""
        return replace(self, followers=followers(histories))

    @cached_property
    def _feature_groups(self) -> frozenset[str]:
        return groups_of(self.forest.names if self.forest else ())

    def corrections(self, histories: Histories, matrix: Floats) -> Floats:
        """What the ranker adds to the odds, for a matrix of its features by histories by candidates."""
        if self.forest is None:
            return np.zeros(matrix.shape[1:], np.float32)
        return self.forest.predict(matrix) * self.trusts_ranker(histories)[:, None]

    @staticmethod
    def trusts_ranker(histories: Histories) -> Flags:
        """The ranker has learned nothing about empty histories or searches, and would bury the matches."""
        known = histories.lengths > 0
        known[list(histories.searches)] = False
        return known

    def rank(
        self, catalogue: Catalogue, histories: Histories, mask: Floats | Mask, count: int, tier: int,
        diversity: float, likeness: Blend,
    ) -> tuple[Ints, Floats]:  # fmt: skip
        """Each history's best `count` resources and their scores, with minus infinity where too few are eligible.

        A dense mask is overwritten. A list that is longer than one `tier` of
        candidates goes on with the next tier, so a short list is always the start of a longer one.
        """
        if self.forest is None and not diversity:
            return self.blend.best(histories, mask, count)
        candidates, blended = self.blend.best(histories, mask, -(-count // tier) * tier)
        rows = np.arange(len(histories))[:, None]
        ceiling = total = None
        for places in slices(candidates.shape[1], tier):
            resources, values = np.ascontiguousarray(candidates[:, places]), blended[:, places]
            possible = values > -np.inf
            odds = log_odds(values)
            if self.forest is not None:
                described = features(self.blend, catalogue, histories, resources, values, groups=self._feature_groups)
                odds += self.corrections(histories, as_matrix(described, self.forest.names, resources.shape))
                values = np.exp(odds)
                total = values.sum(1, keepdims=True) + 1e-30 if total is None else total
                values /= total
            order = np.argsort(-odds, axis=1, kind="stable")
            if ceiling is not None:
                values = np.minimum(values, ceiling)
            ceiling = values[rows, order[:, -1:]]
            if diversity:
                order = spread(resources, odds, min(tier, count - places.start), diversity, likeness, len(catalogue))
            kept = slice(places.start, places.start + order.shape[1])
            candidates[:, kept] = resources[rows, order]
            blended[:, kept] = np.where(possible, values, -np.inf)[rows, order]
        return candidates[:, :count], blended[:, :count]
