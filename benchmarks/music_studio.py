"""Performances made from scores: a timbre, a tempo that drifts, a tuning, a room and noise, all drawn by chance."""

import wave
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.signal import oaconvolve

from studypath.music.scores.notation import Note

RATE = 16_000
_TABLE = 2048


class Take(NamedTuple):
    samples: np.ndarray
    onsets: np.ndarray
    """The second at which each note was played."""


def perform(notes: Sequence[Note], quarters_a_minute: float, chance: np.random.Generator, shift: float = 0) -> Take:
    overtones = np.arange(1, 7)
    strengths = chance.uniform(0.5, 1, len(overtones)) / overtones ** chance.uniform(0.8, 2)
    table = (strengths @ np.sin(np.outer(overtones, np.arange(_TABLE)) * 2 * np.pi / _TABLE)).astype(np.float32)
    attack, decay = chance.choice([(0.005, 3), (0.01, 1.2), (0.05, 0.1)])
    shift += chance.uniform(-0.3, 0.3)
    even = np.array([(note.onset, note.onset + note.length) for note in notes]) * 60 / quarters_a_minute
    times = even + 0.05 * (1 + np.sin(even / 2.5)) + abs(chance.normal(0, 0.01, (len(notes), 1)))
    sound = np.zeros(int((times.max() + 0.5) * RATE), np.float32)
    for note, (start, end) in zip(notes, times, strict=True):
        time = np.arange(int((end - start) * RATE), dtype=np.float32) / RATE
        phase = time * float(440 * 2 ** ((note.pitch + shift - 69) / 12) * _TABLE)
        shape = np.minimum(np.minimum(time / float(attack), time[::-1] / 0.03), 1) * np.exp(-float(decay) * time)
        sound[int(start * RATE) :][: len(time)] += chance.uniform(0.6, 1) * shape * table[phase.astype(int) % _TABLE]
    return Take(in_room(sound, chance.uniform(0.2, 1), chance), times[:, 0])


def in_room(sound: np.ndarray, echo_seconds: float, chance: np.random.Generator, noise: float = 0.03) -> np.ndarray:
    """As much echo as direct sound. `noise` is relative to the sound's amplitude."""
    echo = chance.normal(size=int(echo_seconds * RATE))
    echo *= np.geomspace(1, 1e-3, len(echo))
    echo /= np.linalg.norm(echo)
    echo[0] += 1
    heard = oaconvolve(sound, echo.astype(np.float32))[: len(sound)]
    heard = heard / heard.std() + noise * chance.standard_normal(len(sound), np.float32)
    return (0.9 * heard / abs(heard).max()).astype(np.float32)


def write_wave(path: Path, samples: np.ndarray) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return path
