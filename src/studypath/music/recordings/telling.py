"""Tells music from speech. Notes hold their pitch and keep to semitones, whereas a voice glides freely."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from studypath.media.sound import RATE, Samples
from studypath.music.recordings.spectra import SILENT_DB, Floats, magnitudes, pitches_at

_SIZE, _HOP = 1024, 400
_STRETCH = 3 * RATE // _HOP
_LOW, _HIGH = 10, 256
"""From 160 Hz to 4 kHz."""
_LAGS = (3, 5)
_QUIET = 0.1
"""A stretch with less than this share of the usual amplitude is a pause, and says nothing."""
_ENOUGH = ((0.18, 0.3), (0.35, 0.17), (0.47, 0.0))
"""Steadiness and tuning: quick notes, vibrato, and long notes. A hall's echo makes speech steady, not tuned."""
_NEIGHBOURS = 5


def musical_stretches(samples: Samples) -> NDArray[np.bool_]:
    """For every three seconds that have sound, whether it is music."""
    steadiness, tuning = _cues(samples)
    return np.logical_or.reduce([(steadiness > steady) & (tuning >= tuned) for steady, tuned in _ENOUGH])


def _cues(samples: Samples) -> tuple[Floats, Floats]:
    length = min(_STRETCH, len(samples) // _HOP)
    if length <= max(_LAGS):
        return np.zeros(0, np.float32), np.zeros(0, np.float32)
    raw = magnitudes(samples[: len(samples) // (length * _HOP) * length * _HOP], _SIZE, _HOP)[:, _LOW:_HIGH]
    # Hum, a fan or a test tone is steady too, but it never changes.
    spectrum = np.maximum(raw - 1.5 * np.percentile(raw[::7], 30, axis=0).astype(np.float32), 0)
    amplitude = np.linalg.norm(spectrum, axis=1).reshape(-1, length)
    level = amplitude.mean(axis=1)
    sounding = level > max(_QUIET * np.percentile(level, 80), 10 ** (SILENT_DB / 20))
    return _steadiness(spectrum, amplitude)[sounding], _tuning(raw, spectrum, amplitude)[sounding]


def _steadiness(spectrum: Floats, amplitude: Floats) -> Floats:
    """How well the peaks stay in place for a tenth of a second. Loud moments count most."""
    root = np.sqrt(spectrum * amplitude.reshape(-1, 1))
    peaks = (root - ndimage.uniform_filter1d(root, 11, axis=1)).reshape(*amplitude.shape, -1)
    held = np.mean([(peaks[:, lag:] * peaks[:, :-lag]).sum(axis=(1, 2)) for lag in _LAGS], axis=0)
    return held / (np.square(peaks).sum(axis=(1, 2)) + 1e-20)


def _tuning(raw: Floats, spectrum: Floats, amplitude: Floats) -> Floats:
    """From 0 to 1: how closely the strongest peaks of neighbouring stretches keep to one grid of semitones."""
    pitch = pitches_at(np.log(raw + 1e-7), np.arange(len(raw)), 1 + spectrum[:, 1:-1].argmax(axis=1), _LOW, _SIZE)
    pull = (amplitude * np.exp(2j * np.pi * pitch).reshape(amplitude.shape)).sum(axis=1) / (
        amplitude.sum(axis=1) + 1e-9
    )
    return abs(ndimage.uniform_filter1d(pull, _NEIGHBOURS))
