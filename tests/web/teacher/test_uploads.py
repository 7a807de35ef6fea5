import csv
import errno
import io
import json
import time
import zipfile

import pytest

from studypath.errors import StudypathError
from studypath.ingest.lectures.locating import located
from studypath.platform.jobs import Jobs
from studypath.platform.uploads import folders
from studypath.platform.uploads.job import read_upload
from studypath.progress import silent
from studypath.store import aliases
from studypath.store.transaction import write_transaction
from tests.ingest.exports.builders import activity, moodle, packed
from tests.platform.work import awaited
from tests.web.school import ANN, BOB

NOTES = "# Plate tectonics\n\nA subduction zone is where one plate sinks under another."


@pytest.fixture
def upload(web, monkeypatch):
    """Does the job's work in this process, and starts no other."""
    monkeypatch.setattr(Jobs, "tend", lambda self: None)

    def run(files, course="geology"):
        sent = [(name, io.BytesIO(data.encode() if isinstance(data, str) else data)) for name, data in files.items()]
        return read_upload(web.site.store, silent, folders.receive(web.site.store, sent), course, None, {})

    return run


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def stored(web):
    tables = web.site.store.snapshot().tables
    return {
        name: set(map(str, getattr(tables, name).rows()))
        for name in ("resources", "concepts", "links", "members", "events")
    }


def kept(web):
    return [path for path in (web.workspace.folder / "uploads").rglob("*") if path.is_file()]


def test_lectures_join_the_course_and_can_be_opened(web, upload):
    files = {"history.md": NOTES, "all.zip": zipped({"History/Week 1/a.md": "# Faults\n\nRock breaks."})}
    assert upload(files)["accepted"] == 2
    graph = web.workspace.graph()
    assert {fact.triple for fact in graph.facts if fact.source.startswith("geology/")} == {
        ("geology/history.md", "part_of", "geology"),
        ("geology/week-1", "part_of", "geology"),
        ("geology/week-1/a.md", "part_of", "geology/week-1"),
    }
    assert graph.resources["geology/history.md"].position > graph.resources["geology5"].position
    for resource, text in ("geology/history.md", NOTES), ("geology/week-1/a.md", "# Faults\n\nRock breaks."):
        assert text in [path.read_text() for path in kept(web)]
        assert opened(web, resource)["pages"]
        assert web.client("other_learner").get("/api/v1/lesson", params={"resource": resource}).status_code == 404
    assert upload(files)["duplicate"] == 2
    folders.sweep(web.site.store, (), time.time() + 3600)
    assert len(kept(web)) == 2


def test_no_lecture_joins_without_its_file(web, upload, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = stored(web)
    monkeypatch.setattr("studypath.store.durable.sync_file", full)
    with pytest.raises(StudypathError, match="No space left"):
        upload({"all.zip": zipped({"a.md": NOTES})})
    assert (stored(web), kept(web)) == (before, [])


def opened(web, resource):
    assert located(web.site.store, web.workspace.graph().resources[resource]).is_file()
    return web.client("learner").get("/api/v1/lesson", params={"resource": resource}).json()


def test_tables_may_rely_on_each_other_and_are_not_kept(web, upload):
    report = upload({
        "1-events.csv": "learner,resource,id\nnew-student,quiz1,1\n",
        "2-links.csv": "source,relation,target\nquiz1,teaches,strata\nidea of chess,prerequisite_of,strata\n",
        "3-members.csv": "learner,resource,role\nnew-student,geology,student\n",
        "4-resources.csv": "id,kind,title,file\nquiz1,exercise,Layers,notes.md\ngeology1,video,Renamed,\n",
        "notes.md": NOTES,
    })  # fmt: skip
    assert (report["accepted"], report["rejections"]) == (7, [])
    assert report["files"][0]["file"] == "1-events.csv"
    assert ("quiz1", "part_of", "geology") in {fact.triple for fact in web.workspace.graph().facts}
    assert [path.name for path in kept(web)] == ["notes.md"]
    assert web.workspace.record(BOB, "history1", id="1"), "the upload took an event id from another course"


def test_no_row_reaches_outside_the_course(web, upload, tmp_path):
    (outside := tmp_path / "outside.md").write_text(NOTES)
    with write_transaction(web.site.store.database) as transaction:
        aliases.add(transaction, "resources", [("history2", "also-history2")])
    (tmp_path / "shared.csv").write_text("source,relation,target\ngeology5,part_of,history\n")
    web.workspace.ingest(tmp_path / "shared.csv")
    tables = {
        "resources.csv": [
            "id,kind,file", "history1,video,", "also-history2,video,", "geology5,video,", "idea of chess,video,",
            "mine,course,", "geology,video,", f"peek,document,{outside}", "climb,document,../../../../outside.md",
            "history3,document,notes.md",
        ],
        "concepts.csv": ["id,name", "idea of history,Mine", "history1,Mine"],
        "links.csv": [
            "source,relation,target", "history1,part_of,geology", "geology1,part_of,history",
            "geology,part_of,geology1",
            "history1,teaches,strata", "geology1,prerequisite_of,also-history2", "mine,part_of,geology",
            "idea of geology,prerequisite_of,idea of history", "idea of chess,related_to,idea of history",
        ],
        "members.csv": [
            "learner,resource,role", "tess,history,teacher", f"{BOB},geology,teacher", "tess,geology,student",
        ],
        "events.csv": [
            "learner,resource,query", f"{BOB},history1,", f"{BOB},geology1,", f"{ANN},chess1,", f"{ANN},,words",
        ],
    }  # fmt: skip
    before = stored(web)
    report = upload({name: "\n".join(rows) for name, rows in tables.items()} | {"notes.md": NOTES})
    assert report["read"] == report["rejected"] == sum(len(rows) - 1 for rows in tables.values()) + 1
    assert stored(web) == before
    assert (web.site.store.segments("history3"), kept(web), report["build"]) == ([], [], None)
    assert BOB not in str(report)


def test_a_platforms_export_is_left_to_administrators(web, upload):
    statement = {
        "id": "fd41c918-b88b-4b20-a0a5-a4c32391aaa0",
        "actor": {"account": {"homePage": "https://school.test", "name": BOB}},
        "verb": {"id": "http://adlnet.gov/expapi/verbs/completed"},
        "object": {"id": "https://school.test/history1"},
    }
    with pytest.raises(StudypathError, match="only an administrator"):
        upload({"statements.jsonl": json.dumps(statement)})


def test_an_administrator_may_upload_anything(web, upload):
    report = upload({"r.csv": "id,kind\nlatin,course\nhistory1,exercise\n", "Greek.zip": zipped({"1.md": NOTES})}, None)
    resources = web.workspace.graph().resources
    assert (report["rejected"], resources["history1"].kind, resources["greek"].kind) == (0, "exercise", "course")
    assert opened(web, "greek/1.md")["title"] == "Plate tectonics"
    assert not kept(web)


def test_a_failure_names_the_file_but_not_the_servers_folders(web, upload):
    with pytest.raises(StudypathError, match=r"^broken\.zip"):
        upload({"broken.zip": b"PK nothing", "notes.md": NOTES})
    assert not kept(web)


@pytest.mark.parametrize("names", [["a.md", "A.md"], [".."], ["x" * 300]])
def test_unusable_names_are_refused(web, names):
    files = [("files", (name, b"text")) for name in names]
    assert web.client("teacher").post("/api/v1/teach/uploads?course=geology", files=files).status_code == 400
    assert not kept(web)


def test_the_job_reports_to_its_owner_alone_and_the_csv_stays_text(web):
    teacher = web.client("teacher")
    files = [("files", ("../=cmd().csv", f"learner,resource,progress\n{ANN},geology1,{BOB}x\n"))]
    number = teacher.post("/api/v1/teach/uploads?course=geology", files=files).json()["number"]
    job = awaited(Jobs(web.site.store), number)
    assert (job.state, job.error) == ("done", None)
    text = teacher.get(f"/api/v1/teach/uploads/{number}/rejected.csv").content.decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text)))[1:] == [["'=cmd().csv", "2", "progress is not a number"]]
    assert web.client("other_teacher").get(f"/api/v1/teach/uploads/{number}").status_code == 404


