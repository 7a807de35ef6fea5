"""A query as clues: each word, pair or phrase, with the positions at which it or a stand-in is found."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints
from studypath.search.text.amended import Amended
from studypath.search.text.documents import INITIALS_MARK
from studypath.search.text.index import Index
from studypath.search.text.words import STOP_WORDS, is_character, stems_of, words_in

MOST_WORDS = 48
"""A longer text is represented by its most telling words."""
_MOST_CORRECTED = 8

_PAIR, _NEAR, _PHRASE, _CHARACTER, _CHARACTER_PAIR = 0.2, 0.15, 0.2, 0.6, 0.6
"""Weights of clues, where a word's is 1."""
_EXTENSION, _OTHER_FORM, _ALIAS = 0.3, 0.8, 0.8
"""What an occurrence of a stand-in is worth: a longer or shorter term, another form of the word, another name."""
_NEAR_WORDS = 8


class Clue(NamedTuple):
    weight: float
    positions: Ints
    """In order."""
    strength: Floats
    term: int = -1
    """For a single word, the term that it was taken for."""


class Alias(NamedTuple):
    """Another name for the words from `first` to before `stop`."""

    first: int
    stop: int
    name: str


@dataclass
class Reading:
    """One query against one index. Documents that are not `visible` play no part, even in corrections."""

    index: Index | Amended
    visible: Flags
    certain: Container[str] = ()
    """Words that are never corrected, since they are found elsewhere."""
    missing: int = 0
    """How many of the words are found nowhere."""
    clues: list[Clue] = field(default_factory=list)
    corrections: dict[str, str] = field(default_factory=dict)
    aliases: list[str] = field(default_factory=list)
    """Those that were found."""

    def add_query(self, text: str, aliases: Sequence[Alias] = ()) -> "Reading":
        words = words_in(text)
        stems = stems_of(words)
        telling = [place for place, word in enumerate(words) if word not in STOP_WORDS] or list(range(len(words)))
        others = list(self._other_names(words, stems, aliases))
        single = {
            place: self._word(words[place], stems[place], [found for span, found in others if place in span])
            for place in telling
        }
        self.clues += {stems[place]: clue for place, clue in single.items()}.values()
        self.missing = sum(not len(clue.positions) for clue in self.clues)
        for left, right in pairwise(telling):
            together = is_character(words[left]) and is_character(words[right])
            pair = _CHARACTER_PAIR if together else _PAIR
            self.clues.append(_followed(single[left], single[right], 1, right - left, pair))
            if not together:
                self.clues.append(_followed(single[left], single[right], -_NEAR_WORDS, _NEAR_WORDS, _NEAR))
        if len(words) > 2:
            self.clues.append(_merged(_PHRASE, [(self._seen(self.index.phrase(stems)), 1)]))
        return self

    def add_example(self, text: str) -> "Reading":
        """The words that are commonest in the text and rarest in the collection."""
        counts = Counter(stems_of([word for word in words_in(text) if word not in STOP_WORDS]))
        index, worth = self.index, {}
        for stem, count in counts.items():
            if size := len(index.places(term := index.term(stem))):
                worth[term] = np.log1p(count) * np.log1p(len(index.piece_of) / size / 100), np.log1p(count)
        for term in sorted(worth, key=worth.__getitem__, reverse=True)[:MOST_WORDS]:
            self.clues.append(_merged(worth[term][1], [(self._places(term), 1)], term))
        return self

    def holds(self, word: str) -> bool:
        return word in STOP_WORDS or len(self._places(self.index.term(stems_of([word])[0]))) > 0

    def _seen(self, positions: Ints) -> Ints:
        return positions[self.visible[self.index.document_of[self.index.piece_of[positions]]]]

    def _places(self, term: int) -> Ints:
        return self._seen(self.index.places(term))

    def _other_names(
        self, words: list[str], stems: list[str], aliases: Sequence[Alias]
    ) -> Iterator[tuple[range, tuple[Ints, float]]]:
        """Stand-ins for several words at once: an alias, or "backpropagation" for "back propagation"."""
        for first, stop, name in aliases:
            if len(found := self._seen(self.index.phrase(stems_of(words_in(name))))):
                self.aliases.append(name)
                yield range(first, stop), (found, _ALIAS)
        for first, joined in enumerate(stems_of([left + right for left, right in pairwise(words)])):
            if STOP_WORDS.isdisjoint(words[first : first + 2]) and joined != stems[first]:
                yield range(first, first + 2), (self._places(self.index.term(joined)), _OTHER_FORM)

    def _word(self, word: str, stem: str, others: list[tuple[Ints, float]]) -> Clue:
        index, term = self.index, self.index.term(stem)
        found = [(self._places(term), 1.0), *others]
        if is_character(word):
            return _merged(_CHARACTER, found, term)
        if not any(len(positions) for positions, _ in found):
            found.append((self._places(index.term(INITIALS_MARK + word)), _ALIAS))
        if not any(len(positions) for positions, _ in found):
            term = -1
            if word.isalpha() and word not in self.certain and len(self.corrections) < _MOST_CORRECTED:
                term, found = self._corrected(word)
        if len(stem) >= 4 and stem.isalpha():
            shorter = (index.term(stem[:end]) for end in range(max(5, len(stem) - 3), len(stem)))
            found += [(self._places(other), _EXTENSION) for other in (*index.extensions(stem), *shorter)]
        return _merged(1, found, term)

    def _corrected(self, word: str) -> tuple[int, list[tuple[Ints, float]]]:
        """The nearest words that are found, each counted by its likelihood; failing those, the word cut in two."""
        near = self.index.neighbours(word, (len(word) >= 4) + (len(word) >= 7))
        options = {term: (other, distance, self._places(term)) for other, term, distance in reversed(near)}
        odds = {
            term: len(places) ** 0.5 * 0.03**distance * (1 if other[0] == word[0] else 0.3)
            for term, (other, distance, places) in options.items()
            if len(places) and _is_plausible(word, other, distance)
        }
        if not odds or min(options[term][1] for term in odds) > 1:
            for halves in ([word[:cut], word[cut:]] for cut in range(2, min(len(word) - 1, 20))):
                if len(found := self._seen(self.index.phrase(stems_of(halves)))):
                    self.corrections[word] = " ".join(halves)
                    return -1, [(found, 1)]
        if not odds:
            return -1, []
        best = max(odds, key=odds.__getitem__)
        self.corrections[word] = options[best][0]
        return best, [(options[term][2], odds[term] / odds[best]) for term in odds if odds[term] > 0.1 * odds[best]]


def _is_plausible(word: str, other: str, distance: int) -> bool:
    """A word of the language may be a slip, as "decent" for "descent", but "pain" is not one for "main"."""
    from studypath.graph.concepts.lexicon import is_word

    return (distance == 1 and len(word) > 5 and word[0] == other[0]) or not is_word(word)


def _merged(weight: float, found: Iterable[tuple[Ints, float]], term: int = -1) -> Clue:
    parts = [(np.zeros(0, np.int32), 0.0), *found]
    positions = np.concatenate([part for part, _ in parts])
    strength = np.repeat([value for _, value in parts], [len(part) for part, _ in parts])
    order = np.argsort(positions, kind="stable")
    return Clue(weight, positions[order], strength[order], term)


def _followed(left: Clue, right: Clue, nearest: int, farthest: int, weight: float) -> Clue:
    """Where the right word stands from `nearest` to `farthest` places after the left."""
    low = right.positions.searchsorted(left.positions + nearest)
    met = low < right.positions.searchsorted(left.positions + farthest, "right")
    return Clue(weight, left.positions[met], left.strength[met] * right.strength[low[met]])
