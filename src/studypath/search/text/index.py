"""Where each term stands. A term is the stem of a word, and a position counts the tokens of all documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.data.segments import REQUIREMENTS, TITLE, Segment
from studypath.search.lookups import grouped
from studypath.search.text.documents import INITIALS, NAME, TAGS
from studypath.search.text.texts import Strings, Texts
from studypath.search.text.topics import Topics
from studypath.search.text.words import WORD_BYTES, encoded, stems_of

_WORTH = {NAME: 2.5, INITIALS: 2.5, TAGS: 1.5, TITLE: 2.0, REQUIREMENTS: 0.3}
"""Of a word in each modality, where one in the body counts 1."""
_LENGTH_DISCOUNT = 0.75
_PASSAGE_WORDS = 60
_MOST_EXTENSIONS = 8


@dataclass(frozen=True)
class Index:
    texts: Texts
    terms: Strings
    term_of_word: Ints
    letters: Ints
    """For each word, a bit for each byte that it holds, which rules out most words as corrections at a glance."""
    word_lengths: Ints
    position_bounds: Ints
    positions: Ints
    piece_of: Ints
    """For each position."""
    document_of: Ints
    passage_of: Ints
    worth: Floats
    """These three are for each piece. A passage is a slide, or a few sentences of one page or recording."""
    name_share: Floats
    """For each piece that is a name, the share of it that one word makes."""
    first_passages: Ints
    topics: Topics
    usual_length: float
    """Of a document's body, in words."""

    @staticmethod
    def of(texts: Texts, topics: bool = True, usual_length: float | None = None) -> "Index":
        stems = stems_of([word.decode() for word in texts.words.tolist()])
        terms, term_of_word = np.unique(np.array(list(map(encoded, stems)), texts.words.dtype), return_inverse=True)
        stream = term_of_word.astype(np.int32)[texts.tokens]
        lengths, count = np.diff(texts.token_bounds), len(texts.ids)
        document_of = np.arange(count, dtype=np.int32).repeat(np.diff(texts.piece_bounds))
        passage_of = _passages(texts, document_of)
        worth, usual_length = _worth(texts, document_of, usual_length)
        return Index(
            texts,
            terms,
            term_of_word,
            _letters(texts.words),
            np.strings.str_len(texts.words).astype(np.int8),
            *grouped(stream, len(terms)),
            np.arange(len(lengths), dtype=np.int32).repeat(lengths),
            document_of,
            passage_of,
            worth,
            ((texts.modality == NAME.encode()) / np.maximum(lengths, 1)).astype(np.float32),
            passage_of[texts.piece_bounds[:-1]],
            Topics.of(stream, texts.token_bounds[texts.piece_bounds], len(terms)) if topics else Topics.none(count),
            usual_length,
        )

    def __len__(self) -> int:
        return len(self.texts.ids)

    def term(self, stem: str) -> int:
        """-1 if no document has it."""
        place = int(self.terms.searchsorted(key := encoded(stem)))
        return place if place < len(self.terms) and self.terms[place] == key else -1

    def places(self, term: int) -> Ints:
        return self.positions[self.position_bounds[term] : self.position_bounds[term + 1]] if term >= 0 else _NOWHERE

    def phrase(self, stems: Sequence[str]) -> Ints:
        """The first position of each run of these stems within one piece."""
        terms = [self.term(stem) for stem in stems]
        if not terms:
            return _NOWHERE
        rarest = min(range(len(terms)), key=lambda place: len(self.places(terms[place])))
        found = self.places(terms[rarest]) - rarest
        found = found[(found >= 0) & (found + len(terms) <= len(self.piece_of))]
        for offset, term in enumerate(terms):
            found = found[self.term_of_word[self.texts.tokens[found + offset]] == term]
        return found[self.piece_of[found] == self.piece_of[found + len(terms) - 1]]

    def spelt(self, stems: Sequence[str], modality: str) -> Ints:
        """The documents that have these stems, and no more, as a piece of that modality."""
        pieces, texts = self.piece_of[self.phrase(stems)], self.texts
        whole = texts.token_bounds[pieces + 1] - texts.token_bounds[pieces] == len(stems)
        return self.document_of[pieces[whole & (texts.modality[pieces] == modality.encode())]]

    def likeness(self, terms: Ints, weights: Floats) -> Floats:
        """Each document's cosine with these terms, among the topics."""
        return self.topics.document_vectors @ self.topics.vector(terms, weights)

    def best_piece(self, first: int, merits: Floats) -> Segment:
        """Of the pieces from `first` on. Timed or paged ones are favoured, and names are a last resort."""
        texts, own = self.texts, slice(first, first + len(merits))
        placed = (texts.page[own] > 0) | ~np.isnan(texts.start[own])
        named = (texts.modality[own] == NAME.encode()) | (texts.modality[own] == TAGS.encode())
        return texts.piece(first + int((merits * (1 + placed - 0.9 * named)).argmax()))

    def extensions(self, stem: str) -> list[int]:
        """The commonest terms that begin with this one, as "eigenvalu" does with "eigen"."""
        key = encoded(stem)[: WORD_BYTES - 1]
        found = np.arange(self.terms.searchsorted(key, "right"), self.terms.searchsorted(key + b"\xff"))
        sizes = self.position_bounds[found + 1] - self.position_bounds[found]
        return found[np.argsort(-sizes, kind="stable")[:_MOST_EXTENSIONS]].tolist()

    def neighbours(self, word: str, slips: int) -> list[tuple[str, int, int]]:
        """The words within so many wrong, missing, extra or swapped letters, each with its term and distance."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        key = encoded(word)
        differing = np.bitwise_count(self.letters ^ _letters(np.array([key], self.terms.dtype))[0])
        near = np.flatnonzero((differing <= 2 * slips) & (np.abs(self.word_lengths - len(key)) <= slips))
        found = process.extract(key, self.texts.words[near].tolist(), scorer=OSA.distance, score_cutoff=slips, limit=12)
        return [(other.decode(), int(self.term_of_word[near[at]]), int(distance)) for other, distance, at in found]


_NOWHERE: Ints = np.zeros(0, np.int32)


def _letters(words: Strings) -> Ints:
    codes = words.view(np.uint8).reshape(-1, WORD_BYTES)
    return np.bitwise_or.reduce((codes > 0).astype(np.int32) << (codes % 31), axis=1)


def _passages(texts: Texts, document_of: Ints) -> Ints:
    offset = texts.token_bounds[:-1] - texts.token_bounds[texts.piece_bounds[document_of]]
    marks = np.stack([document_of, texts.page, offset // _PASSAGE_WORDS])
    return (np.diff(marks, prepend=-1).any(0).cumsum() - 1).astype(np.int32)


def _worth(texts: Texts, document_of: Ints, usual: float | None) -> tuple[Floats, float]:
    """BM25F: words count for less in a long body, and a name's count the same however long the body is."""
    named = np.isin(texts.modality, [NAME.encode(), INITIALS.encode(), TAGS.encode()])
    body = np.bincount(document_of, np.diff(texts.token_bounds) * ~named, len(texts.ids))
    usual = usual or (float(body[body > 0].mean()) if body.any() else 1)
    worth = np.where(named, 1, 1 / (1 - _LENGTH_DISCOUNT + _LENGTH_DISCOUNT * body / usual)[document_of])
    for modality, factor in _WORTH.items():
        worth[texts.modality == modality.encode()] *= factor
    return worth.astype(np.float32), usual
