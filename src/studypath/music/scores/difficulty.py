"""A rule of thumb for how hard a piece is. Its weights are a judgement, and were fitted to no syllabus."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from studypath.music.keys import Key
from studypath.music.scores.notation import Note, Score
from studypath.music.scores.rhythm import Places

LEVELS = "easy", "intermediate", "hard"

_BOUNDS = 2.0, 4.5
_DOUBT = 0.4
_BY_SHARE_OF_BARS = {
    "accidentals": 1.2,
    "syncopation": 1.2,
    "triplets": 1.0,
    "wide-leaps": 1.0,
    "ornaments": 1.0,
    "irregular-time": 1.0,
    "dotted-rhythm": 0.4,
    "compound-time": 0.3,
}


class Difficulty(NamedTuple):
    level: str
    points: float
    causes: list[str]
    """What adds most, first."""
    borderline: bool


def difficulty_of(score: Score, lines: Sequence[Sequence[Note]], key: Key, places: Places) -> Difficulty:
    notes = Counter(note.part for note in score.notes)
    # A part that rests for half of the piece is no easier for that.
    speed = max(len(line) / _active_seconds(score, line) for line in lines)
    span = max(max(note.pitch for note in line) - min(note.pitch for note in line) for line in lines)
    thickness = max(notes[line[0].part] / len(line) for line in lines)
    causes = {
        "speed": _ramp(speed, 2, 8, 3.0),
        "range": _ramp(span, 12, 40, 1.5),
        "chords in one hand": _ramp(thickness, 1.1, 3, 1.5),
        "key signature": _ramp(abs(key.fifths), 1, 6, 1.0),
        "length": _ramp(len(score.bars), 24, 200, 1.0),
    }
    for term, weight in _BY_SHARE_OF_BARS.items():
        causes[term.replace("-", " ")] = _ramp(len(places.get(term, ())) / len(score.bars), 0, 0.6, weight)
    points = sum(causes.values())
    main = sorted((cause for cause in causes if causes[cause] >= 0.4), key=lambda cause: -causes[cause])
    level = LEVELS[sum(points >= bound for bound in _BOUNDS)]
    return Difficulty(level, round(points, 1), main[:3], any(abs(points - bound) < _DOUBT for bound in _BOUNDS))


def _active_seconds(score: Score, line: Sequence[Note]) -> float:
    bars = (score.bars[place] for place in {score.place(note.onset) for note in line})
    return max(sum(score.seconds(bar.start + bar.length) - score.seconds(bar.start) for bar in bars), 1)


def _ramp(value: float, low: float, high: float, most: float) -> float:
    return most * min(max((value - low) / (high - low), 0), 1)
