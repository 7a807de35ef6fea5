import json
from io import BytesIO

import polars as pl
import pytest

from studypath.errors import StudypathError

HEADERS = ["Zeit", "Name", "Betroffen", "Kontext", "Komponente", "Ereignis", "Beschreibung", "Herkunft", "IP-Adresse"]


def row(time, user, did, context="Seite: Zellen: Teil 1", name="Geheim, Anna"):
    return [time, name, "-", context, "System", "Angezeigt", f"The user with id '{user}' {did}.", "web", "192.0.2.77"]


def viewed(module):
    return f"viewed the 'page' activity with course module id '{module}'"


NEWEST_FIRST = [
    row("23/01/24, 12:09", 7, viewed(2)),
    row("23/01/24, 12:09", 7, viewed(1)),
    row("23/01/24, 12:09", 7, viewed(1)),
    row("23/01/24, 12:08", 3, viewed(99)),
    row("23/01/24, 12:07", 7, viewed(5), name="Lehrer als Anna"),
    row("23/01/24, 12:06", 0, "viewed the course with id '1'"),
    row("23/01/24, 12:05", 7, "has logged in"),
    row(
        "2/01/24, 09:01",
        3,
        "enrolled the user with id '7' using the enrolment method 'manual' in the course with id '4'",
    ),
    row("2/01/24, 09:00", 3, "viewed the log report for the course with id '4'"),
]
REPORT = pl.DataFrame(NEWEST_FIRST, HEADERS, orient="row")


def workbook(frame):
    frame.write_excel(content := BytesIO())
    return content.getvalue()


SAVED = {
    "a.csv": lambda: REPORT.write_csv(include_bom=True),
    "semicolons.csv": lambda: REPORT.write_csv(separator=";", line_terminator="\r\n").encode("cp1252"),
    "unicode.txt": lambda: REPORT.write_csv(separator="\t").encode("utf-16"),
    "pandas.csv": lambda: REPORT.with_row_index("").write_csv(),
    "oldest_first.csv": lambda: REPORT.reverse().write_csv(),
    "a.xlsx": lambda: workbook(REPORT),
    "a.json": lambda: json.dumps([REPORT.to_dicts()]),
}


@pytest.mark.parametrize("name", SAVED)
def test_the_report_in_any_language_and_however_saved(load, name):
    report = load(SAVED[name](), name, timezone="Europe/Berlin")
    assert report.files[0].reasons == {"staff activity": 3, "no signed-in learner": 1, "says nothing of study": 1}
    assert load.events("learner", "resource", "action", "time") == [
        ("moodle:user:7", "moodle:course:4", "enrol", 1704182460),
        *(("moodle:user:7", f"moodle:cm:{module}", "view", 1706008140) for module in (1, 1, 2)),
    ]
    titles = dict(load.store.snapshot().tables.resources.select("id", "title").rows())
    assert titles == {"moodle:cm:1": "Zellen: Teil 1", "moodle:cm:2": "Zellen: Teil 1", "moodle:course:4": None}
    assert not any(load.holds(secret) or secret in str(report.to_dict()) for secret in ("Geheim", "192.0.2.77"))


def test_tomorrows_export_overlaps_and_its_teacher_only_reads(load):
    load(REPORT.write_csv())
    later = [row("24/01/24, 08:00", 3, viewed(1)), row("23/01/24, 12:09", 7, viewed(1)), *NEWEST_FIRST[:3]]
    report = load(pl.DataFrame(later, HEADERS, orient="row").write_csv())
    assert (report.accepted, report.duplicate, report.ignored) == (1, 3, 1)


def test_time_and_description_suffice(load):
    assert load(workbook(REPORT.head(3).select("Beschreibung", "Zeit")), "a.xlsx").accepted == 3


def test_a_day_without_activity_is_no_error(load):
    assert load(REPORT.clear().write_csv()).read == 0


def test_rows_that_do_not_fit_the_header_are_not_blamed_on_their_dates(load):
    header, *rows = REPORT.head(3).write_csv().splitlines()
    report = load("\n".join([header + ",", *(f"{row},1" for row in rows)]))
    assert [rejection.cause[:15] for rejection in report.rejections] == ["too many fields"] * 3


def test_an_ambiguous_date_is_not_guessed(load):
    with pytest.raises(StudypathError, match="--date-order"):
        load(REPORT.tail(2).write_csv())


TABLE = r"""
id,eventname,objectid,contextlevel,contextinstanceid,userid,courseid,relateduserid,other,timecreated,realuserid
1,\mod_page\event\course_module_viewed,1,70,"4,051",7,4,\N,N;,1700000001,\N
2,\core\event\course_module_completion_updated,1,70,12,7,4,7,"{""completionstate"":1}",1700000002,\N
3,\core\event\course_module_completion_updated,1,70,12,3,4,7,"a:1:{s:15:""completionstate"";i:0;}",1700000003,\N
4,\core\event\course_viewed,\N,50,4,8,4,\N,N;,1700000004,\N
5,\core\event\course_viewed,\N,50,5,8,5,\N,N;,1700000005,\N
6,\core\event\role_assigned,3,50,4,2,4,8,N;,1700000006,\N
7,\core\event\role_assigned,5,50,4,2,4,7,N;,1700000007,\N
8,\core\event\course_viewed,\N,50,4,7,4,\N,N;,1700000008,2
9,\core\event\course_viewed,\N,50,4,Anna,4,\N,N;,1700000009,\N
"""


def test_the_databases_table(load):
    report = load(TABLE)
    assert (report.accepted, report.ignored, [one.line for one in report.rejections]) == (4, 4, [11])
    assert load.events("learner", "resource", "action", "progress") == [
        ("moodle:user:7", "moodle:cm:4051", "view", None),
        ("moodle:user:7", "moodle:cm:12", "view", 0),
        ("moodle:user:8", "moodle:course:5", "view", None),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,userid,relateduserid,timecreated\n1,2,3,1700000000\n", "without eventname"),
        ("INSERT INTO `log` (`userid`, `relateduserid`, `timecreated`) VALUES (1, 2, 3);\n", "not as SQL"),
    ],
)
def test_a_dump_that_cannot_be_used_is_refused(load, content, cause):
    with pytest.raises(StudypathError, match=cause):
        load(content)
