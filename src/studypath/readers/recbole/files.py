"""One atomic file as a sheet, and the other files of its data set."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import PurePath

import polars as pl

from studypath.data.records import UNLISTED_KIND
from studypath.errors import StudypathError
from studypath.measure.splits import PART_NAMES
from studypath.readers.base import PROBLEM, Batch, InputFile
from studypath.readers.cleaning import Cleaner
from studypath.readers.columns import Layout, Recogniser
from studypath.readers.delimited import read_delimited
from studypath.readers.failures import reading
from studypath.readers.options import ReadOptions
from studypath.readers.recbole.tokens import plain, unescaped
from studypath.readers.sheet import Sheet
from studypath.readers.text import Block, TextFile
from studypath.readers.times import TIME_COLUMNS

TABLES = {"inter": "events", "item": "resources", "kg": "links", "concept": "concepts", "member": "members"}
"""RecBole knows nothing of the last two, and passes them over."""

_NAME = re.compile(rf"(.*?)\.(?:({'|'.join(PART_NAMES)})\.(?=inter))?({'|'.join(TABLES)}|link|user)(\.gz)?", re.I)
_FURTHER_COLUMNS = {
    "inter": {"history": "itemidlist", "history_times": "timestamplist"},
    "item": {"title": ".+(title|name)", "tags": "class|genres?"},
    "link": {"entity": "entityid"},
}
_TYPED = re.compile(r":\s*(token|float)", re.I)
_FENCE = re.compile(r"^ *(```|~~~)", re.M)
_HEAD_CHARS = 20_000
_LATEST_SECOND = 1e11


@dataclass(frozen=True)
class AtomicFile:
    file: InputFile
    options: ReadOptions
    stem: str
    part: str | None
    """Of interactions that come already split: train, valid or test."""
    suffix: str

    @staticmethod
    def of(file: InputFile, options: ReadOptions) -> "AtomicFile | None":
        """None unless the name and the header both say so, since other programs use these extensions too."""
        if not (name := _NAME.fullmatch(PurePath(file.name).name)):
            return None
        try:
            with reading(file.name):
                typed = _TYPED.search(_head(TextFile(file, options.encoding)).text)
        except StudypathError:
            if name[3].lower() in ("inter", "kg"):
                raise
            return None
        return AtomicFile(file, options, name[1], name[2] and name[2].lower(), name[3].lower()) if typed else None

    def siblings(self, *suffixes: str) -> list["AtomicFile"]:
        """The data set's files of these kinds, whether or not the user named them."""
        paths = sorted(path for path in self.file.path.parent.iterdir() if path.name.startswith(f"{self.stem}."))
        files = (
            InputFile(path, str(PurePath(self.file.name).with_name(path.name))) for path in paths if path.is_file()
        )
        found = (AtomicFile.of(file, self.options) for file in files)
        return [one for one in found if one and one.stem == self.stem and one.suffix in suffixes]

    def sheet(self) -> Sheet:
        with reading(self.file.name):
            text = TextFile(self.file, self.options.encoding)
            head = _head(text)
            if _FENCE.search(_TYPED.split(head.text, maxsplit=1)[0]):
                raise StudypathError(
                    f"{self.file.name} is wrapped in a Markdown code fence. Remove the marks around its table."
                )
            return replace(read_delimited(text, head, _Fields(self)), typed=True)

    def batches(self, sheet: Sheet) -> Iterator[Batch]:
        cleaner = _Values(sheet, self.options)
        with reading(sheet.name):
            yield from map(cleaner.clean, sheet.chunks())

    def cells(self, *columns: str) -> Iterator[pl.DataFrame]:
        """The text of those of the columns that the file has, with no checks."""
        with reading(self.file.name):
            for chunk in self.sheet().chunks():
                sound = chunk.cells.filter(pl.col(PROBLEM).is_null())
                found = (sound[name].str.normalize("NFC").str.strip_chars() for name in columns if name in sound)
                yield pl.DataFrame([unescaped(text.replace("", None)) for text in found])


def part_number(file: InputFile) -> int:
    """Puts training rows before validation and test rows, since row order is the order where there are no times."""
    name = _NAME.fullmatch(PurePath(file.name).name)
    return PART_NAMES.index(name[2].lower()) if name and name[2] else 0


def seconds(text: pl.Series) -> pl.Series:
    """A timestamp is a bare number, never a spreadsheet's date. Null for milliseconds and for all else."""
    number = pl.lit(text).cast(pl.Float64, strict=False)
    return pl.select(pl.when(number.abs() < _LATEST_SECOND).then(number)).to_series()


def _head(text: TextFile) -> Block:
    with closing(text.blocks(_HEAD_CHARS)) as blocks:
        return next(blocks, Block("\n", 1, 1))


class _Fields(Recogniser):
    """The file's extension says which table it is."""

    def __init__(self, atomic: AtomicFile) -> None:
        super().__init__(atomic.file.name, atomic.options.columns, TABLES.get(atomic.suffix, "resource"))
        self._further = _FURTHER_COLUMNS.get(atomic.suffix, {})

    def _match(self, table: str, keys: Sequence[str]) -> dict[str, int]:
        positions = super()._match(table, keys)
        further = self._further | ({"learner": "sessionid"} if table == "events" else {})
        for at, key in enumerate(keys):
            for column, pattern in further.items():
                if at not in positions.values() and re.fullmatch(pattern, key):
                    positions.setdefault(column, at)
        return positions

    def _implied(self, table: str, positions: Mapping[str, int], keys: Sequence[str]) -> dict[str, str]:
        if table == "resources" and "kind" not in positions:
            return {"kind": UNLISTED_KIND}
        return super()._implied(table, positions, keys)


class _Values(Cleaner):
    def _parse(self, cells: pl.DataFrame, column: str, layout: Layout) -> pl.Series:
        text = cells[column]
        if column in TIME_COLUMNS:
            numbers = seconds(text)
            others = cells.with_columns(text.set(numbers.is_not_null(), None))
            return numbers.fill_null(super()._parse(others, column, layout))
        if "seq" in layout.headers[layout.positions[column]].lower() and column in ("tags", "aliases"):
            # Some data sets put commas between phrases, in place of the spaces between words.
            spaced = text.str.contains("[,;|]").not_().fill_null(False)
            listed = super()._parse(cells, column, layout)
            rows = zip(text, spaced, listed.to_list(), strict=True)
            items = [list(map(plain, cell.split())) if by_space else found for cell, by_space, found in rows]
            return pl.Series(items, dtype=pl.List(pl.String))
        return super()._parse(cells.with_columns(unescaped(text)), column, layout)
