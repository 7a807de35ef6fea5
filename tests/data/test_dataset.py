from unittest.mock import patch

import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from studypath.data.catalogue import Catalogue
from studypath.data.dataset import Activity, history_of
from studypath.data.histories import event_order
from studypath.data.records import Event, Link, Member, Resource
from studypath.data.rollup import rolled_up
from studypath.data.tables import SCHEMAS, Tables

CATALOGUE = Catalogue().updated(
    [Resource("course", "course"), *(Resource(id, "video") for id in "abc")],
    [Link(id, "part_of", "course") for id in "ab"],
)
LEARNERS = st.sampled_from(["ann", "bob", "cy", "dee"])
TIMES = st.none() | st.sampled_from([1.0, 2.0, 3.0, 50.0])
EVENTS = st.builds(
    Event,
    LEARNERS,
    st.sampled_from(["course", "a", "b", "c", "unknown", None]),
    TIMES,
    st.sampled_from(["view", "watch", "complete", "answer", "rate", "enrol", "unenrol", "search"]),
    st.sampled_from([None, 0.3, 1.0]),
    st.sampled_from([None, 0.5, 4.0, 8.0]),
    st.sampled_from([None, None, "", "sorting", "graphs"]),
)
MEMBERS = st.builds(Member, LEARNERS, st.just("course"))


def assert_same(one, other):
    own, others = (histories.positions[1] for histories in (one, other))
    for left, right in zip(one.steps, other.steps, strict=True):
        np.testing.assert_array_equal(left[own], right[others], strict=True)
    assert (one.lengths.tolist(), one.searches) == (other.lengths.tolist(), other.searches)


@settings(max_examples=60)
@given(st.lists(EVENTS, max_size=25), st.lists(MEMBERS, max_size=3), st.integers(1, 6))
def test_histories_made_a_few_learners_at_a_time_are_each_learners_own(events, members, at_once):
    tables = Tables(
        events=pl.DataFrame([tuple(event) for event in events], SCHEMAS["events"], orient="row"),
        members=pl.DataFrame([tuple(member) for member in members], SCHEMAS["members"], orient="row"),
    )
    whole = Activity.from_tables(tables, CATALOGUE)
    with (
        patch("studypath.data.event_log.EVENTS_AT_ONCE", at_once),
        patch("studypath.data.rollup.STEPS_AT_ONCE", at_once),
    ):
        activity = Activity.from_tables(tables, CATALOGUE)
        rolled = rolled_up(activity.histories, CATALOGUE, CATALOGUE.courses)
    assert_same(activity.histories, whole.histories)
    assert_same(rolled, rolled_up(whole.histories, CATALOGUE, CATALOGUE.courses))
    assert activity.learners == list(dict.fromkeys(row.learner for row in [*members, *events]))
    for row, name in enumerate(activity.learners):
        own = ([one for one in rows if one.learner == name] for rows in (events, members))
        alone = history_of(*own, activity.catalogue, activity.top_rating)
        assert_same(activity.histories.take(np.array([row])), alone)


@given(st.lists(st.tuples(st.integers(0, 3), TIMES), max_size=20))
def test_events_are_ordered_by_learner_then_time_and_an_untimed_one_follows_the_one_before(events):
    keys, latest = [], {}
    for learner, time in events:
        latest[learner] = latest.get(learner, -np.inf) if time is None else time
        keys.append((learner, latest[learner]))
    learner, time = np.array(events, float).reshape(-1, 2).T
    assert event_order(learner.astype(np.int32), time).tolist() == sorted(range(len(keys)), key=keys.__getitem__)
