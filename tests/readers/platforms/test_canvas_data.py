"""Canvas Data 2, from the files of a download to what each learner may see."""

import gzip
import json
from uuid import uuid4

import polars as pl
import pytest

from studypath import Workspace

DAY = "2024-03-0{}T10:00:00Z".format
NEEDS_FIRST = "---\n- :id: 10\n  :type: context_module\n  :name: 'Unit id: 99'\n"


def module(id, **more):
    return {"id": id, "name": f"Unit {id}", "context_id": 1, "context_type": "Course", "workflow_state": "active",
            "require_sequential_progress": False, "prerequisites": None} | more  # fmt: skip


def item(id, module, type="WikiPage", **more):
    return {"id": id, "title": f"Item {id}", "context_id": 1, "context_module_id": module, "content_type": type,
            "content_id": id + 500, "position": id, "workflow_state": "active"} | more  # fmt: skip


def enrolment(user, type="StudentEnrollment", **more):
    return {"id": user + 900, "user_id": user, "course_id": 1, "type": type, "workflow_state": "active"} | more


def request(user, url="/courses/1/pages/x?module_item_id=100", **more):
    return {"id": str(uuid4()), "timestamp": DAY(2), "user_id": user, "real_user_id": None, "course_id": 1, "url": url,
            "http_method": "GET", "http_status": 200, "web_application_controller": "wiki_pages"} | more  # fmt: skip


SNAPSHOT = {
    "courses": [{"id": 1, "name": '"Sets", and\tmaps \\ é', "course_code": "M1", "workflow_state": "available"}],
    "context_modules": [module(10), module(11, prerequisites=NEEDS_FIRST), module(12, workflow_state="unpublished")],
    "content_tags": [item(100, 10), item(101, 10, "Assignment"), item(102, 11), item(103, 12),
                     item(104, 11, workflow_state="unpublished"), item(105, 11, "Assignment"),
                     item(106, 11, "ContextModuleSubHeader")],
    "assignments": [{"id": id, "title": "Work", "context_id": 1, "workflow_state": "published", "points_possible": 20,
                     "grading_type": "points", "unlock_at": opens}
                    for id, opens in ((601, None), (605, "2999-01-01T00:00:00Z"))],
    "wiki_pages": [{"id": 602, "title": "Maps", "context_id": 1, "workflow_state": "active", "url": "maps",
                    "editing_roles": "teachers", "body": "<p>On maps</p>\n<p>and sets</p>"}],
    "enrollments": [enrolment(5), enrolment(6), enrolment(7, "TeacherEnrollment"),
                    enrolment(8, "StudentViewEnrollment"), enrolment(9, "ObserverEnrollment")],
    "submissions": [{"id": user, "user_id": user, "assignment_id": 601, "workflow_state": "graded", "score": 15,
                     "submitted_at": time, "posted_at": posted}
                    for user, time, posted in ((5, DAY(3), DAY(4)),
                                               (6, DAY(3), None), (8, DAY(3), None), (9, None, None))],
    "web_logs": [request(177_00000_00000_00005), request(6, "/courses/1/pages/maps"), request(7), request(8),
                 request(9), request(44), request(None), request(5, real_user_id=7), request(5, http_status=401),
                 request(5, "/api/v1/courses/1"), request(5, "/courses/1/grades")],
    "users": [{"id": 5, "name": "Zelda Quux", "sortable_name": "Quux, Zelda", "workflow_state": "registered"}],
}  # fmt: skip


def write_part(folder, rows, form="json", day=1):
    """A row with only an id is a deletion."""
    path = folder / f"job_{uuid4()}" / f"part-00000.{form}.gz"
    path.parent.mkdir(parents=True)
    records = [
        {"meta": {"ts": DAY(day), "action": "U" if len(row) > 1 else "D"}, "key": {"id": row["id"]}}
        | (
            {"value": {k: v for k, v in row.items() if k != "id" and (v is not None or form != "json")}}
            if len(row) > 1
            else {}
        )
        for row in rows
    ]
    if form == "json":
        text = "".join(json.dumps(record) + "\n" for record in records)
    elif form == "parquet":
        return pl.DataFrame(records).write_parquet(path.with_suffix(""))
    elif form == "csv":
        text = pl.json_normalize(records).write_csv()
    else:
        flat, escapes = pl.json_normalize(records), str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n"})
        cells = (
            ["\\N" if v is None else str(v).translate(escapes) for v in row] for row in [flat.columns, *flat.rows()]
        )
        text = "".join("\t".join(row) + "\n" for row in cells)
    return path.write_bytes(gzip.compress(text.encode()))


