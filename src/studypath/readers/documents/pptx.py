"""PowerPoint slides, with their speaker notes."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from studypath.data.segments import FIGURE, SCREEN, TABLE, TEXT, TITLE, Content, Segment
from studypath.readers.documents.blocks import MONOSPACE, looks_like_code, table_text
from studypath.readers.documents.office import Element, Package, attribute, formula, open_package
from studypath.readers.documents.repeats import MARGIN, without_build_ups, without_running_text
from studypath.readers.prose import unwrap, without_bullet

_FURNITURE = ("ftr", "hdr", "dt", "sldNum", "sldImg")
_PROMPT = re.compile(r"(?:sub)?title|(?:speaker|presenter|your) name|(?:click to (?:add|edit)|单击此处).{,30}", re.I)
_TITLE_SIZE = 2400
"""Hundredths of a point. Smaller text in a plain box is not taken for a title."""


class _Shape(NamedTuple):
    segments: list[Segment]
    top: float | None
    """As a share of the slide's height; None where the layout or a group places it."""
    size: int


def read(path: Path) -> Content:
    with open_package(path) as package:
        deck, parts = package.main("presentation", "PowerPoint")
        size = _number(deck.find("sldSz"), "cx") or 12_192_000, _number(deck.find("sldSz"), "cy") or 6_858_000
        slides, hidden = {}, 0
        for page, entry in enumerate(deck.iterfind("sldIdLst/sldId"), 1):
            name = parts.get(attribute(entry, "id") or "", f"slide {page}")
            slide, links = package.xml(name), package.links(name)
            if slide.get("show") in ("0", "false"):
                hidden += 1
                continue
            shapes = list(_shapes(slide, size, package, links))
            slides[page] = [*shapes, _notes(package, links, shapes)]
        title = package.title()
    cleared = without_running_text(list(slides.values()), _margin_text)
    pages = [[s._replace(page=page) for s in _titled(shapes)] for page, shapes in zip(slides, cleared, strict=True)]
    return Content(without_build_ups(pages), title, notes=[f"Hidden slides were skipped: {hidden}."] * bool(hidden))


def _shapes(group: Element, size: tuple[int, int], package: Package, links: dict[str, str]) -> Iterator[_Shape]:
    for shape in group:
        properties, placeholder = shape.find("*/cNvPr"), shape.find("*/nvPr/ph")
        kind = None if placeholder is None else placeholder.get("type")
        about = {} if properties is None else dict(properties.items())
        frame = next(iter(shape.xpath("xfrm | spPr/xfrm | grpSpPr/xfrm")), None) if group.tag != "grpSp" else None
        if about.get("hidden") in ("1", "true") or kind in _FURNITURE or _is_off_slide(frame, size):
            continue
        if shape.tag in ("cSld", "spTree", "grpSp", "AlternateContent", "Choice"):
            yield from _shapes(shape, size, package, links)
            continue
        if (table := shape.find(".//tbl")) is not None:
            rows = ([" ".join(s.text for s in _passages(cell, TABLE)) for cell in row] for row in table.iter("tr"))
            segments = [Segment(TABLE, table_text(rows))]
        elif shape.tag in ("pic", "graphicFrame"):
            segments = [package.drawing(shape, about.get("descr"), links)]
        elif kind in ("title", "ctrTitle"):
            heading = unwrap(s.text for s in _passages(shape, TITLE) if s.modality == TITLE)
            segments = [Segment(TITLE, heading)] * bool(heading)
        else:
            segments = list(_passages(shape, SCREEN))
        if segments:
            top = None if frame is None else _number(frame.find("off"), "y") / size[1]
            yield _Shape(segments, top, max((_number(run, "sz") for run in shape.iter("rPr")), default=0))


def _is_off_slide(frame: Element | None, size: tuple[int, int]) -> bool:
    if frame is None or frame.get("rot"):
        return False
    spans = [(_number(frame.find("off"), axis), _number(frame.find("ext"), f"c{axis}")) for axis in "xy"]
    return any(start >= limit or start + length < 0 for (start, length), limit in zip(spans, size, strict=True))


def _passages(shape: Element, modality: str) -> Iterator[Segment]:
    for paragraph in shape.iter("p"):
        runs = [run for run in paragraph if run.tag in ("r", "br") and not _is_transparent(run)]
        text = unwrap("".join("\n" if run.tag == "br" else run.findtext("t", "") for run in runs).split("\n"))
        code = modality != TITLE and (looks_like_code(text) or all(map(_is_monospace, runs)))
        if not code and any(map(str.isalnum, text)) and not _PROMPT.fullmatch(text):
            yield Segment(modality, text if modality == TITLE else without_bullet(text))
        yield from map(formula, paragraph.iter("oMath"))


def _is_transparent(run: Element) -> bool:
    return bool(run.xpath("rPr[noFill and not(ln/solidFill)] | rPr/solidFill/*/alpha[@val='0']"))


def _is_monospace(run: Element) -> bool:
    font = run.find("rPr/latin")
    return not run.findtext("t", "").strip() or (font is not None and bool(MONOSPACE.search(font.get("typeface", ""))))


def _notes(package: Package, links: dict[str, str], slide: list[_Shape]) -> _Shape:
    """The speaker's notes, less what only repeats the slide."""
    shown = {segment.text for shape in slide for segment in shape.segments}
    shapes = package.xml(links["notesSlide"]).iter("sp") if "notesSlide" in links else ()
    bodies = (shape for shape in shapes if shape.find("*/nvPr/ph[@type='body']") is not None)
    return _Shape([note for body in bodies for note in _passages(body, TEXT) if note.text not in shown], None, 0)


def _margin_text(shape: _Shape) -> tuple[int, str] | None:
    """Authors often paste a footer onto each slide as a plain box or picture."""
    if shape.top is None or MARGIN < shape.top < 1 - 1.5 * MARGIN or shape.size >= _TITLE_SIZE:
        return None
    if len(shape.segments) > 2 or shape.segments[0].modality not in (SCREEN, FIGURE) or not shape.segments[0].text:
        return None
    return round(shape.top), " ".join(segment.text for segment in shape.segments)


def _titled(shapes: list[_Shape]) -> list[Segment]:
    """The slide's segments, title first. Where none is marked, it is the largest lone line."""
    segments = [segment for shape in shapes for segment in shape.segments]
    if all(segment.modality != TITLE for segment in segments):
        lines = [shape for shape in shapes if [segment.modality for segment in shape.segments] == [SCREEN]]
        largest = max(lines, key=lambda shape: (shape.size, -(shape.top or 0)), default=None)
        if largest and largest.size >= _TITLE_SIZE and len(largest.segments[0].text) < 100:
            segments = [s._replace(modality=TITLE) if s is largest.segments[0] else s for s in segments]
    return sorted(segments, key=lambda segment: segment.modality != TITLE)


def _number(element: Element | None, name: str) -> int:
    value = "" if element is None else element.get(name, "")[:18]
    return int(value) if value.removeprefix("-").isdecimal() else 0
