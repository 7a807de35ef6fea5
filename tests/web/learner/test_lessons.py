import ctypes
import io
import re
import shutil
import sys

import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from studypath.platform.learning.viewing import joined
from tests.web.school import ANN, AWKWARD, MARKUP

TALK, SHORE, CLIFFS, DECK = "sea/1-talk", "sea/2-shore.pdf", "sea/3-cliffs.pdf", "sea/4-harbours.pptx"
SCORE, PAGE = "sea/5-shanty.musicxml", "sea/6-page.html"


@pytest.fixture
def ann(seaside):
    return seaside.client("learner")


def get(client, part, resource, headers=None, **query):
    return client.get(f"/api/v1/lesson{part}", params={"resource": resource, **query}, headers=headers)


def page(client, resource, path="/resource"):
    return client.get(path, params={"resource": resource})


def test_a_recording_comes_in_ranges_with_its_captions_and_moments(ann):
    piece = get(ann, "/file", TALK, {"Range": "bytes=8-11"})
    assert (piece.status_code, piece.content, piece.headers["content-type"]) == (206, b"WAVE", "audio/wav")
    assert piece.headers["content-security-policy"].startswith("sandbox")
    cue = "00:00:00.000 --> 00:00:08.000\nWelcome to the talk, where 1 &lt; 2 and x --&gt; y.\n"
    assert cue in get(ann, "/captions", TALK).text
    lesson = get(ann, "", TALK).json()
    assert {one["id"]: one["start"] for one in lesson["teaches"]}["tide"] == 12
    assert (lesson["previous"], lesson["next"]["resource"]) == (None, SHORE)


@pytest.mark.parametrize("part", ["", "/file", "/captions", "/picture"])
def test_what_is_hidden_or_for_members_is_as_good_as_absent(seaside, ann, part):
    assert get(ann, part, CLIFFS).status_code == 200
    seaside.workspace.hide("sea")
    for resource in (CLIFFS, "history1", "secret", "../studypath.db"):
        assert get(ann, part, resource).json() == {"error": f"There is no resource with the id {resource!r}."}


def test_a_teacher_opens_a_hidden_lesson_of_their_own_but_not_in_a_preview(shared_web):
    teacher = shared_web.client("teacher")
    assert page(teacher, "secret").status_code == 200
    assert teacher.get("/resource", params={"resource": "secret", "learner": ANN}).status_code == 404
    assert page(shared_web.client("other_teacher"), "secret").status_code == 404


def test_speaker_notes_reach_no_page(seaside, ann):
    assert any("walrus" in segment.text for segment in seaside.site.store.segments(DECK))
    shown = page(ann, DECK).text
    assert "Harbours" in shown
    assert MARKUP not in shown
    for text in (shown, get(ann, "", DECK).text, get(ann, "/captions", DECK).text, ann.get("/map?everything=1").text):
        assert "walrus" not in text
    assert get(ann, "/file", DECK).status_code == 404


def test_a_page_of_answers_is_left_out_and_its_file_is_kept_back(ann):
    assert [(one["number"], one["pictured"]) for one in get(ann, "", SHORE).json()["pages"]] == [(1, True), (3, True)]
    assert get(ann, "/picture", SHORE, page=2).status_code == get(ann, "/file", SHORE).status_code == 404
    assert "dolphin" not in page(ann, SHORE).text
    picture = Image.open(io.BytesIO(get(ann, "/picture", SHORE, page=3).content))
    red, green, _ = picture.getpixel((5, 5))
    assert picture.width == 1600
    assert green > 3 * red, "the slides have a green edge"


def test_a_quiz_gives_nothing_of_its_file(seaside, ann):
    seaside.workspace.edit(TALK, kind="quiz")
    assert get(ann, "/file", TALK).status_code == 404
    assert get(ann, "", TALK).json()["transcript"] == []


def test_documents_are_never_active_content(ann):
    assert get(ann, "/file", PAGE).status_code == 404
    headers = get(ann, "/file", CLIFFS).headers
    assert headers["content-disposition"].startswith("attachment")
    assert (headers["content-type"], headers["x-content-type-options"]) == ("application/octet-stream", "nosniff")


def test_only_the_file_that_was_ingested_is_ever_served(seaside, seaside_folder, ann, tmp_path):
    (private := tmp_path / "private.pdf").write_text("private")
    seaside.workspace.edit(CLIFFS, file=str(private))
    assert b"private" not in get(ann, "/file", CLIFFS).content

    course = tmp_path / "Coast"
    course.mkdir()
    file = shutil.copy(seaside_folder.parent / "Sea" / "3 cliffs.pdf", course / "a.pdf")
    seaside.workspace.ingest(course)
    assert get(ann, "/file", "coast/a.pdf").status_code == 200
    file.unlink()
    file.symlink_to(private)
    assert get(ann, "/file", "coast/a.pdf").status_code == 404
    assert "Rock stands." in page(ann, "coast/a.pdf").text


def test_a_score_is_engraved(ann):
    pytest.importorskip("verovio")
    assert "page 1 of 1" in page(ann, SCORE, "/resource/score").text
    picture = get(ann, "/picture", SCORE)
    assert picture.headers["content-security-policy"].startswith("sandbox")
    assert picture.text.count('class="note"') == 7


