import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from studypath.measure import splits
from studypath.measure.splits import by_time, can_split_by_time, leave_last_out
from tests.measure.frames import pairs_of, tables_of

COURSES = {
    "resources": [("C", "course"), ("D", "course"), ("c1", "video"), ("c2", "video"), ("d1", "video")],
    "links": [("c1", "part_of", "C"), ("c2", "part_of", "C"), ("d1", "part_of", "D")],
}
learners, resources = st.sampled_from("uvw"), st.sampled_from("abcde")
logs = st.lists(st.tuples(learners, resources, st.integers(0, 5)), max_size=25)


def pairs(frame):
    return frame.select("learner", "resource").rows()


@given(logs, st.floats(0.01, 0.99))
def test_a_time_split_divides_all_events_at_one_moment(log, share):
    assume(len({time for *_, time in log}) > 1)
    split = by_time(tables_of(events=log), share)
    assert pairs(split.training.events) == [event[:2] for event in log if event[2] < split.cut] != []
    assert pairs(split.held_out) == sorted({event[:2] for event in log if event[2] >= split.cut}) != []


@given(logs)
def test_leave_last_out_ends_each_history_before_its_last_new_resource(log):
    split = leave_last_out(tables_of(events=log))
    for learner in {event[0] for event in log}:
        history = [resource for who, resource, _ in sorted(log, key=lambda event: event[2]) if who == learner]
        last = list(dict.fromkeys(history))[-1]
        kept = split.training.events.filter(learner=learner).sort("time", maintain_order=True)
        assert pairs(split.held_out.filter(learner=learner)) == [(learner, last)]
        assert kept["resource"].to_list() == history[: history.index(last)]
    assert len(split.held_out) == len({event[0] for event in log})


@given(logs, st.lists(st.tuples(learners, resources)), st.lists(st.tuples(learners, resources), unique=True))
def test_no_given_answer_is_in_training(log, test, members):
    split = splits.given(tables_of(events=log, members=members), pairs_of(test))
    assert pairs(split.held_out) == sorted(set(test))
    assert set(test).isdisjoint(pairs(split.training.events) + pairs(split.training.members))


def test_events_that_tie_at_the_cut_are_all_held_out():
    split = by_time(tables_of(events=zip("uuuvw", "abcde", [1, 2, 3, 3, 3], strict=True)), 0.2)
    assert (split.cut, len(split.training.events), len(split.held_out)) == (3, 2, 3)


def test_an_event_without_a_time_is_on_neither_side_of_a_time_split():
    split = by_time(tables_of(events=[("u", "a", 1), ("u", "b"), ("u", "c", 2)]))
    assert (pairs(split.training.events), pairs(split.held_out)) == ([("u", "a")], [("u", "c")])


def test_an_event_without_a_time_follows_the_one_before_it_in_leave_last_out():
    split = leave_last_out(tables_of(events=[("u", "a", 9), ("u", "b"), ("u", "c", 2)]))
    assert pairs(split.held_out) == [("u", "b")]


@pytest.mark.parametrize(
    ("times", "expected"), [([1, 2, None], True), ([1, 2, None, None, None], False), ([1, 1], False), ([], False)]
)
def test_the_time_split_is_for_logs_whose_events_mostly_have_times(times, expected):
    assert can_split_by_time(tables_of(events=[("u", "a", time) for time in times])) is expected


def test_a_time_split_keeps_only_memberships_that_training_events_bear_out():
    members = [("u", "C"), ("u", "D"), ("teacher", "D", "teacher")]
    split = by_time(tables_of(**COURSES, members=members, events=[("u", "c1", 1), ("u", "D", 2)]))
    assert pairs(split.training.members) == [("u", "C"), ("teacher", "D")]


def test_the_membership_of_a_held_out_course_goes_with_it():
    members = [("u", "C"), ("u", "D"), ("v", "D"), ("w", "C"), ("w", "D")]
    events = [("u", "c1"), ("u", "D"), ("v", "d1")]
    split = leave_last_out(tables_of(**COURSES, members=members, events=events))
    assert pairs(split.held_out) == [("u", "D"), ("v", "d1"), ("w", "D")]
    assert pairs(split.training.members) == [("u", "C"), ("v", "D"), ("w", "C")]


def test_a_course_is_not_new_once_a_part_of_it_is_used():
    tables = tables_of(**COURSES, events=[("u", "d1"), ("u", "c1"), ("u", "c2"), ("u", "C")])
    assert pairs(leave_last_out(tables).held_out) == [("u", "c2")]
    for split in (leave_last_out(tables, among={"C", "D"}), splits.given(tables, pairs_of([("u", "C")]))):
        assert (pairs(split.held_out), pairs(split.training.events)) == ([("u", "C")], [("u", "d1")])


def test_a_resource_that_only_test_events_name_leaves_the_catalogue():
    listed = [("a", "video"), ("late",), {"id": "hidden", "visible": False}, ("titled", "resource", "Title")]
    split = by_time(tables_of(resources=listed, events=[("u", "a", 1), ("u", "late", 2)]))
    assert split.training.resources["id"].to_list() == ["a", "hidden", "titled"]


def test_staff_and_dislikes_are_marked():
    late = [("t", "a", 2), ("u", "b", 2, "dismiss"), ("u", "c", 2, "rate", None, 1), ("u", "d", 2, "rate", None, 5)]
    split = by_time(tables_of(events=[("u", "a", 1), *late], members=[("t", "a", "teacher")]))
    assert split.held_out["reason"].to_list() == ["staff", "disliked", "disliked", None]
