"""Opens a workbook, once it is known to fit in memory."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import cast

import fastexcel
import numpy as np
import polars as pl

from studypath.errors import StudypathError
from studypath.readers.expansion import allowed_text, check_text
from studypath.readers.failures import reading
from studypath.readers.zips import open_member, open_zip, read_member

MAX_BYTES = 2_000_000_000
MAX_CELLS = 50_000_000

_FIRST_PARTS = ("xl/sharedStrings.xml", "xl/worksheets/sheet1.xml", "content.xml")
_TAG = r"<(?:[\w.-]+:)?(?:c|row)(?:\s[^<>]*)?/?>(?:</)?"
_PLACE = r"""\sr\s*=\s*["']\$?(?P<column>[A-Za-z]*)\$?(?P<row>[0-9]*)"""
_SHARED_STRING = re.compile(rb"<(?:[\w.-]+:)?si[\s/>]")
_SHARED_CELL = r"""\st\s*=\s*["']s["'][^<>]*>\s*<(?:[\w.-]+:)?v>[0-9]+"""


def open_workbook(path: Path, name: str) -> fastexcel.ExcelReader:
    status = path.stat()
    size, cells, text = _measure(path, status.st_mtime_ns, status.st_size)
    if size > MAX_BYTES:
        raise StudypathError(f"{name} unpacks to more than the limit of {MAX_BYTES // 10**6:,} MB. Save it as CSV.")
    if cells > MAX_CELLS:
        raise StudypathError(
            f"{name} has a sheet that spans more than {MAX_CELLS:,} cells. "
            "Delete any stray cell far from the table, or save it as CSV."
        )
    check_text(name, text, status.st_size)
    return fastexcel.read_excel(path.read_bytes())


def first_words(path: Path, size: int) -> str:
    """The start of its texts and of its first sheet, by which a format is recognised. Empty if it cannot be read."""
    with suppress(StudypathError), reading(path.name), open_zip(path) as book:
        parts = (part for part in book.infolist() if part.filename in _FIRST_PARTS)
        return "".join(read_member(book, part, size).decode(errors="replace") for part in parts)
    return ""


@lru_cache(maxsize=16)
def _measure(path: Path, *_version: int) -> tuple[int, int, int]:
    """Its size when unpacked, and the most cells and shared text of any sheet. The old format has few cells."""
    # By its start, since the old format may hold its theme as a ZIP file near the end.
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            return path.stat().st_size, 0, 0
    with open_zip(path) as book:
        if (size := sum(part.file_size for part in book.infolist())) > MAX_BYTES:
            return size, 0, 0
        spans = {part: _span(_found(book, part, _TAG)) for part in book.infolist()}
        lengths = _string_lengths(book)
        # Most sheets would fit even if every cell held the longest string, and need no second pass.
        longest, allowed = int(lengths.max()), allowed_text(path.stat().st_size)
        texts = (_shared_text(book, part, lengths) for part, cells in spans.items() if cells * longest > allowed)
        return size, max(spans.values(), default=0), max(texts, default=0)


def _string_lengths(book: zipfile.ZipFile) -> np.ndarray:
    """Of each shared string with its markup, and then a zero for any number that names none."""
    parts = (part for part in book.infolist() if part.filename.lower().endswith("sharedstrings.xml"))
    strings = next((read_member(book, part) for part in parts), b"")
    starts = np.fromiter((tag.start() for tag in _SHARED_STRING.finditer(strings)), np.int64)
    return np.diff(starts, append=[len(strings)] * 2) if len(starts) else np.zeros(1, np.int64)


def _shared_text(book: zipfile.ZipFile, sheet: zipfile.ZipInfo, lengths: np.ndarray) -> int:
    numbers = (
        cells.str.extract("([0-9]+)$").cast(pl.Int64, strict=False).fill_null(0).to_numpy()
        for cells in _found(book, sheet, _SHARED_CELL)
    )
    return sum(int(lengths.take(some, mode="clip").sum()) for some in numbers)


def _found(book: zipfile.ZipFile, part: zipfile.ZipInfo, pattern: str) -> Iterator[pl.Series]:
    """The markup that matches, some at a time."""
    rest = b""
    with open_member(book, part) as stream:
        for piece in iter(partial(stream.read, 1 << 22), b""):
            text = rest + piece
            rest = text[text.rfind(b">") + 1 :][-1000:]
            yield pl.Series([text.decode("latin-1")]).str.extract_all(pattern).explode().drop_nulls()


def _span(pieces: Iterator[pl.Series]) -> int:
    """The reader lays out every cell up to the farthest, however few are filled.

    A row or cell that names no place follows the one before it.
    """
    width = height = last_row = unplaced_rows = unplaced_cells = in_row = 0
    for tags in (tags for tags in pieces if len(tags)):
        places, is_row = tags.str.extract_groups(_PLACE).struct.unnest(), tags.str.contains(r"^<(?:[^\s:]+:)?row")
        rows = places["row"].str.head(10).cast(pl.Int64, strict=False)
        # Formatting alone makes an empty cell, which is not laid out.
        filled = ~is_row & ~tags.str.contains("(?:/>|</)$")
        width = max(width, 0, *map(_column_number, places["column"].filter(filled).unique().drop_nulls()))
        height, last_row = max(height, _largest(rows.filter(filled))), max(last_row, _largest(rows))
        unplaced_rows += int((rows.is_null() & is_row).sum())
        count = (rows.is_null() & ~is_row).cast(pl.Int64).cum_sum() + in_row
        in_rows = count - count.set(~is_row, None).fill_null(strategy="forward").fill_null(0)
        unplaced_cells, in_row = max(unplaced_cells, _largest(in_rows)), in_rows[-1]
    return (width + unplaced_cells) * (last_row + unplaced_rows if unplaced_cells else height)


def _largest(numbers: pl.Series) -> int:
    return cast(int | None, numbers.max()) or 0


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1][:8]))
