"""Finds the recording that a clip comes from, and those that sound like it."""

from collections.abc import Container, Mapping
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from studypath.data.segments import UnreadableLecture
from studypath.errors import StudypathError, missing_extra
from studypath.music.chromagram import FRAMES_A_SECOND, Chromagram, contrasts, unpacked
from studypath.music.styles.features import sound_features

_CLIP = 20 * FRAMES_A_SECOND
SAME_TAKE, _CHANCE = 0.55, 1.2
"""A short clip needs more, since it can match by chance: this over the root of its frames."""
_ALIKE = 0.5
"""The most that a recording scores for sounding alike, which keeps it below a clip's source."""


class Clip(NamedTuple):
    sound: Mapping[str, Any]
    chroma: Chromagram


@dataclass(frozen=True)
class Likeness:
    resource: str
    score: float
    start: float | None = None
    """The second at which the clip begins, if it is part of this recording."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def clip_in(path: str | PathLike[str]) -> Clip | None:
    """None if the file does not sound like music."""
    try:
        from studypath.music.recordings.analysis import measure
        from studypath.music.recordings.listening import listen
    except ImportError as error:
        raise missing_extra("music", "Searching by a clip") from error
    try:
        heard = listen(Path(path), only_start=True)
    except UnreadableLecture as error:
        raise StudypathError(f"{path}: {error}") from error
    return heard and Clip(measure(heard.frames).to_dict(), heard.frames.chroma * heard.frames.sounding[:, None])


class SoundIndex:
    """Of the traits `SOUND_TRAIT` and `CHROMAGRAM`, each by resource."""

    def __init__(self, sounds: Mapping[str, Any], chromagrams: Mapping[str, str]) -> None:
        self._sounds = {id: sound_features(sound) for id, sound in sounds.items()}
        self._changes = {id: _changes(unpacked(chromagrams[id])) for id in sounds}

    def search(self, clip: Clip, k: int = 10, allowed: Container[str] | None = None) -> list[Likeness]:
        first = int(clip.chroma.any(axis=1).argmax())
        changes, sound = _changes(clip.chroma)[first : first + _CLIP], sound_features(clip.sound)
        least = SAME_TAKE + _CHANCE / np.sqrt(len(changes))
        found = []
        for id in (id for id in self._sounds if allowed is None or id in allowed):
            fit, frame = _best_place(changes, self._changes[id])
            if fit >= least:
                found.append(Likeness(id, round(fit, 3), max(frame - first, 0) / FRAMES_A_SECOND))
            else:
                distance = float(np.square(sound - self._sounds[id]).mean())
                found.append(Likeness(id, round(_ALIKE / (1 + distance), 3)))
        return sorted(found, key=lambda one: (-one.score, one.resource))[:k]


def _changes(chroma: Chromagram) -> Chromagram:
    """What sets each moment apart from those around it. Pieces in one key have all else in common."""
    from scipy.ndimage import uniform_filter1d

    frames = contrasts(chroma)
    return frames - uniform_filter1d(frames, 3 * FRAMES_A_SECOND, axis=0)


def _best_place(clip: Chromagram, recording: Chromagram) -> tuple[float, int]:
    """The highest correlation of the clip with a stretch of the recording, and the frame at which that begins."""
    clip = clip[: len(recording)]
    if len(clip) < 2 * FRAMES_A_SECOND:
        return 0.0, 0
    places = len(recording) - len(clip) + 1
    products = clip @ recording.T
    diagonals = np.lib.stride_tricks.sliding_window_view(products.ravel(), places)[:: len(recording) + 1]
    energy = np.convolve(np.square(recording).sum(axis=1), np.ones(len(clip)), "valid") * np.square(clip).sum()
    fits = diagonals.sum(axis=0) / np.sqrt(energy + 1e-6)
    return float(fits.max()), int(fits.argmax())
