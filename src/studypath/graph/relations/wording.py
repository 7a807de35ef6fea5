"""What the words of a concept's name say about it.

A lecture on sorting may never say "sorting problem", yet it uses both words. Counting such loose uses tells a
general concept with an unusual name from a narrow one.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from studypath.data.arrays import Floats, expand
from studypath.graph.concepts.lexicon import commonness
from studypath.graph.facts import Concept
from studypath.graph.relations.matrices import Matrix, at, counted, longest_affordable, strongest
from studypath.graph.relations.names import HAN, has_name, singular

_SPACED_WORD = re.compile(rf"[^\W\d_{HAN}]+")
_HAN_PAIR = re.compile(f"(?=([{HAN}]{{2}}))")
_STEM = 6
_MOST_SECTIONS = 500


@dataclass(frozen=True)
class Wording:
    words: Matrix
    """Concepts by words, as shares of each name. A word that few names have weighs more."""
    loose: Matrix
    """Concepts by sections: how often the rarest of its words is used, where all of them are."""
    length: Floats
    """The number of words in each name."""
    everyday: Floats
    """Up to 1 for a name such as "mean" or "list", which other subjects use in other senses."""
    spread: Floats
    """The mean logarithm of the number of sections that use each of its words."""

    @staticmethod
    def of(concepts: Sequence[Concept], sections: Sequence[str]) -> "Wording":
        numbers: dict[str, int] = {}
        cells, spaced = [], np.zeros(len(concepts), bool)
        for number, concept in enumerate(concepts):
            if has_name(concept):
                stems, pairs = map(_stem, _SPACED_WORD.findall(concept.name.lower())), _HAN_PAIR.findall(concept.name)
                cells += [(number, numbers.setdefault(word, len(numbers))) for word in dict.fromkeys([*stems, *pairs])]
                spaced[number] = not pairs
        concept_of, word = np.array(cells, int).reshape(-1, 2).T
        length = np.bincount(concept_of, minlength=len(concepts))
        rarity = np.log(1 + len(concepts) / np.bincount(word)[word])
        weight = rarity / np.bincount(concept_of, rarity)[concept_of]
        words = counted(concept_of, word, weight, (len(concepts), len(numbers)))

        used = _uses(numbers, sections)
        spread = np.diff(used.indptr)
        # Only the sections of a name's rarest word can hold all its words.
        rarest = word[np.lexsort((spread[word], concept_of))]
        chosen = np.flatnonzero(spaced & (length > 0))
        rarest = rarest[words.indptr[chosen]]
        found = strongest(used, longest_affordable(spread[rarest], _MOST_SECTIONS))[rarest].tocoo()
        owner = chosen[found.row]
        cell, entry = expand(words.indptr[owner], words.indptr[owner + 1])
        np.minimum.at(found.data, cell, at(used, words.indices[entry], found.col[cell]))
        loose = counted(owner, found.col, found.data, (len(concepts), len(sections)))
        loose.eliminate_zeros()
        everyday = np.array([commonness(concept.name.lower()) for concept in concepts], float)
        return Wording(words, loose, length.astype(float), everyday / (everyday + 20), words @ np.log1p(spread))


def _stem(word: str) -> str:
    return singular(word)[:_STEM]


def _uses(numbers: dict[str, int], sections: Sequence[str]) -> Matrix:
    """Words by sections."""
    seen: dict[str, int] = {}
    words: list[int] = []
    counts: list[int] = []
    lengths = []
    for text in sections if numbers else ():
        found = Counter(_SPACED_WORD.findall(text.lower()))
        seen.update((word, numbers.get(_stem(word), -1)) for word in found if word not in seen)
        words += map(seen.__getitem__, found)
        counts += found.values()
        lengths.append(len(found))
    word, section = np.array(words, int), np.arange(len(lengths)).repeat(np.array(lengths, int))
    return counted(word[word >= 0], section[word >= 0], np.array(counts)[word >= 0], (len(numbers), len(sections)))
