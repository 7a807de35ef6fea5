"""Documents scored by their clues: BM25F, the best passage, the share of a name that is matched, and topics."""

from dataclasses import dataclass

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.data.segments import Segment
from studypath.search.text.clues import Clue, Reading

_SATURATION = 1.0
_PASSAGE, _NAME, _TOPIC = 0.7, 0.2, 0.15
"""Beside the document's BM25F. Each part runs from 0 to 1."""
_ALIKE = 0.6
"""The cosine at which a document is found though it has none of the words."""


@dataclass(frozen=True)
class Ranking:
    reading: Reading
    scores: Floats
    """For each document; 0 for one that is not found."""
    _clues: list[tuple[Clue, float]]
    """Those that were found, each with its weight times its rarity."""
    _passages: Floats

    @staticmethod
    def of(reading: Reading) -> "Ranking":
        index, count = reading.index, int(reading.visible.sum())
        scores, names = np.zeros((2, len(index)), np.float32)
        passages = np.zeros(index.passage_of[-1] + 1 if len(index) else 0, np.float32)
        found = []
        for clue in (clue for clue in reading.clues if len(clue.positions)):
            pieces = index.piece_of[clue.positions]
            documents, starts = _runs(index.document_of[pieces])
            spread = np.maximum.reduceat(clue.strength, starts).sum()
            weight = clue.weight * float(np.log1p((count - spread + 0.5) / (spread + 0.5)))
            frequency = np.add.reduceat(clue.strength * index.worth[pieces], starts)
            scores[documents] += weight * frequency / (frequency + _SATURATION)
            if clue.term >= 0:
                names[documents] += np.maximum.reduceat(clue.strength * index.name_share[pieces], starts)
            own, starts = _runs(index.passage_of[pieces])
            passages[own] += weight * np.maximum.reduceat(clue.strength, starts)
            found.append((clue, weight))
        if found:
            total = sum(weight for _, weight in found) + reading.missing * float(np.log1p(count))
            best = np.maximum.reduceat(passages, index.first_passages) / total
            scores = scores / total + best * (_PASSAGE + _NAME * np.minimum(names, 1))
            scores += _TOPIC * _topical(reading, [clue for clue, _ in found if clue.term >= 0], scores)
        return Ranking(reading, scores, found, passages)

    def place(self, document: int) -> Segment | None:
        """The piece with most of the query in it and around it."""
        index = self.reading.index
        first, stop = pieces = index.document_of.searchsorted(np.array([document, document + 1], np.int32)).astype(
            np.int32
        )
        limits, held = index.piece_of.searchsorted(pieces).astype(np.int32), np.zeros(stop - first)
        for clue, weight in self._clues:
            inside = slice(*clue.positions.searchsorted(limits))
            held[index.piece_of[clue.positions[inside]] - first] += weight * clue.strength[inside]
        if not held.any():
            return None
        return index.best_piece(first, (held + 0.5 * self._passages[index.passage_of[first:stop]]) * (held > 0))


def _topical(reading: Reading, words: list[Clue], scores: Floats) -> Floats:
    terms, weights = np.array([clue.term for clue in words], int), np.array([clue.weight for clue in words])
    likeness = reading.index.likeness(terms, weights)
    return np.maximum(likeness, 0) * ((scores > 0) | ((likeness > _ALIKE) & reading.visible))


def _runs(values: Ints) -> tuple[Ints, Ints]:
    """The distinct ones of sorted values, and where each begins."""
    begins = np.ones(len(values), bool)
    begins[1:] = values[1:] != values[:-1]
    starts = np.flatnonzero(begins)
    return values[starts], starts
