"""Text as one stream of words, with each distinct word analysed once."""

import re
from array import array
from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from studypath.data.arrays import Flags, Ints
from studypath.graph.concepts.lexicon import HAN, HYPHENS, chinese_part_of_speech, normal_form, part_of_speech

_LETTERS = rf"(?:[^\W_{HAN}]|[\u0300-\u036f\u0900-\u0963])+"
_PIECE = re.compile(
    rf"[^\S\n]*+(?:[{HAN}]+|{_LETTERS}(?:[{HYPHENS}'’]{_LETTERS}){{0,6}}(?:(?:\+\+|[#*]|(?<=s)['’])(?![\w*]))?|\S|\n)"
)
_HAS_CHINESE = re.compile(f"[{HAN}]")
_SUFFIX_END = re.compile("(?<=[率值量])(?=[太很较越过][大小高低])")
"""rjieba would join a name's last character to "too large"."""
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]{0,300}>|&\w{2,8};|(?:https?://|www\.)[!-~]+|@[\w.]+|\\[a-zA-Z]+")


class Spans(NamedTuple):
    """Runs of tokens, from `first` up to but not including `stop`, and the phrase or concept that each names."""

    label: Ints
    first: Ints
    stop: Ints

    @staticmethod
    def of(rows: Iterable[tuple[int, int, int]]) -> "Spans":
        return Spans(*np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 3).T)

    def take(self, which: Ints | Flags) -> "Spans":
        return Spans(self.label[which], self.first[which], self.stop[which])

    def merged(self, other: "Spans") -> "Spans":
        both = Spans(*map(np.concatenate, zip(self, other, strict=True)))
        return both.take(np.argsort(both.first, kind="stable"))

    def rows(self) -> Iterable[tuple[int, int, int]]:
        return zip(self.label.tolist(), self.first.tolist(), self.stop.tolist(), strict=True)


class Vocabulary(NamedTuple):
    """The few distinct pieces of a text. Asking about these is far cheaper than asking about each token."""

    words: list[str]
    normals: list[str]
    keys: list[str]


@dataclass(frozen=True)
class Tokens:
    """Every text ends with a line break, so no phrase runs from one into the next."""

    texts: list[str]
    words: list[str]
    normals: list[str]
    keys: list[str]
    """Joined with nothing between them, keys identify a phrase however it is spaced, hyphenated or segmented."""
    tags: str
    """One letter a token: see `lexicon`."""
    passage: Ints
    begin: Ints
    end: Ints
    vocabulary: Vocabulary
    kinds: Ints
    """Each token's place in the vocabulary."""

    @staticmethod
    def of(texts: list[str]) -> "Tokens":
        # Each distinct piece is numbered as it first appears, so that its repeats take no memory.
        numbers: dict[str, int] = defaultdict(count().__next__)
        pieces, counts = array("i"), []
        chinese: dict[str, str] = {}
        for text in texts:
            found = _pieces(text + "\n", chinese)
            pieces.extend(map(numbers.__getitem__, found))
            counts.append(len(found))
        kinds = np.asarray(pieces)
        words = [piece.lstrip() or "\n" for piece in numbers]
        analysed = {word: _analysed(word, chinese) for word in dict.fromkeys(words)}
        table = np.array([analysed[word] for word in words], object).reshape(-1, 4)
        spelt, normals, keys, tags = (column[kinds].tolist() for column in table.T)
        passage = np.arange(len(texts)).repeat(np.array(counts, int))
        offsets = np.cumsum([0, *(len(text) + 1 for text in texts)])
        end = np.array([len(piece) for piece in numbers], int)[kinds].cumsum() - offsets[passage]
        begin = end - np.array([len(word) for word in words], int)[kinds]
        places, vocabulary = (passage, begin.astype(np.int32), end.astype(np.int32)), Vocabulary(*table.T[:3].tolist())
        return Tokens(texts, spelt, normals, keys, "".join(tags), *places, vocabulary, kinds)

    def among(self, normals: Container[str]) -> Flags:
        """Whether each token has one of these normal forms."""
        return np.fromiter(map(normals.__contains__, self.vocabulary.normals), bool)[self.kinds]

    def key(self, first: int, stop: int) -> str:
        return "".join(self.keys[first:stop])

    def spelling(self, first: int, stop: int) -> str:
        return " ".join(self.texts[self.passage[first]][self.begin[first] : self.end[stop - 1]].split())

    def tagged(self, letters: str) -> Flags:
        return has_tag(self.tags, letters)

    @cached_property
    def sentence_ends(self) -> Ints:
        return np.flatnonzero(self.tagged("."))

    def sentence(self, token: int) -> tuple[int, int]:
        """The first token and the closing mark of the sentence around a token."""
        number = int(self.sentence_ends.searchsorted(token))
        return int(self.sentence_ends[number - 1]) + 1 if number else 0, int(self.sentence_ends[number])


def has_tag(tags: str, letters: str) -> Flags:
    wanted = np.zeros(128, bool)
    wanted[list(letters.encode())] = True
    return wanted[np.frombuffer(tags.encode(), np.uint8)]


def normals_of(names: Iterable[str]) -> list[tuple[str, ...]]:
    normal = cache(normal_form)
    return [tuple(map(normal, map(str.lstrip, _pieces(" ".join(name.split()), {})))) for name in names]


def key_of(normals: Iterable[str]) -> str:
    return "".join(map(_key, normals))


def keys_of(names: Iterable[str]) -> list[str]:
    return list(map(key_of, normals_of(names)))


def _key(normal: str) -> str:
    # "A cyclic graph" is no acyclic graph, nor is "in order" a traversal.
    return normal + " " if normal in ("a", "in") else normal.replace("-", "") or "-"


def _pieces(text: str, chinese: dict[str, str]) -> list[str]:
    """Words and marks, each with the spaces before it. The tags of Chinese words are added to `chinese`."""
    found = _PIECE.findall(_MARKUP.sub(lambda markup: "|".rjust(len(markup[0])), text))
    return _segmented(found, chinese) if _HAS_CHINESE.search(text) else found


def _segmented(pieces: list[str], tags: dict[str, str]) -> list[str]:
    import rjieba

    words = []
    for piece in pieces:
        run = piece.lstrip()
        if _HAS_CHINESE.match(run):
            tagged = [word for part in _SUFFIX_END.split(run) for word in rjieba.tag(part)]
            tags.update(tagged)
            words.append(piece[: len(piece) - len(run)] + tagged[0][0])
            words += [word for word, _ in tagged[1:]]
        else:
            words.append(piece)
    return words


def _analysed(word: str, chinese: dict[str, str]) -> tuple[str, str, str, str]:
    if word in chinese:
        return word, word, word, chinese_part_of_speech(word, chinese[word])
    normal = normal_form(word)
    return word, normal, _key(normal), part_of_speech(word, normal)
