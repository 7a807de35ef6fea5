"""The lines of text in a picture."""

from functools import cache
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]

_DETECTION_WIDTH = 768
"""Finding lines needs fewer pixels than reading them."""
_LEAST_SCORE = 0.75
_MOST_LINES = 80
"""The largest ones, on a page of small print."""

_engine_in_use = Lock()


class Box(NamedTuple):
    """In shares of the picture's width and height."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def holds(self, other: "Box") -> bool:
        return self.left <= (other.left + other.right) / 2 <= self.right and self.top <= other.middle <= self.bottom

    def joined(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def of(self, array: NDArray[Any]) -> NDArray[Any]:
        """A view of this part of a picture or mask, at least one cell large."""
        height, width = array.shape[:2]
        top, left = min(int(self.top * height), height - 1), min(int(self.left * width), width - 1)
        return array[top : int(self.bottom * height) + 1, left : int(self.right * width) + 1]


class Line(NamedTuple):
    text: str
    box: Box


class LineReader:
    """Reads one video's pictures in turn. Lines that the last picture had too, such as footers, are not read again."""

    def __init__(self) -> None:
        self._last: tuple[Pixels, list[Line]] = np.zeros(0, np.uint8), []

    def read(self, picture: Image.Image) -> list[Line]:
        """From top to bottom."""
        pixels = np.asarray(picture)
        before, known = self._last
        kept = [line for line in known if before.shape == pixels.shape and _same(line.box, before, pixels)]
        with _engine_in_use:
            lines = [
                next((line for line in kept if np.allclose(line.box, box, atol=0.012)), None) or _read(pixels, box)
                for box in _boxes(picture)
            ]
        self._last = pixels, lines
        return sorted((line for line in lines if line.text), key=lambda line: line.box.middle)


def _same(box: Box, one: Pixels, other: Pixels) -> bool:
    return (abs(box.of(one).astype(np.int16) - box.of(other)) > 80).mean() < 0.0005


def _boxes(picture: Image.Image) -> list[Box]:
    scale = _DETECTION_WIDTH / max(picture.size)
    size = [max(32, round(side * scale / 32) * 32) for side in picture.size]
    small = np.asarray(picture.resize((size[0], size[1]), Image.Resampling.BILINEAR))
    found = _engine()(small, use_det=True, use_cls=False, use_rec=False).boxes
    corners = [] if found is None else (found / size).clip(0, 1)
    boxes = [Box(*points.min(axis=0).tolist(), *points.max(axis=0).tolist()) for points in corners]
    return sorted(boxes, key=lambda box: -box.width * box.height)[:_MOST_LINES]


def _read(pixels: Pixels, box: Box) -> Line:
    """One line at a time, since a batch pads every line to its longest."""
    crop = box.of(pixels)
    # A tall box is an axis label, which reads upwards.
    upright = np.rot90(crop, -1) if crop.shape[0] > 2 * crop.shape[1] else crop
    result = _engine()(np.ascontiguousarray(upright[..., ::-1]), use_det=False, use_cls=False, use_rec=True)
    return Line(result.txts[0].strip() if result.txts and result.scores[0] >= _LEAST_SCORE else "", box)


@cache
def _engine() -> Any:
    # Imported by name so that a broken OpenCV is reported as such.
    import cv2
    from rapidocr import RapidOCR

    cv2.setNumThreads(1)
    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.use_cls": False,
            "Global.use_preprocess_img": False,
            "Global.use_vertical_padding": False,
            "Det.limit_side_len": 32,
            "Rec.rec_img_shape": [3, 48, 64],
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        }
    )
