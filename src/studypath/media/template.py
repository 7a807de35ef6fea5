"""Tells a slide's content from what its template repeats: headers, footers, numbers and logos."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from studypath.media.ocr import Box, Line
from studypath.media.slides import Slide
from studypath.readers.prose import gist

_HEADER, _FOOTER = 0.08, 0.9
_SLIDE_NUMBER = re.compile(r"\W*(slide|page|第)?\s*\d+\s*((/|of)\s*\d+)?\s*页?\W*", re.IGNORECASE)


def letters(text: str) -> str:
    return re.sub(r"\d", "", gist(text))


def without_template(slides: Sequence[Slide]) -> Iterator[Slide]:
    if not slides:
        return
    repeats = Counter(text for slide in slides for text in {letters(line.text) for line in slide.lines})
    sketches = np.array([slide.sketch for slide in slides])
    differs = abs(sketches.astype(np.int16) - np.median(sketches, axis=0).astype(np.int16)) > 30
    # A logo is read differently each time, so it is known by its pixels.
    varies = (differs.mean(axis=0) > 0.25) | (len(slides) < 3)

    for slide, own in zip(slides, differs | varies, strict=True):
        tallest = max((line.box.height for line in slide.lines), default=0)
        lines = [
            line
            for line in slide.lines
            if not (_is_at_side(line.box) and line.box.of(own).mean() < 0.03)
            and not _is_running(line, line.box.height < 0.85 * tallest, repeats[letters(line.text)], len(slides))
        ]
        yield replace(slide, lines=lines, regions=[r for r in slide.regions if r.box.of(own).mean() >= 0.03])


def _is_at_side(box: Box) -> bool:
    return box.left > 0.75 or box.right < 0.2 or box.middle > 0.85


def _is_running(line: Line, is_small: bool, repeats: int, slides: int) -> bool:
    """Whether it is a slide number, footer or header."""
    middle = line.box.middle
    if _SLIDE_NUMBER.fullmatch(line.text) and not _HEADER < middle < _FOOTER:
        return True
    if middle > _FOOTER:
        return repeats > 1 or (is_small and (middle > 0.94 or "©" in line.text))
    return is_small and (middle < _HEADER or _is_at_side(line.box)) and repeats >= max(2, slides / 2)
