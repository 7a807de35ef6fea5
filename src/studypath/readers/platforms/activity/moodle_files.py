"""Finds the columns of a Moodle log. The report's headers are in any language, so its cells decide."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice

import msgspec
import polars as pl

from studypath.readers.base import LINE, PROBLEM, Batch, IncompleteTable, InputFile, NotATable, Reading, Skipped
from studypath.readers.columns import HEADER_SEARCH_ROWS, Layout, Recogniser, header_key
from studypath.readers.delimited import read_delimited
from studypath.readers.options import ReadOptions
from studypath.readers.platforms.activity import documents, moodle
from studypath.readers.platforms.activity.acts import acts_batch, staff_first
from studypath.readers.platforms.base import HEAD_BYTES, FileFormat, Head
from studypath.readers.scratch import Scratch
from studypath.readers.sheet import Chunk, Sheet
from studypath.readers.spreadsheet import read_workbook
from studypath.readers.text import TextFile
from studypath.readers.times import Times
from studypath.readers.workbooks import first_words

_DESCRIPTION = re.compile(r"\s*The user with (?:the )?id ")
_TIME = re.compile(r"\D{0,12}\d.*\d[:时時]\d\d.{0,12}|\s*\d{5}(?:[.,]\d+)?\s*|\s*\d{10}\s*")
_CONTEXT = re.compile(r"[^:\d]{2,60}: .+")
_NEEDED = ("eventname", "userid", "contextlevel", "contextinstanceid", "timecreated")
_USEFUL = ("courseid", "relateduserid", "realuserid", "objectid", "other")
_FROM_THE_END = {"time": -9, "name": -8, "context": -6, "description": -3}
_EMPTY_REPORT = re.compile(r"(?:[^,\n\d]+,){8,9}[^,\n\d]*\bIP\b[^,\n\d]*\s*")
_decode_row = msgspec.json.Decoder(dict[str, object]).decode


class _Columns(Recogniser):
    def __init__(self, name: str) -> None:
        super().__init__(name, {})

    def find_header(self, rows: Iterable[Sequence[str]]) -> tuple[int, Layout]:
        candidates = list(rows)
        for at, row in enumerate(candidates):
            if {"timecreated", "userid"} <= set(map(header_key, row)):
                return at, self._of_table(row)
        logged = [row for row in candidates if len(row) > 1 and any(map(_DESCRIPTION.match, row))]
        # A wrong separator can split off a description too, but seldom as many columns.
        width = max(map(len, logged), default=0)
        logged = [row for row in logged if len(row) == width]
        positions = _report_positions(logged) if logged else {}
        if "time" not in positions:
            return self._by_width(candidates)
        for at in reversed(range(candidates.index(logged[0]))):
            header = candidates[at]
            if len(header) == width and (title := header[positions["time"]].strip()) and not _TIME.fullmatch(title):
                return at, Layout("report", header, positions)
        raise NotATable(f"{self._name} looks like a Moodle log, but lacks its row of headers.")

    def _by_width(self, rows: Sequence[Sequence[str]]) -> tuple[int, Layout]:
        """Where the first rows tell nothing, or there are none, Moodle's own order is relied on."""
        for at, row in enumerate(rows):
            if len(row) >= -_FROM_THE_END["time"] and "ip" in row[-1].lower():
                return at, Layout("report", row, {name: len(row) + back for name, back in _FROM_THE_END.items()})
        raise NotATable(
            f"{self._name} is no Moodle log that can be read. A report needs its times and descriptions, and the "
            "database's table must be exported as CSV or JSON with the names of its columns, not as SQL."
        )

    def _of_table(self, headers: Sequence[str]) -> Layout:
        places = {header_key(header): at for at, header in enumerate(headers)}
        if missing := [name for name in _NEEDED if name not in places]:
            raise IncompleteTable(
                f"{self._name} is a dump of Moodle's log table without {', '.join(missing)}, so it does not say who "
                "did what. Export every column of logstore_standard_log."
            )
        positions = {name: places[name] for name in (*_NEEDED, *_USEFUL) if name in places}
        return Layout("table", headers, {"time": positions.pop("timecreated"), **positions})


