"""Finds known names in short texts: in other names, in descriptions and in requirements."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from studypath.graph.facts import Concept

HAN = "\u3400-\u9fff"
_WORD = re.compile(rf"[{HAN}]|\d+|[^\W\d_{HAN}]+[+#]*")
_PLURAL = re.compile(r"(?<=\w\w[^su])s$")
_CODE = re.compile(r"[_:/]|\d\d")
_LONGEST = 16


class Found(NamedTuple):
    number: int
    begin: int
    end: int


def has_name(concept: Concept) -> bool:
    """A concept that only links mention is named by its id. A code such as K_1234 says nothing about it."""
    return concept.name != concept.id or not _CODE.search(concept.id)


def singular(word: str) -> str:
    return _PLURAL.sub("", word) if word[-1] == "s" else word


def _lower(text: str) -> str:
    """Of the same length, so that places in it hold for the text. Only the Turkish İ would become two characters."""
    return text.replace("İ", "I").lower()


def words(text: str) -> tuple[str, ...]:
    """Without case or plurals. Each Chinese character is a word."""
    return tuple(map(singular, _WORD.findall(_lower(text))))


class Names:
    """A name's key is its words with a space after each. Only the first `most` bearers of a name are ever found."""

    def __init__(self, names: Iterable[tuple[int, str]], most: int | None = None) -> None:
        self._most = most
        self._numbers: dict[str, list[int]] = {}
        self._beginnings: set[str] = set()
        for number, name in names:
            # One letter or character is inside too many unrelated words.
            if len("".join(parts := words(name))) > 1 and len(parts) <= _LONGEST:
                *beginnings, key = accumulate(word + " " for word in parts)
                self._beginnings.update(beginnings)
                if number not in (bearers := self._numbers.setdefault(key, []))[-1:]:
                    bearers.append(number)

    def find(self, text: str, whole: bool = True) -> Iterator[list[Found]]:
        """From the left, all bearers of the longest name at each place. `whole` allows a name that fills the text."""
        parts, start, spans = words(text), 0, None
        while start < len(parts):
            key, end, bearers = "", 0, []
            for stop in range(start + 1, len(parts) + 1):
                key += parts[stop - 1] + " "
                if key in self._numbers and (whole or stop - start < len(parts)):
                    end, bearers = stop, self._numbers[key]
                if key not in self._beginnings:
                    break
            if end:
                spans = spans or [word.span() for word in _WORD.finditer(_lower(text))]
                yield [Found(number, spans[start][0], spans[end - 1][1]) for number in bearers[: self._most]]
            start = max(end, start + 1)

    def heads(self, name: str) -> list[int]:
        """The bearers of the longest other name that ends this one, as "search tree" ends "binary search tree"."""
        parts = words(name)
        endings = (" ".join(parts[cut:]) + " " for cut in range(1, len(parts)))
        return next((self._numbers[key][: self._most] for key in endings if key in self._numbers), [])
