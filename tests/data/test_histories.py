from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from studypath.data.catalogue import Catalogue
from studypath.data.dataset import Activity, history_of
from studypath.data.feedback import top_rating
from studypath.data.histories import RECENT, Recency
from studypath.data.records import Event, Member
from tests.schools import dataset_of, histories_of, tables_of, taking, videos

CATALOGUE = Catalogue().updated(videos(4))
LEARNERS, RESOURCES = st.sampled_from("abc"), st.sampled_from(CATALOGUE.ids)
TIMES = st.sampled_from([None, 0.0, 1.0, 2.0, 7200.0])
QUERIES = st.sampled_from(["sql", "art"])
EVENTS = st.lists(
    st.builds(
        Event,
        LEARNERS,
        RESOURCES,
        TIMES,
        st.sampled_from(["view", "watch", "enrol", "unenrol", "complete", "rate", "dislike"]),
        st.sampled_from([None, 0.0, 0.5, 1.0]),
        st.sampled_from([None, 1.0, 5.0]),
    )
    | st.builds(lambda who, time, words: Event(who, None, time, "search", query=words), LEARNERS, TIMES, QUERIES),
    max_size=25,
)


def steps_of(histories, row=0):
    return histories.steps._make(column[histories.begin[row] : histories.end[row]] for column in histories.steps)


def history(*events):
    return history_of(events, [], CATALOGUE, 5.0)


@settings(max_examples=60)
@given(st.lists(st.builds(Event, LEARNERS, RESOURCES, TIMES, progress=st.none()), max_size=20))
def test_steps_follow_time_then_arrival_and_an_untimed_event_follows_the_one_before(events):
    activity = Activity.from_tables(tables_of(events=events), CATALOGUE)
    for row, learner in enumerate(activity.learners):
        timed, time = [], -np.inf
        for event in (event for event in events if event.learner == learner):
            time = time if event.time is None else event.time
            timed.append((time, CATALOGUE.index[event.resource]))
        expected = [resource for resource, _ in groupby(pair[1] for pair in sorted(timed, key=lambda pair: pair[0]))]
        steps = steps_of(activity.histories, row)
        assert steps.resource.tolist() == expected
        assert steps.first.tolist() == [resource not in expected[:place] for place, resource in enumerate(expected)]


@settings(max_examples=60)
@given(EVENTS, st.lists(st.builds(Member, LEARNERS, RESOURCES), max_size=3))
def test_one_learners_history_equals_their_row_of_everyones(events, members):
    activity = Activity.from_tables(tables_of(events=events, members=members), CATALOGUE, 5.0)
    for row, learner in enumerate(activity.learners):
        own = ([one for one in records if one.learner == learner] for records in (events, members))
        single = history_of(*own, CATALOGUE, 5.0)
        for alone, together in zip(steps_of(single), steps_of(activity.histories, row), strict=True):
            assert_array_equal(alone, together)
        assert single.searches.get(0) == activity.histories.searches.get(row)
        assert single.weights(RECENT).row(0) == activity.histories.weights(RECENT).row(row)


@settings(max_examples=40)
@given(st.lists(RESOURCES, max_size=15))
def test_weights_fall_over_the_latest_distinct_resources(route):
    latest = dict(zip(dict.fromkeys(reversed(route)), [4, 2, 1], strict=False))
    expected = {CATALOGUE.index[name]: lag / sum(latest.values()) for name, lag in latest.items()}
    weights = histories_of(CATALOGUE, route).weights(Recency(np.array([4.0, 2, 1])))
    assert weights.row(0) == pytest.approx(expected)


def test_a_step_long_before_the_latest_counts_less():
    soon, late = (history(Event("a", "v0", 0), Event("a", "v1", gap)).weights(RECENT).row(0) for gap in (60, 1e7))
    assert late[0] < soon[0] < soon[1]


def test_a_step_knows_the_furthest_progress_so_far_and_nothing_later():
    events = [Event("a", name, progress=done) for name, done in (("v0", 0.5), ("v1", 0), ("v0", 0.25), ("v0", 0.75))]
    assert steps_of(history(*events[:3])).progress.tolist() == [0.5, 0, 0.5]
    assert steps_of(history(*events)).progress.tolist() == [0.5, 0, 0.75]


def test_an_opinion_outranks_actions_until_the_next_opinion():
    low, high = (Event("a", "v0", action="rate", score=score) for score in (1, 5))
    complete = Event("a", "v0", action="complete")
    assert history(complete, low).steps.strength[-1] == history(low, complete).steps.strength[-1] < 0
    assert history(low, complete, high).steps.strength[-1] > 0


@pytest.mark.parametrize(
    ("ratings", "top"), [([], 5), ([np.nan], 5), ([0, 1], 1), ([2, 4], 5), ([7], 10), ([55], 100), ([250], 250)]
)
def test_the_rating_scale_is_the_smallest_usual_one_that_fits(ratings, top):
    assert top_rating(np.array(ratings, float)) == top


@pytest.mark.parametrize("time", [9.0, None])
def test_a_search_lasts_for_a_few_further_events(time):
    before, search = taking(*["v0", "v1"] * 3, time=1.0), Event("ann", None, time, "search", query="sql")
    assert history(*before, search, *taking("v2", time=10.0)).searches == {0: "sql"}
    assert history(*before, search, *taking(*["v2", "v3"] * 3, time=10.0)).searches == {}


def test_staff_are_not_learned_from_unless_they_study_too():
    members = [Member("teacher", "v0", "teacher"), Member("both", "v0", "teacher"), Member("both", "v1")]
    dataset = dataset_of(resources=videos(4), members=members, events=taking("v3", learner="teacher"))
    assert len(dataset.histories) == 1
    assert steps_of(dataset.histories).resource.tolist() == [0, 1]
