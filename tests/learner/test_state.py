import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studypath.data.dataset import Activity, history_of
from studypath.data.records import KNOWS, LACKS, Event, Link, Member, Resource, Statement
from studypath.learner.coverage import Coverage
from studypath.learner.memory import MASTERED, remembered
from tests.schools import dataset_of, tables_of

DAY = 86400.0
LESSONS = ["a", "b", "c"]
SCHOOL = {
    "resources": [
        Resource("course", "course"),
        *(Resource(name, "video", duration=60) for name in LESSONS),
        Resource("draft", "video", visible=False),
        Resource("quiz", "quiz"),
        Resource("exam", "quiz"),
    ],
    "links": [
        *(Link(name, "part_of", "course") for name in (*LESSONS, "draft")),
        *(Link(name, "teaches", name.upper()) for name in (*LESSONS, "draft", "course")),
        Link("course", "teaches", "C"),
        Link("quiz", "teaches", "A"),
        Link("exam", "teaches", "B"),
    ],
}


def levels(*doings, now=np.nan, others=(), members=()):
    """By id. `others` are the events from which the platform's habits are read."""
    catalogue = dataset_of(**SCHOOL, events=others).catalogue
    events = [one for one in doings if isinstance(one, Event)]
    history = history_of(events, members, catalogue, 5.0, [one for one in doings if isinstance(one, Statement)])
    found = remembered(Coverage.of_catalogue(catalogue), history, now).levels.row(0)
    return {name: found.get(node, 0) for node, name in enumerate(catalogue.graph.nodes)}


def mastered(*doings, **options):
    return {name for name, level in levels(*doings, **options).items() if level >= MASTERED}


def did(resource, action="watch", day=None, **details):
    return Event("ann", resource, None if day is None else day * DAY, action, **details)


def said(stance, subject, day=0):
    return Statement("ann", stance, subject, day * DAY)


def test_watching_masters_a_lesson_and_its_concepts_by_how_far_it_went():
    assert mastered(did("a")) == mastered(did("a", progress=0.9)) == mastered(did("a", "view")) == {"a", "A"}
    assert 0 < levels(did("a", progress=0.2))["A"] < levels(did("a", progress=0.6))["A"] < MASTERED
    assert not mastered(did("a", "view"), did("a", progress=0.1))


@pytest.mark.parametrize("action", ["enrol", "save", "dismiss", "search", "like", "rate", "unenrol"])
def test_interest_is_not_learning(action):
    assert not any(levels(did("a", action), did("course", action), did("course", "view")).values())


def test_a_platform_that_logs_only_enrolments_or_views_is_taken_at_its_word():
    enrolments, views = [did("course", "enrol")], [did("a", "view"), did("course", "enrol")]
    assert mastered(*enrolments, others=enrolments) >= {"course", "a", "A"}
    assert not mastered(others=enrolments, members=[Member("ann", "course")])
    assert mastered(did("a", "view", 0), did("course", "view"), others=views, now=9999 * DAY) == {"a", "A"}


def test_a_completed_course_covers_its_visible_parts_and_finished_parts_cover_their_course():
    everything = {"course", "COURSE", *LESSONS, "A", "B", "C"}
    assert mastered(did("course", "complete")) == mastered(*map(did, LESSONS)) == everything
    assert mastered(did("a"), did("b")) == {"a", "A", "b", "B"}
    assert not mastered(did("course", progress=0.85)) & {"a", "A", "C"}


def test_marks_raise_and_lower_mastery_on_each_resources_own_scale():
    others = [did("quiz", "answer", score=10), *(did("exam", "answer", score=n) for n in range(21))]
    assert levels(did("quiz", "answer", score=4), others=others)["A"] == pytest.approx(0.4)
    assert levels(did("exam", "answer", score=18), others=others)["B"] == pytest.approx(0.9)
    assert levels(did("quiz", "answer", score=85))["A"] == pytest.approx(0.85)
    assert "A" not in mastered(did("a"), did("quiz", "answer", score=0.1))
    assert "A" not in mastered(did("quiz", "answer", score=0.1), did("quiz", "complete"))
    assert "A" in mastered(did("quiz", "answer", score=0.1), did("quiz", "answer", score=1))


def test_forgetting_needs_a_time_and_is_slowed_by_spacing():
    assert levels(did("a"), now=900 * DAY) == levels(did("a"))
    assert levels(did("a", day=0), now=DAY)["A"] > levels(did("a", day=0), now=900 * DAY)["A"] >= MASTERED
    assert not mastered(did("a", "view", 0), now=200 * DAY)
    for first in ("a", "quiz"):
        spaced, massed = (levels(did(first, day=day), did("a", day=60), now=200 * DAY)["A"] for day in (0, 59.9))
        assert spaced > massed + 0.03


def test_a_statement_outranks_what_came_before_and_later_evidence_moves_it():
    assert mastered(said(KNOWS, "A")) == {"A"}
    assert mastered(said(KNOWS, "course")) >= {"a", "A"}
    assert mastered(did("a"), said(LACKS, "A")) == {"a"}
    assert "A" not in mastered(did("a", day=0), said(LACKS, "A", 1), did("a", "save", 2), did("a", day=3, progress=0.1))
    assert "A" in mastered(said(LACKS, "A"), did("a", day=1))
    assert "A" not in mastered(said(KNOWS, "A"), did("quiz", "answer", 1, score=0))
    assert "COURSE" not in mastered(*(did(name, day=0) for name in LESSONS), said(LACKS, "COURSE", 1))


EVENTS = st.builds(
    Event,
    st.sampled_from(["ann", "bob"]),
    st.sampled_from([resource.id for resource in SCHOOL["resources"]]),
    st.none() | st.floats(0, 99 * DAY),
    st.sampled_from(["watch", "view", "answer", "complete", "save"]),
    st.none() | st.floats(0, 1),
    st.none() | st.floats(-5, 200),
)


@settings(max_examples=60)
@given(st.lists(EVENTS, max_size=12))
def test_levels_lie_from_zero_to_one_only_fall_with_time_and_ignore_other_learners(events):
    catalogue = dataset_of(**SCHOOL).catalogue
    coverage, activity = Coverage.of_catalogue(catalogue), Activity.from_tables(tables_of(events=events), catalogue, 5)
    soon, late = (remembered(coverage, activity.histories, day * DAY).levels for day in (100, 400))
    assert ((late.values >= 0) & (late.values <= soon.values) & (soon.values <= 1)).all()
    for row, learner in enumerate(activity.learners):
        alone = history_of([event for event in events if event.learner == learner], (), catalogue, 5)
        assert remembered(coverage, alone, 100 * DAY).levels.row(0) == soon.row(row)
