"""Slides as segments: a title, paragraphs, formulas and drawings."""

import re
from collections.abc import Iterator, Sequence
from statistics import median

from studypath.data.segments import FORMULA, SCREEN, TITLE, Segment
from studypath.media.ocr import Line
from studypath.media.regions import has_words, is_formula
from studypath.media.slides import Slide
from studypath.media.template import letters, without_template

_TITLE_ZONE, _HEADING_HEIGHT = 0.25, 0.075
_BULLET = re.compile(r"^(?:[•·●○◦▪■□▶►‣➢✓*]+|[-–—]\s|\d{1,2}[.)]\s)\s*")
_CONTINUED = re.compile(r"\s*(/\s*\d+|\(\d+(/\d+)?\)|\(cont[\w.']*\))$", re.IGNORECASE)
_SPACE_IN_CHINESE = re.compile(r"(?<=[一-鿿，。]) (?=[一-鿿])")


def slide_segments(slides: Sequence[Slide]) -> list[Segment]:
    return [
        Segment(modality, text, start, round(slide.end, 2), page, thumbnail=slide.thumbnail)
        for page, slide in enumerate(without_template(slides), 1)
        for modality, text, start in dict.fromkeys(_parts(slide))
    ]


def _parts(slide: Slide) -> Iterator[tuple[str, str, float]]:
    lines, drawn = slide.lines, []
    for region in slide.regions:
        labels = [line for line in lines if region.is_labelled_by(line)]
        lines = [line for line in lines if line not in labels]
        drawn.append((region.modality, "\n".join(line.text for line in labels if has_words(line.text)), slide.start))
    paragraphs = _paragraphs(_with_whole_formulas(_rows(lines)), slide)
    title = _title(paragraphs)
    for paragraph in sorted(paragraphs, key=lambda paragraph: paragraph is not title):
        text = _BULLET.sub("", _SPACE_IN_CHINESE.sub("", " ".join(line.text for line in paragraph)))
        if paragraph is title:
            yield TITLE, _CONTINUED.sub("", text), _appearance(paragraph[0], slide)
        elif is_formula(text):
            yield FORMULA, text, _appearance(paragraph[0], slide)
        elif _is_worded(text):
            yield SCREEN, text, _appearance(paragraph[0], slide)
    yield from drawn


def _is_worded(text: str) -> bool:
    return has_words(text) or (text.isupper() and len(letters(text)) > 1)


def _appearance(line: Line, slide: Slide) -> float:
    return min(slide.appeared.get(part.text, slide.start) for part in slide.lines if line.box.holds(part.box))


def _joined(one: Line, other: Line) -> Line:
    return Line(f"{one.text} {other.text}", one.box.joined(other.box))


def _rows(lines: Sequence[Line]) -> list[Line]:
    """Joins the pieces into which a wide space or a symbol splits one line."""
    rows: list[Line] = []
    for line in sorted(lines, key=lambda line: line.box.left):
        for index, (_, box) in enumerate(rows):
            height = min(box.height, line.box.height)
            if abs(box.middle - line.box.middle) < height / 2 and line.box.left - box.right < height / 2:
                rows[index] = _joined(rows[index], line)
                break
        else:
            rows.append(line)
    return sorted(rows, key=lambda row: row.box.middle)


def _with_whole_formulas(rows: Sequence[Line]) -> list[Line]:
    """Limits, fractions and further steps are found as lines of their own. They join the formula that they touch."""
    whole = [row for row in rows if is_formula(row.text) and has_words(row.text)]
    apart: list[Line] = []
    for row in sorted((row for row in rows if row not in whole), key=lambda row: not is_formula(row.text)):
        for index, (_, box) in enumerate(whole):
            across = max(box.left - row.box.right, row.box.left - box.right)
            down = max(box.top - row.box.bottom, row.box.top - box.bottom)
            if across < 0.08 and down < 0.01 and (len(row.text) < 4 or row.text.isupper() or not has_words(row.text)):
                whole[index] = _joined(whole[index], row)
                break
        else:
            (whole if is_formula(row.text) else apart).append(row)
    return sorted(whole + apart, key=lambda row: row.box.middle)


def _paragraphs(rows: Sequence[Line], slide: Slide) -> list[list[Line]]:
    """Joins wrapped lines, so that a term broken over two of them is whole."""
    paragraphs: list[list[Line]] = []
    for row in rows:
        above = next((lines for lines in reversed(paragraphs) if _wraps(lines, row)), None)
        if above and _appearance(above[-1], slide) == _appearance(row, slide):
            above.append(row)
        else:
            paragraphs.append([row])
    return paragraphs


def _wraps(paragraph: Sequence[Line], row: Line) -> bool:
    above, below = paragraph[-1].box, row.box
    if _BULLET.match(row.text) or is_formula(paragraph[-1].text) or is_formula(row.text):
        return False
    if below.top - above.bottom > 0.4 * above.height or below.left > above.right or above.left > below.right:
        return False
    if row.text[0].islower():
        # Where the items of a list all start in lower case, only a long line is taken to run on.
        runs_on = above.width > (0.5 if _BULLET.sub("", paragraph[0].text)[:1].islower() else 0.2)
    else:
        runs_on = above.width > 0.75 and not row.text[0].isupper()
    return 0.7 < below.height / above.height < 1.4 and (runs_on or min(above.height, below.height) > _HEADING_HEIGHT)


def _title(paragraphs: Sequence[list[Line]]) -> list[Line] | None:
    """The first large line near the top, or one anywhere that dwarfs the rest."""
    worded = [lines for lines in paragraphs if _is_worded(lines[0].text) and not is_formula(lines[0].text)]
    if not worded:
        return None
    heights = [lines[0].box.height for lines in worded]
    for lines, height in zip(worded, heights, strict=True):
        if lines[0].box.middle < _TITLE_ZONE and height >= 0.75 * median(heights) and not _BULLET.match(lines[0].text):
            return lines
    is_dominant = max(heights) > _HEADING_HEIGHT and (len(worded) == 1 or max(heights) > 1.3 * min(heights))
    return worded[heights.index(max(heights))] if is_dominant else None