def test_without_an_engraver_a_score_shows_its_tune(ann, monkeypatch):
    monkeypatch.setitem(sys.modules, "verovio", None)
    assert page(ann, SCORE, "/resource/score").text.count("<rect") == 7


def test_only_web_addresses_become_links(ann):
    assert 'href="https://example.org/a?b=1#t=75"' in ann.get("/resource?resource=away&t=75").text
    assert "javascript:" not in page(ann, "trap").text
    assert MARKUP not in page(ann, AWKWARD).text


def test_progress_is_the_ground_covered_on_all_visits(seaside, ann):
    def report(*spans):
        body = {"spans": spans, "position": spans[-1][1]}
        return ann.post("/api/v1/lesson/progress", params={"resource": TALK}, json=body).json()["seen"]

    assert [report([0, 0.2]), report([0, 0.2]), report([0.1, 0.21]), report([0.9, 1])] == [0.2, 0.2, 0.21, 0.31]
    assert (TALK, 0.31) in [(one.resource, one.progress) for one in seaside.workspace.recommend(ANN).to_continue]
    assert [report([0.2, 0.82]), report([0, 1])] == [0.92, 1]
    events = [event for event in seaside.site.store.activity(ANN).events if event.resource == TALK]
    assert [(event.action, event.progress) for event in events] == [("watch", 0.2), ("watch", 0.31), ("watch", 0.92)]
    assert get(ann, "", TALK).json()["progress"] == 1


def test_progress_cannot_open_a_course_for_members(ann):
    body = {"spans": [[0, 1]], "position": 1}
    assert ann.post("/api/v1/lesson/progress?resource=history1", json=body).status_code == 404
    assert ann.post("/resource/finish?resource=history1").status_code == 404
    assert ann.get("/api/v1/personal-data").json()["holdings"]["viewings"]["rows"] == []


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20))))
def test_joined_spans_cover_the_same_ground_once(spans):
    covered = [step for start, end in joined(spans) for step in range(start, end)]
    assert covered == sorted({step for start, end in spans for step in range(start, end)})


def test_files_from_an_archive_a_table_or_alone_are_served_too(seaside, seaside_folder, ann, tmp_path):
    deck = seaside_folder.parent / "Sea" / "3 cliffs.pdf"
    for folder in (tmp_path / "Zipped", tmp_path / "listed"):
        folder.mkdir()
        shutil.copy(deck, folder / "a.pdf")
    (tmp_path / "listed" / "resources.csv").write_text("id,kind,file\nrow,document,a.pdf\n")
    seaside.workspace.ingest(shutil.make_archive(tmp_path / "Zipped", "zip", tmp_path, "Zipped"))
    seaside.workspace.ingest(tmp_path / "listed")
    seaside.workspace.ingest(shutil.copy(deck, tmp_path / "lone.pdf"))
    for resource in ("zipped/a.pdf", "row", "lone.pdf"):
        assert get(ann, "/file", resource).content == deck.read_bytes()


def test_a_recording_is_kept_back_while_one_of_its_clips_is_closed(seaside, seaside_folder, ann, tmp_path):
    (folder := tmp_path / "clips").mkdir()
    for suffix in "wav", "vtt":
        shutil.copy(seaside_folder.parent / "Sea" / f"1 talk.{suffix}", folder / f"a.{suffix}")
    rows = "id,kind,file,start,end\nearly,audio,a.wav,0,10\nlate,audio,a.wav,10,20\nall,audio,a.wav,,\n"
    (folder / "resources.csv").write_text(rows)
    seaside.workspace.ingest(folder)
    seaside.workspace.hide("late")
    assert get(ann, "/file", "early").status_code == 200, "the whole is open anyway"
    seaside.workspace.hide("all")
    assert get(ann, "/file", "early").status_code == 404
    shown = page(ann, "early").text
    assert "cannot be played here" in shown
    assert "Welcome to the talk" in shown
    assert get(seaside.client("admin"), "/file", "early").status_code == 200


def test_a_pdf_is_downloaded_without_its_annotations(seaside, seaside_folder, ann, tmp_path):
    document = pypdfium2.PdfDocument(seaside_folder.parent / "Sea" / "3 cliffs.pdf")
    note = pypdfium2.raw.FPDFPage_CreateAnnot(first := document[0], pypdfium2.raw.FPDF_ANNOT_TEXT)
    text = (ctypes.c_ushort * 7)(*b"walrus")
    pypdfium2.raw.FPDFAnnot_SetStringValue(note, b"Contents", text)
    pypdfium2.raw.FPDFPage_CloseAnnot(note)
    first.close()
    document.save(noted := tmp_path / "noted.pdf")
    assert b"walrus" in noted.read_bytes()
    seaside.workspace.ingest(noted)
    given = get(ann, "/file", "noted.pdf").content
    assert b"walrus" not in given
    assert "Rock falls." in pypdfium2.PdfDocument(given)[1].get_textpage().get_text_range()


def test_a_score_marks_the_bar_that_was_looked_for(ann):
    pytest.importorskip("verovio")

    def left(bar):
        piece = ann.get("/resource/score", params={"resource": SCORE, "bar": bar}).text
        return [float(found) for found in re.findall(r'data-focus style="left: ([\d.]+)%', piece)]

    assert [0] < left(1) < left(2) < left(3) < [100]
    assert left(4) == []
    assert "bar=2" in ann.get("/resource", params={"resource": SCORE, "bar": 2}).text
