"""OneRoster: who is a member of what, night after night."""

import openpyxl
import pytest

from studypath import Workspace

HEADERS = {
    "classes": "sourcedId,status,title,courseSourcedId,schoolSourcedId",
    "courses": "sourcedId,status,title,orgSourcedId",
    "enrollments": "sourcedId,status,classSourcedId,schoolSourcedId,userSourcedId,role,endDate",
    "users": "sourcedId,status,enabledUser,givenName,email,password",
    "demographics": "sourcedId,status,birthDate,sex",
}
CLASSES = ["k1,,Maths A,maths,s1", "k2,,Maths B,maths,s1"]
ANN, BOB = "e1,,k1,s1,ann,student,", "e2,,k1,s1,bob,student,"


@pytest.fixture
def school(tmp_path, database_url):
    (tmp_path / "resources.csv").write_text("id,kind\nlesson,video\n")
    (tmp_path / "links.csv").write_text("source,relation,target\nlesson,part_of,maths\n")
    (tmp_path / "events.csv").write_text("learner,resource,time\nann,lesson,2024-05-01\n")
    with Workspace(tmp_path / "workspace", database_url) as school:
        school.ingest(tmp_path.glob("*.csv"))
        yield school


def night(school, mode="bulk", **tables):
    folder = school.folder.parent / f"night{len(list(school.folder.parent.glob('night*')))}"
    folder.mkdir()
    for name, rows in tables.items():
        (folder / f"{name}.csv").write_text("\r\n".join([HEADERS[name], *rows]))
    modes = "".join(f"file.{name},{mode}\n" for name in tables)
    (folder / "manifest.csv").write_text(f"propertyName,value\noneroster.version,1.2\n{modes}")
    return school.ingest(folder)


def admitted(school):
    standings = {name: school._standing(name) for name in ("ann", "bob", "cy")}
    return [name for name, one in standings.items() if one.visible[one.catalogue.index["lesson"]]]


def test_absence_from_a_bulk_file_ends_access_and_a_return_restores_it(school):
    night(school, classes=CLASSES, enrollments=[ANN, BOB, "e3,,k1,s1,cy,parent,"])
    assert admitted(school) == ["ann", "bob"]
    night(school, classes=CLASSES, enrollments=[BOB])
    assert (admitted(school), school._store.activity("ann").memberships) == (["bob"], [])
    events = school._store.activity("ann").events
    assert night(school, classes=CLASSES, enrollments=[BOB]).accepted == 0
    assert school._store.activity("ann").events == events
    night(school, classes=CLASSES, enrollments=[ANN, BOB])
    assert admitted(school) == ["ann", "bob"]


def test_a_delta_removes_only_what_it_names_and_an_empty_course_stays_closed(school):
    night(school, classes=CLASSES, enrollments=[ANN, BOB])
    night(school, "delta", enrollments=["e1,tobedeleted,,,,,", "e4,active,k2,s1,ann,student,"])
    assert admitted(school) == ["ann", "bob"]
    night(school, "delta", classes=["k2,toBeDeleted,Maths B,maths,s1"])
    assert admitted(school) == ["bob"]
    night(school, "delta", users=["bob,active,FALSE,,,"])
    assert admitted(school) == []
    night(school, "delta", users=["bob,active,TRUE,,,"], enrollments=["e5,active,k1,s1,cy,student,2024-01-31"])
    assert admitted(school) == ["bob"]


def test_another_school_or_a_damaged_file_removes_nobody(school):
    night(school, classes=CLASSES, enrollments=[ANN, BOB])
    night(school, classes=["k9,,Art,art,s2"], enrollments=["e9,,k9,s2,cy,student,"])
    report = night(school, enrollments=["e1,,k1", BOB, "e7,,k7,s1,cy,student,"])
    assert (admitted(school), report.rejected) == (["ann", "bob"], 2)


def test_personal_details_are_neither_stored_nor_echoed(school):
    users = [
        "zq@example.org,,TRUE,Zelda,zq@example.org,hunter2",
        'x,,"TRUE,Zelda,zq@example.org,hunter2',
        "Zelda,hunter2",
    ]
    enrolments = ["zq@example.org-k1,,k1,s1,zq@example.org,student,", "e2,,k1,s1,bob,student,hunter2"]
    report = night(school, classes=CLASSES, users=users, enrollments=enrolments, demographics=["ann,,2011-02-03,f"])
    assert (report.rejected, school._store.snapshot().tables.members.height) == (3, 1)
    kept = b"".join(path.read_bytes() for path in school.folder.rglob("*") if path.is_file())
    kept += str(report.to_dict()).encode()
    assert not [word for word in (b"Zelda", b"hunter2", b"example.org", b"2011-02-03") if word in kept]


def test_a_spreadsheets_serial_numbers_are_dates(school):
    night(school, classes=CLASSES, enrollments=[ANN + "2958465", BOB + "45102"])
    assert admitted(school) == ["ann"]


@pytest.mark.parametrize(
    ("mode", "row", "action"),
    [
        ("bulk", f"{ANN}2024-06-30", "conclude"),
        ("delta", "e1,tobedeleted,k1,s1,ann,student,2024-06-30", "conclude"),
        ("delta", "e1,tobedeleted,k1,s1,ann,student,2999-06-30", "unenrol"),
        ("bulk", BOB, "unenrol"),
    ],
)
def test_only_leaving_before_the_end_counts_against_a_course(school, mode, row, action):
    night(school, classes=CLASSES, enrollments=[ANN, BOB])
    night(school, mode, enrollments=[row, BOB])
    standing = school._standing("ann")
    assert (admitted(school), standing.events[-1].action) == (["bob"], action)
    assert (standing.history.steps.strength[-1] > 0) == (action == "conclude")


def test_bulk_exports_that_disagree_leave_the_same_history_however_often_they_are_ingested(school):
    night(school, classes=CLASSES, enrollments=[ANN, BOB])
    night(school, classes=CLASSES, enrollments=[f"{ANN}2024-06-30", BOB])
    events = school._store.activity("ann").events
    school.ingest(sorted(school.folder.parent.glob("night*")))
    assert (admitted(school), school._store.activity("ann").events) == (["bob"], events)


def test_a_sheet_of_notes_may_come_before_a_workbook_s_table(school, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Keep each sourcedId as it is."])
    table = book.create_sheet()
    for row in (HEADERS["courses"], "art,,Art,s1"):
        table.append(row.split(","))
    book.save(tmp_path / "courses.xlsx")
    report = school.ingest(tmp_path / "courses.xlsx")
    assert (report.accepted, report.files[0].format) == (1, "OneRoster")
