"""Which resources of the history matter to a recommendation, found by scoring the history without them."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, batches
from studypath.data.histories import WHOLE, Histories, Steps
from studypath.data.sparse import Sparse
from studypath.explanations import shapley
from studypath.explanations.results import Shapley
from studypath.explanations.scoring import Scoring, sample_of
from studypath.models.base import TableScorer

_LATEST, _MOST_SOURCES = 2, 8
"""The latest resources are always tried, and then those that gave most to the best candidates' blend."""
_PERMUTATIONS = 6
_MOST_CITED, _LEAST_SHARE = 2, 0.6
"""A second resource is cited only if it matters nearly as much as the first."""


@dataclass(frozen=True)
class _Trial:
    """One tier's resources, and a few others for them to compete with, scored under variants of the history."""

    sources: Ints
    scores: Floats
    leads: dict[str, Floats]
    """By scorer: what each source gave to each resource."""


@dataclass(frozen=True)
class Sources:
    scoring: Scoring
    visible: Flags
    alone: bool
    """One scorer is served alone. It is sampled for Shapley values; the engine leaves out one resource at a time."""
    _trials: dict[int, _Trial] = field(default_factory=dict, init=False)

    @cached_property
    def _steps(self) -> Steps:
        history = self.scoring.history
        return Steps._make(column[history.begin[0] : history.end[0]] for column in history.steps)

    @cached_property
    def liked(self) -> Ints:
        """What may be cited, the latest first. A disliked resource raises whatever it leads away from."""
        resource, strength = self._steps.resource[::-1], self._steps.strength[::-1]
        latest = np.sort(np.unique(resource, return_index=True)[1])
        return resource[latest[(strength[latest] > 0) & self.visible[resource[latest]]]]

    def mattering(self, resource: int) -> list[int]:
        """The resources without which this one would fall furthest."""
        if not len(self.liked):
            return []
        trial, column = self._trial(resource)
        if self.alone:
            effects = shapley.sampled(len(trial.sources), _PERMUTATIONS).weights @ trial.scores[:, column]
        else:
            # A rank with soft edges, so that a shrinking lead counts before a place is lost.
            ranks = (1 / (1 + np.exp(trial.scores[:, column, None] - trial.scores))).sum(1)
            effects = ranks[:-1] - ranks[-1]
        order = np.argsort(-effects, kind="stable")[:_MOST_CITED]
        return trial.sources[order[effects[order] > max(_LEAST_SHARE * effects.max(), 1e-9)]].tolist()

    def by_resource(self, resource: int) -> Shapley | None:
        """The base is the score from the rest of the history: what is older, hidden or disliked."""
        if not self.alone or not len(self.liked):
            return None
        trial, column = self._trial(resource)
        values = shapley.sampled(len(trial.sources), _PERMUTATIONS).weights @ trial.scores[:, column]
        ids = [self.scoring.catalogue.ids[source] for source in trial.sources]
        return Shapley.of(trial.scores[0, column], dict(zip(ids, values, strict=True)))

    def leads(self, scorer: str, source: int, resource: int) -> bool:
        """Whether the scorer ties the two. Where it keeps no table of such ties, that the source matters is enough."""
        trial, column = self._trial(resource)
        return scorer not in trial.leads or trial.leads[scorer][trial.sources.tolist().index(source), column] > 0

    def _trial(self, resource: int) -> tuple[_Trial, int]:
        scoring = self.scoring
        tier, column = divmod(scoring.columns[resource], scoring.tier)
        if tier not in self._trials:
            candidates = scoring.candidates[tier * scoring.tier :][: scoring.tier]
            others = set(sample_of(np.arange(len(scoring.catalogue))).tolist()).difference(candidates.tolist())
            resources = np.array([*candidates, *sorted(others)], np.int32)
            given = self._given(candidates)
            chosen = self._shortlist(given)
            sources = self.liked[chosen]
            leads = {name: shares[chosen] for name, shares in given.items()}
            self._trials[tier] = _Trial(sources, self._scored(sources, resources), leads)
        return self._trials[tier], column

    @cached_property
    def _weighed(self) -> dict[str, tuple[TableScorer, Sparse]]:
        """The scorers whose tables have a row for each resource, with the history's weight on those rows."""
        blend, history = self.scoring.stages.blend, self.scoring.history
        return {
            name: (scorer, scorer.rows(history))
            for name in blend.weights
            if isinstance(scorer := blend.scorers[name], TableScorer)
            and type(scorer).contributions is TableScorer.contributions
        }

    def _given(self, candidates: Ints) -> dict[str, Floats]:
        """By scorer, the liked resources by the candidates."""
        liked = self.liked[: len(WHOLE.lags)]
        grid, order, given = np.tile(candidates, (len(liked), 1)), np.argsort(liked), {}
        for name, (scorer, row) in self._weighed.items():
            weights = np.zeros(len(liked), np.float32)
            place = order[liked.searchsorted(row.columns, sorter=order).clip(max=len(liked) - 1)]
            found = liked[place] == row.columns
            weights[place[found]] = row.values[found]
            used = weights != 0
            rows = Sparse(np.append(0, used.cumsum()), liked[used], weights[used], row.width)
            given[name] = self.scoring.stages.blend.weights[name] * rows.product_at(scorer.table, grid)
        return given

    def _shortlist(self, given: dict[str, Floats]) -> Ints:
        """Places in `liked`."""
        latest = list(range(min(len(self.liked), _MOST_SOURCES)))
        strongest = np.add.reduce(list(given.values())).argmax(0).tolist() if given else []
        return np.array(list(dict.fromkeys([*latest[:_LATEST], *strongest, *latest]))[:_MOST_SOURCES])

    def _scored(self, sources: Ints, resources: Ints) -> Floats:
        scoring, count = self.scoring, len(sources)
        if self.alone:
            present, score = shapley.sampled(count, _PERMUTATIONS).coalitions, scoring.blends
        else:
            present, score = ~np.eye(count + 1, count, dtype=bool), scoring.odds
        variants = self._variants(sources, present)
        return np.vstack([score(variants.take(b), resources) for b in batches(len(variants), len(scoring.catalogue))])

    def _variants(self, sources: Ints, present: Flags) -> Histories:
        """A history for each row of `present`, without the steps on the sources that it leaves out."""
        kept = ~(~present @ (sources[:, None] == self._steps.resource))
        step, end = kept.nonzero()[1], kept.sum(1).cumsum()
        copies = self.scoring.history.take(np.zeros(len(present), int))
        return replace(
            copies, steps=Steps._make(column[step] for column in self._steps), begin=end - kept.sum(1), end=end
        )
