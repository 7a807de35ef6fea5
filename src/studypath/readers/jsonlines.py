"""JSON Lines: one object on each line."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import polars as pl

from studypath.errors import StudypathError
from studypath.readers.base import LINE, PROBLEM, NotATable
from studypath.readers.columns import Layout, Recogniser
from studypath.readers.sheet import ITEM_END, Chunk, Sheet
from studypath.readers.text import Block, TextFile

MAX_KEYS = 1000


def _number(text: str) -> str:
    """pandas writes the id 510 as 510.0 once its column has a gap."""
    return text.removesuffix(".0")


# Numbers stay as they were written, since a float cannot hold a large id.
_decode = json.JSONDecoder(parse_int=str, parse_float=_number, parse_constant=str).decode


def read_json_lines(text: TextFile, head: Block, recogniser: Recogniser) -> Sheet:
    _, objects, problems = _parse(head)
    if head.text.lstrip().startswith("[") or not any(objects):
        cause = next(filter(None, problems), "the objects are empty")
        raise NotATable(
            f"{text.name} is not JSON Lines ({cause}). Write one object on each line, with no [ around them."
        )
    _, first = recogniser.find_header([list(dict.fromkeys(chain.from_iterable(objects)))])

    def chunks() -> Iterator[Chunk]:
        layout = first
        for block in text.blocks():
            lines, objects, problems = _parse(block)
            # Writers leave out keys without a value, so a column may first appear anywhere.
            keys = list(dict.fromkeys(chain(layout.headers, chain.from_iterable(objects))))
            if len(keys) > MAX_KEYS:
                raise StudypathError(f"{text.name} is no table: its objects have over {MAX_KEYS:,} different keys.")
            layout = recogniser.extend(layout, keys)
            yield Chunk(layout, _cells(layout, lines, objects, problems), block.done)

    return Sheet(text.name, first, chunks, typed=True, remarks=text.remarks())


def _parse(block: Block) -> tuple[list[int], list[dict[str, Any]], list[str | None]]:
    lines, objects = [], []
    problems: list[str | None] = []
    for number, line in enumerate(block.text.split("\n"), block.first_line):
        if not line or line.isspace():
            continue
        try:
            value = _decode(line)
            problem = None if isinstance(value, dict) else "the line is not a JSON object"
        except json.JSONDecodeError as error:
            problem = f"invalid JSON at column {error.colno}: {error.msg.removesuffix(' at')}"
        except RecursionError:
            problem = "invalid JSON: nested too deeply"
        lines.append(number)
        objects.append({} if problem else value)
        problems.append(problem)
    return lines, objects, problems


def _cells(layout: Layout, lines: list[int], objects: list[dict[str, Any]], problems: list[str | None]) -> pl.DataFrame:
    cells = []
    for column, position in layout.positions.items():
        key = layout.headers[position]
        values = [row.get(key) for row in objects]
        for at, value in enumerate(values):
            if value is None or (type(value) is str and value.isascii()):
                continue
            try:
                values[at] = _as_text(value, column)
            except ValueError as error:
                values[at], problems[at] = None, f"{column} {error}"
        cells.append(pl.Series(column, values, pl.String))
    return pl.DataFrame([pl.Series(LINE, lines, pl.UInt32), pl.Series(PROBLEM, problems, pl.String), *cells])


def _as_text(value: object, column: str) -> str:
    if isinstance(value, list) and column in ("tags", "aliases"):
        return "".join(_as_text(item, "item") + ITEM_END for item in value if item is not None)
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        raise ValueError("holds a list or an object where one value belongs")
    if re.search("[\ud800-\udfff]", value):
        raise ValueError("holds half of a Unicode character")
    return value
