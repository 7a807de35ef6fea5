"""The intervals, chords and melodic shapes of a score."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from studypath.music.keys import Key, estimate_key
from studypath.music.scores.notation import NEAR, Note, Score
from studypath.music.scores.rhythm import Places

_INTERVALS = (
    "unison", "minor second", "major second", "minor third", "major third", "perfect fourth", "tritone",
    "perfect fifth", "minor sixth", "major sixth", "minor seventh", "major seventh", "octave", "over an octave",
)  # fmt: skip
_QUALITIES = {
    "major": (0, 4, 7),
    "minor": (0, 3, 7),
    "diminished": (0, 3, 6),
    "augmented": (0, 4, 8),
    "dominant seventh": (0, 4, 7, 10),
    "major seventh": (0, 4, 7, 11),
    "minor seventh": (0, 3, 7, 10),
    "half-diminished seventh": (0, 3, 6, 10),
    "diminished seventh": (0, 3, 6, 9),
}
_SHAPES = [*_QUALITIES.items(), ("dominant seventh", (0, 4, 10))]
_CHORDS = {
    frozenset((root + step) % 12 for step in steps): (root, quality) for quality, steps in _SHAPES for root in range(12)
}
_WIDE_LEAP, _RUN, _ARPEGGIO = 8, 5, 4
_LONGEST_HOLD = 16
_FADING = 2


class Chord(NamedTuple):
    place: int
    root: int
    quality: str


def pitch_name(pitch: int, key: Key) -> str:
    """Spelt as the key would most likely have it."""
    lowest = key.fifths - 2
    sharps, letter = divmod(lowest + (7 * pitch + 1 - lowest) % 12, 7)
    return "FCGDAEB"[letter] + "#" * sharps + "b" * -sharps


def chroma_of(notes: Sequence[Note]) -> list[float]:
    lengths = [0.0] * 12
    for note in notes:
        lengths[note.pitch % 12] += note.length
    return [round(length / (sum(lengths) or 1), 4) for length in lengths]


def key_of(notes: Sequence[Note], signature: int | None = None) -> Key:
    """Early notes count most, since a piece sets out in its own key. A held note counts for less than its length."""
    weights, end = [0.0] * 12, max(notes[-1].onset, 1)
    for note in notes:
        weights[note.pitch % 12] += math.sqrt(note.length) * math.exp(-_FADING * note.onset / end)
    return estimate_key(weights, _final(notes), signature)


def _final(notes: Sequence[Note]) -> int:
    """The lowest note of the closing sound."""
    last = notes[-1].onset
    return min(note.pitch for note in notes if note.onset + note.length > last + NEAR or note.onset == last)


def intervals_of(line: Sequence[Note]) -> Counter[str]:
    return Counter(_INTERVALS[min(abs(second.pitch - first.pitch), 13)] for first, second in pairwise(line))


def chords_of(score: Score) -> list[Chord]:
    """What sounds at each onset, where that is a triad or a seventh chord and differs from the one before."""
    onsets = sorted({note.onset for note in score.notes})
    order = {onset: number for number, onset in enumerate(onsets)}
    sounding: list[set[int]] = [set() for _ in onsets]
    for note in score.notes:
        first = order[note.onset]
        for number in range(first, min(first + _LONGEST_HOLD, len(onsets))):
            if onsets[number] > note.onset + note.length - NEAR:
                break
            sounding[number].add(note.pitch % 12)
    chords: list[Chord] = []
    for onset, classes in zip(onsets, sounding, strict=True):
        if (found := _CHORDS.get(frozenset(classes))) and chords[-1:] != [chord := Chord(score.place(onset), *found)]:
            chords.append(chord)
    return chords


def shapes(score: Score, lines: Sequence[Sequence[Note]], chords: Sequence[Chord], key: Key) -> Places:
    places: Places = defaultdict(set)
    for chord in chords:
        places["seventh-chords" if "seventh" in chord.quality else "triads"].add(chord.place)
    scale = key.scale
    places["accidentals"] = {score.place(note.onset) for note in score.notes if note.pitch % 12 not in scale}
    for number, line in enumerate(lines):
        steps = [second.pitch - first.pitch for first, second in pairwise(line)]
        for at, step in enumerate(steps):
            run, broken = steps[at : at + _RUN - 1], steps[at : at + _ARPEGGIO - 1]
            if number == 0 and abs(step) >= _WIDE_LEAP:
                term = "wide-leaps"
            elif len(run) == _RUN - 1 and all(abs(one) <= 2 and one * step > 0 for one in run):
                term = "chromatic-scale" if abs(sum(run)) == len(run) else "scale-passages"
            elif all(3 <= abs(one) <= 9 for one in broken) and _is_chord(line[at : at + _ARPEGGIO]):
                term = "arpeggios"
            else:
                continue
            places[term].add(score.place(line[at].onset))
    return places


def _is_chord(notes: Sequence[Note]) -> bool:
    return len(notes) == _ARPEGGIO and frozenset(note.pitch % 12 for note in notes) in _CHORDS