def backup(*activities, **more):
    return moodle([({"name": "Week"}, list(activities))], **more)


def test_a_teacher_updates_their_course_from_its_backup_and_no_other(web, upload, tmp_path):
    stacks, course = activity(9, "Stacks", content="<p>Last in, first out.</p>"), "moodle:course:7"
    web.workspace.ingest(packed(tmp_path / "first.mbz", backup(stacks)))
    notes = [(6, "mod_resource", "content", "notes.md", NOTES)]
    newer = {"newer.mbz": zipped(backup(stacks, activity(6, "Notes", "resource"), uploads=notes))}
    before = stored(web)
    with pytest.raises(StudypathError, match="export of another course"):
        upload(newer)
    with pytest.raises(StudypathError, match="export of another course"):
        upload({"namesake.mbz": zipped(backup(stacks, site="two"))}, course)
    assert stored(web) == before
    assert upload(newer, course)["accepted"] == 1
    assert located(web.site.store, web.workspace.graph().resources["moodle:cm:6"]).read_text() == NOTES

    (tmp_path / "shared.csv").write_text("source,relation,target\nmoodle:cm:9,part_of,history\n")
    web.workspace.ingest(tmp_path / "shared.csv")
    before = stored(web)
    for files in backup(activity(9, "Renamed")), backup(activity(1, "Withdraws the others")):
        with pytest.raises(StudypathError, match="names another course"):
            upload({"again.mbz": zipped(files)}, course)
    assert stored(web) == before


def test_a_cycle_names_nothing_of_another_course(web, upload, tmp_path):
    rows = "geology5,prerequisite_of,history1\nhistory1,prerequisite_of,secret\n"
    (tmp_path / "links.csv").write_text(f"source,relation,target\n{rows}")
    web.workspace.ingest(tmp_path / "links.csv")
    (rejected,) = upload({"links.csv": "source,relation,target\nsecret,prerequisite_of,geology5"})["rejections"]
    assert rejected["cause"].endswith("secret -> geology5 -> (elsewhere) -> secret")


def test_a_resource_that_only_activity_names_cannot_be_claimed(web, upload, tmp_path):
    (tmp_path / "events.csv").write_text(f"learner,resource\n{BOB},unlisted\n")
    web.workspace.ingest(tmp_path / "events.csv")
    assert upload({"resources.csv": "id,kind\nunlisted,video"})["rejected"] == 1


def test_listing_a_stranger_shows_nothing_of_their_other_work(web, upload):
    assert upload({"members.csv": f"learner,resource,role\n{BOB},geology,student"})["accepted"] == 1
    tess = web.client("teacher")
    assert tess.get("/api/v1/lesson", params={"learner": BOB, "resource": "chess1"}).json()["progress"] == 0
    assert tess.get("/api/v1/lesson", params={"learner": BOB, "resource": "history1"}).status_code == 404
