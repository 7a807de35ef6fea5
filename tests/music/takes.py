"""A short song as a score, and performances of it."""

import numpy as np

from benchmarks.music_studio import RATE, perform, write_wave
from studypath.music.scores import parse_score
from tests.music.tunes import written

TUNE = (
    "G4:1 B4 D5 G5 | F#5 E5 D5:2 | C5:1 E5 A4 C5 | B4 A4 G4:2 | "
    "E4:1 G4 C5 E5 | D5 B4 G4:2 | A4:1 F#4 D4 F#4 | G4 G4 G4:2"
)
OTHER = "A4:0.5 C5 E5 A5 G#5:1 E5 | F5:0.5 D5 B4 D5 E5:2 | C5:1 B4 A4 G#4 | E4:0.5 G#4 B4 D5 A4:2 | " * 3 + "A4:4"
WORDS = (
    "Down the riv- er sail we now, past the shore and past the plough. "
    "Hap- py hearts will laugh and sing, mer- ry bells on wa- ter ring."
)


def song(path, **details):
    return written(path, TUNE, **{"sharps": 1, "tempo": 120, "words": WORDS, **details})


def played(score, bpm=100, times=1, shift=0, seed=0):
    """The samples of each pass are the same."""
    take = perform(parse_score(score).notes, bpm, np.random.default_rng(seed), shift)
    return np.tile(take.samples[: int(parse_score(score).end * 60 / bpm * RATE)], times)


def recorded(path, score, **manner):
    return write_wave(path, played(score, **manner))
