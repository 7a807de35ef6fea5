"""Short-time spectra, and what is kept of them so that a long recording fits in memory."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from studypath.media.sound import RATE, Samples
from studypath.music.chromagram import FRAMES_A_SECOND

Floats = NDArray[np.float32]

ONSETS_A_SECOND = 100
SILENT_DB = -60
_BANDS, _COEFFICIENTS = 40, 13
_LOWEST_HZ, _HIGHEST_HZ = 60, 2100
_STEPS = 3
"""To a semitone, so that an ensemble that is tuned away from 440 Hz can be followed."""


class Frames(NamedTuple):
    """A row for each of `FRAMES_A_SECOND`, except in `onsets`."""

    onsets: Floats
    decibels: Floats
    centroid: Floats
    flatness: Floats
    cepstrum: Floats
    pitches: Floats
    """Thirds of a semitone, folded into one octave."""

    @property
    def sounding(self) -> NDArray[np.bool_]:
        return self.decibels > max(SILENT_DB, float(np.percentile(self.decibels, 95)) - 40)

    @property
    def chroma(self) -> Floats:
        """By pitch class from C, in the tuning that the recording keeps to."""
        centre = int(self.pitches.sum(axis=0).reshape(12, _STEPS).sum(axis=0).argmax())
        return np.roll(self.pitches, 1 - centre, axis=1).reshape(-1, 12, _STEPS) @ np.array([0.5, 1, 0.5], np.float32)


def magnitudes(samples: Samples, size: int, hop: int) -> Floats:
    """Frames by frequencies. Each frame is centred on the middle of its hop."""
    padded = np.pad(samples, ((size - hop) // 2, size))
    frames = sliding_window_view(padded, size)[::hop][: len(samples) // hop]
    return np.abs(fft.rfft(frames * np.hanning(size).astype(np.float32))) * np.float32(4 / size)


def frames_of(samples: Samples) -> Frames:
    """`samples` is a whole number of frames long."""
    count = len(samples) * FRAMES_A_SECOND // RATE
    spectrum = magnitudes(samples, 512, RATE // ONSETS_A_SECOND)
    bands = np.log1p((spectrum @ _mel_bands()) * (100 / (samples.std() + 1e-6)))
    rises = np.maximum(bands[2:] - bands[:-2], 0).mean(axis=1)
    mean = spectrum.reshape(count, -1, spectrum.shape[1]).mean(axis=1) + 1e-7
    return Frames(
        np.pad(rises, 1),
        10 * np.log10(np.square(samples).reshape(count, -1).mean(axis=1) + 1e-10),
        mean @ fft.rfftfreq(512, 1 / RATE).astype(np.float32) / mean.sum(axis=1),
        np.exp(np.log(mean).mean(axis=1)) / mean.mean(axis=1),
        fft.dct(bands.reshape(count, -1, _BANDS).mean(axis=1), norm="ortho")[:, 1:_COEFFICIENTS],
        _pitches(samples).reshape(count, 2, -1).mean(axis=1),
    )


def pitches_at(level: Floats, frame: NDArray[np.intp], place: NDArray[np.intp], low: int, size: int) -> Floats:
    """The MIDI pitches of peaks, between bins. `level` is a log spectrum of `size` samples, from bin `low` up."""
    below, peak, above = (level[frame, place + step] for step in (-1, 0, 1))
    offset = np.clip((above - below) / np.maximum(2 * (2 * peak - above - below), 1e-9), -0.5, 0.5)
    return 69 + 12 * np.log2((low + place + offset) * RATE / size / 440)


def _pitches(samples: Samples, size: int = 4096) -> Floats:
    """Only the spectrum's peaks count, which leaves out drums and noise."""
    low, high = _LOWEST_HZ * size // RATE, _HIGHEST_HZ * size // RATE
    level = np.log(magnitudes(samples, size, RATE // FRAMES_A_SECOND // 2)[:, low:high] + 1e-7)
    below, middle, above = level[:, :-2], level[:, 1:-1], level[:, 2:]
    floor = np.maximum(level.max(axis=1) - 3.5, np.median(level, axis=1) + 1)
    frame, place = peaks = np.nonzero((middle > below) & (middle >= above) & (middle > floor[:, None]))
    pitch = pitches_at(level, frame, place + 1, low, size)
    # High peaks are mostly overtones, whose fifths and thirds were never played.
    weight = np.exp(0.7 * middle[peaks]) * np.clip((100 - pitch) / 28, 0, 1)
    step = (np.rint(pitch * _STEPS).astype(int) + 1) % (12 * _STEPS)
    folded = np.bincount(frame * 12 * _STEPS + step, weight, len(level) * 12 * _STEPS)
    return folded.reshape(len(level), -1).astype(np.float32)


@cache
def _mel_bands() -> Floats:
    mels = np.log1p(fft.rfftfreq(512, 1 / RATE) / 700)
    place = mels / mels[-1] * (_BANDS + 1)
    return np.maximum(1 - abs(place[:, None] - np.arange(1, _BANDS + 1)), 0).astype(np.float32)