def export(folder, tables, form="json", day=1):
    for name, rows in tables.items():
        if form == "flat":
            folder.mkdir(exist_ok=True)
            text = pl.DataFrame(rows).write_csv(separator=";", line_terminator="\r\n")
            (folder / f"{name}.csv").write_bytes(text.encode("utf-16"))
        else:
            write_part(folder, rows, form, day)
    return folder


@pytest.fixture
def school(tmp_path):
    with Workspace(tmp_path / "workspace") as school:
        yield school


def items_of(school, user):
    standing = school._standing(f"canvas:user:{user}")
    seen = (id for id, visible in zip(standing.catalogue.ids, standing.visible, strict=True) if visible)
    return sorted(int(id.split(":")[2]) for id in seen if ":item:" in id)


def links_of(school, relation):
    return school._store.snapshot().tables.links.filter(relation=relation).select("source", "target").rows()


@pytest.mark.parametrize("form", ["json", "tsv", "csv", "parquet", "flat"])
def test_every_form_of_a_snapshot_gives_the_same_school(school, tmp_path, form):
    folder = export(tmp_path / "export", SNAPSHOT, form)
    report = school.ingest(folder)
    assert {file.table: file.read for file in report.files} == {t: len(r) for t, r in SNAPSHOT.items() if t != "users"}
    assert (report.rejected, report.matching.share) == (0, 1)
    assert report.files[-1].reasons == {
        "the test student": 1, "staff or observer activity": 2, "not enrolled in the course": 1, "nobody signed in": 1,
        "staff acting as a learner": 1, "redirected or refused": 1, "not a view of content": 2,
    }  # fmt: skip
    tables = school._store.snapshot().tables
    assert sorted(tables.events.select("learner", "resource", "action", "score").rows()) == [
        ("canvas:user:5", "canvas:item:100", "view", None),
        ("canvas:user:5", "canvas:item:101", "answer", 0.75),
        ("canvas:user:6", "canvas:item:101", "submit", None),
        ("canvas:user:6", "canvas:item:102", "view", None),
    ]
    assert tables.resources.filter(kind="course")["title"].item() == SNAPSHOT["courses"][0]["name"]
    assert links_of(school, "prerequisite_of") == [("canvas:module:10", "canvas:module:11")]
    assert [items_of(school, user) for user in (5, 9, 44)] == [[100, 101, 102], [], []]
    assert [skipped.reason for skipped in report.skipped] == ["personal details from Canvas, which are never read"]
    assert school.ingest(folder).accepted == 0


def test_changes_apply_by_their_time_whichever_is_ingested_first(school, tmp_path):
    changes = {
        "enrollments": [{"id": 905}, enrolment(4)],
        "content_tags": [{"id": 101}, item(102, 12), item(104, 11)],
        "context_modules": [module(11)],
    }
    first, second = export(tmp_path / "a", SNAPSHOT), export(tmp_path / "b", changes, day=5)
    with Workspace(tmp_path / "other") as reverse:
        for workspace, order in ((school, (first, second, first)), (reverse, (second, first))):
            for folder in order:
                workspace.ingest(folder)
            assert [items_of(workspace, user) for user in (4, 5, 6)] == [[100, 104], [], [100, 104]]
            assert links_of(workspace, "prerequisite_of") == []


def test_staff_are_remembered_and_deletions_alone_need_a_named_folder(school, tmp_path):
    school.ingest(export(tmp_path / "a", SNAPSHOT))
    write_part(tmp_path / "b", [request(7), request(8), request(6, timestamp=DAY(6))])
    write_part(tmp_path / "b", [{"id": 100}], day=6)
    write_part(tmp_path / "b" / "enrollments", [{"id": 905}], day=6)
    report = school.ingest(tmp_path / "b")
    assert (report.accepted, report.ignored, items_of(school, 5)) == (2, 2, [])
    assert "names no table" in report.skipped[0].reason


def test_a_growing_progression_adds_only_what_is_new(school, tmp_path):
    def night(day, state, *met):
        row = {"id": 3, "user_id": 5, "context_module_id": 10, "workflow_state": state, "updated_at": DAY(day)}
        write_part(tmp_path / str(day), [row | {"requirements_met": [{"id": id, "type": "must_view"} for id in met]}])
        school.ingest(tmp_path / str(day))
        return [event.resource for event in school._store.activity("canvas:user:5").events]

    assert night(1, "completed") == []
    assert night(2, "started", 100) == ["canvas:item:100"]
    assert night(3, "completed", 100, 101) == ["canvas:item:100", "canvas:module:10", "canvas:item:101"]


