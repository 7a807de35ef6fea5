"""A recording's sound as blocks of mono samples, so that memory does not depend on its length."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from studypath.media.container import Reading, open_recording, origin_of, sound_of

Samples = NDArray[np.float32]

RATE = 16_000
HOP = RATE // 20
"""Every block but the last is a whole number of these."""

_BLOCK = 170 * RATE
_CUT_WITHIN = 10 * RATE
_LONGEST_GAP = 3600


def blocks(path: Path, reading: Reading) -> Iterator[tuple[float, Samples]]:
    """Each block with its starting second. Blocks end at a quiet moment, so that no word is cut."""
    pieces, held, start = [], 0, 0
    for piece in _pieces(path, reading):
        pieces.append(piece)
        held += len(piece)
        while held >= _BLOCK + _CUT_WITHIN:
            samples = np.concatenate(pieces)
            power = np.square(samples[_BLOCK : _BLOCK + _CUT_WITHIN]).reshape(-1, 4 * HOP).sum(axis=1)
            cut = _BLOCK + (4 * int(power.argmin()) + 2) * HOP
            yield start / RATE, samples[:cut]
            pieces, held, start = [samples[cut:]], held - cut, start + cut
    if held:
        yield start / RATE, np.concatenate(pieces)


def _pieces(path: Path, reading: Reading) -> Iterator[Samples]:
    with open_recording(path) as container:
        track = sound_of(container)
        if track is None:
            return
        origin, given, form = origin_of(container), 0, None
        for packet in chain(reading.packets(container, track), [None]):
            for frame in reading.decode(track, packet):
                # Recordings joined end to end may change their rate or channels midway.
                if form != (form := (frame.sample_rate, frame.layout.name, frame.format.name)):
                    resampler = av.AudioResampler("flt", "mono", RATE)
                # Silence stands in for a late start or a dropout, which keeps the sound in step with the picture.
                gap = 0 if frame.time is None else frame.time - origin - given / RATE
                for _ in range(int(gap * RATE / HOP) if 0.25 < gap < _LONGEST_GAP else 0):
                    given += HOP
                    yield np.zeros(HOP, np.float32)
                try:
                    resampled = resampler.resample(frame)
                except av.FFmpegError:
                    reading.damaged, form = True, None
                    continue
                for mono in resampled:
                    given += mono.samples
                    # Damaged packets can decode to any value at all.
                    yield np.fmin(np.fmax(mono.to_ndarray()[0], -1), 1)
