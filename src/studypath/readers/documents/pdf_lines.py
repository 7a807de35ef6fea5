"""The visible lines of a PDF. PDFium is not thread-safe, so every call to it is made under one lock."""

import ctypes
import math
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from studypath.data.segments import UnreadableLecture
from studypath.readers.documents.blocks import MONOSPACE
from studypath.readers.documents.pdf_tags import CODE, Tags
from studypath.readers.lecture_files import over_limit

MAX_PAGES = 3_000
MAX_CHARACTERS = 5_000_000

_LOCK = threading.Lock()
_MATH_FONT = re.compile(r"cm(?:mi|sy|ex|bsy)|ms[ab]m|math|rsfs|eu[fs]m|[tp]x(?:mi|sy|ex)", re.I)
_BOLD_FONT = re.compile(r"bold|black|heavy|medi|bx\d", re.I)
# TeX's font of tall brackets and operators keeps them in the places of letters.
_TEX_OPERATORS = dict(zip("PXQYRZ", "∑∑∏∏∫∫", strict=True))
_HYPHEN_AT_LINE_END = "\x02"
_PICTURE_PIXELS = 900
_MAX_DRAWINGS = 2_000
_CELL_GAP = 2.0
"""In font sizes. Words further apart than this are in different columns."""


class Line(NamedTuple):
    """Places are in points from the top left corner of the page, as it is shown."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool
    code: bool
    math: float
    """The share of its characters that are in a mathematical font."""
    marked: bool
    """Whether a bullet is drawn before it."""
    tag: str | None
    """What a tagged PDF says that it is."""


class Page(NamedTuple):
    number: int
    lines: list[Line]
    width: float
    height: float
    only_pictures: bool
    figures: list[tuple[str, str]]


class _Style(NamedTuple):
    size: float
    bold: bool
    code: bool
    math: bool
    operators: bool
    faint: bool
    """White, clear or undrawn: it is seen only if the page shows something there."""
    dropped: bool
    tag: str | None


class _Character(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    style: _Style


def read_pages(path: Path) -> tuple[list[Page], str | None]:
    """The pages, and the title in the metadata."""
    with _LOCK:
        try:
            with closing(pdfium.PdfDocument(path)) as document:
                if len(document) > MAX_PAGES:
                    raise over_limit(f"{MAX_PAGES:,} pages")
                pages, characters = [], 0
                for number in range(len(document)):
                    with closing(document[number]) as page, closing(page.get_textpage()) as text:
                        characters += text.count_chars()
                        if characters > MAX_CHARACTERS:
                            raise over_limit(f"{MAX_CHARACTERS:,} characters")
                        pages.append(_PageReader(page, text).read(number + 1))
                return pages, _title(document)
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise UnreadableLecture("The PDF is encrypted. Save a copy with no password.") from error
            raise UnreadableLecture("The file is not a PDF, or is damaged or cut short.") from error


def _title(document: pdfium.PdfDocument) -> str | None:
    try:
        return document.get_metadata_value("Title")
    except UnicodeError:
        return None


class _PageReader:
    def __init__(self, page: pdfium.PdfPage, text: pdfium.PdfTextPage) -> None:
        self._page, self._text = page, text.raw
        self._tags = Tags(page)
        self._width, self._height = page.get_size()
        left, bottom, right, top = page.get_bbox()
        # From the page's own coordinates to those in which it is shown.
        self._to_shown = {
            0: pdfium.PdfMatrix(1, 0, 0, -1, -left, top),
            90: pdfium.PdfMatrix(0, 1, 1, 0, -bottom, -left),
            180: pdfium.PdfMatrix(-1, 0, 0, 1, right, -bottom),
            270: pdfium.PdfMatrix(0, -1, -1, 0, top, right),
        }[page.get_rotation()]

    def read(self, number: int) -> Page:
        drawn = (item for item in self._page.get_objects(max_depth=1) if item.type != raw.FPDF_PAGEOBJ_TEXT)
        boxes = np.array([self._to_shown.on_rect(*item.get_bounds()) for item in islice(drawn, _MAX_DRAWINGS)])
        lines = [_line(run, boxes.reshape(-1, 4)) for run in self._runs()]
        return Page(number, lines, self._width, self._height, not lines and len(boxes) > 0, self._tags.figures)

    def _runs(self) -> Iterator[list[_Character]]:
        run: list[_Character] = []
        for new in self._characters():
            if run:
                last, size = run[-1], max(run[0].style.size, new.style.size)
                along = -size < new.left - last.right < _CELL_GAP * size
                if not along or min(abs(new.baseline - old.baseline) for old in (run[0], last)) > 0.8 * size:
                    yield run
                    run = []
            run.append(new)
        if run:
            yield run

    def _characters(self) -> Iterator[_Character]:
        styles: dict[int, _Style] = {}
        box, x, y, space = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double(), ""
        for index in range(raw.FPDFText_CountChars(self._text)):
            character = chr(min(raw.FPDFText_GetUnicode(self._text, index), 0x10FFFF))
            if character.isspace() or not (owner := raw.FPDFText_GetTextObject(self._text, index)):
                space = " "
                continue
            address = ctypes.addressof(owner.contents)
            style = styles.get(address) or styles.setdefault(address, self._style(index, owner))
            if style.operators and not (character := _TEX_OPERATORS.get(character, character * (character > "~"))):
                continue
            raw.FPDFText_GetLooseCharBox(self._text, index, box)
            raw.FPDFText_GetCharOrigin(self._text, index, x, y)
            left, baseline = self._to_shown.on_point(x.value, y.value)
            right = self._to_shown.on_rect(box.left, box.bottom, box.right, box.top)[2]
            on_page = right >= 0 and left <= self._width and 0 <= baseline <= self._height + 1
            if on_page and not style.dropped and not (style.faint and self._is_blank(left, baseline, style.size)):
                yield _Character(space + character.replace(_HYPHEN_AT_LINE_END, "-"), left, right, baseline, style)
                space = ""

    def _style(self, index: int, owner: object) -> _Style:
        matrix, name = raw.FS_MATRIX(), ctypes.create_string_buffer(256)
        colour = [ctypes.c_uint() for _ in "rgba"]
        raw.FPDFText_GetMatrix(self._text, index, matrix)
        raw.FPDFText_GetFontInfo(self._text, index, name, len(name), None)
        raw.FPDFText_GetFillColor(self._text, index, *colour)
        font = name.value.decode("latin-1")
        size = abs(raw.FPDFText_GetFontSize(self._text, index)) * math.hypot(matrix.c, matrix.d)
        undrawn = raw.FPDFTextObj_GetTextRenderMode(owner) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        faint = undrawn or colour[3].value < 10 or min(part.value for part in colour[:3]) > 240
        # Slanted and upright lines are watermarks, stamps and the labels of axes.
        direction = pdfium.PdfMatrix.from_raw(matrix).multiply(self._to_shown)
        dropped = not size >= 1.5 or abs(direction.b) > 0.2 * direction.a
        bold, code, mathematical = (bool(kind.search(font)) for kind in (_BOLD_FONT, MONOSPACE, _MATH_FONT))
        tag = self._tags.kind(owner)
        return _Style(round(size, 1), bold, code or tag == CODE, mathematical, "CMEX" in font, faint, dropped, tag)

    @cached_property
    def _picture(self) -> tuple[np.ndarray, float]:
        scale = _PICTURE_PIXELS / max(self._width, self._height)
        bitmap = self._page.render(scale=scale, grayscale=True)
        try:
            return bitmap.to_numpy().copy(), scale
        finally:
            # Left to the collector, it would be freed outside the lock.
            bitmap.close()

    def _is_blank(self, left: float, baseline: float, size: float) -> bool:
        """White on a dark slide is seen, and so are the words that recognition has laid over a scan."""
        pixels, scale = self._picture
        edges = baseline - 0.6 * size, baseline + 0.1 * size, left, left + 0.6 * size
        top, bottom, start, end = (max(round(edge * scale), 0) for edge in edges)
        patch = pixels[top : bottom + 1, start : end + 1]
        return not patch.size or int(np.ptp(patch)) < 16


def _line(run: list[_Character], drawings: np.ndarray) -> Line:
    styles = [character.style for character in run]
    size = Counter(style.size for style in styles).most_common(1)[0][0]
    baseline = next(character.baseline for character in run if character.style.size == size)
    left, top, right, bottom = (drawings - [run[0].left, baseline] * 2).T / size
    bullets = (left > -2.5) & (right < 0) & (top > -1) & (bottom < 0.3) & (bottom - top > 0.15)
    return Line(
        "".join(character.text for character in run).strip(),
        run[0].left,
        run[-1].right,
        baseline,
        size,
        all(style.bold for style in styles),
        sum(style.code for style in styles) > 0.9 * len(run),
        sum(style.math for style in styles) / len(run),
        bool(bullets.any()),
        styles[0].tag if styles[0].tag == styles[-1].tag else None,
    )
