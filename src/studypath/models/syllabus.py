"""What comes next in the course, and where a learner with no history should start."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.dataset import Dataset
from studypath.data.histories import LATEST, WHOLE, Histories
from studypath.data.sparse import Sparse
from studypath.data.teaching_order import syllabuses_of
from studypath.data.terms import Term
from studypath.models.base import Edits, StructureScorer, for_newcomers
from studypath.models.syllabus_place import place_features

_AHEAD = 10


@dataclass(frozen=True)
class SyllabusScorer(StructureScorer):
    name = "syllabus"
    prior_weight = 1.5
    recency = LATEST

    course: Ints
    """The first syllabus that holds each resource, or -1."""
    place: Floats
    openings: Floats
    """The scores for an empty history: resources that come first and need nothing else."""
    unaided: bool = False
    """There was no activity to learn from, so a newcomer's whole list is the syllabus."""

    @classmethod
    def fit(cls, dataset: Dataset) -> Self:
        scorer = super().fit(dataset)
        return scorer if dataset.histories.lengths.any() else scorer._unaided(dataset.catalogue)

    def updated(self, edits: Edits) -> Self:
        scorer = super().updated(edits)
        return scorer._unaided(edits.catalogue) if self.unaided else scorer

    @classmethod
    def from_catalogue(cls, catalogue: Catalogue) -> Self:
        size = len(catalogue)
        syllabuses = syllabuses_of(catalogue)
        course, place = np.full(size, -1, np.int32), np.zeros(size, np.float32)
        for number, syllabus in reversed(list(enumerate(syllabuses))):
            course[syllabus], place[syllabus] = number, np.arange(len(syllabus))
        # A whole leads to its first parts.
        parts = catalogue.parts
        opening = parts.with_values(0.5 ** np.minimum(place[parts.columns], 60) * (parts.values > 0)).pruned(_AHEAD)

        openings = _openings(catalogue, catalogue.graph.has("prerequisite_of"), (1 + place) ** 2)
        return cls((following(syllabuses, size) + opening).shares(), course, place, openings)

    def _unaided(self, catalogue: Catalogue) -> Self:
        """A prerequisite that the syllabus already puts first holds nothing back. What no syllabus lists comes last."""
        graph, parts = catalogue.graph, catalogue.parts
        course, place = self.course.copy(), np.where(self.course >= 0, self.place, self.place.max(initial=0) + 1)
        # A whole stands where its first part does.
        np.minimum.at(place, parts.rows, place[parts.columns])
        np.maximum.at(course, parts.rows, course[parts.columns])
        node_course, node_place = np.full((2, len(graph.nodes)), np.nan)
        node_course[catalogue.nodes], node_place[catalogue.nodes] = np.where(course >= 0, course, np.nan), place
        in_order = (node_course[graph.source] == node_course[graph.target]) & (
            node_place[graph.source] < node_place[graph.target]
        )
        openings = _openings(catalogue, graph.has("prerequisite_of") & ~in_order, 1 + place)
        return replace(self, openings=openings, unaided=True)

    def before(self, resource: int, among: Flags) -> int | None:
        """The nearest of those flagged that comes before a resource of a syllabus."""
        earlier = np.flatnonzero(among & (self.course == self.course[resource]) & (self.place < self.place[resource]))
        return int(earlier[self.place[earlier].argmax()]) if len(earlier) else None

    def terms(self, histories: Histories) -> list[Term]:
        return [*super().terms(histories), *for_newcomers(histories, self.openings)]

    def scores_at(self, histories: Histories, candidates: Ints) -> Floats:
        opening = (histories.lengths == 0)[:, None] * self.openings[candidates]
        return super().scores_at(histories, candidates) + opening

    def features(self, histories: Histories, candidates: Ints) -> dict[str, Floats]:
        return place_features(histories, candidates, self.course, self.place) | {
            "place": np.minimum(self.place[candidates], _AHEAD),
            "whole": histories.weights(WHOLE).product_at(self.table, candidates),
        }


def _openings(catalogue: Catalogue, prerequisites: Flags, lateness: Floats) -> Floats:
    """`prerequisites` flags the links that hold back their targets, and all parts of those."""
    needy = np.isin(catalogue.nodes, catalogue.graph.target[prerequisites]).astype(np.float32)
    needy = np.maximum(needy, catalogue.wholes.with_values(needy[catalogue.wholes.columns]).row_sums() > 0)
    openings: Floats = (1 - 0.8 * needy) / lateness
    return (openings / max(openings.sum(), 1)).astype(np.float32)


def following(sequences: list[list[int]], size: int) -> Sparse:
    """From each resource to the next few of its sequences, the nearer weighing more."""
    flat = np.array([resource for sequence in sequences for resource in sequence], int)
    owner = np.arange(len(sequences)).repeat(np.array([len(sequence) for sequence in sequences], int))
    gap, place = np.divmod(np.arange(_AHEAD * len(flat)), max(len(flat), 1))
    ahead = np.minimum(place + gap + 1, len(flat) - 1)
    kept = (ahead == place + gap + 1) & (owner[ahead] == owner[place])
    return Sparse.from_entries(flat[place[kept]], flat[ahead[kept]], (gap[kept] + 1.0) ** -2, (size, size))
