"""Every name, alias and title of a curriculum, indexed three ways. Each index is made when first needed."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from studypath.data.arrays import Ints
from studypath.engine.standing import Standing

NAME, ALIAS, COURSE, LESSON = range(4)
"""What a spelling is to its node. Where several nodes share a spelling, the earlier of these wins."""

_WORD = re.compile(
    r"[\u3400-\u9fff\uf900-\ufaff]|(?:[^\W_\u3400-\u9fff\uf900-\ufaff]|[\u0900-\u0963])+(?:['’]s\b|[+#*]+)?"
)
_ACCENTS = re.compile("[\u0300-\u036f]")


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def normal_words(text: str) -> list[str]:
    """In the singular, without case, accents or punctuation. Each Chinese character is a word."""
    plain = text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return list(map(_normal, _WORD.findall(plain)))


def key_of(text: str) -> str:
    """The same however a name is spaced or hyphenated."""
    return "".join(normal_words(text))


@lru_cache(1 << 17)
def _normal(word: str) -> str:
    from studypath.graph.concepts.lexicon import normal_form

    return normal_form(word)


class _Table:
    """From a text to the spellings that have it, in order. Most texts have one, so the rest are chained."""

    def __init__(self, texts: list[str]) -> None:
        self._first: dict[str, int] = {}
        self._next = np.full(len(texts), -1, np.int32)
        for entry in reversed(range(len(texts))):
            if (later := self._first.get(texts[entry])) is not None:
                self._next[entry] = later
            self._first[texts[entry]] = entry

    def __getitem__(self, text: str) -> Iterable[int]:
        entry = self._first.get(text, -1) if text else -1
        while entry >= 0:
            yield entry
            entry = int(self._next[entry])


@dataclass(frozen=True)
class Spellings:
    """One entry for each spelling, ordered by role."""

    texts: list[str]
    nodes: Ints
    roles: Ints

    @cached_property
    def by_text(self) -> _Table:
        return _Table(list(map(folded, self.texts)))

    @cached_property
    def by_key(self) -> _Table:
        return _Table(self.keys)

    @cached_property
    def worded(self) -> list[str]:
        """With a space on both sides of every word, so that a search for whole words is one for a substring."""
        return [f" {' '.join(normal_words(text))} " for text in self.texts]

    @cached_property
    def keys(self) -> list[str]:
        return [words.replace(" ", "") for words in self.worded]


_CACHE: "WeakKeyDictionary[object, Spellings]" = WeakKeyDictionary()


def spellings_of(standing: Standing) -> Spellings:
    curriculum, catalogue = standing.curriculum, standing.catalogue
    if (known := _CACHE.get(curriculum)) is None:
        count = len(curriculum.concepts)
        courses, lessons = np.flatnonzero(catalogue.courses), np.flatnonzero(~catalogue.courses)
        aliased = np.arange(count).repeat(np.fromiter(map(len, curriculum.aliases), int, count))
        nodes = np.arange(count), aliased, count + courses, count + lessons
        texts = [
            *curriculum.names,
            *(alias for aliases in curriculum.aliases for alias in aliases),
            *map(catalogue.name, [*courses.tolist(), *lessons.tolist()]),
        ]
        roles = np.arange(len(nodes), dtype=np.int8).repeat([len(part) for part in nodes])
        known = _CACHE[curriculum] = Spellings(texts, np.concatenate(nodes), roles)
    return known
