"""Listens to a file for as long as it sounds like music."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from studypath.media.container import Reading, survey, tags_of
from studypath.media.sound import RATE, Samples, blocks
from studypath.music.chromagram import FRAMES_A_SECOND
from studypath.music.recordings.spectra import Frames, frames_of
from studypath.music.recordings.telling import musical_stretches
from studypath.progress import Progress, silent

_MOSTLY = 0.7
_FRAME = RATE // FRAMES_A_SECOND
_SHORTEST = 2 * RATE


class Heard(NamedTuple):
    frames: Frames
    tags: dict[str, str]
    has_picture: bool
    damaged: bool


def listen(path: Path, progress: Progress = silent, only_start: bool = False) -> Heard | None:
    """None for speech, noise or silence, which a lecture's first three minutes show."""
    declared, has_picture, _ = survey(path)
    reading, parts = Reading(), []
    musical = sounding = 0
    left: Samples = np.zeros(0, np.float32)
    for start, samples in blocks(path, reading):
        stretches = musical_stretches(samples)
        musical, sounding = musical + int(stretches.sum()), sounding + len(stretches)
        if musical < _MOSTLY * sounding:
            return None
        samples = np.concatenate([left, samples])
        whole, left = np.split(samples, [len(samples) // _FRAME * _FRAME])
        parts += [frames_of(whole)] if len(whole) >= _SHORTEST else []
        if only_start:
            break
        progress("Listening to music", min(start / declared, 1) if declared else 0)
    if not musical or not parts:
        return None
    frames = Frames(*map(np.concatenate, zip(*parts, strict=True)))
    damaged = reading.damaged or reading.falls_short_of(declared)
    return Heard(frames, tags_of(path), has_picture, damaged) if frames.sounding.any() else None
