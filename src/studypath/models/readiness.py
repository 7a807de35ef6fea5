"""How ready a learner is for a resource: its prerequisites that they meet, and its concepts that they already know."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, slices
from studypath.data.dataset import Dataset
from studypath.data.histories import Histories
from studypath.data.records import KNOWS, LACKS
from studypath.data.sparse import Sparse
from studypath.data.terms import Common, Product, Term
from studypath.learner.memory import MASTERED
from studypath.models.base import Edits
from studypath.models.mastery import MasteryScorer, Push, by_columns, last_words

_ALL_MET, _NONE_MET = 1e-4, -1e-3
"""Slight, since learners often skip prerequisites: a charge of 0.008 made lists less accurate."""
_REPEATS, _UNLOCKED, _LACKED, _BLOCKED = -2.0, 0.5, 10.0, -1.0
"""For a resource that repeats or follows what a learner says they know, or teaches or needs what they say they lack."""
_TIE_BREAK = 1e-3
_ROWS_AT_ONCE = 1024


@dataclass(frozen=True)
class ReadinessScorer(MasteryScorer):
    name = "readiness"

    unaided: bool = False
    """With no activity a newcomer follows the syllabus, which meets prerequisites on the way. They only break ties."""

    @classmethod
    def fit(cls, dataset: Dataset) -> Self:
        return replace(super().fit(dataset), unaided=not dataset.histories.lengths.any())

    def updated(self, edits: Edits) -> Self:
        return replace(super().updated(edits), unaided=self.unaided)

    def terms(self, histories: Histories) -> list[Term]:
        terms = super().terms(histories)
        if len(self.graphs.needs.columns):
            terms += Common(self._with_none_met, self._charged(histories)), Product(self._met(histories), self._gains)
        return terms

    def scores_at(self, histories: Histories, candidates: Ints) -> Floats:
        if len(histories) > _ROWS_AT_ONCE:
            parts = slices(len(histories), _ROWS_AT_ONCE)
            return np.vstack([self.scores_at(histories.take(rows), candidates[rows]) for rows in parts])
        scores = super().scores_at(histories, candidates)
        if len(self.graphs.needs.columns):
            charge, shares = self._with_none_met[candidates], self._charged(histories)
            charge = charge if shares is None else charge * shares[:, None]
            scores += charge + self._met(histories).product_at(self._gains, candidates)
        return scores

    def _charged(self, histories: Histories) -> Floats | None:
        """The share of the charge for unmet prerequisites that each history pays, unless all pay it whole."""
        if not self.unaided:
            return None
        newcomers = histories.lengths == 0
        newcomers[list(histories.statements)] = False
        return np.where(newcomers, np.float32(_TIE_BREAK), np.float32(1))

    def features(self, histories: Histories, candidates: Ints) -> dict[str, Floats]:
        found = self.distances(histories, candidates)
        return {
            "missing": found.missing,
            "repeated": found.repeated_share,
            "distance": found.relative,
            "cost": found.cost,
        }

    def contributions(self, history: Histories, resource: int) -> dict[int, float]:
        """Each requirement that is met is put down to the latest resource that covers it, or lies in one that does."""
        coverage, meets, step = self.coverage, self.graphs.meets, history.positions[1]
        wanted = self.graphs.needs.row(resource).keys() & set(self._met(history).columns.tolist())
        given: dict[int, float] = {}
        for taken in history.steps.resource[step[history.steps.studied[step] > 0]][::-1].tolist():
            if not wanted:
                break
            node = int(coverage.nodes[taken])
            covered = np.array([*coverage.covers.row(node), *coverage.wholes.row(node)])
            if found := wanted.intersection(meets.take(covered).columns.tolist()):
                given[taken] = (_ALL_MET - _NONE_MET) * len(found) / len(self.graphs.needs.row(resource))
                wanted -= found
        return given

    def pushes(self, history: Histories) -> list[Push]:
        words = last_words(history, KNOWS, LACKS)
        if not words:
            return []
        # Later evidence may have overruled a statement.
        mastered, pushes = self.mastered(history), []
        if KNOWS in words:
            nodes, fresh = words[KNOWS]
            known = np.unique(self.coverage.covers.take(nodes[mastered[nodes]]).columns)
            latest = fresh[mastered[nodes]].max(initial=0)
            pushes += [self._repeating(history, known, mastered), self._unlocked(history, known, latest)]
        if LACKS in words:
            nodes, fresh = words[LACKS]
            lacked = ~mastered[nodes]
            pushes += [self.towards(nodes[lacked], _LACKED * fresh[lacked]), self._blocked(history, nodes[lacked])]
        return pushes

    def _repeating(self, history: Histories, known: Ints, mastered: Flags) -> Push:
        """The charge rises steeply, so a course that only touches the subject keeps its place."""
        resources = np.unique(self.teachers.take(known).columns)
        share = self.distances(history, resources[None]).repeated_share[0]
        if self.stated is not None:
            # Nobody can be expected to claim each phrase that was read off a title.
            stated = self.stated.take(resources)
            repeated = np.bincount(stated.rows, mastered[stated.columns], len(resources))
            share = np.maximum(share, repeated / np.maximum(stated.lengths, 1))
        return resources, _REPEATS * np.maximum(share**6, mastered[self.coverage.nodes[resources]])

    def _unlocked(self, history: Histories, known: Ints, fresh: float) -> Push:
        resources = np.unique(self._gains.take(self.graphs.meets.take(known).columns).columns)
        ready = resources[self.distances(history, resources[None]).missing[0] == 0]
        return ready, np.full(len(ready), _UNLOCKED * fresh) / np.sqrt(len(ready))

    def _blocked(self, history: Histories, lacked: Ints) -> Push:
        unmet = np.array(
            list({*self.graphs.meets.take(lacked).columns.tolist()} - self._met(history).row(0).keys()), int
        )
        resources = np.unique(self._gains.take(unmet).columns)
        return resources, np.full(len(resources), _BLOCKED)

    @cached_property
    def _with_none_met(self) -> Floats:
        return np.float32(_NONE_MET) * (self.graphs.needs.lengths > 0)

    @cached_property
    def _gains(self) -> Sparse:
        """Requirements by resources: what meeting one adds."""
        needs = self.graphs.needs
        return by_columns(needs.with_values((_ALL_MET - _NONE_MET) / needs.lengths[needs.rows]))

    @cached_property
    def _required(self) -> Flags:
        return self.graphs.meets.lengths > 0

    def _met(self, histories: Histories) -> Sparse:
        """Histories by requirements."""

        def found() -> Sparse:
            levels, meets = self.memory(histories).levels, self.graphs.meets
            met = levels.where((levels.values >= MASTERED) & self._required.take(levels.columns)).with_values(1)
            # Without groups of alternatives, the requirements are the nodes themselves.
            return met if meets.width == levels.width else met.times(meets).with_values(1)

        return histories.derived(self._gains, found)
