"""The tune of each part, and the words that are sung."""

import re
from collections import defaultdict
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from studypath.music.scores.notation import Note, Score, Syllable

_OVERLAP = 0.2
"""A note that is played legato outlasts the next one's onset by up to this much."""
_MINOR_PART = 0.2
_VERSE_NUMBER = re.compile(r"^\d+\.\s*")


class Word(NamedTuple):
    text: str
    verse: int
    bar: int
    start: float
    end: float


def top_lines(score: Score) -> list[list[Note]]:
    """The highest voice of each part. The main tune comes first: one that is sung, else the highest busy one."""
    parts: dict[int, list[Note]] = defaultdict(list)
    for note in score.notes:
        parts[note.part].append(note)
    lines = [_top(notes) for notes in parts.values()]
    sung, busiest = {syllable.part for syllable in score.syllables}, max(map(len, lines))

    def rank(line: list[Note]) -> tuple[bool, bool, float]:
        return len(line) >= _MINOR_PART * busiest, line[0].part in sung, fmean(note.pitch for note in line)

    return sorted(lines, key=rank, reverse=True)


def _top(notes: list[Note]) -> list[Note]:
    line: list[Note] = []
    for onset, together in groupby(notes, lambda note: note.onset):
        note = max(together, key=lambda note: note.pitch)
        if not line or note.pitch >= line[-1].pitch or line[-1].onset + line[-1].length <= onset + _OVERLAP:
            line.append(note)
    return line


def sung_words(score: Score) -> list[Word]:
    """By verse and then by time. Where several parts sing, the words are those of the one that has most."""
    parts: dict[int, dict[str, list[Syllable]]] = defaultdict(lambda: defaultdict(list))
    for syllable in score.syllables:
        parts[syllable.part][syllable.verse].append(syllable)
    verses = max(parts.values(), key=lambda verses: sum(map(len, verses.values())), default={})
    words = []
    for number, verse in enumerate(sorted(verses, key=lambda name: (len(name), name)), 1):
        held: list[Syllable] = []
        for syllable in verses[verse]:
            held.append(syllable)
            if not (syllable.continues or syllable.text.endswith("-")) or syllable is verses[verse][-1]:
                text, first = "".join(one.text.strip("-_") for one in held), held[0].onset
                text = _VERSE_NUMBER.sub("", text)
                times = score.seconds(first), score.seconds(syllable.onset + syllable.length)
                words += [Word(text, number, score.bar(first), *times)] if text else []
                held = []
    return words
