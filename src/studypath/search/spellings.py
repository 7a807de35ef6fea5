"""Every name, alias and title of a curriculum, as numbers by which it is looked up and its like are shortlisted."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from studypath.data.arrays import Flags, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.collector import collector_paused
from studypath.data.curriculum import Curriculum
from studypath.engine.standing import Standing
from studypath.search import keeping
from studypath.search.fingerprints import Prints, fingerprints, once, places_of, signatures

NAME, ALIAS, COURSE, LESSON = range(4)
"""What a spelling is to its node. Where several nodes share a spelling, the earlier of these wins."""

_SHORTLIST = 400
_MOST_UNSAVED = 1000
_SOURCE, _TEXT, _KEY, _LETTERS, _PAIRS, _WORDS = range(6)
"""The rows of marks: fingerprints of a spelling as it is, folded and as a key; and its signatures."""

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


@lru_cache(1 << 12)
def worded(text: str) -> str:
    """With a space on both sides of every word, so that a search for whole words is one for a substring."""
    return f" {' '.join(normal_words(text))} "


class _Table:
    """From a text to the spellings that have it, in order. A filter spares most absent texts the scan."""

    def __init__(self, prints: Prints) -> None:
        self._prints, self._mask = prints, np.uint64((8 << len(prints).bit_length()) - 1)
        self._possible = np.zeros(int(self._mask) + 1, bool)
        self._possible[(prints & self._mask).view(np.int64)] = True

    def __getitem__(self, text: str) -> list[int]:
        own = fingerprints([text])[0]
        return np.flatnonzero(self._prints == own).tolist() if text and self._possible[own & self._mask] else []


@dataclass(frozen=True)
class Spellings:
    """One entry for each spelling, ordered by role."""

    text: Callable[[int], str]
    nodes: Ints
    roles: Ints
    marks: Prints

    @cached_property
    def by_text(self) -> _Table:
        return _Table(self.marks[_TEXT])

    @cached_property
    def by_key(self) -> _Table:
        return _Table(self.marks[_KEY])

    def near(self, key: str, terms: Sequence[str] = (), allowed: Flags | bool = True) -> Ints:
        """A few hundred entries, in order: those most like the key, and those that may hold most of the terms."""
        marks, (letters, pairs, words) = self.marks, signatures([key, *terms])
        distance = np.bitwise_count(marks[_LETTERS] ^ letters[0]) + np.bitwise_count(marks[_PAIRS] ^ pairs[0])
        lacking = distance.astype(np.int16)
        for own_pairs, own_words in zip(pairs[1:], words[1:], strict=True):
            holders = np.flatnonzero(marks[_WORDS] & own_words == own_words)
            lacking[holders[marks[_PAIRS, holders] & own_pairs == own_pairs]] -= 256
        return np.union1d(_least(distance, allowed), _least(lacking, allowed))

    def keys_near(self, key: str) -> list[str]:
        return [worded(self.text(entry)).replace(" ", "") for entry in self.near(key).tolist()]


def _least(values: Ints, allowed: Flags | bool) -> Ints:
    """The places of the lowest allowed values, the earlier first among equals."""
    worst = np.int16(1000)
    values = np.where(allowed, values, worst)
    limit = np.partition(values, _SHORTLIST)[_SHORTLIST] if len(values) > _SHORTLIST else worst
    found = np.flatnonzero(values <= min(limit, worst - 1))
    return found[np.argsort(values[found], kind="stable")[:_SHORTLIST]]


_CACHE: "WeakKeyDictionary[object, Spellings]" = WeakKeyDictionary()


def keep_spellings(catalogue: Catalogue, workspace: Path) -> None:
    """Without a workspace to keep them in, each process works out the marks anew."""
    catalogue.derived[__name__] = workspace


def spellings_of(standing: Standing) -> Spellings:
    curriculum = standing.curriculum
    return _CACHE.get(curriculum) or _CACHE.setdefault(curriculum, _gathered(curriculum, standing.catalogue))


@collector_paused()
def _gathered(curriculum: Curriculum, catalogue: Catalogue) -> Spellings:
    names, count = curriculum.names, len(curriculum.concepts)
    aliases, aliased = once(_flattened, curriculum.aliases)
    courses, lessons = np.flatnonzero(catalogue.courses), np.flatnonzero(~catalogue.courses)
    parts = np.arange(count), aliased, count + courses, count + lessons
    nodes, roles = np.concatenate(parts), np.arange(len(parts), dtype=np.int8).repeat([len(part) for part in parts])

    def text(entry: int) -> str:
        if entry < count:
            return names[entry]
        return aliases[entry - count] if roles[entry] == ALIAS else catalogue.name(int(nodes[entry]) - count)

    titles = once(_title_prints, catalogue.titles)
    titles = np.where(titles == fingerprints([""]), once(fingerprints, catalogue.ids), titles)
    prints = np.concatenate([once(fingerprints, names), fingerprints(aliases), titles[courses], titles[lessons]])
    return Spellings(text, nodes, roles, _kept_marks(prints, text, catalogue.derived.get(__name__)))


def _flattened(aliases: Sequence[list[str]]) -> tuple[list[str], Ints]:
    """Every alias, and its concept."""
    counts = np.fromiter(map(len, aliases), int, len(aliases))
    return list(chain.from_iterable(aliases)), np.arange(len(aliases)).repeat(counts)


def _title_prints(titles: Sequence[str | None]) -> Prints:
    return fingerprints([title or "" for title in titles])


def _kept_marks(prints: Prints, text: Callable[[int], str], workspace: Path | None) -> Prints:
    """Normal forms are slow to find, so they are found only for texts that have no marks on disk."""
    kept = keeping.load(workspace / keeping.FOLDER, "names") if workspace else None
    if kept is None or not kept.size:
        marks, new = np.empty((_WORDS + 1, len(prints)), np.uint64), np.arange(len(prints))
    elif np.array_equal(prints, kept[_SOURCE]):
        return kept
    else:
        places = places_of(prints, kept[_SOURCE])
        marks, new = kept.take(places, axis=1), np.flatnonzero(places < 0)
    marks[:, new] = _marks(list(map(text, new.tolist())))
    if workspace and len(new) > min(_MOST_UNSAVED, len(prints) // 10):
        keeping.save(workspace / keeping.FOLDER, "names", marks)
    return marks


def _marks(texts: list[str]) -> Prints:
    words = [" ".join(normal_words(text)) for text in texts]
    forms = texts, list(map(folded, texts)), [own.replace(" ", "") for own in words]
    return np.vstack([*map(fingerprints, forms), signatures(words)])
