"""Slides as segments: a title, paragraphs, formulas and drawings, without what the template repeats."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median

from studypath.data.segments import FORMULA, SCREEN, TITLE, Segment
from studypath.media.ocr import Box, Line
from studypath.media.regions import is_formula
from studypath.media.slides import Slide, gist

_HEADER, _FOOTER, _TITLE_ZONE = 0.08, 0.9, 0.25
_SLIDE_NUMBER = re.compile(r"\W*(slide|page|第)?\s*\d+\s*((/|of)\s*\d+)?\s*页?\W*", re.IGNORECASE)
_BULLET = re.compile(r"^(?:[•·●○◦▪■□▶►‣➢✓*]+|[-–—]\s|\d{1,2}[.)]\s)\s*")
_HAN = re.compile(r"(?<=[一-鿿]) (?=[一-鿿])")


def slide_segments(slides: Sequence[Slide]) -> list[Segment]:
    repeats = Counter(mark for slide in slides for mark in {_mark(line) for line in slide.lines})
    drawings = Counter(_place(region.box) for slide in slides for region in slide.regions)
    segments = []
    for page, slide in enumerate(slides, 1):
        lines = [line for line in slide.lines if not _is_template(line, slide, repeats[_mark(line)], len(slides))]
        # A drawing in the same place on nearly every slide is a logo, or a speaker who sits still.
        slide.regions = [r for r in slide.regions if drawings[_place(r.box)] < max(4, 0.7 * len(slides))]
        segments += [
            Segment(modality, text, start, round(slide.end, 2), page, thumbnail=slide.thumbnail)
            for modality, text, start in _parts(slide, lines)
        ]
    return segments


def _mark(line: Line) -> str:
    return re.sub(r"\d", "", gist(line.text))


def _place(box: Box) -> tuple[int, ...]:
    return tuple(round(side * 20) for side in box)


def _is_template(line: Line, slide: Slide, repeats: int, slides: int) -> bool:
    box = line.box
    if _SLIDE_NUMBER.fullmatch(line.text) and not _HEADER < box.middle < _FOOTER:
        return True
    is_small = box.height < 0.85 * max(other.box.height for other in slide.lines)
    if box.middle > _FOOTER:
        return repeats > 1 or (is_small and (box.middle > 0.94 or "©" in line.text))
    is_marginal = box.middle < _HEADER or box.left > 0.8 or box.right < 0.15 or box.middle > 0.85
    return is_small and is_marginal and repeats >= max(2, slides / 2)


def _parts(slide: Slide, lines: list[Line]) -> Iterator[tuple[str, str, float]]:
    drawn = []
    for region in slide.regions:
        labels = [line for line in lines if region.box.holds(line.box)]
        lines = [line for line in lines if line not in labels]
        drawn.append((region.modality, "\n".join(line.text for line in labels if _mark(line)), slide.start))
    paragraphs = _paragraphs(_rows(lines), slide)
    title = _title(paragraphs)
    for paragraph in sorted(paragraphs, key=lambda paragraph: paragraph is not title):
        text = _BULLET.sub("", _HAN.sub("", " ".join(line.text for line in paragraph)))
        if is_formula(text):
            yield FORMULA, text, _appearance(paragraph[0], slide)
        elif len(_mark(Line(text, paragraph[0].box))) > 1:
            yield TITLE if paragraph is title else SCREEN, text, _appearance(paragraph[0], slide)
    yield from drawn


def _appearance(line: Line, slide: Slide) -> float:
    return min(slide.appeared.get(part.text, slide.start) for part in slide.lines if line.box.holds(part.box))


def _rows(lines: Sequence[Line]) -> list[Line]:
    """Joins the pieces into which a wide space or a symbol splits one line."""
    rows: list[Line] = []
    for line in sorted(lines, key=lambda line: line.box.left):
        for index, (text, box) in enumerate(rows):
            height = min(box.height, line.box.height)
            if abs(box.middle - line.box.middle) < height / 2 and line.box.left - box.right < height / 2:
                top, bottom = min(box.top, line.box.top), max(box.bottom, line.box.bottom)
                rows[index] = Line(f"{text} {line.text}", Box(box.left, top, max(box.right, line.box.right), bottom))
                break
        else:
            rows.append(line)
    return sorted(rows, key=lambda row: row.box.middle)


def _paragraphs(rows: Sequence[Line], slide: Slide) -> list[list[Line]]:
    """Joins wrapped lines, so that a term broken over two of them is whole."""
    paragraphs: list[list[Line]] = []
    for row in rows:
        above = next((lines for lines in reversed(paragraphs) if _wraps(lines[-1], row)), None)
        if above and _appearance(above[-1], slide) == _appearance(row, slide):
            above.append(row)
        else:
            paragraphs.append([row])
    return paragraphs


def _wraps(above: Line, below: Line) -> bool:
    one, other = above.box, below.box
    if _BULLET.match(below.text) or is_formula(above.text) or is_formula(below.text):
        return False
    is_under = other.top - one.bottom < 0.4 * one.height and other.left < one.right and one.left < other.right
    runs_on = one.width > 0.75 if not below.text[0].isascii() else below.text[0].islower() and one.width > 0.3
    is_heading = one.height > 0.075 and other.height > 0.075
    return is_under and 0.7 < other.height / one.height < 1.4 and (runs_on or is_heading)


def _title(paragraphs: Sequence[list[Line]]) -> list[Line] | None:
    """The first large line near the top, or one anywhere that dwarfs the rest."""
    worded = [lines for lines in paragraphs if len(_mark(lines[0])) > 1 and not is_formula(lines[0].text)]
    if not worded:
        return None
    heights = [lines[0].box.height for lines in worded]
    for lines, height in zip(worded, heights, strict=True):
        if lines[0].box.middle < _TITLE_ZONE and height >= 0.9 * median(heights) and not _BULLET.match(lines[0].text):
            return lines
    tallest = heights.index(max(heights))
    return worded[tallest] if max(heights) > max(0.07, 1.3 * min(heights) * (len(worded) > 1)) else None
