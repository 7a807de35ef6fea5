"""The metres and rhythms of a score, each with the bars that have it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from studypath.music.scores.notation import COMMON_TIME, NEAR, Metre, Note, Score

Places = dict[str, set[int]]
"""For each term of the ontology, the places in `Score.bars` that show it."""

_VALUES = {
    8: "breve",
    4: "semibreve",
    2: "minim",
    1: "crotchet",
    0.5: "quaver",
    0.25: "semiquaver",
    0.125: "demisemiquaver",
}
_NAMES = {
    round(length * scale, 2): prefix + name
    for prefix, scale in (("triplet ", 2 / 3), ("dotted ", 1.5), ("", 1))
    for length, name in _VALUES.items()
}
_HELD = 0.75
"""A note that sounds for this share of the time until the next is written to fill it."""


def has_upbeat(score: Score) -> bool:
    first = score.bars[0]
    return len(score.bars) > 1 and first.metre is not None and first.length < first.metre.length - NEAR


def beat_of(score: Score, time: float) -> tuple[float, Metre]:
    """How many beats into its bar a time lies. An upbeat is the end of a bar, and so is the rest of a divided one."""
    place = score.place(time)
    bar = score.bars[place]
    metre = bar.metre or COMMON_TIME
    missing = metre.length - bar.length
    late = missing > NEAR and (not place or abs(score.bars[place - 1].length - missing) < NEAR)
    return (time - bar.start + missing * late) / metre.beat, metre


def note_values(line: Sequence[Note]) -> Counter[str]:
    return Counter(_NAMES.get(round(note.length, 2), "other") for note in line)


def rhythms(score: Score, lines: Sequence[Sequence[Note]]) -> Places:
    places: Places = defaultdict(set)
    for place, bar in enumerate(score.bars):
        if bar.metre:
            places[_kind_of(bar.metre)].add(place)
            if place and score.bars[place - 1].metre not in (None, bar.metre):
                places["changing-metre"].add(place)
    if has_upbeat(score):
        places["upbeat"].add(0)
    for line in () if score.played else lines:
        for note, following in pairwise(line):
            for term in _figures(score, note, following):
                places[term].add(score.place(note.onset))
    return places


def _kind_of(metre: Metre) -> str:
    if metre.compound:
        return "compound-time"
    return "triple-time" if metre.beats == 3 else "duple-time" if metre.beats in (1, 2, 4, 8, 16) else "irregular-time"


def _figures(score: Score, note: Note, following: Note) -> Iterator[str]:
    beat, metre = beat_of(score, note.onset)
    gap = following.onset - note.onset
    held = note.length >= _HELD * gap
    if abs(gap - 0.25) < NEAR or abs(gap - 0.125) < NEAR:
        yield "semiquavers"
    if _whole(12 * gap) and not _whole(4 * gap) and gap < 1.5:
        yield "triplets"
    # In compound time the beat itself is dotted.
    dotted = any(abs(gap - length) < NEAR for length in (0.375, 0.75, 1.5, 3))
    if held and dotted and abs(following.length - gap / 3) < gap / 8 and not (metre.compound and gap >= metre.beat):
        yield "dotted-rhythm"
    end = beat + min(note.length, gap) / metre.beat
    crosses = end > int(beat + 0.01) + 1.1 if not _whole(beat) else beat > 0.5 and end > metre.length / metre.beat + 0.1
    if crosses and score.bars[0].metre:
        yield "syncopation"


def _whole(number: float) -> bool:
    return abs(number - round(number)) < 0.01
