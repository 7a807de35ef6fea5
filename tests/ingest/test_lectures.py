import hashlib
import os
import shutil
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from studypath.data.records import Event
from studypath.data.segments import Content, Segment, UnreadableLecture
from studypath.errors import StudypathError
from studypath.ingest import ReadOptions, ingest
from studypath.ingest.lectures import reading, spreading
from studypath.store import Store
from tests.ingest.test_ingest import archive, counts, write

SLIDES = Path(__file__).parents[3] / "shared" / "data" / "media" / "slides"


def srt(*sentences):
    cues = (f"{n + 1}\n00:0{n}:00,000 --> 00:0{n}:50,000\n{text}\n" for n, text in enumerate(sentences))
    return "\n".join(cues)


COURSE = {
    "README.md": "How to use these files.",
    "Week 1/1_slopes.md": "# Gradients\n\nThe gradient is defined as the vector of partial derivatives.",
    "Week 1/1_slopes.en.srt": srt("We follow the slope."),
    "Week 1/1_slopes.es.srt": srt("Seguimos la pendiente."),
    "Week 1/2_step-sizes.txt": "Small steps are slow, and large ones overshoot the minimum of the loss. " * 50,
    "Week 10/slides/trees.md": "# Decision trees\n\nEach node splits the data.",
    "Week 2/momentum.md": "# Momentum\n\nKeep some of the last step.",
}


@pytest.fixture
def lite(tmp_path):
    """For rules that no database can change."""
    with closing(Store(tmp_path / "workspace")) as store:
        yield store


@pytest.fixture
def course(tmp_path):
    return write(tmp_path / "ML 101", COURSE)


@pytest.fixture
def reads(monkeypatch):
    """The names of the files that reach a reader. Recordings are text here, which a stand-in hears."""
    names = []

    def listen(path, thumbnails, captions, model, progress):
        if path.read_text() == "noise":
            raise UnreadableLecture("The recording is corrupt.")
        return Content(list(captions or [Segment("speech", f"{model} heard {path.read_text()}", 0, 5)]), duration=300)

    def counted(reader, path, *arguments):
        names.append(path.name)
        return reader(path, *arguments)

    for name in ("read_document", "read_captions"):
        monkeypatch.setattr(reading, name, partial(counted, getattr(reading, name)))
    monkeypatch.setattr(reading, "read_recording", partial(counted, listen))
    return names


def load(store, *paths, **options):
    return ingest(store, paths, ReadOptions(**options))


def column(store, name):
    return {resource.id: getattr(resource, name) for resource in store.changes(0).resources}


def wholes(store):
    return sorted((link.source, link.target) for link in store.changes(0).links)


def text(store, id):
    return " ".join(segment.text for segment in store.segments(id))


def test_a_folder_is_a_course(store, course):
    report = load(store, course)
    assert counts(report) == (6, 5, 0, 1, 0)
    assert [Path(skipped.name).name for skipped in report.skipped] == ["README.md"]
    assert store.snapshot().tables.resources.select("id", "kind", "title", "position").rows() == [
        ("ml-101", "course", "ML 101", None),
        ("ml-101/week-1", "module", "Week 1", 1),
        ("ml-101/week-1/1-slopes", "video", "Slopes", 1),
        ("ml-101/week-1/1-slopes.md", "document", "Gradients", 2),
        ("ml-101/week-1/2-step-sizes.txt", "document", "Step sizes", 3),
        ("ml-101/week-2", "module", "Week 2", 2),
        ("ml-101/week-2/momentum.md", "document", "Momentum", 1),
        ("ml-101/week-10", "module", "Week 10", 3),
        ("ml-101/week-10/slides/trees.md", "document", "Decision trees", 1),
    ]
    assert ("ml-101/week-10/slides/trees.md", "ml-101/week-10") in wholes(store) and len(wholes(store)) == 8
    assert column(store, "file")["ml-101/week-2/momentum.md"] == "ML 101/Week 2/momentum.md"
    assert column(store, "duration")["ml-101/week-1/2-step-sizes.txt"] == pytest.approx(195, rel=0.15)
    assert text(store, "ml-101/week-1/1-slopes") == "We follow the slope."
    assert store.segments("ml-101/week-1/1-slopes.md")[-1].role == "defines"
    revision = store.head().revision
    assert counts(load(store, course)) == (6, 0, 5, 1, 0)
    assert store.head().revision == revision