def test_bad_lines_are_rejected_alone(school, tmp_path):
    lines = [json.dumps(request(5)), '{"url": "/cut', "{bad}", json.dumps(request("1.77E+16")),
             json.dumps(request(5, timestamp="soon")), json.dumps(request(6))]  # fmt: skip
    (tmp_path / "log.jsonl").write_text("\n".join(lines))
    report = school.ingest(tmp_path / "log.jsonl")
    assert (report.accepted, [rejection.line for rejection in report.rejections]) == (2, [2, 3, 4, 5])


def test_what_no_module_holds_is_hidden_and_a_teachers_edit_outlasts_the_next_export(school, tmp_path):
    school.ingest(export(tmp_path / "a", SNAPSHOT))
    school.edit("canvas:item:100", visible=False)
    views = [request(user, "/courses/1/files/77") for user in (5, 6)]
    attempt = {"id": 1, "user_id": 5, "quiz_id": 78, "workflow_state": "complete", "finished_at": DAY(2)}
    changes = {"content_tags": [item(100, 10, title="New")], "web_logs": views, "quiz_submissions": [attempt]}
    school.ingest(export(tmp_path / "b", changes, day=5))
    hidden = dict(school._store.snapshot().tables.resources.filter(visible=False).select("id", "title").rows())
    assert (hidden["canvas:item:100"], hidden["canvas:file:77"], hidden["canvas:quiz:78"]) == ("New", None, None)


def test_an_item_meets_the_cartridge_that_it_was_imported_from(school, tmp_path):
    (tmp_path / "events.csv").write_text("learner,resource\nann,canvas:migration:g1\n")
    copies = [item(100, 10, migration_id="g1"), item(200, 20, context_id=2, migration_id="g1")]
    report = school.ingest(tmp_path / "events.csv", export(tmp_path / "a", {"content_tags": copies}))
    assert [event.resource for event in school._store.activity("ann").events] == ["canvas:item:100"]
    assert not [note for note in report.notes if "alias" in note]


def override(id, **target):
    return {"id": id, "set_type": "CourseSection", "workflow_state": "active", "due_at_overridden": False} | target


@pytest.mark.parametrize("form", ["json", "flat"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_module_for_some_students_is_hidden_until_its_override_is_deleted(school, tmp_path, form, order):
    tables = {
        "assignment_overrides": [override(1, context_module_id=11), override(2, assignment_id=601)],
        "students": [{"id": 1, "assignment_override_id": 1, "user_id": 5, "context_module_id": 11,
                      "workflow_state": "active"}],
    }  # fmt: skip
    for folder in (export(tmp_path / "a", SNAPSHOT), export(tmp_path / "b", tables, form))[::order]:
        school.ingest(folder)
    assert items_of(school, 6) == [100, 101]
    again = school.ingest(tmp_path / "b")
    assert (again.accepted, again.duplicate, len(again.skipped)) == (0, 2, 1)
    write_part(tmp_path / "c" / "assignment_overrides", [{"id": 1}], day=5)
    school.ingest(tmp_path / "c")
    assert items_of(school, 6) == [100, 101, 102]


@pytest.mark.parametrize(
    ("table", "type", "target", "signs"),
    [
        ("assignments", "Assignment", "assignment_id", {"grading_type": "points"}),
        ("quizzes", "Quizzes::Quiz", "quiz_id", {"quiz_type": "survey"}),
        ("wiki_pages", "WikiPage", "wiki_page_id", {"editing_roles": "teachers"}),
        ("discussion_topics", "DiscussionTopic", "discussion_topic_id", {"discussion_type": "threaded"}),
        ("attachments", "Attachment", "attachment_id", {"file_state": "available", "locked": False}),
    ],
)
def test_content_that_is_not_for_every_student_is_hidden(school, tmp_path, table, type, target, signs):
    content = {"title": "Work", "context_id": 1, "workflow_state": "active"} | signs
    tables = {
        "content_tags": [item(id, 10, type) for id in (100, 101, 102)],
        table: [content | {"id": id, "only_visible_to_overrides": id == 601} for id in (600, 601, 602)],
        "assignment_overrides": [override(id, unassign_item=id == 602, **{target: id}) for id in (600, 602)],
    }
    school.ingest(export(tmp_path / "a", SNAPSHOT | {"assignments": [], "wiki_pages": []} | tables))
    assert items_of(school, 6) == [100]


def test_a_completed_enrolment_keeps_access_and_says_nothing_against_the_course(school, tmp_path):
    school.ingest(export(tmp_path / "a", SNAPSHOT))
    events = school._store.activity("canvas:user:6").events
    school.ingest(export(tmp_path / "b", {"enrollments": [enrolment(6, workflow_state="completed")]}, day=5))
    assert (items_of(school, 6), school._store.activity("canvas:user:6").events) == ([100, 101, 102], events)
