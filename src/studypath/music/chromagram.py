"""Which pitch classes sound at each moment, in one form for scores and recordings."""

import base64
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from studypath.music.scores.notation import Score

CHROMAGRAM = "chromagram"
"""The trait that holds it."""

FRAMES_A_SECOND = 5
_LONGEST_SCORE = 2 * 3600

Chromagram = NDArray[np.float32]
"""Frames by the twelve pitch classes from C."""


def packed(chroma: Chromagram) -> str:
    scaled = 255 * chroma / np.maximum(chroma.max(axis=1, keepdims=True), 1e-9)
    return base64.b64encode(np.rint(scaled).astype(np.uint8).tobytes()).decode()


def unpacked(trait: str) -> Chromagram:
    return np.frombuffer(base64.b64decode(trait), np.uint8).reshape(-1, 12).astype(np.float32)


def contrasts(chroma: Chromagram) -> Chromagram:
    """The product of two such frames is their correlation. A silent frame is all zeros."""
    centred = chroma - chroma.mean(axis=1, keepdims=True)
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)


def chromagram_of(score: "Score") -> Chromagram:
    """At the written tempo, without repeats."""
    count = int(min(score.seconds(score.end), _LONGEST_SCORE) * FRAMES_A_SECOND) + 1
    times = np.array([(score.seconds(note.onset), score.seconds(note.onset + note.length)) for note in score.notes])
    frame, within = np.divmod(np.clip(times * FRAMES_A_SECOND, 0, count), 1)
    pitch = np.array([note.pitch % 12 for note in score.notes])[:, None]
    changes = np.zeros((count + 2, 12))
    np.add.at(changes, (frame.astype(int), pitch), (1 - within) * [1, -1])
    np.add.at(changes, (frame.astype(int) + 1, pitch), within * [1, -1])
    return np.sqrt(np.maximum(changes.cumsum(axis=0)[:count].round(6), 0)).astype(np.float32)
