from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studypath.errors import StudypathError

MOMENT = datetime(2020, 12, 31, 13, 5, tzinfo=UTC).timestamp()


def events(*times: str) -> str:
    return "learner\tresource\ttime\n" + "".join(f"u\tr\t{time}\n" for time in times)


def utc(*parts: int) -> float:
    return datetime(*parts, tzinfo=UTC).timestamp()


ZONED = [
    "2020-12-31T13:05:00Z",
    "2020-12-31t13:05z",
    "2020-12-31T21:05:00.000+08:00",
    "2020-12-31 08:05:00-0500",
    "2020-12-31 14:05:00+01",
    "2020-12-31 13:05:00 UTC",
    "20201231T130500Z",
    "Thu, 31 Dec 2020 13:05:00 GMT",
    "31/Dec/2020:18:35:00 +0530",
    "Thu Dec 31 2020 14:05:00 GMT+0100 (Central European Time)",
    "1609419900",
    "1609419900.0",
    "1609419900000",
    "1609419900000000000",
]
ZONELESS = [
    "2020-12-31 13:05:00",
    "2020-12-31T13:05",
    "2020/12/31 13:05",
    "31/12/2020 13:05",
    "31/12/20, 13:05",
    "12/31/2020 1:05:00 PM",
    "31.12.2020 13:05:00",
    "31-Dec-20 13:05",
    "December 31st, 2020 at 1:05 p.m.",
    "Thu Dec 31 13:05:00 2020",
    "2020年12月31日 13:05",
    "2020年12月31日下午1时05分",
    "２０２０/１２/３１ 13：05",
    "20201231130500",
    "44196.545139",
]


@pytest.mark.parametrize("time", ZONED)
def test_a_time_with_a_zone_needs_no_note(read, time):
    result = read(events(time), timezone="Asia/Shanghai")
    assert (result["time"], result.remarks.notes) == ([MOMENT], [])


@pytest.mark.parametrize("time", ZONELESS)
def test_a_time_without_a_zone_takes_the_option_and_says_so(read, time):
    result = read(events(time))
    assert result["time"] == [MOMENT]
    assert any("taken as UTC" in note for note in result.remarks.notes)
    assert read(events(time), timezone="Asia/Shanghai")["time"] == [MOMENT - 8 * 3600]


def test_spellings_may_be_mixed(read):
    times = [*ZONED, *ZONELESS[:4], *ZONELESS[7:13]]
    result = read(events(*times))
    assert (result.rejected, result["time"]) == ({}, [MOMENT] * len(times))


@pytest.mark.parametrize("day", ["2020-01-02", "2020年1月2日", "2 Jan 2020", "20200102", "43832", "02.01.2020"])
def test_a_date_alone_is_its_midnight(read, day):
    assert read(events(day))["time"] == [utc(2020, 1, 2)]


@pytest.mark.parametrize(
    "time",
    ["yesterday", "2020-02-30", "2020-13-01T00:00:00Z", "2020-01-01 25:00", "31/31/2020", "13:05", "1e30", "2020"],
)
def test_a_bad_time_rejects_its_row(read, time):
    result = read(events("2020-12-31 13:05:00", time))
    assert result["time"] == [MOMENT]
    assert result.rejected == {3: f"time '{time}' is not a valid date or time"}


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize(("last", "first"), [("13/02/2020", (2020, 2, 1)), ("02/13/2020", (2020, 1, 2))])
def test_the_last_row_can_settle_day_and_month_for_the_first(read, last, first):
    assert read(events(*["01/02/2020"] * 9, last))["time"][0] == utc(*first)


def test_a_date_against_the_order_of_its_file_is_rejected(read):
    assert list(read(events("13/02/2020", "14/02/2020", "02/15/2020")).rejected) == [4]


def test_truly_ambiguous_dates_need_the_option(read):
    text = events("01/01/2020", "01/02/2020")
    with pytest.raises(StudypathError, match=r"line 3: time '01/02/2020'.*--date-order"):
        read(text)
    assert read(text, date_order="mdy")["time"] == [utc(2020, 1, 1), utc(2020, 1, 2)]


def test_times_at_a_change_of_summer_time_are_kept(read):
    result = read(events("2021-03-28 02:30:00", "2021-10-31 02:30:00"), timezone="Europe/Paris")
    assert result["time"] == [utc(2021, 3, 28, 1, 30), utc(2021, 10, 31, 0, 30)]


def test_a_column_of_small_numbers_counts_seconds(read):
    assert read(events("0", "1", "44196"))["time"] == [0, 1, 44196]


def test_date_and_time_may_be_two_columns(read):
    result = read("user,item,Date,Time\nu,r,01/12/2020,\nu,r,31/12/2020,1:05 PM\n")
    assert result["time"] == [utc(2020, 12, 1), MOMENT]


def test_zero_does_not_close_a_resource(read):
    assert read("id,kind,closes\na,video,0\n")["closes"] == [None]


@settings(max_examples=25)
@given(st.lists(st.datetimes(datetime(1975, 1, 1), datetime(2060, 1, 1), timezones=st.just(UTC)), min_size=1))
def test_one_instant_gives_one_number_in_every_spelling(read, moments):
    moments = [moment.replace(microsecond=moment.microsecond // 1000 * 1000) for moment in moments]
    spellings = [
        datetime.isoformat,
        lambda moment: moment.astimezone(ZoneInfo("Asia/Kolkata")).isoformat(" "),
        lambda moment: moment.strftime("%d/%m/%Y %I:%M:%S.%f %p"),
        lambda moment: str(round(moment.timestamp() * 1000)),
        lambda moment: str(moment.timestamp()),
    ]
    first, *others = [read(events(*map(spell, moments)), date_order="dmy")["time"] for spell in spellings]
    assert first == pytest.approx([moment.timestamp() for moment in moments], abs=1e-6, rel=0)
    assert all(other == first for other in others)
