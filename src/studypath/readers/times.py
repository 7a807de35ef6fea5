"""Times in any usual spelling, as seconds since 1970 in UTC.

Every spelling first becomes whole microseconds, so that one instant gives one number however it was written.
"""

from collections import Counter
from collections.abc import Callable
from datetime import date
from functools import partial

import polars as pl

from studypath.readers.base import LINE
from studypath.readers.conventions import Convention
from studypath.readers.days import read_day
from studypath.readers.options import DateOrder, ReadOptions
from studypath.readers.sheet import Sheet

TIME_COLUMNS = ("time", "opens", "closes")

_SECOND, _HOUR = 10**6, 3600 * 10**6
_EARLIEST, _LATEST = -2208988800 * _SECOND, 253402300800 * _SECOND  # The years 1900 to 9999.
_SERIAL_OF_1970 = 25569
_SMALL_EPOCH = 1e8
"""Seconds before 1973. A column of them counts steps; one among real times is a mistake."""

_ISO_FORMATS = {
    "%Y-%m-%dT%H:%M:%SZ": True,
    "%Y-%m-%d %H:%M:%S": False,
    "%Y-%m-%dT%H:%M:%S": False,
    "%Y-%m-%d": False,
    "%Y-%m-%dT%H:%M:%S%.f%#z": True,
    "%Y-%m-%d %H:%M:%S%.f%#z": True,
    "%Y-%m-%dT%H:%M:%S%.f": False,
    "%Y-%m-%d %H:%M:%S%.f": False,
}
"""The formats that Polars parses at speed, and whether each names its zone."""

_COMPACT = r"^(?:19|20)[0-9]{2}(?:0[1-9]|1[0-2])[0-3][0-9](?:[0-2][0-9][0-5][0-9](?:[0-5][0-9])?)?$"
_SPELLED = (
    r"^(?P<day>.*?)(?:(?P<before>上午|下午)? ?(?P<hour>[0-9]{1,2})[:时時](?P<minute>[0-5][0-9])分?"
    r"(?::?(?P<second>[0-5][0-9](?:[.,][0-9]+)?)秒?)? ?(?P<after>[ap]\.?m\.?)? ?(?P<utc>z|utc|gmt)? ?"
    r"(?:(?P<sign>[+-])(?P<zone_hour>[01]?[0-9]):?(?P<zone_minute>[0-5][0-9])?)?(?P<year> [0-9]{4})?(?: \(.*\))?)?$"
)


class Times:
    def __init__(self, sheet: Sheet, options: ReadOptions) -> None:
        self._remarks = sheet.remarks
        self._zone = options.timezone
        self._order = Convention(sheet, (*TIME_COLUMNS, "date"), options.date_order, _votes)
        self._number_readers: dict[str, Callable[[pl.Series], pl.Series]] = {}

    def parse(self, cells: pl.DataFrame, column: str) -> pl.Series:
        """Null where a cell is no time."""
        micros = pl.repeat(None, cells.height, dtype=pl.Int64, eager=True)
        left = cells.select(LINE, column).with_row_index("at").drop_nulls(column)
        for attempt in (self._iso, partial(self._numbers, filled=left.height), self._spelled):
            if left.is_empty():
                break
            found = attempt(left, column)
            valid = found.is_between(_EARLIEST, _LATEST).fill_null(False)
            micros.scatter(left["at"].filter(valid), found.filter(valid))
            left = left.filter(~valid)
        return micros // _SECOND + micros % _SECOND / _SECOND

    def _iso(self, rows: pl.DataFrame, column: str) -> pl.Series:
        text = rows[column]
        for pattern, zoned in _ISO_FORMATS.items():
            if text.head(3).str.to_datetime(pattern, time_unit="us", strict=False).dt.year().ge(1900).any():
                micros = text.str.to_datetime(pattern, time_unit="us", strict=False, cache=False).dt.epoch("us")
                return micros if zoned else self._from_local(micros)
        return pl.repeat(None, len(text), dtype=pl.Int64, eager=True)

    def _numbers(self, rows: pl.DataFrame, column: str, filled: int) -> pl.Series:
        digits = rows[column].str.replace(",", ".", literal=True)
        numbers = digits.cast(pl.Float64, strict=False)
        if numbers.null_count() == len(numbers):
            return numbers.cast(pl.Int64)
        # 44196 is a spreadsheet's date or a count of seconds; the column's first numbers decide for all of it.
        if column not in self._number_readers:
            most = 0.5 * numbers.count()
            if numbers.is_between(30_000, 60_000).sum() > most:
                self._remarks.note(f"Numbers in {column} were taken as spreadsheet dates.")
                self._number_readers[column] = lambda text: self._from_local(_serial(text))
            elif digits.str.contains(_COMPACT).sum() > most:
                self._number_readers[column] = lambda text: self._from_local(_compact(text))
            elif (numbers < _SMALL_EPOCH).sum() > filled / 2:
                self._remarks.note(f"Small numbers in {column} were taken as seconds since 1970.")
                self._number_readers[column] = partial(_epoch, least=0)
            else:
                self._number_readers[column] = partial(_epoch, least=_SMALL_EPOCH)
        return self._number_readers[column](digits)

    def _spelled(self, rows: pl.DataFrame, column: str) -> pl.Series:
        parts = _split(rows[column])
        days = {text: self._day(text, rows, parts["day"], column) for text in parts["day"].unique(maintain_order=True)}
        hour, half = pl.col("hour").cast(pl.Int64).fill_null(0), pl.coalesce("after", "before").str.head(1)
        hour = (
            pl.when(half.is_null() & (hour < 24))
            .then(hour)
            .when(half.is_in(["a", "上"]) & (hour <= 12))
            .then(hour % 12)
            .when(half.is_in(["p", "下"]) & (hour < 24))
            .then(hour % 12 + 12)
        )
        second = (pl.col("second").str.replace(",", ".").cast(pl.Float64) * _SECOND).round().cast(pl.Int64)
        day = pl.col("day").replace_strict(days, return_dtype=pl.Date).dt.epoch("us")
        offset = pl.col("zone_hour").cast(pl.Int64) * _HOUR + _minutes("zone_minute")
        clock = parts.select(
            shown=day + hour * _HOUR + _minutes("minute") + second.fill_null(0),
            offset=pl.coalesce(
                pl.when(pl.col("sign") == "-").then(-offset).otherwise(offset),
                pl.when(pl.col("utc").is_not_null()).then(0),
            ),
        )
        local = clock.select(pl.when(pl.col("offset").is_null()).then("shown")).to_series()
        return (clock["shown"] - clock["offset"]).fill_null(self._from_local(local))

    def _day(self, text: str | None, rows: pl.DataFrame, texts: pl.Series, column: str) -> date | None:
        readings = read_day(text or "")
        if not text or not readings or readings.get("dmy") == readings.get("mdy"):
            return readings.get("dmy")
        # No country writes the month first with dots.
        order = self._order.choice() or ("dmy" if "." in text else None)
        if order is None:
            question = (
                "has the day or the month first, and the file's other dates do not settle which. "
                "Give --date-order dmy or --date-order mdy"
            )
            raise self._order.undecided(rows.filter(texts == text), column, question)
        self._remarks.note(f"Dates were read with the {'day' if order == 'dmy' else 'month'} first.")
        return readings.get(order)

    def _from_local(self, micros: pl.Series) -> pl.Series:
        if micros.null_count() < len(micros):
            advice = "; --timezone names another" if self._zone == "UTC" else ""
            self._remarks.note(f"Times without a zone were taken as {self._zone}{advice}.")
        if self._zone == "UTC":
            return micros

        def in_zone(shift: int) -> pl.Series:
            shown = (micros - shift).cast(pl.Datetime("us"))
            moment = shown.dt.replace_time_zone(self._zone, ambiguous="earliest", non_existent="null")
            return moment.dt.epoch("us") + shift

        # A time that summer time skips is read with the offset of the hour before.
        found = in_zone(0)
        return found if found.null_count() == micros.null_count() else found.fill_null(in_zone(_HOUR))


