"""One list's scores taken apart: the exact Shapley value of each cause.

A coalition of causes is worth the score that the resource would get if it kept those causes' scores and features, and
had a typical resource's for the others. There are few causes, so every coalition goes through the blend and the trees
themselves. That needs no counts of training rows, and takes in the softmax and the trees' use of the blend.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.histories import Histories
from studypath.data.sparse import best
from studypath.engine.features import as_matrix, features, log_odds
from studypath.engine.query import Query
from studypath.engine.recommender import Recommender
from studypath.engine.stages import CANDIDATES, SHORTLIST_CANDIDATES, Stages
from studypath.explanations import shapley
from studypath.explanations.causes import NEW, SEARCH, cause_of
from studypath.explanations.results import Shapley

_SAMPLE, _FEWEST_OF_KIND = 15, 8
"""A typical resource has the median of each score and feature over a sample of its kind, or if that is rare, of all."""


@dataclass(frozen=True)
class Inputs:
    """What goes into the scores. The arrays are names by histories by resources."""

    parts: Floats
    """What each of `Scoring.names` gives to the blend."""
    features: Floats
    """The features of the forest."""


@dataclass(frozen=True)
class Scoring:
    catalogue: Catalogue
    stages: Stages
    history: Histories
    """As the stages see it."""
    candidates: Ints
    """Whole tiers, in the blend's order."""
    blended: Floats
    tier: int

    @staticmethod
    def of(recommender: Recommender, history: Histories, wanted: Flags, query: Query, alike: bool = False) -> "Scoring":
        """Covers the resources that `recommender.rank` gives for the same arguments."""
        stages, seen = recommender.stages_for(history, wanted)
        stages = Stages(recommender.likeness(stages)) if alike else stages
        tier = CANDIDATES if query.only is None else SHORTLIST_CANDIDATES
        scores = recommender.mask(history, wanted)
        stages.blend.add_scores(seen, scores)
        candidates, blended = best(scores, -(-min(query.k, len(wanted)) // tier) * tier)
        possible = blended > -np.inf
        return Scoring(recommender.catalogue, stages, seen, candidates[possible], blended[possible], tier)

    @cached_property
    def columns(self) -> dict[int, int]:
        return {resource: column for column, resource in enumerate(self.candidates.tolist())}

    @cached_property
    def names(self) -> list[str]:
        return [*self.stages.blend.weights, SEARCH]

    @cached_property
    def _samples(self) -> dict[int, Ints]:
        """For each kind among the candidates."""
        kinds = self.catalogue.kind_codes
        members = {kind: np.flatnonzero(kinds == kind) for kind in np.unique(kinds[self.candidates]).tolist()}
        everything = np.arange(len(kinds))
        return {kind: sample_of(own if len(own) >= _FEWEST_OF_KIND else everything) for kind, own in members.items()}

    def inputs(self, histories: Histories, resources: Ints) -> Inputs:
        """For the same resources under each of several variants of the history."""
        blend, forest = self.stages.blend, self.stages.forest
        grid = np.tile(resources, (len(histories), 1))
        if forest is None:
            found = {name: blend.scorers[name].scores_at(histories, grid) for name in blend.weights}
        else:
            found = features(blend, self.catalogue, histories, grid, np.zeros(grid.shape, np.float32))
        found[SEARCH] = self._unscored[0, resources]
        weights = np.array([*blend.weights.values(), 1])
        parts = as_matrix(found, self.names, grid.shape) * weights[:, None, None]
        found["blend"] = _blend_of(parts, self._boost(resources))
        return Inputs(parts, as_matrix(found, forest.names if forest else [], grid.shape))

    def blends(self, histories: Histories, resources: Ints) -> Floats:
        return _blend_of(self.inputs(histories, resources).parts, self._boost(resources))

    def odds(self, histories: Histories, resources: Ints) -> Floats:
        """What the resources are ordered by, under each variant of the history."""
        inputs = self.inputs(histories, resources)
        odds = log_odds(_blend_of(inputs.parts, self._boost(resources)))
        return odds + self.stages.corrections(histories, inputs.features)

    def parts_of(self, resource: int) -> dict[str, float]:
        """What each scorer gave to the resource's blend."""
        return dict(zip(self.names, self._own.parts[:, 0, self.columns[resource]].tolist(), strict=True))

    def by_cause(self, resource: int) -> Shapley:
        column = self.columns[resource]
        own = np.concatenate([self._own.parts[:, 0, column], self._own.features[:, 0, column], [self._boost(resource)]])
        typical = self._typical[int(self.catalogue.kind_codes[resource])]
        # A cause in which the resource is typical adds nothing to any coalition, and need not double their number.
        playing = np.unique(self._causes[(own != typical) & (self._causes != "")])
        plan = shapley.exact(len(playing))
        keeps = (self._causes[:, None] == playing).astype(np.float32) @ plan.coalitions.T.astype(np.float32)
        worth = self._scores(np.where(keeps > 0, own[:, None], typical[:, None]), column)
        return Shapley.of(worth[0], dict(zip(playing.tolist(), plan.weights @ worth, strict=True)))

    def _scores(self, rows: Floats, column: int) -> Floats:
        """The scores of variants of one candidate. `rows` holds their parts, features and boost."""
        blended = _blend_of(rows[: len(self.names)], rows[-1])
        if self.stages.forest is None:
            return blended
        matrix = rows[len(self.names) : -1, None].astype(np.float32)
        if (row := self._blend_row) is not None:
            matrix[row] = blended
            matrix[row, 0, -1] = self._own.features[row, 0, column]
        total, ceilings = self._scale
        odds = log_odds(blended) + self.stages.corrections(self.history, matrix)[0]
        return np.minimum(np.exp(odds) / total, ceilings[column // self.tier])

    @cached_property
    def _blend_row(self) -> int | None:
        names = self.stages.forest.names if self.stages.forest else []
        return names.index("blend") if "blend" in names else None

    @cached_property
    def _own(self) -> Inputs:
        """Of the candidates and then the samples."""
        inputs = self.inputs(self.history, np.concatenate([self.candidates, *self._samples.values()]))
        if self._blend_row is not None:
            # The list summed the parts in another order, and a last digit can decide a split.
            inputs.features[self._blend_row, 0, : len(self.blended)] = self.blended
        return inputs

    @cached_property
    def _typical(self) -> dict[int, Floats]:
        """By kind. Without a ranker the score is a plain sum, and each part is measured from zero."""
        if self.stages.forest is None:
            return dict.fromkeys(self._samples, np.append(np.zeros(len(self.names)), 1))
        rows = np.vstack([self._own.parts[:, 0], self._own.features[:, 0]])[:, len(self.candidates) :]
        samples = np.sort(rows.reshape(len(rows), len(self._samples), _SAMPLE))
        return {kind: np.append(samples[:, place, _SAMPLE // 2], 1) for place, kind in enumerate(self._samples)}

    @cached_property
    def _causes(self) -> np.ndarray:
        """Of each part, each feature and the boost. Empty for the blend, which follows from the parts."""
        names = [*self.names, *(self.stages.forest.names if self.stages.forest else []), NEW]
        return np.array(["" if name == "blend" else cause_of(name) for name in names])

    @cached_property
    def _scale(self) -> tuple[float, Floats]:
        """What the list divided the odds by, and the most that a resource of each tier could score."""
        added = self.stages.corrections(self.history, self._own.features)[0, : len(self.blended)]
        weights = np.exp(log_odds(self.blended) + added)
        total = float(weights[: self.tier].sum()) + 1e-30
        lowest = np.minimum.reduceat(weights / total, np.arange(0, len(weights), self.tier))
        return total, np.minimum.accumulate(np.append(np.inf, lowest))

    @cached_property
    def _unscored(self) -> Floats:
        """What the blend, with no scorers, makes of zero and of one: it adds a search and boosts what is new."""
        out = np.repeat(np.array([[0], [1]], np.float32), len(self.catalogue), 1)
        searching = replace(self.history.take(np.zeros(2, int)), searches=self.history.searches)
        replace(self.stages.blend, weights={}).add_scores(searching, out)
        return out

    def _boost(self, resources: Ints | int) -> Floats:
        return self._unscored[1, resources]


def sample_of(resources: Ints) -> Ints:
    """Evenly spaced, with repeats where there are too few."""
    return resources[(2 * np.arange(_SAMPLE) + 1) * len(resources) // (2 * _SAMPLE)].astype(np.int32)


def _blend_of(parts: Floats, boost: Floats) -> Floats:
    """The search is the last part, and is not boosted."""
    return parts[:-1].sum(0) * boost + parts[-1]
