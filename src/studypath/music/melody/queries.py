"""The melodies of a score or a sound file, to search with."""

import math
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from studypath.data.segments import UnreadableLecture
from studypath.errors import StudypathError, missing_extra
from studypath.media import AUDIO_SUFFIXES, VIDEO_SUFFIXES
from studypath.music.melody.tunes import FEWEST_NOTES, Tune
from studypath.music.scores import is_score, parse_score
from studypath.music.scores.lines import top_lines

_MOST_LINES = 4
_SECONDS_HEARD = 40


def melodies_in(path: str | PathLike[str]) -> list[Tune]:
    """The main tune first. A sound file has one: what is hummed, sung or played in its first 40 seconds."""
    path = Path(path)
    if not is_score(path) and path.suffix.lower() not in AUDIO_SUFFIXES | VIDEO_SUFFIXES:
        raise StudypathError(f"{path} is not a score or a recording.")
    try:
        tunes = _written(path) if is_score(path) else [_heard(path)]
    except UnreadableLecture as error:
        raise StudypathError(f"{path}: {error}") from error
    if not (usable := [tune for tune in tunes if len(tune.pitch) >= FEWEST_NOTES]):
        raise StudypathError(f"No melody was found in {path}. A search needs {FEWEST_NOTES} changing notes or more.")
    return usable[:_MOST_LINES]


def tune_in(samples: NDArray[np.float32], rate: int) -> Tune:
    from swift_f0 import segment_notes

    notes = segment_notes(_tracker().detect(samples, rate), pitch_hold_ms=40) if len(samples) else []
    return Tune.of([69 + 12 * math.log2(note.pitch_hz / 440) for note in notes], [note.start for note in notes])


def _written(path: Path) -> list[Tune]:
    lines = top_lines(parse_score(path))
    return [Tune.of([note.pitch for note in line], [note.onset for note in line]) for line in lines]


def _heard(path: Path) -> Tune:
    try:
        from studypath.media.container import Reading
        from studypath.media.sound import RATE, blocks

        for _, samples in blocks(path, Reading()):
            return tune_in(samples[: _SECONDS_HEARD * RATE], RATE)
    except ImportError as error:
        raise missing_extra("music", "Searching by a recorded melody") from error
    raise UnreadableLecture("The file has no sound.")


@cache
def _tracker() -> Any:
    from swift_f0 import SwiftF0

    return SwiftF0(threads=1)
