"""All that is measured in a recording of music."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from studypath.music.chromagram import FRAMES_A_SECOND
from studypath.music.keys import Key, estimate_key
from studypath.music.recordings.sections import sections_of
from studypath.music.recordings.spectra import Floats, Frames
from studypath.music.recordings.tempo import SURE, tempo_of

_CONTRAST = 1.4
"""Raising the chroma to this power favours the notes over their overtones."""
_PARTS = 8
_SECONDS_FOR_A_KEY = 20
_DARK_HZ, _BRIGHT_HZ = 900, 1800


@dataclass(frozen=True)
class Sound:
    """Its fields are JSON values."""

    seconds: float
    tempo: dict[str, Any]
    """`bpm`, `confidence`, and the next likeliest `alternative`."""
    key: dict[str, Any]
    """`name`, `tonic` as a pitch class, and `confidence`."""
    loudness: dict[str, float]
    """`level` is the mean power in decibels below full scale; `range` lies between quiet and loud moments."""
    timbre: dict[str, Any]
    """`colour` in a word, `centroid` in hertz, `flatness`, `attack`, and the mel cepstrum's `means` and `spreads`."""
    chroma: list[float]
    sections: list[dict[str, Any]]
    doubts: list[str]
    """A sentence for each estimate that is uncertain."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def measure(frames: Frames) -> Sound:
    sounding = frames.sounding
    chroma, decibels = frames.chroma[sounding] ** _CONTRAST, frames.decibels[sounding]
    chroma /= np.maximum(chroma.sum(axis=1, keepdims=True), 1e-9)
    tempo, key = tempo_of(frames.onsets), _key(chroma)
    doubts = {
        f"The tempo is uncertain: {tempo.bpm:.0f} or {tempo.alternative:.0f} beats a minute.": tempo.confidence < SURE,
        f"The key is uncertain: {key.name}, with confidence {key.confidence:.2f}.": key.confidence < SURE,
    }
    quiet, loud = np.percentile(decibels, [10, 95])
    level = 10 * np.log10(np.mean(10 ** (decibels / 10)))
    return Sound(
        len(sounding) / FRAMES_A_SECOND,
        tempo._asdict(),
        {"name": key.name, "tonic": key.tonic, "confidence": key.confidence},
        {"level": round(float(level), 1), "range": round(float(loud - quiet), 1)},
        _timbre(frames),
        _rounded(chroma.mean(axis=0)),
        [section._asdict() for section in sections_of(frames)],
        [doubt for doubt, holds in doubts.items() if holds],
    )


def _key(chroma: Floats) -> Key:
    """A key is only as sure as it is the same when any one part of the recording is left out."""
    parts = np.array([part.sum(axis=0) for part in np.array_split(chroma, _PARTS)])
    key = estimate_key(parts.sum(axis=0).tolist())
    steady = np.mean([estimate_key((parts.sum(axis=0) - part).tolist())[:2] == key[:2] for part in parts])
    heard = min(len(chroma) / FRAMES_A_SECOND / _SECONDS_FOR_A_KEY, 1)
    # Modal music has the scale of one key, and dwells on another note.
    dwells = min(1.5 * parts.sum(axis=0)[key.tonic] / max(parts.sum(axis=0).max(), 1e-9), 1)
    return key._replace(confidence=round(float(min(key.confidence, 0.9) * steady**2 * heard * dwells), 2))


def _timbre(frames: Frames) -> dict[str, Any]:
    sounding = frames.sounding
    centroid = float(np.median(frames.centroid[sounding]))
    return {
        "colour": "dark" if centroid < _DARK_HZ else "bright" if centroid > _BRIGHT_HZ else "warm",
        "centroid": round(centroid),
        "flatness": round(float(np.median(frames.flatness[sounding])), 3),
        "attack": round(float(frames.onsets.std()), 3),
        "means": _rounded(frames.cepstrum[sounding].mean(axis=0)),
        "spreads": _rounded(frames.cepstrum[sounding].std(axis=0)),
    }


def _rounded(values: Floats) -> list[float]:
    return [round(value, 3) for value in values.tolist()]
