"""Search by melody, in any key and at any tempo."""

from studypath.music.melody.index import Match, MelodyIndex
from studypath.music.melody.queries import melodies_in
from studypath.music.melody.tunes import MELODY, Tune

__all__ = ["MELODY", "Match", "MelodyIndex", "Tune", "melodies_in"]
