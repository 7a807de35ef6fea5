"""The first stage: a weighted sum of the scorers, whose best resources become the candidates."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints
from studypath.data.histories import Histories
from studypath.data.sparse import Sparse, best
from studypath.data.terms import Mask, best_of_terms, of_some_rows
from studypath.models import Scorer
from studypath.models.mastery import MasteryScorer
from studypath.models.text import TextScorer

SEARCH_WEIGHT = 1.0
_HEAD_START = 5
"""Nobody can have used a resource that was added after the build, and unless it is shown nobody will."""
_PRIOR_CASES = 30
"""The scorers' prior weights count as much as this many held-out steps."""
_LEAST_SHARE_OF_PRIOR = 0.1
"""A scorer keeps this much of its prior, since an edit or a new resource may need it after the build."""


@dataclass(frozen=True)
class Blend:
    scorers: dict[str, Scorer]
    weights: dict[str, float]
    lookalikes: Sparse | None = None
    """For the ranker: see `lookalikes.py`."""
    first_added: int | None = None
    """The number of the first resource that was added after the build."""

    def add_scores(self, histories: Histories, out: Floats, as_new: Flags | None = None) -> None:
        """Resources flagged `as_new` are scored as if nobody had used them."""
        columns = None if as_new is None else np.flatnonzero(as_new)
        untouched = None if columns is None else out[:, columns]
        for uses_activity in (True, False):
            for name, weight in self.weights.items():
                if self.scorers[name].uses_activity == uses_activity:
                    self.scorers[name].add_scores(histories, weight, out)
            if uses_activity and columns is not None:
                out[:, columns] = untouched
        if self.first_added is not None:
            out[:, self.first_added :] *= _HEAD_START
        for row, (resources, fit) in self._matches(histories).items():
            out[row, resources] += fit

    def best(self, histories: Histories, mask: Floats | Mask, count: int) -> tuple[Ints, Floats]:
        """A dense mask is overwritten. A sparse one is for scorers that all have terms."""
        if not isinstance(mask, Mask):
            self.add_scores(histories, mask)
            return best(mask, count)
        boost = np.ones(histories.resource_count, np.float32)
        if self.first_added is not None:
            boost[self.first_added :] = _HEAD_START
        matches = {row: (found, fit / boost[found]) for row, (found, fit) in self._matches(histories).items()}
        terms = [(term, 1.0) for term in of_some_rows(matches, (len(histories), len(boost)))]
        for name, weight in self.weights.items():
            terms += [(term, weight) for term in self.scorers[name].terms(histories) or ()]
        return best_of_terms(terms, boost, mask, count)

    @property
    def is_sparse(self) -> bool:
        return all(type(self.scorers[name]).terms is not Scorer.terms for name in self.weights)

    def _matches(self, histories: Histories) -> dict[int, tuple[Ints, Floats]]:
        found = ((row, self.search(query)) for row, query in histories.searches.items())
        return {row: (matches.columns, SEARCH_WEIGHT * matches.values) for row, matches in found if matches}

    def scores_at(self, histories: Histories, candidates: Ints) -> Floats:
        parts = [weight * self.scorers[name].scores_at(histories, candidates) for name, weight in self.weights.items()]
        return np.add.reduce(parts)

    def search(self, query: str) -> Sparse | None:
        text = self.scorers.get(TextScorer.name)
        return text.matches(query) if isinstance(text, TextScorer) else None


def fitted_weights(scorers: Sequence[type[Scorer]], chances: Floats) -> dict[str, float]:
    """The mixture that best predicts held-out steps, by expectation maximisation.

    `chances` is steps by scorers: the score that each gave to the resource that the learner went to. Scorers
    that answer to statements stand outside the mixture, with a weight of one.
    """
    mixed = np.array([not issubclass(scorer, MasteryScorer) for scorer in scorers])
    fixed = {scorer.name: 1.0 for scorer in compress(scorers, ~mixed)}
    return _mixture(list(compress(scorers, mixed)), chances[:, mixed]) | fixed


def _mixture(scorers: Sequence[type[Scorer]], chances: Floats) -> dict[str, float]:
    prior = np.array([scorer.prior_weight for scorer in scorers])
    prior /= prior.sum()
    chances = np.maximum(chances, 0)
    chances = chances[chances.any(1)]
    weights = np.full(len(prior), 1 / len(prior))
    for _ in range(40):
        credit = weights * ((1 / (chances @ weights + 1e-12)) @ chances) + _PRIOR_CASES * prior
        weights = credit / credit.sum()
    weights = np.maximum(weights, _LEAST_SHARE_OF_PRIOR * prior)
    return {scorer.name: float(weight) for scorer, weight in zip(scorers, weights, strict=True) if weight > 1e-4}
