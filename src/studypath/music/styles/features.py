"""A score or a recording as a vector that does not depend on its key or length."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from studypath.music.keys import estimate_key

Vector = NDArray[np.float64]

_OCTAVE = 12
_LENGTHS = np.sqrt(2) ** np.arange(-5.5, 4)
_RATIOS = np.array([0.29, 0.42, 0.8, 1.25, 2.4, 3.5])


def sound_features(sound: Mapping[str, Any]) -> Vector:
    """Scaled so that a difference of 1 is about as plain to hear in any of them."""
    timbre, tempo = sound["timbre"], sound["tempo"]
    return np.array(
        [
            *np.array(timbre["means"]) / 1.5,
            *np.array(timbre["spreads"]) / 0.7,
            2 * np.log2(timbre["centroid"] + 1),
            10 * timbre["flatness"],
            15 * timbre["attack"],
            sound["loudness"]["range"] / 6,
            2 * np.log2(tempo["bpm"]),
            3 * tempo["confidence"],
            *10 * _degrees(sound["chroma"]),
        ]
    )


def score_features(lines: Sequence[Mapping[str, Sequence[float]]], chroma: Sequence[float]) -> Vector:
    """How the tune and the other parts move, their rhythms, their registers, and the degrees of the scale in use."""
    tune, others = lines[:1], lines[1:]
    registers = [np.mean(line["pitch"]) for line in lines]
    extent = np.log(len(lines)), max(registers), min(registers), np.std(lines[0]["pitch"])
    return np.concatenate([_movement(tune), _movement(others), np.sqrt(_degrees(chroma)), extent])


def _degrees(chroma: Sequence[float]) -> Vector:
    return np.roll(chroma, -estimate_key(chroma).tonic)


def _movement(lines: Sequence[Mapping[str, Sequence[float]]]) -> Vector:
    steps = np.concatenate([[], *(np.diff(line["pitch"]) for line in lines)])
    gaps = np.maximum(np.concatenate([[], *(np.diff(line["beat"]) for line in lines)]), 1e-3)
    # Down or up, by a leap or a step, and what follows it.
    moves = np.digitize(steps, [-2.5, -0.5, 0.5, 2.5])
    return np.concatenate(
        [
            _shares(np.clip(steps, -_OCTAVE - 1, _OCTAVE + 1) + _OCTAVE + 1, 2 * _OCTAVE + 3),
            _shares(5 * moves[:-1] + moves[1:], 25),
            _shares(np.digitize(gaps, _LENGTHS), len(_LENGTHS) + 1),
            _shares(np.digitize(gaps[1:] / gaps[:-1], _RATIOS), len(_RATIOS) + 1),
        ]
    )


def _shares(bins: NDArray[Any], count: int) -> Vector:
    """Their roots, whose chance variation is the same for rare and common bins."""
    return np.sqrt(np.bincount(bins.astype(int), minlength=count) / max(len(bins), 1))
