"""Cuts a corpus into the sentences that the networks read."""

import re
from collections.abc import Iterator

from studypath.graph.neural.sentence import Sentence

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+(?:[-'’][^\W{_UNSPACED}]+)*|\S")
_END = re.compile(r"[.!?](?=\s|$)|[。！？]|[^\n]\n")
_MOST_WORDS = 48


def sentence_of(text: str) -> Sentence:
    """Each Chinese or Japanese character is a word."""
    return Sentence(text, [word.span() for word in _WORD.finditer(text)])


def sentence_places(text: str) -> Iterator[tuple[int, int]]:
    """The characters of each sentence. One that runs on, as recognised speech does, is cut."""
    begin = end = count = 0
    for word in _WORD.finditer(text):
        begin, end, count = begin if count else word.start(), word.end(), count + 1
        if count == _MOST_WORDS or _END.match(text, end - 1):
            yield begin, end
            count = 0
    if count:
        yield begin, end
