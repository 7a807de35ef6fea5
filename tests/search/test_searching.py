import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from pptx import Presentation

from studypath import Workspace
from studypath.data.records import Resource
from studypath.errors import StudypathError
from studypath.graph.facts import INFERRED, Concept, Fact
from tests.music.tunes import ODE, written
from tests.schools import ids, store_inferred, write_tables

CAPTIONS = "1\n00:00:01,000 --> 00:00:04,000\nWelcome back.\n\n2\n00:01:05,000 --> 00:01:09,000\nA heap is a tree.\n"
SCALE = "C4:1 D4 E4 F4 | G4 A4 B4 C5 | B4 A4 G4 F4 | E4 D4 C4:2"
NOTES = "A marmot lattice is a kind of order. The marmot lattice has a root. We call this a marmot lattice."


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lectures") / "course"
    folder.mkdir()
    (folder / "talk.srt").write_text(CAPTIONS)
    deck = Presentation()
    for title, body in (("Sorting", "Order matters"), ("Quicksort", "Choose a pivot element")):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
        slide.notes_slide.notes_text_frame.text = NOTES
    deck.save(folder / "deck.pptx")
    return folder


def test_a_hit_has_its_second_or_page(course, tmp_path, database_url):
    with Workspace(tmp_path, database_url) as school:
        school.ingest(course)
        said, shown = school.query("heaps")[0], school.query("pivot")[0]
    assert (said.start, said.text, said.modality) == (65, "A heap is a tree.", "speech")
    assert (shown.page, shown.text) == (2, "Choose a pivot element")


def test_speaker_notes_reach_no_answer_even_as_concepts(course, tmp_path):
    with Workspace(tmp_path) as school:
        school.ingest(course)
        school.build()
        deck = school.query("pivot")[0]
        assert not any("marmot" in concept.name for concept in school.graph().concepts.values())
        assert not any(school.query(text) for text in ("marmot", "marmott latice", "what teaches marmot lattice"))
        covered = school.query(f"what does {deck.resource} cover")
        assert covered.form == "covers"
        assert "marmot" not in f"{covered} {list(school.query(sparql='SELECT * { ?s ?p ?o }'))}".lower()


def test_what_an_earlier_release_found_in_speaker_notes_is_not_named(course, tmp_path):
    with Workspace(tmp_path) as school:
        school.ingest(course)
        names = "marmot lattice", "pivot element"
        store_inferred(
            school._store,
            [Concept(name, name, origin=INFERRED) for name in names],
            [Fact("course/deck.pptx", "teaches", name, 0.9, INFERRED) for name in names],
        )
        assert [hit.title for hit in school.query("what does course/deck.pptx cover")] == ["pivot element"]
        assert not school.query("marmot") and not school.query(sparql='ASK { ?s ?p "marmot lattice" }').boolean


@pytest.mark.parametrize(
    ("text", "first"),
    [("singular value decomposition", "d-singular"), ("reduce dimensions", "v-pca"), ("特征向量", "v-eigen")],
)
def test_the_graph_gives_meaning(college, text, first):
    assert college.query(text)[0].resource == first


def test_members_alone_find_a_closed_course_s_parts(college):
    assert [ids(college.query("handshake", learner=who)) for who in ("ann", "bob", None)] == [["inside"], [], []]


def test_search_follows_edits_and_ingests(school, tmp_path):
    named = 'ASK { ?r schema:name "Volcanoes" }'
    assert not school.query("volcano") and not school.query(sparql=named)
    school.edit("geology1", title="Volcanoes")
    assert ids(school.query("volcano"))[0] == "geology1" and school.query(sparql=named)
    school.hide("geology")
    assert not school.query("volcano") and not school.query(sparql=named)
    school.ingest(write_tables(tmp_path / "more", resources=[Resource("new", "video", "Glaciers")]))
    assert ids(school.query("glacier")) == ["new"]
    school.graph_editor.rename("idea of chess", "zugzwang")
    assert ids(school.query("zugzwang"))[0].startswith("chess")


def test_the_index_is_kept_and_a_damaged_or_foreign_one_is_made_again(school_of):
    one, other = (school_of(build=False, resources=[Resource("r", "video", title)]) for title in ("Heaps", "Tries"))

    def reopened(school, text):
        stages = []
        with Workspace(school.folder) as again:
            return ids(again.query(text, progress=lambda stage, _: stages.append(stage))), bool(stages)

    assert [reopened(one, "heap"), reopened(one, "heap")] == [(["r"], True), (["r"], False)]
    shutil.copytree(one.folder / "search", other.folder / "search")
    assert [reopened(other, "heap"), reopened(other, "tries")] == [([], True), (["r"], False)]
    for file in (one.folder / "search").glob("*/arrays.bin"):
        file.write_bytes(b"damaged")
    assert reopened(one, "heap") == (["r"], True)


def test_threads_share_a_workspace(college):
    def ask(_):
        return ids(college.query("recursion")), len(college.query(sparql="SELECT * { ?c a schema:Course }"))

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(ask, range(6))) == [ask(0)] * 6


def test_a_workspace_with_no_text_or_concepts_finds_nothing(school_of):
    school = school_of(build=False, resources=[Resource("r", "video")])
    assert not any(map(school.query, ("heap", "?!", "easy videos", "what comes before heaps")))


def test_a_melody_finds_its_score_unless_that_is_hidden(tmp_path):
    scores = [written(tmp_path / "tunes" / f"{name}.musicxml", tune) for name, tune in (("ode", ODE), ("tune", SCALE))]
    with Workspace(tmp_path / "workspace") as school:
        school.ingest(scores[0].parent)
        example = written(tmp_path / "example.musicxml", "F#4:1 A4 D5 C#5 | B4 G4 E4 C#4 | D4:4")
        best = school.query(like=example)[0]
        assert "ode" in best.resource and best.bar == 9
        school.hide(best.resource)
        assert best.resource not in ids(school.query(like=example))


def test_a_document_finds_those_like_it(college, tmp_path):
    (tmp_path / "essay.md").write_text("# Mine\n\nWhich direction does an eigenvector keep? A zeppelin knows.")
    assert ids(college.query(like=tmp_path / "essay.md"))[:2] == ["v-eigen", "v-vectors"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "exactly one"),
        ({"text": "a", "sparql": "b"}, "exactly one"),
        ({"text": " "}, "not empty"),
        ({"text": "a" * 2001}, "limit is 2,000"),
        ({"text": "a", "k": 0}, "k must be"),
        ({"like": "absent.pdf"}, "no file at"),
        ({"like": __file__}, "not a document"),
    ],
)
def test_bad_input_names_its_cause(college, arguments, message):
    with pytest.raises(StudypathError, match=message):
        college.query(**arguments)


def test_the_command(course, tmp_path):
    with Workspace(tmp_path) as school:
        school.ingest(course)

    def run(*arguments):
        command = [sys.executable, "-m", "studypath", "query", *arguments, "--workspace", tmp_path]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert "at 1:05" in run("a", "heap")
    assert json.loads(run("--sparql", "ASK { ?c a schema:Course }", "--json"))["boolean"] is True
