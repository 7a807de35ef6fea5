import json

import pytest

from studypath.graph import stored
from tests.web.teacher.conftest import Teacher

BEFORE = "prerequisite_of"


def test_the_graph_holds_the_course_and_what_it_needs(tess):
    graph = tess.get("graph")
    assert {node["id"] for node in graph["nodes"]} == {
        *("idea of geology", "mineral", "rock", "magma", "lava", "erosion"),
        "tempo",
    }
    assert graph["concepts"] == 6
    assert {(edge["source"], edge["target"]) for edge in graph["edges"]} == {
        ("mineral", "rock"),
        ("rock", "magma"),
        ("tempo", "erosion"),
    }


def test_evidence_from_other_courses_is_only_what_their_learners_could_read(tess, web):
    ends = {"source": "mineral", "relation": BEFORE, "target": "rock"}
    link = tess.get("link", **ends)
    assert [(one["resource"], one["text"], one["start"]) for one in link["evidence"]] == [
        ("geology2", "A rock is made of minerals", 12),
        ("chess1", None, None),
        ("chess2", "Chess Bc", None),
    ]
    assert link["withheld"] == 2
    assert all(one["text"] for one in Teacher(web.client("admin")).get("link", **ends)["evidence"])
    assert len(Teacher(web.client("admin")).get("link", **ends)["evidence"]) == 5


def test_nothing_names_what_only_a_closed_course_teaches(tess):
    answers = [tess.get(path) for path in ("graph", "links", "review", "concepts", "communities", "similarity")]
    answers += [tess.get("concept", id="rock"), tess.edit("add", "dynast", BEFORE, "rock").json()]
    assert "dynasty" not in json.dumps(answers)
    assert "istory" not in json.dumps(answers)
    assert tess.send("GET", "concept", id="dynasty").status_code == 404


def test_edits_show_at_once_and_match_the_stored_graph(tess, web):
    assert tess.edit("add", "Basalt", target="Geology Cg").json() == {"id": "Basalt"}
    tess.edit("add", "magma", BEFORE, "basalt")
    tess.edit("reject", "mineral", BEFORE, "rock")
    tess.edit("rename", "rock", name="stone")
    triples = tess.triples()
    assert {("geology3", "teaches", "Basalt"), ("magma", BEFORE, "Basalt")} <= triples
    assert ("mineral", BEFORE, "rock") not in triples
    assert triples <= {fact.triple for fact in web.workspace.graph().facts}
    assert tess.get("concept", id="rock")["name"] == "stone"
    assert [entry.action for entry in web.site.audit.entries(2)] == ["graph.rename", "graph.reject"]


def test_an_edit_of_several_rows_is_one_revision_and_reads_nothing_again(tess, web, monkeypatch):
    tess.get("graph")
    revision, rows = web.site.store.head().revision, len(web.site.store.edits())
    monkeypatch.setattr(stored, "load", None)
    assert tess.edit("confirm", "rock", BEFORE, "magma").status_code == 200
    assert tess.get("link", source="rock", relation=BEFORE, target="magma")["origin"] == "confirmed"
    assert (web.site.store.head().revision, len(web.site.store.edits())) == (revision + 1, rows + 3)


def test_the_review_queue_empties(tess):
    assert tess.triples("review") == {("lava", "same_as", "magma"), ("magma", BEFORE, "erosion")}
    tess.edit("confirm", "lava", "same_as", "magma")
    tess.edit("confirm", "magma", BEFORE, "erosion")
    assert tess.get("course")["to_review"] == 0
    assert tess.get("concept", id="magma")["aliases"] == ["lava"]
    assert ("magma", BEFORE, "erosion") in tess.triples()


def test_a_cycle_is_refused_with_its_reason_but_without_hidden_names(tess, web):
    web.workspace.graph_editor.add("magma", BEFORE, "dynasty")
    web.workspace.graph_editor.add("dynasty", BEFORE, "rock")
    before = web.site.store.edits()
    refusal = tess.edit("add", "rock", BEFORE, "magma")
    assert refusal.status_code == 409
    assert "cycle: rock -> magma -> (hidden) -> rock" in refusal.json()["error"]
    assert web.site.store.edits() == before


@pytest.mark.parametrize(
    ("edit", "status"),
    [
        (("add", "rock", BEFORE, "tempo"), 403),
        (("add", "geology1", BEFORE, "chess1"), 403),
        (("add", "chess1", "teaches", "rock"), 403),
        (("add", "opening", None, "chess1"), 403),
        (("reject", "chess1", "teaches", "tempo"), 404),
        (("reject", "history2", "teaches", "erosion"), 404),
        (("reject", "dynasty", BEFORE, "rock"), 404),
        (("reject", "tempo"), 403),
        (("rename", "erosion", None, None, "wear"), 403),
        (("merge", "erosion", None, "rock"), 403),
        (("merge", "tempo", None, "rock"), 403),
        (("merge", "rock", None, "dynasty"), 404),
        (("add", "erosion", "same_as", "tempo"), 403),
        (("rename", "rock"), 400),
    ],
)
def test_other_courses_are_out_of_reach(tess, web, edit, status):
    before = web.site.store.edits()
    assert tess.edit(*edit).status_code == status
    assert web.site.store.edits() == before


def test_removing_a_shared_concept_leaves_it_to_the_other_course(tess, web):
    tess.edit("reject", "erosion")
    tess.edit("reject", "lava")
    graph = web.workspace.graph()
    assert [fact.source for fact in graph.about("erosion") if fact.relation == "teaches"] == ["history2"]
    assert "lava" not in graph.concepts
