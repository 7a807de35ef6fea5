import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studypath.data.catalogue import Catalogue
from studypath.data.dataset import Activity
from studypath.data.records import Event, Link, Resource
from studypath.data.rollup import rolled_up
from tests.schools import tables_of

MINUTES = {"first": {"a": 10, "b": 30, "shared": 60}, "second": {"shared": 60, "clip": 20}}
CATALOGUE = Catalogue().updated(
    [
        *(Resource(course, "course") for course in MINUTES),
        Resource("unit", "module", duration=999),
        *(Resource(name, "video", duration=minutes) for name, minutes in MINUTES["first"].items()),
        Resource("clip", "video", duration=500, start=100, end=120),
        Resource("draft", "video", duration=50, visible=False),
        Resource("loose", "video"),
    ],
    [
        Link(part, "part_of", whole)
        for whole, parts in {"first": "unit shared draft", "unit": "a b", "second": "shared clip"}.items()
        for part in parts.split()
    ],
)


@settings(max_examples=60)
@given(
    st.lists(
        st.builds(
            Event,
            st.sampled_from("xyz"),
            st.sampled_from(["a", "b", "shared", "clip", "loose"]),
            progress=st.sampled_from([0.0, 0.25, 0.5, 1.0]),
        ),
        max_size=15,
    )
)
def test_a_courses_progress_is_the_share_of_its_visible_study_time_that_is_done(events):
    activity = Activity.from_tables(tables_of(events=events), CATALOGUE)
    rolled = rolled_up(activity.histories, CATALOGUE, CATALOGUE.courses)
    for row, learner in enumerate(activity.learners):
        furthest = {e.resource: e.progress for e in sorted(events, key=lambda e: e.progress) if e.learner == learner}
        expected = {
            course: sum(minutes * furthest.get(part, 0) for part, minutes in parts.items()) / sum(parts.values())
            for course, parts in MINUTES.items()
            if parts.keys() & furthest
        }
        steps = np.arange(rolled.begin[row], rolled.end[row])
        found = {CATALOGUE.ids[rolled.steps.resource[step]]: rolled.steps.progress[step] for step in steps}
        assert found == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("actions", "liked"),
    [
        ({"a": "dismiss"}, False),
        ({"a": "complete", "b": "dismiss"}, True),
        ({"a": "dismiss", "b": "complete"}, True),
        ({"first": "dislike", "a": "complete"}, False),
    ],
)
def test_a_course_is_liked_for_any_liked_part_unless_the_learner_says_otherwise(actions, liked):
    events = [Event("x", resource, action=action) for resource, action in actions.items()]
    histories = Activity.from_tables(tables_of(events=events), CATALOGUE).histories
    assert (rolled_up(histories, CATALOGUE, CATALOGUE.courses).steps.strength[-1] > 0) == liked