def _report_positions(rows: Sequence[Sequence[str]]) -> dict[str, int]:
    patterns = {"description": _DESCRIPTION.match, "time": _TIME.fullmatch, "context": _CONTEXT.fullmatch}
    positions: dict[str, int] = {}
    for name, fits in patterns.items():
        free = [at for at in range(len(rows[0])) if at not in positions.values()]
        # Where all columns are there, Moodle's order settles a tie with a course's name or an index.
        usual = positions.get("description", 0) + _FROM_THE_END[name] - _FROM_THE_END["description"]
        scored = [(sum(bool(fits(row[at])) for row in rows), at == usual, -at) for at in free]
        if scored and (best := max(scored))[0]:
            positions[name] = -best[2]
    if positions.get("time") == positions["description"] - 6:
        positions |= {"name": positions["time"] + 1, "context": positions["time"] + 3}
    return positions


def _json_sheet(text: TextFile) -> Sheet:
    """The report's download is an array in an array; a database client writes an array or lines."""

    def parsed(objects: documents.Objects) -> Iterator[dict[str, object]]:
        for one in objects.texts:
            try:
                yield _decode_row(one)
            except (msgspec.DecodeError, RecursionError):
                yield {}

    top = list(
        islice((row for block in documents.objects_of(text) for row in parsed(block) if row), HEADER_SEARCH_ROWS)
    )
    keys = list(dict.fromkeys(key for row in top for key in row))
    _, layout = _Columns(text.name).find_header([keys, *([_cell(row.get(key)) for key in keys] for row in top)])

    def chunks() -> Iterator[Chunk]:
        for block in documents.objects_of(text):
            rows = list(parsed(block))
            cells = {name: [_cell(row.get(keys[at])) for row in rows] for name, at in layout.positions.items()}
            cells[PROBLEM] = ["" if row else "JSON is malformed" for row in rows]
            frame = pl.DataFrame(cells, dict.fromkeys(cells, pl.String))
            lines = pl.Series(LINE, block.lines, pl.Int64)
            yield Chunk(layout, frame.with_columns(lines, pl.col(PROBLEM).replace("", None)), block.done)

    return Sheet(text.name, layout, chunks, typed=True, remarks=text.remarks())


def _cell(value: object) -> str:
    return "" if value is None else str(value)


def _sheets(file: InputFile, options: ReadOptions, scratch: Scratch) -> Iterator[Sheet | Skipped]:
    head = Head(file)
    if head.data.startswith(b"PK"):
        yield from read_workbook(scratch.gunzipped(file), file.name, _Columns)
        return
    text = TextFile(file, options.encoding)
    if re.match(r'[\s\[]*\{\s*"', head.text):
        yield _json_sheet(text)
    else:
        with closing(text.blocks(200_000)) as blocks:
            top = next(blocks)
        yield read_delimited(text, top, _Columns(file.name))


def _batches(sheet: Sheet, options: ReadOptions) -> Iterator[Batch]:
    times, is_report = Times(sheet, options), sheet.layout.table == "report"
    for chunk in sheet.chunks():
        batch = acts_batch((moodle.from_report if is_report else moodle.from_table)(chunk.cells), times, chunk.done)
        if is_report and (batch.rows["action"] == "complete").any():
            sheet.remarks.note("A change of completion was taken as completing; only the database's log tells which.")
        yield batch


def _read(file: InputFile, options: ReadOptions, scratch: Scratch) -> Iterator[Reading | Skipped]:
    for sheet in _sheets(file, options, scratch):
        if isinstance(sheet, Skipped):
            yield sheet
        else:
            sheet.remarks.columns = {name: header for name, header in sheet.layout.columns.items() if name != "name"}
            batches = staff_first(_batches(sheet, options), oldest_first=sheet.layout.table == "report")
            yield Reading(sheet.name, "events", batches, sheet.remarks)


def _recognises(head: Head) -> bool:
    text = first_words(head.file.path, HEAD_BYTES) if head.data.startswith(b"PK") else head.text
    if re.search(r"""[,;\t|>"] ?The user with (?:the )?id (?:'|&#0?39;|&apos;|\\u0027)""", text):
        return True
    names = ("timecreated", "userid", "relateduserid|contextinstanceid")
    is_table = all(re.search(rf'(?im)(?:^|[,;\t|>"`]) ?(?:{name}) ?(?:[,;\t|<"`)\r]|$)', text) for name in names)
    return is_table or (bool(_EMPTY_REPORT.fullmatch(text)))


FORMAT = FileFormat("Moodle log", _recognises, _read)