def join_date_and_time(cells: pl.DataFrame) -> pl.DataFrame:
    """Completes `time` where it holds only a time of day, and a `date` column the rest."""
    if not {"date", "time"} <= set(cells.columns):
        return cells
    # A workbook gives each of the two as a full moment.
    day = pl.col("date").str.strip_suffix(" 00:00:00")
    clock = pl.col("time").str.extract("^(?:1899-12-31 |1904-01-01 )?([0-9]{1,2}:.*)$")
    return cells.with_columns(time=pl.coalesce(day + " " + clock, "time", day))


def _minutes(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.Int64).fill_null(0) * 60 * _SECOND


def _split(text: pl.Series) -> pl.DataFrame:
    if text.str.contains(r"[^ -~]|  ").any():
        text = text.str.normalize("NFKC").str.replace_all(r"\s+", " ")
    text = text.str.to_lowercase().str.replace("^([0-9]{8})t([0-9]{2})([0-9]{2})", "$1 $2:$3")
    parts = text.str.extract_groups(_SPELLED).struct.unnest()
    return parts.with_columns(day=pl.col("day") + pl.col("year").fill_null(""))


def _votes(text: pl.Series) -> Counter[DateOrder]:
    votes: Counter[DateOrder] = Counter()
    for day, count in _split(text)["day"].drop_nulls().value_counts().iter_rows():
        if len(readings := read_day(day)) == 1:
            votes[next(iter(readings))] += count
    return votes


def _epoch(digits: pl.Series, least: float) -> pl.Series:
    """Seconds, milliseconds, microseconds or nanoseconds, whichever gives a year before 5138."""
    number = pl.lit(digits).cast(pl.Float64, strict=False)
    micros = (
        pl.when(number < least)
        .then(None)
        .when(number < 1e11)
        .then(number * 1e6)
        .when(number < 1e14)
        .then(number * 1e3)
        .when(number < 1e17)
        .then(number)
        .otherwise(number / 1e3)
    )
    return pl.select(micros.round().cast(pl.Int64, strict=False)).to_series()


def _serial(digits: pl.Series) -> pl.Series:
    """Spreadsheets count days, with too few decimals for parts of a second."""
    days = pl.lit(digits).cast(pl.Float64, strict=False)
    seconds = pl.when(days.is_between(1, 1e6)).then((days - _SERIAL_OF_1970) * 86400).round()
    return pl.select(seconds.cast(pl.Int64) * _SECOND).to_series()


def _compact(digits: pl.Series) -> pl.Series:
    full = pl.when(pl.lit(digits).str.contains(_COMPACT)).then(pl.lit(digits).str.pad_end(14, "0"))
    return pl.select(full.str.to_datetime("%Y%m%d%H%M%S", time_unit="us", strict=False).dt.epoch("us")).to_series()
