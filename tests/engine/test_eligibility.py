"""Who may be shown what, as a caller of `Workspace` sees it."""

import time
from datetime import UTC, datetime

import pytest

from studypath.data.records import Link, Member, Resource
from tests.schools import CATALOGUE, SUBJECTS, ids, lessons, write_tables

EVERY_LESSON = {lesson for subject in SUBJECTS for lesson in lessons(subject)}


def offered(school, learner="ann", **request):
    return set(ids(school.recommend(learner, 99, **request)))


def test_without_a_kind_the_kinds_that_learners_use_are_offered(school):
    assert offered(school) == EVERY_LESSON


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ({"kind": "Courses"}, SUBJECTS[:-1]),
        ({"kind": ["course", "video"], "tag": "CHESS"}, ["chess", *lessons("chess")]),
        ({"tag": "chess", "exclude": ["chess1", "chess2", "missing"]}, lessons("chess")[2:]),
        ({"only": ["chess", "french2", "french2", "missing"]}, ["chess", "french2"]),
        ({"only": ["chess", "french2"], "kind": "video"}, ["french2"]),
        ({"tag": ["chess", "french"]}, []),
        ({"tag": "missing"}, []),
        ({"kind": "podcast"}, []),
        ({"only": []}, []),
    ],
)
@pytest.mark.parametrize("diversity", [0, 0.5])
def test_filters_leave_exactly_what_matches(school, request_, expected, diversity):
    assert sorted(ids(school.recommend(history="history1", k=99, diversity=diversity, **request_))) == sorted(expected)


def test_a_touched_lesson_and_its_course_are_not_offered(school):
    school.record("ann", "chess2")
    assert offered(school, kind=["course", "video"]) == {*EVERY_LESSON, *SUBJECTS} - {"chess", "chess2"}


def test_hiding_a_course_hides_its_lessons_until_it_is_shown_again(school):
    school.hide("chess")
    assert offered(school) == EVERY_LESSON - {*lessons("chess")}
    assert offered(school, only=["chess", "chess1"]) == set()
    school.edit("chess", visible=True)
    assert offered(school) == EVERY_LESSON


def test_a_course_opens_and_closes_as_the_clock_runs(school, monkeypatch):
    opens, closes = datetime(2040, 1, 1, tzinfo=UTC), datetime(2041, 1, 1, tzinfo=UTC)
    school.edit("chess", opens=opens.replace(tzinfo=None), closes=closes)
    for moment, seconds, count in ((opens, -1, 0), (opens, 0, 5), (closes, -1, 5), (closes, 0, 0)):
        now = moment.timestamp() + seconds
        monkeypatch.setattr(time, "time", lambda now=now: now)
        assert len(offered(school, tag="chess")) == count


@pytest.mark.parametrize("rebuilt", [False, True])
def test_the_lessons_of_a_course_with_members_are_for_them_alone(school, tmp_path, rebuilt):
    school.ingest(write_tables(tmp_path / "more", members=[Member("ann", "chess"), Member("tom", "french", "teacher")]))
    if rebuilt:
        school.build("linear")
    assert offered(school, "ann", kind="video") == EVERY_LESSON
    assert offered(school, "bob", kind="video") == EVERY_LESSON - {*lessons("chess")}
    assert "chess" in offered(school, "bob", kind="course")
    assert not set(ids(school.similar("biology1", 99))) & {*lessons("chess")}
    assert "tom" not in school.recommend_all()["learner"]


@pytest.mark.parametrize(
    ("learner", "events", "admitted"),
    [
        ("outsider", [("chess", "view")], False),
        ("outsider", [("chess", "enrol")], True),
        ("outsider", [("chess1", "watch")], True),
        ("member", [("chess", "dislike")], True),
        ("member", [("chess", "unenrol")], False),
        ("member", [("chess1", "watch"), ("chess", "conclude")], False),
        ("member", [("chess1", "watch"), ("chess", "unenrol")], False),
        ("member", [("chess1", "watch"), ("chess", "unenrol"), ("chess", "view")], False),
        ("member", [("chess", "unenrol"), ("french1", "watch"), ("chess", "enrol")], True),
    ],
)
def test_access_follows_the_latest_sign_of_membership(school, tmp_path, learner, events, admitted):
    school.ingest(write_tables(tmp_path / "more", members=[Member("member", "chess")]))
    for resource, action in events:
        school.record(learner, resource, action)
    assert ("chess5" in offered(school, learner)) == admitted


def test_a_shared_lesson_needs_one_course_that_is_both_visible_and_open_to_the_learner(school_of):
    school = school_of(
        resources=[*CATALOGUE["resources"], Resource("taster", "course")],
        links=[*CATALOGUE["links"], Link("chess1", "part_of", "taster")],
        members=[Member("member", "chess")],
    )
    assert offered(school, "outsider", kind="video", tag="chess") == {"chess1"}
    school.hide("taster")
    assert offered(school, "outsider", kind="video", tag="chess") == set()
    assert offered(school, "member", kind="video", tag="chess") == {*lessons("chess")}
