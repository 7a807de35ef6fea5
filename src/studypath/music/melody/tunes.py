"""A melody as the pitches that it moves between, and when."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from studypath.music.scores.notation import Note, Score

MELODY = "melody"
"""The trait that holds a score's lines."""

FEWEST_NOTES = 5
_MOST_LINES = 8


class Tune(NamedTuple):
    pitch: NDArray[np.float32]
    """In semitones, which a singer may miss by a fraction."""
    onset: NDArray[np.float32]
    """In any unit."""

    @staticmethod
    def of(pitch: Sequence[float], onset: Sequence[float]) -> "Tune":
        kept = moves(pitch)
        return Tune(np.array(pitch, np.float32)[kept], np.array(onset, np.float32)[kept])


def moves(pitch: Sequence[float]) -> NDArray[np.bool_]:
    """The notes that differ from the one before. Verses, singers and pitch trackers all disagree on the others."""
    return np.abs(np.diff(np.array(pitch, float), prepend=-99)) >= 0.5


def as_trait(score: Score, lines: Sequence[Sequence[Note]]) -> list[dict[str, list[float]]]:
    return [
        {
            "pitch": [note.pitch for note in line],
            "beat": [round(note.onset, 3) for note in line],
            "bar": [score.bar(note.onset) for note in line],
        }
        for line in lines[:_MOST_LINES]
    ]
