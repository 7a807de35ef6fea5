"""The words under a score's notes, as lines and stanzas."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import median

from studypath.music.lyrics.stanzas import CHORUS, Line, Stanza
from studypath.music.scores.lines import Word
from studypath.readers.prose import WIDE

_STOP = re.compile(r"[.,;:!?，。；：！？]\W*$")
_BETWEEN_CHARACTERS = re.compile(f"(?<=[{WIDE}]) (?=[{WIDE}])")
_FEWEST_WORDS, _MOST_WORDS = 4, 12
_BREATH, _INTERLUDE = 0.9, 6
"""Rests that end a line and a stanza, in lengths of a usual word."""


def stanzas_of(words: Sequence[Word]) -> list[Stanza]:
    """In the order in which they are sung. Verses that share notes follow each other."""
    if not words:
        return []
    usual = median(word.end - word.start for word in words)
    later = [word for word in words if word.verse != words[0].verse]
    shared_until = max((word.end for word in later), default=float("inf"))
    verses = [list(verse) for _, verse in groupby(words, lambda word: word.verse)]
    rest = [word for word in verses[0] if word.start >= shared_until]
    verses[0] = verses[0][: len(verses[0]) - len(rest)]
    # Words that go on from the first verse with no interlude, where the others have none, are sung after each.
    # A much longer tail is the second part of the tune.
    refrain = _FEWEST_WORDS <= len(rest) <= 1.5 * len(verses[0]) and rest[0].start - shared_until < _INTERLUDE * usual
    stanzas = []
    for verse in verses:
        stanzas += [Stanza(list(_lines(part, usual))) for part in _parts(verse, usual)]
        stanzas += [Stanza(list(_lines(rest, usual)), CHORUS)] if refrain else []
    return stanzas + [Stanza(list(_lines(part, usual))) for part in _parts([] if refrain else rest, usual)]


def _parts(words: Sequence[Word], usual: float) -> list[list[Word]]:
    parts: list[list[Word]] = []
    for word in words:
        if not parts or word.start - parts[-1][-1].end > _INTERLUDE * usual:
            parts.append([])
        parts[-1].append(word)
    return parts


def _lines(words: Sequence[Word], usual: float) -> Iterator[Line]:
    held: list[Word] = []
    for word, after in zip(words, [*words[1:], None], strict=True):
        held.append(word)
        pause = after is None or bool(_STOP.search(word.text)) or after.start - word.end > _BREATH * usual
        if after is None or len(held) >= _MOST_WORDS or (pause and len(held) >= _FEWEST_WORDS):
            text = _BETWEEN_CHARACTERS.sub("", " ".join(one.text for one in held))
            yield Line(text, held[0].start, word.end, held[0].bar)
            held = []
