"""A music school's requests, and its teacher's verdicts on what was estimated."""

import pytest

from studypath import Workspace
from studypath.errors import StudypathError
from studypath.graph import stored
from studypath.graph.facts import INFERRED, Concept, Fact
from tests.music.tunes import JIG, ODE, written
from tests.schools import ids, store_inferred

TRIPLETS = "A4:1/3 C5 E5 A4 C5 E5 A4:2 | E4:1/3 G#4 B4 E4 G#4 B4 A4:2 | A4:1/3 B4 C5 D5 C5 B4 A4:2 | E4:2 A3"


@pytest.fixture
def music(tmp_path):
    written(tmp_path / "t" / "beethoven_ode.xml", ODE, title='Ode to "Joy"', tempo=60)
    written(tmp_path / "t" / "jig.xml", JIG, title='"Jig"', metre="6/8", tempo=150)
    written(tmp_path / "t" / "study.xml", TRIPLETS, title="Study")
    with Workspace(tmp_path / "workspace") as school:
        school.ingest(tmp_path / "t")
        school.build()
        yield school


def test_requests_find_pieces_by_what_is_in_them(music):
    expected = {
        "pieces in compound time": "jig",
        "pieces with triplets": "study",
        "pieces without triplets": "beethoven-ode jig",
        "pieces in a minor key": "study",
        "pieces in E minor": "",
        "slow pieces": "beethoven-ode",
        "pieces at a moderate tempo": "jig",
        "pieces by Beethoven": "beethoven-ode",
    }
    assert {text: " ".join(sorted(id[2:-4] for id in ids(music.query(text)))) for text in expected} == expected


def test_a_piece_is_known_by_its_title_with_its_inner_quotes(music):
    assert [music.piece(title).title for title in ('ode to "joy"', "Jig")] == ['Ode to "Joy"', "Jig"]


def test_a_teacher_rules_on_estimates(music):
    doubts = [
        Fact("t/study.xml", relation, target, 0.3, INFERRED)
        for relation, target in {
            "in_key": "music:c-major", "at_tempo": "tempo:slow-tempo", "version_of": "work:s", "likely_by": "person:p"
        }.items()
    ]  # fmt: skip
    built = stored.load(music._store)
    named = Concept("work:s", "Study", kind="work", origin=INFERRED), Concept("person:p", "P", kind="person")
    store_inferred(music._store, [*built.concepts, *named], [*built.inferred, *doubts])
    triples = {fact.triple for fact in doubts}
    assert triples <= {fact.triple for fact in music.graph().review}

    for _, relation, target in triples:
        music.graph_editor.confirm("Study", relation, target)
    assert triples <= {fact.triple for fact in music.graph().facts}
    for triple in triples:
        music.graph_editor.reject(*triple)
    music.graph_editor.reject("Jig", "at_tempo", "moderate tempo")
    music.build()
    graph = music.graph()
    assert triples.isdisjoint(fact.triple for fact in (*graph.facts, *graph.review))
    assert "person:p" not in graph.concepts
    assert [fact.source for fact in graph.facts if fact.relation == "at_tempo"] == ["t/beethoven-ode.xml"]
    with pytest.raises(StudypathError, match=r"The relations: .*in_key"):
        music.graph_editor.add("Study", "sounds_like", "Jig")
