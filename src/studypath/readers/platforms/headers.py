"""The column names of a dumped table, read from its first bytes, by which it is recognised."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from studypath.errors import StudypathError
from studypath.readers.base import InputFile
from studypath.readers.columns import HEADER_SEARCH_ROWS, header_key
from studypath.readers.failures import reading
from studypath.readers.parquet import UNREADABLE, scan
from studypath.readers.platforms.base import HEAD_BYTES, Head
from studypath.readers.workbooks import first_words, open_workbook

ENVELOPE = "key"
"""Among a file's names, this says that its rows have the parts `key`, `value` and `meta`."""
TELLING = re.compile(
    r"sourced.?id|property.?name|(workflow|file).?state|web.?application|real.?user.?id|http.?method"
    r"|sortable.?name|key\.id",
    re.I,
)
"""Words by which a header is told from the titles above it."""
_JSON_ROWS = 300


def name_of(header: str) -> str:
    return header_key(re.sub(r"^\W*(key|value)\.", "", header, flags=re.I))


def names_in(file: InputFile) -> frozenset[str]:
    """The file's column names as `name_of` gives them; none if it cannot be read."""
    with suppress(StudypathError), reading(file.name, *UNREADABLE):
        status = file.path.stat()
        return _names(file.path, status.st_mtime_ns, status.st_size)
    return frozenset()


@lru_cache(maxsize=256)
def _names(path: Path, *_version: int) -> frozenset[str]:
    head = Head(InputFile(path, path.name))
    if head.data.startswith(b"PAR1"):
        headers = scan(path, dump=True).collect_schema().names()
    elif head.data.startswith(b"PK"):
        headers = _workbook_header(path)
    elif is_json(head.text):
        headers = _json_keys(head.text)
    else:
        lines = re.split(r"[\r\n]+", head.text, maxsplit=HEADER_SEARCH_ROWS)[:HEADER_SEARCH_ROWS]
        headers = _header_among([re.split(r"[,;\t|]", line) for line in lines])
    names = {name_of(header) for header in headers} - {ENVELOPE}
    return frozenset(names | {ENVELOPE} if any("key.id" in header.lower() for header in headers) else names)


def is_json(text: str) -> bool:
    return bool(re.match(r'\s*\{\s*"', text))


def _json_keys(text: str) -> list[str]:
    """Those of the rows, and not of objects within them, which in other platforms' logs can be anything."""
    keys: list[str] = []
    for line in text.split("\n")[:_JSON_ROWS]:
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            row = dict(json.loads(line))
            keys += ["key.id", *row.get("value", ())] if "key" in row and "id" in row["key"] else row
    enveloped = bool(re.search(r'"key"\s*:\s*\{\s*"id"', text))
    if not keys and "\n" not in text and (enveloped or not re.search(r'"\s*:\s*[\[{]', text)):
        # The first row is longer than the head.
        keys = [*re.findall(r'(?<!\\)"(\w+)"\s*:', text), *["key.id"] * enveloped]
    return [key for key in keys if isinstance(key, str)]


def _header_among(rows: Sequence[Sequence[str]]) -> list[str]:
    telling = (row for row in rows if len(row) > 1 and any(len(cell) < 40 and TELLING.search(cell) for cell in row))
    return list(next(telling, rows[0] if rows else ()))


def _workbook_header(path: Path) -> list[str]:
    """A workbook is loaded only if its first words suggest a dump."""
    if not TELLING.search(first_words(path, HEAD_BYTES)):
        return []
    book = open_workbook(path, path.name)
    tops = (book.load_sheet(name, header_row=None, n_rows=HEADER_SEARCH_ROWS, dtypes="string")
            for name in book.sheet_names)  # fmt: skip
    return _header_among([row for top in tops for row in top.to_polars().fill_null("").rows()])
