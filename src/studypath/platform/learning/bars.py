"""Where a bar lies in an engraved score."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

_SIZE = re.compile(r'class="definition-scale"[^>]* viewBox="0 0 (\d+) (\d+)"')
_MARGIN = re.compile(r'class="page-margin" transform="translate\((\d+), (\d+)\)"')
_STAFF = re.compile(r'class="staff">((?:\s*<path d="M[^>]*>)+)')
_LINE = re.compile(r'd="M(-?\d+) (-?\d+) L(-?\d+) ')


class Sheet(NamedTuple):
    width: int
    height: int
    box: tuple[float, float, float, float] | None
    """The bar's left, top, width and height, in hundredths of the page."""


def sheets_of(pages: Sequence[Path], bar: int | None) -> list[Sheet]:
    """Where movements repeat a number, the first bar that has it is marked."""
    sheets = []
    for page in pages:
        sheets.append(sheet := _sheet(page.read_text(encoding="utf-8"), bar))
        bar = None if sheet.box else bar
    return sheets


def _sheet(svg: str, bar: int | None) -> Sheet:
    size, margin = _SIZE.search(svg), _MARGIN.search(svg)
    width, height = map(int, size.groups()) if size else (1, 1)
    measure = svg.partition(f'class="measure" data-n="{bar}"')[2].partition('class="measure"')[0]
    lines = [tuple(map(int, line)) for staff in _STAFF.findall(measure) for line in _LINE.findall(staff)]
    if not lines or not margin:
        return Sheet(width, height, None)
    lefts, levels, rights = zip(*lines, strict=True)
    left, top = min(lefts) + int(margin[1]), min(levels) + int(margin[2])
    across, down = max(rights) - min(lefts), max(levels) - min(levels)
    return Sheet(width, height, (100 * left / width, 100 * top / height, 100 * across / width, 100 * down / height))