def test_the_same_course_by_any_route_is_read_once(lite, course, tmp_path, reads, monkeypatch):
    load(lite, course)
    revision = lite.head().revision
    monkeypatch.chdir(course)
    copy = shutil.copytree(course, tmp_path / "shelf" / course.name)
    wrapped = archive(tmp_path / "download.zip", {f"ML 101/{name}": text for name, text in COURSE.items()})
    parts = course / "Week 2", course / "Week 1" / "1_slopes.es.srt"
    for path in (Path(), *parts, copy, copy.parent, wrapped, archive(tmp_path / "ML 101.tar.gz", COURSE)):
        report = load(lite, path)
        assert report.duplicate and not report.accepted and not report.notes, path
    assert (len(reads), lite.head().revision) == (6, revision)


@pytest.mark.parametrize(
    ("folders", "courses"),
    [
        (["Biology", "CS101/Week 1", "6.006"], ["6-006", "biology", "cs101"]),
        (["01 Python/Week 1", "02 SQL/Week 1"], ["01-python", "02-sql"]),
        (["01 Basics", "02 Loops", "Appendix"], ["top"]),
        (["slides", "readings"], ["top"]),
        (["第一章", "第二章"], ["top"]),
        ([".", "Basics", "Advanced"], ["top"]),
    ],
)
def test_one_course_or_several(lite, tmp_path, folders, courses):
    load(lite, write(tmp_path / "top", {f"{folder}/notes.md": "Some words." for folder in folders}))
    assert [id for id, kind in column(lite, "kind").items() if kind == "course"] == courses


def test_names_that_look_alike_stay_apart(lite, tmp_path):
    files = {"C++.md": "# Languages\n\nTemplates.", "C#.md": "# Languages\n\nDelegates."}
    load(lite, write(tmp_path / "c", files), write(tmp_path, {"loose.txt": "Alone."}) / "loose.txt")
    assert column(lite, "title") == {"c": "C", "c/c.md": "C#", "c/c.md-2": "C++", "loose.txt": "Loose"}


def subject(name):
    return {"rules.md": "Be kind.", "intro.md": f"Welcome to {name}.", "Week 1/notes.md": f"Notes on {name}."}


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize(("make", "name"), [(write, "lectures"), (archive, "lectures.zip")])
def test_folders_of_one_name_are_two_courses(lite, tmp_path, make, name, together):
    for parent in ("ml", "biology"):
        (tmp_path / parent).mkdir()
    ml, biology = (make(tmp_path / parent / name, subject(parent)) for parent in ("ml", "biology"))
    for paths in [(ml, biology)] if together else [(ml,), (biology,)]:
        load(lite, *paths)
    assert [id for id, kind in column(lite, "kind").items() if kind == "course"] == ["lectures", "lectures-2"]
    assert (text(lite, "lectures/intro.md"), text(lite, "lectures-2/intro.md")) == (
        "Welcome to ml.",
        "Welcome to biology.",
    )
    assert ("lectures-2/week-1/notes.md", "lectures-2/week-1") in wholes(lite)

    moved = biology.parent.rename(tmp_path / "moved") / name
    copied = shutil.copytree(ml.parent, tmp_path / "copied") / name
    report = load(lite, moved, copied, ml)
    assert (counts(report), report.notes) == ((9, 0, 9, 0, 0), [])
    assert load(lite, make(moved, subject("cells"))).updated == 2
    assert (text(lite, "lectures/intro.md"), text(lite, "lectures-2/intro.md")) == (
        "Welcome to ml.",
        "Welcome to cells.",
    )


