"""Where a recording's harmony or timbre changes for a while, and which stretches come back."""

from itertools import pairwise
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from studypath.music.chromagram import FRAMES_A_SECOND, contrasts
from studypath.music.recordings.spectra import Floats, Frames

_SHORTEST = 8 * FRAMES_A_SECOND
_TIMBRE_SCALE = 5
_CHANGE = 0.4
"""The distance between the means of two stretches at which they are heard as different."""


class Section(NamedTuple):
    label: str
    start: float
    end: float


def sections_of(frames: Frames) -> list[Section]:
    features = np.hstack([contrasts(frames.chroma), frames.cepstrum / _TIMBRE_SCALE])
    kinds: list[Floats] = []
    sections: list[Section] = []
    for start, end in pairwise([0, *_boundaries(features), len(features)]):
        mean = features[start:end].mean(axis=0)
        distances = [float(np.linalg.norm(mean - kind)) for kind in kinds]
        if min(distances, default=_CHANGE) >= _CHANGE and len(kinds) < len(ascii_uppercase):
            kinds.append(mean)
            distances.append(0)
        section = Section(ascii_uppercase[np.argmin(distances)], start / FRAMES_A_SECOND, end / FRAMES_A_SECOND)
        if sections and sections[-1].label == section.label:
            section = sections.pop()._replace(end=section.end)
        sections.append(section)
    return sections


def _boundaries(features: Floats) -> list[int]:
    if len(features) <= 2 * _SHORTEST:
        return []
    totals = np.cumsum(features, axis=0, dtype=float) / _SHORTEST
    means = totals[_SHORTEST:] - totals[:-_SHORTEST]
    change = np.linalg.norm(means[_SHORTEST:] - means[:-_SHORTEST], axis=1)
    peaks = (change == ndimage.maximum_filter1d(change, 2 * _SHORTEST + 1)) & (change > _CHANGE)
    return (np.flatnonzero(peaks) + _SHORTEST + 1).tolist()
