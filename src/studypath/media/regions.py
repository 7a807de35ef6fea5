"""Finds a slide's formulas, charts, tables and figures from its ink and the lines of text on it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from studypath.data.segments import CHART, FIGURE, TABLE
from studypath.media.ocr import Box, Line
from studypath.media.stills import Mask

_WIDTH, _HEIGHT = 640, 360
_LEAST_SIDE, _LEAST_AREA = 0.12, 0.03
_OPERATOR = re.compile(r"[=<>≤≥≈≠∈∑Σ∏∫√∂∇∀∝^]")
_WORD = re.compile(r"\b(?!(?:log|exp|(?:arg)?(?:max|min)|sin|cos|tan|lim|sqrt)(?![a-z]))[^\W\d_]{3,}\b|[一-鿿]")
_NUMBER = re.compile(r"[-−–\d\s.,%]+")


class Region(NamedTuple):
    modality: str
    box: Box

    def is_labelled_by(self, line: Line) -> bool:
        """A chart's heading, tick marks and axis names lie just outside it."""
        left, top, right, bottom = self.box
        around = Box(max(left - 0.05, 0), top - 0.04, right, bottom + 0.06)
        is_beside = self.modality == CHART and around.holds(line.box) and line.box.width < around.width
        return is_beside or self.box.holds(line.box)


def is_formula(text: str) -> bool:
    """A line with a relation or a large operator that is less than half words."""
    size = len(text.replace(" ", ""))
    return size > 2 and bool(_OPERATOR.search(text)) and sum(map(len, _WORD.findall(text))) < size / 2


def has_words(text: str) -> bool:
    return bool(_WORD.search(text))


def drawn_regions(picture: Image.Image, lines: Sequence[Line], moving: Mask) -> list[Region]:
    """The large drawings. Bands of the template, boxes around text and the speaker's inset are not among them."""
    pixels = np.asarray(picture.resize((_WIDTH, _HEIGHT), Image.Resampling.BOX))
    # Edges, not colours, so that a shaded background is blank.
    ink = ndimage.morphological_gradient(pixels, size=(2, 2, 1)).max(axis=2) > 20
    for line in lines:
        line.box.of(ink)[:] = False
    groups, _ = ndimage.label(ndimage.maximum_filter(ink, 7))
    regions: list[Region] = []
    for number, (rows, columns) in enumerate(ndimage.find_objects(groups), 1):
        box = Box(columns.start / _WIDTH, rows.start / _HEIGHT, columns.stop / _WIDTH, rows.stop / _HEIGHT)
        if min(box.width, box.height) < _LEAST_SIDE or box.width * box.height < _LEAST_AREA:
            continue
        if box.width > 0.97 or box.height > 0.97 or box.of(moving).mean() > 0.3:
            continue
        own = ink[rows, columns] & (groups[rows, columns] == number)
        if modality := _kind(own, [line for line in lines if Region(CHART, box).is_labelled_by(line)], box):
            regions.append(Region(modality, box))
    return [one for one in regions if not any(_inside(one.box, other.box) for other in regions)]


def _inside(one: Box, other: Box) -> bool:
    return other.holds(one) and other.width * other.height > one.width * one.height


def _kind(ink: Mask, lines: Sequence[Line], box: Box) -> str | None:
    across, down = ink.mean(axis=1) > 0.7, ink.mean(axis=0) > 0.7
    rules, uprights = ndimage.label(across)[1], ndimage.label(down)[1]
    loose = ink[~ndimage.binary_dilation(across)][:, ~ndimage.binary_dilation(down)]
    is_drawn = loose[4:-4, 4:-4].sum() > 0.004 * ink.size
    inside = [line for line in lines if box.holds(line.box)]
    text_share = sum(line.box.width * line.box.height for line in inside) / (box.width * box.height)
    # The numbers of a graph's nodes are scattered over it; ticks keep to the left and the bottom.
    edge = [line for line in lines if line.box.left < box.left + 0.05 or line.box.bottom > box.bottom - 0.05]
    ticks = sum(bool(_NUMBER.fullmatch(line.text)) for line in edge)
    if rules >= 3 and uprights >= 3 and len(inside) >= (rules - 1) * (uprights - 1) / 2 and not is_drawn:
        return TABLE
    if text_share > 0.3 or not is_drawn:
        return None
    has_axes = across[-len(across) // 4 :].any() and down[: len(down) // 4].any() and rules + uprights < 4
    return CHART if has_axes or ticks >= 4 else FIGURE