def test_edits_outlast_changed_files(store, course):
    store.record([Event("u", "ml-101/week-1/1-slopes.md")])
    load(store, course)
    store.edit_resource("ml-101/week-2/momentum.md", visible=False, tags=["hard"], title="Mine")
    write(course, {"Week 2/momentum.md": "# Inertia\n\nNew words.", "Week 1/1_slopes.md": "# Slopes\n\nSteep."})
    report = load(store, course)
    assert (*counts(report), report.updated) == (6, 2, 3, 1, 0, 2)
    load(store, course)
    edited = [column(store, name)["ml-101/week-2/momentum.md"] for name in ("visible", "tags", "title")]
    assert edited == [False, ("hard",), "Mine"]
    assert "New words." in text(store, "ml-101/week-2/momentum.md")
    assert [column(store, name)["ml-101/week-1/1-slopes.md"] for name in ("kind", "title")] == ["document", "Slopes"]


def test_renamed_files_keep_their_ids_and_removed_ones_are_named(store, course, reads):
    load(store, course)
    ids = set(column(store, "id"))
    (course / "Week 10").rename(course / "Week 0")
    (course / "Week 1/1_slopes.md").rename(course / "Week 2/recap.md")
    (course / "Week 1/2_step-sizes.txt").unlink()
    renamed, gone = load(store, course).notes
    assert "renamed or moved: 3" in renamed and "gone: 1 (ml-101/week-1/2-step-sizes.txt)" in gone
    assert (set(column(store, "id")), len(reads), column(store, "position")["ml-101/week-10"]) == (ids, 6, 1)
    assert [whole for part, whole in wholes(store) if part.endswith("slopes.md")] == ["ml-101/week-2"]
    store.edit_resource("ml-101/week-1/2-step-sizes.txt", visible=False)
    write(course, {"Week 1/1_slopes.md": "Another file under the old name."})
    assert not load(store, course).notes
    assert set(column(store, "id")) - ids == {"ml-101/week-1/1-slopes.md-2"}


def test_a_course_can_arrive_in_parts(lite, tmp_path):
    for week in (2, 1, 3):
        load(lite, write(tmp_path / "Logic", {f"Week {week}/notes.md": f"Week {week} is here."}))
        shutil.rmtree(tmp_path / "Logic")
    assert [column(lite, "position")[f"logic/week-{week}"] for week in (1, 2, 3)] == [1, 2, 3]


def test_each_bad_file_gets_a_line(lite, course, reads):
    load(lite, course)
    bad = {"Week 2/momentum.md": "", "Week 3/a.pdf": "%PDF-1.4 junk", "b.vtt": "WEBVTT\n", "c.mp4": "noise"}
    write(course, {**bad, "d.mp4": "noise", "d.srt": "junk", "d.en.srt": srt("Still here.")})
    report = load(lite, course)
    assert counts(report) == (12, 1, 4, 1, 6)
    assert {str(Path(file).relative_to(course)) for file, _, _ in report.rejections} == {*bad, "d.mp4", "d.srt"}
    assert str(report.rejections[-2]).endswith("momentum.md: The file is empty.")
    assert (text(lite, "ml-101/d"), "ml-101/week-3" in column(lite, "id")) == ("Still here.", False)
    assert "Keep some" in text(lite, "ml-101/week-2/momentum.md") and not report.notes
    reads.clear()
    assert (load(lite, course).rejections, reads) == (report.rejections, [])
    with pytest.raises(StudypathError, match=r"c.mp4: The recording is corrupt"):
        load(lite, course / "c.mp4")


