"""The date part of a time, in the spellings that people and their programs use."""

import re
from datetime import date

from studypath.readers.options import DateOrder

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:length]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for length in (3, 4, len(name))}
_FILLER = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=[0-9])(?:st|nd|rd|th)\b|\b(?:of|at)\b|(?<=[0-9])t$|(?:星期|周)."
)


def read_day(text: str) -> dict[DateOrder, date]:
    """What lower-case `text` means with the day first and with the month first, where that is a real date."""
    parts = re.findall(r"[0-9]+|[^\W\d]+", re.sub("[年月日号년월일]", " ", _FILLER.sub(" ", text)))
    if len(parts) == 1 and len(parts[0]) == 8:
        parts = [parts[0][:4], parts[0][4:6], parts[0][6:]]
    if len(parts) != 3:
        return {}
    first, second, third = parts
    readings: dict[DateOrder, tuple[str, str, str]]
    if first in _MONTHS:
        readings = {"dmy": (third, first, second), "mdy": (third, first, second)}
    elif len(first) == 4 or "年" in text:
        readings = {"dmy": (first, second, third), "mdy": (first, second, third)}
    elif second in _MONTHS:
        readings = {"dmy": (third, second, first), "mdy": (third, second, first)}
    else:
        readings = {"dmy": (third, second, first), "mdy": (third, first, second)}
    return {order: day for order, reading in readings.items() if (day := _date(*reading))}


def _date(year: str, month: str, day: str) -> date | None:
    if len(year) not in (2, 4) or len(day) > 2:
        return None
    try:
        # Two-digit years turn at 69, as in POSIX.
        century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
        return date(century + int(year), _MONTHS.get(month) or int(month), int(day))
    except (ValueError, OverflowError):
        return None
