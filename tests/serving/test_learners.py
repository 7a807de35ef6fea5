import json
import time

import pytest
from typer.testing import CliRunner

from studypath.cli import app
from studypath.data.records import AVOIDS, LIKES, Link, Statement
from studypath.errors import StudypathError
from tests.schools import ids, lessons, taking, videos


@pytest.fixture
def ann(school):
    for lesson in lessons("algebra"):
        school.record("ann", lesson, "complete")
    assert ids(school.recommend("ann", 1)) == ["biology1"]
    return school


def ideas(knowledge):
    return {one.id.removeprefix("idea of "): one for one in knowledge.concepts if one.id.startswith("idea of ")}


def say(school, stance, subject):
    school._store.add_statements([Statement("ann", stance, subject, time.time())])


def test_knowledge_gives_evidence_and_edges_and_follows_each_event(ann):
    ann.record("ann", "chess1", "answer", score=30)
    ann.record("ann", "french1", "watch", progress=1)
    found = ann.knowledge("ann")
    assert {name: one.mastered for name, one in ideas(found).items()} == {
        "algebra": True,
        "french": True,
        "chess": False,
    }
    assert ideas(found)["chess"].evidence[0].text.startswith("Scored 30% on “Chess Ac”, 20")
    assert ["algebra" in edge.source for edge in found.edges if edge.target == "idea of french"] == [True]
    assert "algebra" in {one.id for one in found.resources if one.mastered}


def test_knowledge_names_nothing_hidden(ann):
    ann.record("ann", "chess1", "complete")
    ann.set_goal("ann", "chess")
    ann.hide("chess")
    ann.hide("algebra2")
    shown = json.dumps(ann.knowledge("ann").to_dict()).lower()
    assert "algebra1" in shown
    assert [word for word in ("chess", "algebra2", "algebra ba") if word in shown] == []


def test_a_goal_leads_the_next_list_until_it_is_dropped_or_reached(ann):
    before = ids(ann.recommend("ann"))
    ann.set_goal("ann", "history3")
    assert ids(ann.recommend("ann", 1)) == ["history1"]
    ann.set_goal("ann", None)
    assert ids(ann.recommend("ann")) == before
    ann.set_goal("ann", "geology")
    assert ids(ann.recommend("ann", 1)) == ["geology1"]
    assert ids(ann.recommend("ann", 1, kind="course")) == ["geology"]
    ann.record("ann", "geology", "complete")
    assert ann.knowledge("ann").goal.id == "geology"
    assert not ann._live.current().recommender.main.blend.scorers["goal"].scores(ann._standing("ann").history).any()


def test_what_a_learner_says_changes_the_next_list(ann):
    ann.mark("ann", "idea of biology")
    assert not set(ids(ann.recommend("ann"))) & set(lessons("biology"))
    ann.mark("ann", "idea of history", known=False)
    assert ids(ann.recommend("ann", 1))[0] in lessons("history")
    say(ann, AVOIDS, "idea of history")
    assert not set(ids(ann.recommend("ann"))) & set(lessons("history"))
    say(ann, LIKES, "idea of geology")
    assert ids(ann.recommend("ann", 1))[0] in lessons("geology")


def test_one_list_and_all_lists_agree_on_statements(ann):
    ann.set_goal("ann", "history3")
    ann.mark("ann", "biology1")
    ann.set_goal("has only a goal", "french")
    for kind in (None, "course"):
        everyone = ann.recommend_all(kind=kind)
        for learner in ("ann", "has only a goal"):
            assert everyone.filter(learner=learner)["resource"].to_list() == ids(ann.recommend(learner, kind=kind))
    assert ids(ann.recommend("has only a goal", 1)) == ["french1"]


def test_a_statement_follows_a_merge(ann):
    ann.mark("ann", "idea of chess")
    ann.graph_editor.merge("idea of chess", "idea of drawing")
    ann.graph_editor.merge("idea of drawing", "idea of french")
    assert ideas(ann.knowledge("ann")).keys() == {"algebra", "french"}


def test_a_build_keeps_the_platforms_habits(school_of):
    links = [Link("v0", "teaches", "sums")]
    school = school_of(resources=videos(2), links=links, events=taking("v0", action="enrol"))
    (sums,) = school.knowledge("ann").concepts
    assert (sums.mastered, sums.evidence[0].text) == (True, "Took “v0”.")


def test_an_unknown_name_is_refused_with_the_nearest(ann):
    for statement in (ann.mark, ann.set_goal):
        with pytest.raises(StudypathError, match="idea of chess"):
            statement("ann", "idea of chess pieces and boards")
    assert ann.knowledge("ann").goal is None


def test_the_commands(ann):
    def run(*arguments):
        result = CliRunner().invoke(app, ["--workspace", str(ann.folder), "learner", *arguments])
        assert result.exit_code == 0, result.exception
        return result.stdout

    run("knows", "ann", "idea of chess")
    run("lacks", "ann", "idea of algebra")
    assert "French" in run("goal", "ann", "french")
    mastered, lacking = run("show", "ann").split("Not yet mastered")
    assert "100% idea of chess" in mastered
    assert "Said that they do not know “idea of algebra”" in lacking
    run("goal", "ann", "--drop")
    assert json.loads(run("show", "ann", "--json"))["goal"] is None
    assert "Nothing shows yet" in run("show", "nobody")
