"""Finds known names in short texts: in other names, in descriptions and in requirements."""

import re
from collections.abc import Iterable, Iterator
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


def words(text: str) -> tuple[str, ...]:
    """Without case or plurals. Each Chinese character is a word."""
    return tuple(map(singular, _WORD.findall(text.lower())))


class Names:
    def __init__(self, names: Iterable[tuple[int, str]]) -> None:
        self._numbers: dict[tuple[str, ...], dict[int, None]] = {}
        for number, name in names:
            # One letter or character is inside too many unrelated words.
            if len("".join(key := words(name))) > 1 and len(key) <= _LONGEST:
                self._numbers.setdefault(key, {})[number] = None
        self._prefixes = {key[:length] for key in self._numbers for length in range(1, len(key) + 1)}

    def find(self, text: str, whole: bool = True) -> Iterator[list[Found]]:
        """From the left, all bearers of the longest name at each place. `whole` allows a name that fills the text."""
        keys, start, spans = words(text), 0, None
        while start < len(keys):
            end, stop = 0, start + 1
            while stop <= len(keys) and keys[start:stop] in self._prefixes:
                if keys[start:stop] in self._numbers and (whole or stop - start < len(keys)):
                    end = stop
                stop += 1
            if end:
                spans = spans or [word.span() for word in _WORD.finditer(text.lower())]
                yield [Found(number, spans[start][0], spans[end - 1][1]) for number in self._numbers[keys[start:end]]]
            start = max(end, start + 1)

    def heads(self, name: str) -> list[int]:
        """The bearers of the longest other name that ends this one, as "search tree" ends "binary search tree"."""
        keys = words(name)
        return next((list(self._numbers[keys[cut:]]) for cut in range(1, len(keys)) if keys[cut:] in self._numbers), [])
