"""The sections of a score that come twice."""

from collections.abc import Sequence
from typing import NamedTuple

from studypath.music.scores.notation import REPEAT_END, REPEAT_START, Note, Score

_SHORTEST = 4


class Repeat(NamedTuple):
    first: int
    last: int
    again: int | None
    """The bar at which it is written out again; None between repeat signs."""


def repeats_of(score: Score, tune: Sequence[Note]) -> list[Repeat]:
    return _signed(score) + _written_out(score, tune)


def _signed(score: Score) -> list[Repeat]:
    found, first = [], 0
    for place, bar in enumerate(score.bars):
        first = place if place in score.marks.get(REPEAT_START, ()) else first
        if place in score.marks.get(REPEAT_END, ()):
            found.append(Repeat(score.bars[first].number, bar.number, None))
            first = place + 1
    return found


def _written_out(score: Score, tune: Sequence[Note]) -> list[Repeat]:
    """Runs of four bars or more in which the tune is as it was before."""
    contents: list[list[tuple[float, int]]] = [[] for _ in score.bars]
    for note in tune:
        place = score.place(note.onset)
        contents[place].append((round(note.onset - score.bars[place].start, 2), note.pitch))
    bars = list(map(tuple, contents))
    seen: dict[tuple[object, ...], int] = {}
    found, free = [], 0
    for place in range(len(bars) - _SHORTEST + 1):
        window = tuple(bars[place : place + _SHORTEST])
        first = seen.setdefault(window, place)
        if place < free or place - first < _SHORTEST or not all(window):
            continue
        length = _SHORTEST
        while first + length < place and place + length < len(bars) and bars[first + length] == bars[place + length]:
            length += 1
        found.append(Repeat(*(score.bars[at].number for at in (first, first + length - 1, place))))
        free = place + length
    return found
