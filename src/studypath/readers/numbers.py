"""Numbers as people write them: decimal commas, thousands marks, percentages and durations."""

import re
import unicodedata
from datetime import datetime
from decimal import Decimal

import polars as pl

from studypath.readers.conventions import Convention
from studypath.readers.options import DecimalMark
from studypath.readers.sheet import Sheet

NUMBER_COLUMNS = ("progress", "score", "weight", "position")
DURATION_COLUMNS = ("duration", "start", "end")

_MARKS: dict[DecimalMark, tuple[str, str]] = {"point": (".", ","), "comma": (",", ".")}
_PATTERNS = {
    mark: rf"^[+-]?(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{thousands} '’][0-9]{{3}})+)"
    rf"(?:[{point}][0-9]*)?(?:[eE][+-]?[0-9]{{1,3}})?$"
    for mark, (point, thousands) in _MARKS.items()
}
_SECONDS = {
    unit: seconds
    for seconds, units in {
        1: "s sec secs second seconds 秒",
        60: "m min mins minute minutes 分 分钟",
        3600: "h hr hrs hour hours 小时",
        86400: "d day days 天",
        604800: "w week weeks 周",
    }.items()
    for unit in units.split()
}
_LONGEST = 100
_AMOUNT = r"([0-9][0-9.,]*) ?([^\W\d]+) ?"


class _Ambiguous(Exception):
    """A number such as 1,234 in a file that does not show its decimal mark."""


class Numbers:
    def __init__(self, sheet: Sheet, given: DecimalMark | None) -> None:
        self._typed = sheet.typed
        self._mark = Convention(sheet, NUMBER_COLUMNS + DURATION_COLUMNS, given, _votes)

    def parse(self, cells: pl.DataFrame, column: str, unit: str) -> pl.Series:
        """Null where a cell is no number. `unit` applies to cells that name none."""
        text = cells[column]
        values = text.cast(pl.Float64, strict=False)
        doubtful = text.is_not_null() & (values.is_null() | bool(unit))
        if not self._typed:
            doubtful |= text.str.contains(r"^[+-]?[1-9][0-9]{0,2}\.[0-9]{3}$").fill_null(False)
        # Whatever is not a plain number is read in Python, once for each spelling.
        spelled: dict[str, float | None] = {}
        for spelling in text.filter(doubtful).unique(maintain_order=True):
            try:
                value = self._read(unicodedata.normalize("NFKC", spelling).lower(), column, unit)
            except _Ambiguous:
                question = "has a decimal comma or a thousands comma. Give --decimal comma or --decimal point"
                raise self._mark.undecided(cells.filter(text == spelling), column, question) from None
            spelled[spelling] = None if value is None else float(value)
        if spelled:
            values = text.replace_strict(spelled, default=values, return_dtype=pl.Float64)
        # Adding zero turns -0.0 into 0.0, which are one value to a reader but two to a hash.
        return pl.select(pl.when(values.is_finite()).then(values + 0.0)).to_series()

    def _read(self, text: str, column: str, unit: str) -> Decimal | None:
        if len(text) > _LONGEST:
            return None
        if column in DURATION_COLUMNS:
            bare = self._number(text)
            return self._duration(text) if bare is None else bare * _SECONDS.get(unit, 1)
        percent = unit == "%" or text.endswith("%")
        number = self._number(text.removesuffix("%").rstrip())
        return number / 100 if number is not None and percent else number

    def _number(self, text: str) -> Decimal | None:
        text = text.replace("−", "-")
        marks = [mark for mark, pattern in _PATTERNS.items() if re.match(pattern, text)]
        if not marks or not re.match(r"[+-]?[.,]?[0-9]", text):
            return None
        mark: DecimalMark | None = marks[0]
        if len(marks) == 2 and "," in text:
            mark = self._mark.choice()
        elif len(marks) == 2 and "." in text and not self._typed:
            mark = self._mark.choice() or "point"
        if mark is None:
            raise _Ambiguous
        point, thousands = _MARKS[mark]
        return Decimal(re.sub(f"[{thousands} '’]", "", text).replace(point, "."))

    def _duration(self, text: str) -> Decimal | None:
        if clock := re.fullmatch(r"(?:([0-9]+):(?=[0-5]?[0-9]:))?([0-9]+):([0-5][0-9](?:[.,][0-9]+)?)", text):
            return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + Decimal(clock[3].replace(",", "."))
        if re.fullmatch(r"(1899|190[04])-[0-9-]{5} [0-9:.]+", text):
            return _spreadsheet_duration(text)
        if iso := re.fullmatch(r"p((?:[0-9.]+[wd])*)(?:t(.+))?", text):
            text = iso[1] + (iso[2] or "")
        if not re.fullmatch(f"(?:{_AMOUNT})+", text):
            return None
        total = Decimal(0)
        for digits, unit in re.findall(_AMOUNT, text):
            amount = self._number(digits)
            if amount is None or unit not in _SECONDS:
                return None
            total += amount * _SECONDS[unit]
        return total


def _spreadsheet_duration(text: str) -> Decimal | None:
    """A cell formatted as a time arrives as a moment just after day zero of the workbook's calendar."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    day_zero = datetime(1904, 1, 1) if moment.year == 1904 else datetime(1899, 12, 31)
    return Decimal((moment - day_zero).total_seconds())


def _votes(text: pl.Series) -> dict[DecimalMark, int]:
    number = text.str.strip_chars_end("% ")
    point, comma = number.str.contains(_PATTERNS["point"]), number.str.contains(_PATTERNS["comma"])
    return {"point": int((point & ~comma).sum()), "comma": int((comma & ~point).sum())}
