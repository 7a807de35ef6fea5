"""Text as words and their stems. Each Chinese character is a word, and the index finds those that stand together."""

import re
import unicodedata
from collections.abc import Sequence

WORD_BYTES = 24
"""Longer words are cut, so that a vocabulary is an array that needs no loading."""

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0900-\u0963])+(?:\+\+|(?<=\b[a-g])#)?")
_ASCII_WORD = re.compile(r"[a-z\d]+(?:\+\+|(?<=\b[a-g])#)?")
_ACCENTS = re.compile("[\u0300-\u036f]")

STOP_WORDS = frozenset(
    """
    a about an and are as at be been by can could did do does for from had has have how i if in into is it its me my of
    on or our s should so t than that the their them then there these they this those to was we were what when where
    which who why will with would you your 的 了 吗 呢 是 与 和 及 什 么 怎
    """.split()  # noqa: SIM905
)


def words_in(text: str) -> list[str]:
    """Without case, accents or punctuation."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return _WORD.findall(_ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold())


def stems_of(words: Sequence[str]) -> list[str]:
    from Stemmer import Stemmer

    # A stemmer must not be shared between threads, and one with no cache costs nothing to make.
    return Stemmer("english", 0).stemWords(words)


def is_character(word: str) -> bool:
    """Of a script that is written without spaces."""
    return len(word) == 1 and word >= "\u3040"


def encoded(word: str) -> bytes:
    return word.encode()[:WORD_BYTES].decode(errors="ignore").encode()


def initials(name: str) -> str:
    """Such as "pca". Empty for a single word."""
    words = [word for word in words_in(name) if word not in STOP_WORDS]
    return "".join(word[0] for word in words) if len(words) > 1 and name.isascii() else ""
