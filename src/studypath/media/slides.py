"""A video's slides, each once, with the time at which each of its lines appears."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

import numpy as np
from PIL import Image

from studypath.media.container import Reading
from studypath.media.ocr import Line, LineReader, Pixels
from studypath.media.regions import Region, drawn_regions, has_words
from studypath.media.stills import Still, is_footage, stills
from studypath.media.thumbnails import save_thumbnail, shrink_to_jpeg
from studypath.readers.prose import gist

_LARGEST_PICTURE = 1920
_SKETCH = (96, 54)
_MARGIN = 0.1


@dataclass
class Slide:
    start: float
    end: float
    lines: list[Line]
    regions: list[Region]
    sketch: Pixels
    """A tiny grey copy, from which the template is found."""
    jpeg: bytes
    thumbnail: str | None = None
    appeared: dict[str, float] = field(default_factory=dict)
    """When the lines that were added to the slide later appeared, by their text."""


def _find_alike(text: str, others: Iterable[str]) -> str | None:
    """The one of `others` that differs from `text` by no more than a misread letter or so."""
    by_gist = {gist(other): other for other in others}
    return next((by_gist[match] for match in get_close_matches(gist(text), by_gist, 1, 0.9)), None)


def read_slides(path: Path, thumbnails: Path, reading: Reading) -> list[Slide]:
    slides: list[Slide] = []
    reader, current = LineReader(), None
    for still in stills(path, reading):
        if not (slide := _read(still, reader)):
            continue
        if current and (merged := _merged(current, slide)):
            current = merged
            continue
        if current:
            slides.append(_saved(current, thumbnails))
        current = slide
    return [*slides, _saved(current, thumbnails)] if current else slides


def _read(still: Still, reader: LineReader) -> Slide | None:
    """None for a picture with no text or drawing, such as a blank screen or a speaker."""
    picture = Image.fromarray(still.frame.to_ndarray(format="rgb24", threads=1)).rotate(
        still.frame.rotation, expand=True
    )
    picture.thumbnail((_LARGEST_PICTURE, _LARGEST_PICTURE))
    lines = reader.read(picture)
    # A name on the speaker's inset is not part of the slide.
    if not is_footage(still.moving):
        lines = [line for line in lines if line.box.of(still.moving).mean() < 0.8]
    regions = [] if is_footage(still.moving) else drawn_regions(picture, lines, still.moving)
    if not any(len(gist(line.text)) > 1 for line in lines) and not (regions and still.end - still.start > 2):
        return None
    jpeg = shrink_to_jpeg(picture)
    sketch = np.asarray(picture.convert("L").resize(_SKETCH))
    return Slide(still.start, still.end, lines, regions, sketch, jpeg)


def _merged(earlier: Slide, later: Slide) -> Slide | None:
    """The two as one slide, if the later only adds to the earlier or covers a little of it."""
    before, after = _body(earlier), _body(later)
    lost = [text for text in before if not _is_among(text, after)]
    if not before or (lost and not (len(lost) <= len(before) / 3 and all(_is_among(t, before) for t in after))):
        return None
    # A slide that holds only a section's name is not the start of the next slide, which has it somewhere else.
    if not any(_overlap(one, other) for one in earlier.lines if one.text in before for other in later.lines):
        return None
    if lost:
        earlier.end = later.end
        return earlier
    for line in later.lines:
        known = _find_alike(line.text, (line.text for line in earlier.lines))
        later.appeared[line.text] = earlier.appeared.get(known, earlier.start) if known else later.start
    later.start = earlier.start
    return later


def _is_among(text: str, others: list[str]) -> bool:
    own, whole = gist(text), gist("".join(others))
    if has_words(text):
        return own in whole or bool(_find_alike(text, others))
    # A formula is read, and cut into pieces, a little differently each time.
    triples = [own[start : start + 3] for start in range(len(own) - 2)]
    return len(triples) < 4 or sum(triple in whole for triple in triples) > 0.7 * len(triples)


def _overlap(one: Line, other: Line) -> bool:
    return one.box.holds(other.box) or other.box.holds(one.box)


def _body(slide: Slide) -> list[str]:
    """The lines that tell slides apart, so not the footer, whose number or clock may change within a slide."""
    return [line.text for line in slide.lines if line.box.middle < 1 - _MARGIN and len(gist(line.text)) > 1]


def _saved(slide: Slide, thumbnails: Path) -> Slide:
    slide.thumbnail, slide.jpeg = save_thumbnail(slide.jpeg, thumbnails), b""
    return slide
