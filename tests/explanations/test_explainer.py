import pytest

from studypath import Workspace
from studypath.data.records import Link, Resource
from studypath.models import SCORERS
from tests.schools import taking, videos


def reasons(items):
    return [reason for item in items for reason in item.reasons]


@pytest.mark.parametrize("model", SCORERS)
def test_every_scorer_serves_alone_and_explains_itself(school, model):
    assert school.build(model).model == model
    personal, newcomer = school.recommend(history=["algebra1", "algebra2"]), school.recommend("nobody")
    assert len(personal) == len(newcomer) == len(school.similar("chess1")) == 10
    assert model in {reason.cause for reason in reasons(personal + newcomer)}
    assert {reason.resource for reason in reasons(personal)} <= {None, "algebra1", "algebra2"}
    assert school.recommend_all(1)["learner"].n_unique() == 300


def test_a_reason_names_what_two_resources_share(school_of):
    school = school_of(
        resources=[Resource("a", "video", "Alpha"), Resource("b", "video", "Beta"), *videos(3)],
        concepts=[("K1", "Recursion", None, ())],
        links=[Link("a", "teaches", "K1"), Link("b", "teaches", "K1")],
    )
    assert school.recommend(history="a")[0].reasons[0].text == "It shares “Recursion” with “Alpha”."


def test_a_hidden_resource_of_the_history_is_not_cited(school):
    assert "chess1" in {reason.resource for reason in reasons(school.recommend(history="chess1"))}
    school.hide("chess1")
    assert not any(r.resource or "Chess Ac" in r.text for r in reasons(school.recommend(history="chess1")))


@pytest.mark.parametrize("model", ["linear", "ease"])
def test_a_disliked_resource_is_not_cited_as_leading_anywhere(school, model):
    school.build(model)
    school.record("ann", "biology2", "dislike")
    assert {reason.resource for reason in reasons(school.recommend("ann", 99))} == {None}


@pytest.mark.parametrize(("learners", "told"), [(4, False), (5, True)])
def test_nothing_is_said_of_what_only_a_few_learners_did(school_of, learners, told):
    school = school_of(events=[event for n in range(learners) for event in taking("a", "b", learner=f"u{n}")])
    assert any("earners" in reason.text for reason in reasons(school.recommend(history="a"))) == told


def test_only_the_first_lessons_of_a_syllabus_are_said_to_come_early(tmp_path):
    lessons = [f"v{place}" for place in range(6)]
    rows = "".join(f"{lesson},video,{place}\n" for place, lesson in enumerate(lessons))
    (tmp_path / "resources.csv").write_text(f"id,kind,position\nc,course,\nloose,video,\n{rows}")
    (tmp_path / "links.csv").write_text("source,relation,target\n" + "".join(f"{v},part_of,c\n" for v in lessons))
    with Workspace(tmp_path / "school") as school:
        school.ingest(tmp_path)
        school.build()
        items = school.recommend("newcomer", kind="video")
    assert [item.resource for item in items if "early" in item.reasons[0].text] == lessons[:3]
