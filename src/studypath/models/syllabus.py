"""What comes next in the course, and where a learner with no history should start."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.histories import LATEST, WHOLE, Histories
from studypath.data.sparse import Sparse
from studypath.data.teaching_order import syllabuses_of
from studypath.models.base import StructureScorer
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

        graph = catalogue.graph
        needy = np.isin(catalogue.nodes, graph.target[graph.has("prerequisite_of")]).astype(np.float32)
        needy = np.maximum(needy, catalogue.wholes.with_values(needy[catalogue.wholes.columns]).row_sums() > 0)
        openings = (1 - 0.8 * needy) / (1 + place) ** 2
        table = (following(syllabuses, size) + opening).shares()
        return cls(table, course, place, (openings / max(openings.sum(), 1)).astype(np.float32))

    def add_scores(self, histories: Histories, weight: float, out: Floats) -> None:
        super().add_scores(histories, weight, out)
        if not histories.lengths.all():
            out[histories.lengths == 0] += np.float32(weight) * self.openings

    def scores_at(self, histories: Histories, candidates: Ints) -> Floats:
        opening = (histories.lengths == 0)[:, None] * self.openings[candidates]
        return super().scores_at(histories, candidates) + opening

    def features(self, histories: Histories, candidates: Ints) -> dict[str, Floats]:
        return place_features(histories, candidates, self.course, self.place) | {
            "place": np.minimum(self.place[candidates], _AHEAD),
            "whole": histories.weights(WHOLE).product_at(self.table, candidates),
        }


def following(sequences: list[list[int]], size: int) -> Sparse:
    """From each resource to the next few of its sequences, the nearer weighing more."""
    flat = np.array([resource for sequence in sequences for resource in sequence], int)
    owner = np.arange(len(sequences)).repeat(np.array([len(sequence) for sequence in sequences], int))
    gap, place = np.divmod(np.arange(_AHEAD * len(flat)), max(len(flat), 1))
    ahead = np.minimum(place + gap + 1, len(flat) - 1)
    kept = (ahead == place + gap + 1) & (owner[ahead] == owner[place])
    return Sparse.from_entries(flat[place[kept]], flat[ahead[kept]], (gap[kept] + 1.0) ** -2, (size, size))
