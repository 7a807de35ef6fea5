"""Finding known names in the text."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import compress

from studypath.graph.concepts.lexicon import is_word
from studypath.graph.concepts.tokens import Spans, Tokens, keys_of
from studypath.graph.facts import Concept

_QUALIFIED = re.compile(r"(.+?)\s*[(（]([^()（）]+)[)）]")
_OWN_ID = re.compile(r"(?:concept|skill):(\D.{0,120})")
_LONGEST_NAME = 120
_REMEMBERED = 50_000
_SHORT = 4
"""An acronym this short that is also a word (MAP, IT) must be written in capitals."""


def is_acronym(word: str) -> bool:
    return 2 <= len(word) <= 10 and " " not in word and 2 * sum(map(str.isupper, word)) > max(len(word) - 1, 2)


class Names:
    """Phrases and the concept that each names. The first claim to a phrase stands."""

    def __init__(self) -> None:
        self.concepts: dict[str, int] = {}
        self._exact: dict[str, str] = {}

    @staticmethod
    def of(concepts: Sequence[Concept]) -> "Names":
        """A concept's name outranks another's alias, which outranks a name less its qualifier."""
        claims = [(concept.name, number) for number, concept in enumerate(concepts)]
        claims += [(alias, number) for number, concept in enumerate(concepts) for alias in concept.aliases]
        claims = [(name.replace("_", " ").strip(), number) for name, number in claims if len(name) <= _LONGEST_NAME]
        # A discovered concept that a teacher has renamed still answers to the name in its id.
        claims += [(match[1], n) for n, concept in enumerate(concepts) if (match := _OWN_ID.fullmatch(concept.id))]
        claims += [(short, number) for name, number in claims for short in _short_forms(name)]
        names = Names()
        for key, (name, number) in zip(keys_of([name for name, _ in claims]), claims, strict=True):
            names.add(key, number, name)
        return names

    def add(self, key: str, concept: int, spelling: str) -> None:
        if key and key not in self.concepts:
            self.concepts[key] = concept
            if spelling.isupper() and (len(spelling) == 1 or (len(spelling) <= _SHORT and is_word(spelling))):
                self._exact[key] = spelling

    def learn(self, tokens: Tokens, synonyms: Iterable[tuple[tuple[int, int], tuple[int, int]]]) -> bool:
        """Where one of two runs of tokens names a concept, so does the other. Tells whether that added a name."""
        known = len(self.concepts)
        for runs in synonyms:
            for run, other in runs, runs[::-1]:
                if (concept := self.concepts.get(tokens.key(*run))) is not None:
                    self.add(tokens.key(*other), concept, tokens.spelling(*other).removesuffix("s"))
        return len(self.concepts) > known

    def find(self, tokens: Tokens) -> Spans:
        """The longest match at each place, from left to right, without overlaps."""
        keys, concepts, exact = tokens.keys, self.concepts, self._exact
        ordered = [*sorted(concepts), ""]

        @lru_cache(_REMEMBERED)
        def begins_a_name(key: str) -> bool:
            return ordered[bisect_left(ordered, key, hi=len(concepts))].startswith(key)

        found, free = [], 0
        for first in compress(range(len(keys)), map(begins_a_name, keys)) if concepts else ():
            if first < free:
                continue
            key, stop, match = keys[first], first + 1, None
            while begins_a_name(key):
                if key in concepts and (key not in exact or tokens.words[first].removesuffix("s") == exact[key]):
                    match = concepts[key], first, stop
                key += keys[stop]
                stop += 1
            if match:
                found.append(match)
                free = match[2]
        return Spans.of(found)


def _short_forms(name: str) -> Iterable[str]:
    """`Line (geometry)` is written `line`; `Support vector machine (SVM)` is written either way."""
    if match := _QUALIFIED.fullmatch(name):
        yield match[1]
        if is_acronym(match[2]):
            yield match[2]