def test_captions_spare_recognition(lite, tmp_path, reads):
    folder = write(tmp_path / "c", {"a.srt": srt("Written down.")})
    load(lite, folder)
    write(folder, {"a.mp4": "first", "b.mp3": "second"})
    load(lite, folder, speech_model="tiny")
    load(lite, folder, speech_model="large")
    assert reads == ["a.srt", "a.mp4", "b.mp3", "b.mp3"]
    assert column(lite, "kind") == {"c": "course", "c/a": "video", "c/b": "audio"}
    assert (text(lite, "c/a"), text(lite, "c/b")) == ("Written down.", "large heard second")


def test_without_the_media_extra(lite, tmp_path, monkeypatch, request):
    monkeypatch.setitem(sys.modules, "studypath.media.timeline", None)
    folder = write(tmp_path / "c", {"a.mp4": "first", "a.srt": srt("Written down."), "b.mp4": "second"})
    report = load(lite, folder)
    assert counts(report) == (3, 2, 0, 0, 1) and text(lite, "c/a") == "Written down."
    assert "studypath[media]" in report.notes[0] and "studypath[media]" in report.rejections[0].cause
    reads = request.getfixturevalue("reads")
    assert (load(lite, folder).rejected, reads) == (0, ["a.mp4", "b.mp4"])


def test_a_table_names_its_files_and_clips(store, tmp_path, reads):
    secret = write(tmp_path, {"secret.md": "Not for learners."}) / "secret.md"
    rows = ["one,video,media\\v.mp4,,60", "two,video,./media/v.mp4,60,", "d,document,README.md,,"]
    outside = ["up,document,../secret.md,,", f"root,document,{secret},,", "link,document,link.md,,"]
    files = {"media/v.mp4": "sound", "media/v.srt": srt("First.", "Second."), "README.md": "Named.", "other.md": "No."}
    folder = write(tmp_path / "c", {**files, "resources.csv": "\n".join(["id,kind,file,start,end", *rows, *outside])})
    (folder / "link.md").symlink_to(secret)
    report = load(store, folder)
    assert [text(store, id) for id in column(store, "id")] == ["First.", "Second.", "Named.", "", "", ""]
    assert sorted(reads) == ["README.md", "v.mp4", "v.srt"]
    assert [Path(skipped.name).name for skipped in report.skipped] == ["link.md", "other.md"]
    assert "not read: 3 (../secret.md" in report.notes[0]
    assert counts(load(store, folder)) == (9, 0, 9, 0, 0)
    load(store, write(folder, {"resources.csv": "id,kind,file\none,video,\ntwo,video,media/v.mp4\n"}))
    assert (text(store, "one"), text(store, "two")) == ("", "Second.")


def test_tables_go_with_a_folder_of_lectures(lite, course):
    report = load(lite, write(course, {"log.txt": "learner,resource\nu,ml-101/week-2/momentum.md\n"}))
    assert [file.table for file in report.files].count("events") == 1
    assert len(column(lite, "id")) == 9


@pytest.mark.parametrize(("name", "content"), [("iris.csv", "petal,sepal\n1,2\n"), ("code.zip", "PK, cut short")])
def test_a_handout_is_skipped_among_lectures_but_not_in_an_export(lite, course, name, content):
    report = load(lite, write(course, {name: content}))
    assert (report.accepted, Path(report.skipped[-1].name).name) == (5, name)
    with pytest.raises(StudypathError, match=name):
        load(lite, write(course, {"log.csv": "learner,resource\nu,v\n"}))


def test_text_that_a_database_refuses_is_cleaned(store, tmp_path):
    sjson = r'{"start": [0], "end": [900], "text": ["Half\ud83d a\u0000 pair."]}'
    assert load(store, write(tmp_path / "c", {"subs_x.srt.sjson": sjson})).accepted == 1
    assert text(store, "c/x").endswith("pair.")


