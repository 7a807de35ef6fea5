"""Amounts of time: a pace, as in "30 min a day", or a length, as in "under an hour"."""

import re
from collections.abc import Iterator

_ENGLISH = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_NUMBERS = {
    **{word: number for number, word in enumerate(_ENGLISH, 1)},
    **{digit: number for number, digit in enumerate("一二三四五六七八九", 1)},
    "fifteen": 15,
    "twenty": 20,
    "thirty": 30,
    "forty": 40,
    "a couple of": 2,
    "a couple": 2,
    "a few": 3,
    "half an": 0.5,
    "half a": 0.5,
    "half": 0.5,
    "an": 1,
    "a": 1,
    "两": 2,
    "俩": 2,
    "几": 3,
    "半": 0.5,
}
_SPELT = "|".join(map(re.escape, _NUMBERS))
_TIMES_A_WEEK = {"weekday": 5, "week|wk|周|星期|礼拜": 1, "da|night|evening|morning|天|日|晚": 7, "month|月": 0.23}
_UNIT = "week(?:end|day)?s?|wk|day|night|evening|morning|month"
_PERIOD = rf"(?:\b(?:an?|per|each|every|on)\s+|/\s*)(?:{_UNIT})\b|\b(?:weekly|daily)"
_AMOUNT = re.compile(
    rf"""(?:(?P<before>[每一]个?(?:周末?|星期|礼拜|天|日|晚|月)|{_PERIOD})[^\d,.;!?。]{{0,12}}?)??
    (?:(?P<most>no\ more\ than|no\ longer\ than|less\ than|shorter\ than|up\ to|under|at\ most|within|不超过|最多)\s*
      |(?P<least>at\ least|more\ than|longer\ than|over|至少|超过)\s*)?
    (?P<number>(?<![\d.])\d{{1,4}}(?:\.\d+)?|[二三四五六]?十[一二三四五六七八九]?|(?<![a-z])(?:{_SPELT}))
    (?:\s*(?:-|to|or|到|~)\s*\d{{1,3}})?个?(?P<half>半|\ and\ a\ half)?[\s-]*
    (?:(?P<hours>小时|钟头|hours?|hrs?|(?<![a-z])h)|分钟|min(?:ute)?s?)(?![a-z])
    (?:\s*(?:(?P<after>{_PERIOD}|每[周天])|(?P<limit>[以之]?内|以下|or\ less|tops|max\b)))?""",
    re.VERBOSE | re.IGNORECASE,
)
_SPAN = re.compile(rf"(?:\d{{1,3}}|{_SPELT})\s*个?(?:(?:day|week|month|year)s?|times|天|周|月|年|遍|次)", re.IGNORECASE)
_SHORT_HOURS = 2


def amounts_in(text: str) -> Iterator[tuple[str, str, int, int]]:
    """The cue, value, start and end of each. A pace is in hours a week, and of a range the lower end counts."""
    for found in _AMOUNT.finditer(text):
        hours = _hours(found)
        if period := found["after"] or found["before"]:
            times = next(times for words, times in _TIMES_A_WEEK.items() if re.search(words, period, re.IGNORECASE))
            yield "hours", str(round(hours * times, 2)), *found.span()
        else:
            short = found["most"] or found["limit"] or (hours <= _SHORT_HOURS and not found["least"])
            yield "length", "short" if short else "long", *found.span()
    # A number of weeks or times is neither, but must not be taken for a place in the offer.
    yield from (("filler", "", *found.span()) for found in _SPAN.finditer(text))


def seconds_in(text: str) -> int | None:
    """The first length of time that is no pace."""
    lengths = (found for found in _AMOUNT.finditer(text) if not (found["after"] or found["before"]))
    return next((round(3600 * _hours(found)) for found in lengths), None)


def _hours(found: re.Match[str]) -> float:
    return (_number(found["number"].casefold()) + 0.5 * bool(found["half"])) / (1 if found["hours"] else 60)


def _number(text: str) -> float:
    tens, ten, ones = text.partition("十")
    if ten:
        return 10 * _NUMBERS.get(tens, 1) + _NUMBERS.get(ones, 0)
    return float(text) if text[0].isdigit() else _NUMBERS.get(text, 1)
