"""How much a speaker stresses a passage, from loudness, pitch and pauses."""

from collections.abc import Sequence

import numpy as np
from scipy import fft

from studypath.data.segments import Segment
from studypath.media.sound import HOP, RATE, Samples

_PER_SECOND = RATE // HOP
_SILENT_DB = -60
_PAUSE_DB = 22
"""A moment this far below the speaker's loud moments is a pause."""
_PITCH_RATE = RATE // 4
_LAGS = np.arange(_PITCH_RATE // 400, _PITCH_RATE // 65)
_WEIGHTS = np.array([0.5, 0.35, 0.25])
_LEAST_SPREAD = np.array([1.5, 1.0, 0.08])
"""Decibels, semitones and share of time. Smaller differences are not heard, however even the speaker is."""


class Voice:
    """Loudness and pitch twenty times a second, which is 0.6 MB an hour."""

    def __init__(self) -> None:
        self._contours = [np.zeros((2, 0), np.float32)]

    def add(self, samples: Samples) -> None:
        frames = samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
        frames = frames - frames.mean(axis=1, keepdims=True)
        decibels = 10 * np.log10(np.square(frames).mean(axis=1) + 1e-10)
        self._contours.append(np.array([decibels, _semitones(frames)], np.float32))

    @property
    def is_silent(self) -> bool:
        return not any((decibels > _SILENT_DB).any() for decibels, _ in self._contours)

    def with_emphasis(self, speech: Sequence[Segment]) -> list[Segment]:
        """Passages with no time, or no sound at their time, get none."""
        if self.is_silent:
            return list(speech)
        decibels, pitch = np.concatenate(self._contours, axis=1)
        sounding = decibels > np.percentile(decibels[decibels > _SILENT_DB], 90) - _PAUSE_DB
        measures = {}
        for index, segment in enumerate(speech):
            if segment.start is None or segment.end is None:
                continue
            low, high = int(segment.start * _PER_SECOND), int(segment.end * _PER_SECOND) + 1
            if (spoken := sounding[low:high]).any():
                voiced = pitch[low:high][spoken & ~np.isnan(pitch[low:high])]
                measures[index] = (
                    np.percentile(decibels[low:high][spoken], 75),
                    np.percentile(voiced, 75) if len(voiced) else np.nan,
                    1 - sounding[max(low - _PER_SECOND, 0) : high + _PER_SECOND].mean(),
                )
        scores = dict(zip(measures, _scores(list(measures.values())), strict=True))
        return [segment._replace(emphasis=scores.get(index)) for index, segment in enumerate(speech)]


def _semitones(frames: Samples) -> Samples:
    """Each frame's pitch by autocorrelation, or NaN where it is unvoiced."""
    coarse = frames.reshape(len(frames), HOP // 4, 4).mean(axis=2)
    correlation = fft.irfft(np.square(np.abs(fft.rfft(coarse, 320))))
    best = _LAGS[correlation[:, _LAGS].argmax(axis=1)]
    before, peak, after = (correlation[np.arange(len(best)), best + step] for step in (-1, 0, 1))
    lag = best + np.clip((after - before) / (2 * np.maximum(2 * peak - before - after, 1e-12)), -0.5, 0.5)
    return np.where(peak > 0.4 * correlation[:, 0], 12 * np.log2(_PITCH_RATE / lag), np.nan)


def _scores(measures: Sequence[Sequence[float]]) -> list[float]:
    """Each measure counts by its distance from this speaker's median."""
    if not measures:
        return []
    table = np.array(measures, float)
    table[:, np.isnan(table).all(axis=0)] = 0
    offsets = table - np.nanmedian(table, axis=0)
    spread = np.maximum(1.48 * np.nanmedian(abs(offsets), axis=0), _LEAST_SPREAD)
    return np.round(1 / (1 + np.exp(-np.nan_to_num(offsets / spread).clip(-3, 3) @ _WEIGHTS)), 3).tolist()