def test_an_interrupted_ingest_resumes_and_locks_no_one_out(lite, course, reads):
    def interrupt(stage, done):
        lite.record([Event("u", None, query="trees")])
        if len(reads) == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ingest(lite, [course], ReadOptions(), interrupt)
    assert not column(lite, "id")
    shares = []
    assert ingest(lite, [course], ReadOptions(), lambda stage, done: shares.append(done)).accepted == 5
    assert len(reads) == 6 and shares == sorted(shares)
    next((lite.folder / "cache").glob("*.json")).write_text('{"segm')
    assert (load(lite, course).duplicate, len(reads)) == (5, 7)


def test_a_large_file_is_hashed_only_after_a_change(lite, tmp_path, reads, monkeypatch):
    hashed, digest = [], hashlib.file_digest
    monkeypatch.setattr(hashlib, "file_digest", lambda file, name: hashed.append(file) or digest(file, name))
    monkeypatch.setattr("studypath.ingest.lectures.cache.LARGE_BYTES", 1)
    video = write(tmp_path, {"v.mp4": "one"}) / "v.mp4"
    assert (load(lite, video).accepted, load(lite, video).duplicate, len(hashed)) == (1, 1, 1)
    before = video.stat()
    video.write_text("two")
    os.utime(video, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert load(lite, video).updated == 1


def test_the_cache_drops_only_what_is_long_unused_and_beyond_its_room(lite, course, tmp_path, reads, monkeypatch):
    def entries_after_a_year_and_an_ingest():
        for path in (lite.folder / "cache").iterdir():
            os.utime(path, (then := path.stat().st_mtime - 365 * 86_400, then))
        load(lite, course)
        return len(list((lite.folder / "cache").glob("*.json")))

    load(lite, course, write(tmp_path / "other", {"old.md": "# Old\n\nNo longer taught."}))
    (draft := lite.folder / "cache" / "draft-of-a-killed-ingest").touch()
    assert entries_after_a_year_and_an_ingest() == 7 and not draft.exists()
    monkeypatch.setattr("studypath.ingest.lectures.cache.KEPT_BYTES", 0)
    assert entries_after_a_year_and_an_ingest() == 6
    assert (load(lite, course).duplicate, len(reads)) == (5, 7)


def test_a_crash_costs_only_its_own_file():
    outcomes = dict(spreading._in_processes({"bad": (1, os._exit), "good": ("read", str)}))
    assert outcomes["good"] == "read" and "crashed" in outcomes["bad"]


def test_captioned_recordings_are_read_side_by_side_with_the_same_result(tmp_path, monkeypatch):
    studio = pytest.importorskip("benchmarks.lecture_studio", reason="the media extra is not installed")
    course = write(tmp_path / "c", {f"{name}.srt": srt(f"We study {name}.") for name in ("heaps", "trees")})
    for name in "heaps", "trees":
        studio.record(course / f"{name}.mp4", [studio.Scene(f"On {name}", seconds=4)], sound=False, inset=False, rate=1)
    pools, in_processes = [], spreading._in_processes

    def counted(jobs, processes):
        pools.append(sorted(path.suffix for path, _ in jobs.values()))
        return in_processes(jobs, processes)

    def held(cores):
        monkeypatch.setenv("OMP_NUM_THREADS", cores)
        with closing(Store(tmp_path / cores)) as store:
            load(store, course)
            return {resource: store.segments(resource.id) for resource in store.changes(0).resources}

    monkeypatch.setattr(spreading, "PARALLEL_BYTES", 1000)
    monkeypatch.setattr(spreading, "_in_processes", counted)
    alone = held("1")
    assert "On trees" in str(alone) and not pools
    assert held("2") == alone and pools == [[".mp4", ".mp4"]]


@pytest.mark.skipif(not SLIDES.exists(), reason="the slides are not in ../shared")
def test_real_decks_are_read_in_parallel(lite):
    assert counts(load(lite, SLIDES)) == (4, 4, 0, 0, 0)
    assert "entropy" in text(lite, "slides/lmu-info-entropy.pdf").lower()
