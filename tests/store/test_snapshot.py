import polars as pl
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from studypath.data.records import OPTS_OUT, Event, Statement
from tests.store.frames import add, add_events, stored_events

OLD = [Event("ann", "a", 1.0), Event("bob", "a", 2.0), Event("cy", "b", 3.0, "watch", 0.3)]
NEW = [Event("cy", "c", 0.5, "answer", score=0.7), Event("dee", None, 4.0, "search", query="q"), Event("ann", "b")]


def test_the_latest_learners_come_with_and_without_their_new_events(store, monkeypatch):
    monkeypatch.setattr("studypath.store.snapshot.NUMBERS_PER_READ", 2)
    add(store, "members", learner=["bob", "cy"], resource=["course", "course"])
    add_events(store, OLD)
    mark = store.snapshot().last_event
    assert store.latest(mark).now.events.is_empty()
    store.record(NEW[:1])
    add_events(store, NEW[1:])
    before, now, last_event, revision = store.latest(mark)
    assert before.events.rows() == [OLD[0], OLD[2]]
    assert now.events.rows() == [OLD[0], OLD[2], *NEW]
    assert before.members.rows() == now.members.rows() == [("cy", "course", "learner")]
    assert (revision, last_event) == store.snapshot()[1:]
    assert store.latest(last_event).now.events.is_empty()


def test_the_latest_learners_leave_out_those_who_have_opted_out(store):
    store.record(OLD)
    store.add_statements([Statement("bob", OPTS_OUT, "", 0.0)])
    assert store.latest(0).now.events.rows() == stored_events(store) == [OLD[0], OLD[2]]
    assert store.everyone().events.rows() == [row[:-1] for row in OLD]


def test_an_event_lies_above_an_earlier_mark_after_the_last_ones_were_deleted(store):
    store.record(OLD)
    for write in (store.record, lambda events: add_events(store, events)):
        mark = store.snapshot().last_event
        with store.database.transaction(write=True) as connection:
            connection.rows("DELETE FROM events")
        write(NEW[:1])
        latest = store.latest(mark)
        assert (latest.before.events.rows(), latest.now.events.rows()) == ([], NEW[:1])


def test_a_mark_covers_the_events_of_a_server_that_does_not_move_it(store):
    store.record(OLD)
    with store.database.transaction(write=True) as connection:
        connection.rows("UPDATE head SET last_event = 0")
    for mark in store.snapshot().last_event, store.latest(0).last_event:
        assert store.latest(mark).now.events.is_empty()


def test_the_latest_learners_may_only_have_searched(store):
    store.record(NEW[1:2])
    assert store.latest(0).now.events.rows() == NEW[1:2]


def test_a_lean_snapshot_has_the_same_events_without_their_ids(store, monkeypatch):
    monkeypatch.setattr("studypath.store.snapshot.ROWS_PER_READ", 2)
    assert store.snapshot(lean=True).tables.events.is_empty()
    store.record([event._replace(id=str(number)) for number, event in enumerate(OLD + NEW)])
    lean = store.snapshot(lean=True).tables.events
    assert lean.rows() == [event[:-1] for event in OLD + NEW]
    assert pl.String not in lean.dtypes


NUMBERS = st.none() | st.floats(0, 1) | st.floats(-200, 200) | st.floats(allow_nan=False, allow_infinity=False)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(NUMBERS, NUMBERS), min_size=20, max_size=20))
def test_progress_and_scores_come_back_to_the_last_bit(store, values):
    store.record([Event("u", "a", progress=progress, score=score) for progress, score in values])
    assert store.snapshot().tables.events.select("progress", "score").tail(20).rows() == values
