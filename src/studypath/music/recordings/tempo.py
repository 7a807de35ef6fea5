"""The tempo, from how the onsets repeat."""

from typing import NamedTuple

import numpy as np
from scipy import fft, ndimage

from studypath.music.recordings.spectra import ONSETS_A_SECOND, Floats

SURE = 0.5
_TEMPI = np.geomspace(45, 220, 640)
_USUAL, _SPREAD = 110, 0.5
"""Listeners tap near this tempo, give or take this many octaves."""
_WINDOW, _LONGEST_LAG = 12 * ONSETS_A_SECOND, 6 * ONSETS_A_SECOND
_SAME = 0.04
_CLEAR_PULSE = 0.3
_CLEAR_LEAD = 0.3
"""Over the likeliest tempo that is no double or half of the best."""
_ENOUGH_SECONDS = 15


class Tempo(NamedTuple):
    bpm: float
    confidence: float
    """That the beat is this or a double or half of it, which listeners disagree on too."""
    alternative: float


def tempo_of(onsets: Floats) -> Tempo:
    support = np.array([_support(repeats) for repeats in _repetition(onsets)])
    prior = np.exp(-0.5 * np.square(np.log2(_TEMPI / _USUAL) / _SPREAD))
    overall = support.mean(axis=0)
    best = int((overall * prior).argmax())
    octaves = np.log2(_TEMPI / _TEMPI[best])
    kindred = abs(octaves - np.rint(octaves)) < np.log2(1 + _SAME)
    steady = kindred[(support * prior).argmax(axis=1)].mean()
    clear = np.clip(overall[best] / _CLEAR_PULSE, 0, 1)
    rival = (overall * prior)[abs(octaves - np.rint(octaves)) > 0.1].max() / max((overall * prior)[best], 1e-9)
    clear *= np.clip((1 - rival) / _CLEAR_LEAD, 0, 1)
    heard = min(len(onsets) / ONSETS_A_SECOND / _ENOUGH_SECONDS, 1)
    second = np.where(abs(octaves) > 0.15, overall * prior, -np.inf).argmax()
    confidence = round(min(float(steady * clear * heard), 0.95), 2)
    return Tempo(round(float(_TEMPI[best]), 1), confidence, round(float(_TEMPI[second]), 1))


def _repetition(onsets: Floats) -> Floats:
    """Windows by lags: the autocorrelation of each stretch of the recording."""
    smooth = ndimage.gaussian_filter1d(onsets, 1.5)
    peaks = smooth - ndimage.uniform_filter1d(smooth, ONSETS_A_SECOND)
    size = min(_WINDOW, len(peaks))
    windows = np.lib.stride_tricks.sliding_window_view(peaks, size)[:: _WINDOW // 3]
    repeats = fft.irfft(np.square(np.abs(fft.rfft(windows, 2 * _WINDOW))))[:, :_LONGEST_LAG]
    overlap = np.maximum(1 - np.arange(_LONGEST_LAG) / size, 0.5)
    return repeats / overlap / np.maximum(repeats[:, :1], 1e-9)


def _support(repeats: Floats) -> Floats:
    """A true beat comes back after two, and after three or four, and it divides in two or in three."""

    def after(beats: float) -> Floats:
        return np.interp(beats * 60 * ONSETS_A_SECOND / _TEMPI, np.arange(len(repeats)), repeats).astype(np.float32)

    divided = np.maximum(after(1 / 2), (after(1 / 3) + after(2 / 3)) / 2)
    return (2 * after(1) + after(2) + np.maximum(after(3), after(4)) + divided / 2) / 4.5
