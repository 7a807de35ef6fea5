"""Finds the stretches of a video in which one picture stays on screen."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation, binary_fill_holes

from studypath.media.container import Reading
from studypath.media.frames import sampled_frames

Mask = NDArray[np.bool_]

_WIDTH, _HEIGHT, _CELL = 320, 180, 5
_GREY_STEP = 24
"""Smaller differences are compression noise."""
_CHANGED_CELLS = 7
"""A short word. A mouse pointer that has moved changes fewer."""
_RESTLESS, _MEMORY = 0.3, 30
"""A cell is ignored while it has changed in this share of about so many recent seconds."""
_CUT = 0.45
"""A change in this share of the cells is a cut or a moving camera, and says nothing about where an inset is."""
_SHORTEST, _FOOTAGE_EVERY = 2, 10
_SECONDS_PER_STILL, _BURST = 8, 12
"""Reading a picture is dear. Past a burst, briefer ones are taken only at this average rate."""


class Still(NamedTuple):
    start: float
    end: float
    frame: av.VideoFrame
    moving: Mask
    """A coarse grid over the frame, true where it shows a speaker or other footage."""


class _Screen:
    """Compares frames with the picture that is showing, apart from its restless parts."""

    def __init__(self) -> None:
        self._reformatter = VideoReformatter()
        self._restlessness = np.zeros((_HEIGHT // _CELL, _WIDTH // _CELL))
        self._samples = 3
        self._showing: NDArray[np.int16] | None = None
        self._last: tuple[float, NDArray[np.int16]] | None = None
        self.moving: Mask = self._restlessness > 0

    def is_unchanged(self, frame: av.VideoFrame) -> bool:
        return self._matches(self._shrink(frame))

    def advance(self, time: float, frame: av.VideoFrame) -> bool:
        """Whether this frame starts a new picture."""
        small = self._shrink(frame)
        if changed := not self._matches(small):
            self._showing = small
        if self._last and time > self._last[0] and (cells := _differing(small, self._last[1])).mean() < _CUT:
            self._learn(binary_dilation(cells), time - self._last[0])
        self._last = time, small
        return changed

    def _learn(self, cells: Mask, seconds: float) -> None:
        # When footage gives way to slides, its motion is soon forgotten.
        is_over = is_footage(self.moving) and cells.mean() < self.moving.mean() / 4
        self._samples = 3 if is_over else min(self._samples + 1, _MEMORY)
        if seconds <= 1:
            self._restlessness += (cells - self._restlessness) / self._samples
        else:
            # Across a gap a change may be a new slide, so only stillness says anything.
            self._restlessness[~cells] *= 1 - 1 / self._samples
        self.moving = binary_fill_holes(binary_dilation(self._restlessness > _RESTLESS, iterations=2))

    def _matches(self, small: NDArray[np.int16]) -> bool:
        return self._showing is not None and (_differing(small, self._showing) & ~self.moving).sum() < _CHANGED_CELLS

    def _shrink(self, frame: av.VideoFrame) -> NDArray[np.int16]:
        small = self._reformatter.reformat(frame, _WIDTH, _HEIGHT, "gray", interpolation="AREA", threads=1)
        return small.to_ndarray().astype(np.int16)


def is_footage(moving: Mask) -> bool:
    """Whether more moves than an inset would."""
    return moving.mean() > 0.25


def _differing(one: NDArray[np.int16], other: NDArray[np.int16]) -> Mask:
    return abs(one - other).reshape(_HEIGHT // _CELL, _CELL, -1, _CELL).max(axis=1).max(axis=2) > _GREY_STEP


def stills(path: Path, reading: Reading) -> Iterator[Still]:
    """The pictures worth reading. Footage that never settles gives one now and then."""
    credit, since = float(_BURST), 0.0
    for still in _stretches(path, reading):
        length = still.end - still.start
        credit = min(credit + length / _SECONDS_PER_STILL, _BURST)
        settled = length >= _SHORTEST or (not since and still.end >= reading.seconds)
        if length >= _SECONDS_PER_STILL or (credit >= 1 and (settled or still.end - since >= _FOOTAGE_EVERY)):
            credit = max(credit - 1, 0)
            # A picture that opens the video was there while its inset was still being found.
            yield still._replace(start=0.0) if not since and still.start < _FOOTAGE_EVERY else still
            since = still.end


def _stretches(path: Path, reading: Reading) -> Iterator[Still]:
    screen, current = _Screen(), None
    for time, frame in sampled_frames(path, reading, screen.is_unchanged):
        is_new = screen.advance(time, frame)
        if is_new or current is None or (is_footage(screen.moving) and time - current.start >= _FOOTAGE_EVERY):
            if current:
                yield current._replace(end=max(time, current.start))
            current = Still(time, time, frame, screen.moving)
        elif time - current.start <= _SHORTEST * 2:
            # An encoder takes a moment to sharpen a new picture.
            current = current._replace(frame=frame, moving=screen.moving)
    if current:
        yield current._replace(end=max(reading.seconds, current.start))
