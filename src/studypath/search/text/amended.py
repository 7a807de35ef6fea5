"""A large index with a small one after it, which answer as one. An edit then costs no more than its own words."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.data.segments import Segment
from studypath.search.text.index import Index
from studypath.search.text.texts import Texts


class Amended:
    """It has the methods of `Index`. Documents, pieces, passages, positions and new terms are numbered on."""

    def __init__(self, base: Index, texts: Texts) -> None:
        added = Index.of(texts, topics=False, usual_length=base.usual_length)
        self._base, self._added = base, added
        pieces, passages = len(base.document_of), base.passage_of[-1] + 1
        self.piece_of = np.append(base.piece_of, added.piece_of + pieces)
        self.document_of = np.append(base.document_of, added.document_of + len(base))
        self.passage_of = np.append(base.passage_of, added.passage_of + passages)
        self.first_passages = np.append(base.first_passages, added.first_passages + passages)
        self.worth = np.append(base.worth, added.worth)
        self.name_share = np.append(base.name_share, added.name_share)
        known = np.array([base.term(stem.decode()) for stem in added.terms.tolist()], int)
        self._numbers = np.where(known < 0, len(base.terms) + np.arange(len(known)), known)
        self._added_terms = {number: own for own, number in enumerate(self._numbers.tolist())}
        stream, bounds = self._numbers[added.term_of_word[texts.tokens]], texts.token_bounds[texts.piece_bounds]
        counted = (np.unique(stream[first:stop], return_counts=True) for first, stop in pairwise(bounds))
        self._vectors = np.array([base.topics.vector(terms, np.log1p(counts)) for terms, counts in counted])

    def __len__(self) -> int:
        return len(self._base) + len(self._added)

    def term(self, stem: str) -> int:
        own = self._added.term(stem)
        return self._base.term(stem) if own < 0 else int(self._numbers[own])

    def places(self, term: int) -> Ints:
        earlier = self._base.places(term if term < len(self._base.terms) else -1)
        return self._positions(earlier, self._added.places(self._added_terms.get(term, -1)))

    def phrase(self, stems: Sequence[str]) -> Ints:
        return self._positions(self._base.phrase(stems), self._added.phrase(stems))

    def spelt(self, stems: Sequence[str], modality: str) -> Ints:
        return np.append(self._base.spelt(stems, modality), self._added.spelt(stems, modality) + len(self._base))

    def likeness(self, terms: Ints, weights: Floats) -> Floats:
        return np.append(self._base.likeness(terms, weights), self._vectors @ self._base.topics.vector(terms, weights))

    def best_piece(self, first: int, merits: Floats) -> Segment:
        own = first - len(self._base.document_of)
        return self._base.best_piece(first, merits) if own < 0 else self._added.best_piece(own, merits)

    def extensions(self, stem: str) -> list[int]:
        added = self._numbers[self._added.extensions(stem)].tolist()
        return list(dict.fromkeys([*self._base.extensions(stem), *added]))

    def neighbours(self, word: str, slips: int) -> list[tuple[str, int, int]]:
        added = [(other, int(self._numbers[own]), far) for other, own, far in self._added.neighbours(word, slips)]
        return sorted(self._base.neighbours(word, slips) + added, key=lambda found: found[2])

    def _positions(self, earlier: Ints, added: Ints) -> Ints:
        return np.append(earlier, added + len(self._base.piece_of)) if len(added) else earlier
