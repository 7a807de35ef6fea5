from collections import Counter
from contextlib import closing
from itertools import count

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from studypath.data.records import Event
from studypath.data.tables import SCHEMAS
from studypath.errors import StudypathError
from studypath.store import Activity, Added, Store
from studypath.store.event_frames import fingerprints
from tests.store.frames import add_events, events_frame, stored_events

VARIED = [
    Event("b", "x", 1_700_000_000.123456, "watch", 0.1 + 0.2),
    Event("a", None, -5.0, "search", query='树, "heap"\n'),
    Event("b", "y", None, "rate", score=1e-300, id="e1"),
    Event("a", "x", 0.0, query=""),
    Event("b", "x"),
]


@pytest.mark.parametrize("write", [add_events, Store.record])
def test_events_come_back_exactly_and_in_order_of_arrival(store, write, monkeypatch):
    monkeypatch.setattr("studypath.store.snapshot.ROWS_PER_READ", 2)
    write(store, VARIED)
    assert stored_events(store) == VARIED
    assert store.snapshot().tables.events.schema == SCHEMAS["events"]
    assert store.activity("b") == Activity([VARIED[0], VARIED[2], VARIED[4]], [])
    assert store.activity("nobody") == Activity([], [])


@pytest.mark.parametrize("write", [add_events, Store.record])
def test_ids_are_opaque(store, write):
    ids = [
        "7",
        "007",
        "7.0",
        "a",
        "A",
        "a ",
        "",
        "\\.",
        "\\N",
        "NULL",
        "%s?",
        "o'k\"",
        "x,\ty\r\n",
        "é",
        "e\u0301",
        "😀",
    ]
    events = [Event(id, id, action=id, id=id) for id in ids]
    write(store, events)
    assert stored_events(store) == events
    assert [store.activity(id).events for id in ids] == [[event] for event in events]


def test_a_file_again_adds_only_its_further_repeats(store):
    view = Event("u", "a")
    assert add_events(store, [view] * 50) == Added(50, 0, 0)
    assert add_events(store, [view] * 50) == Added(0, 0, 50)
    assert add_events(store, [view] * 51) == Added(1, 0, 50)
    assert add_events(store, []) == Added(0, 0, 0)
    assert stored_events(store) == [view] * 51


def test_events_that_differ_in_any_one_field_are_different(store):
    base = Event("u", "a")
    changes = {
        "learner": "v",
        "resource": "b",
        "time": 0.0,
        "action": "save",
        "progress": 0.0,
        "score": 0.0,
        "query": "",
    }
    add_events(store, [base])
    for name, value in changes.items():
        assert add_events(store, [base._replace(**{name: value})]) == Added(1, 0, 0), name


def test_a_long_run_of_duplicates_leaves_no_hole_in_the_snapshot(store, monkeypatch):
    monkeypatch.setattr("studypath.store.snapshot.ROWS_PER_READ", 3)
    events = [Event(f"u{number % 7}", f"r{number}") for number in range(450)]
    add_events(store, events[:440])
    assert add_events(store, events) == Added(10, 0, 440)
    assert stored_events(store) == events


def test_an_id_is_stored_once_however_it_arrives(store):
    first, second = Event("u", "a", id="1"), Event("u", "a", id="2")
    assert add_events(store, [first, Event("v", "other", id="1")]) == Added(1, 0, 1)
    assert store.record([Event("v", "other", id="1"), second, second]) == 1
    assert add_events(store, [second._replace(resource="other")]) == Added(0, 0, 1)
    assert stored_events(store) == [first, second]
    assert [resource.id for resource in store.changes(0).resources] == ["a"]


def test_a_recorded_event_without_an_id_is_always_added_and_lasts(store, tmp_path, database_url):
    view = Event("u", "a")
    add_events(store, [view])
    assert [store.record([view, view]), store.record([view]), store.record([])] == [2, 1, 0]
    store.close()
    with closing(Store(tmp_path / "workspace", database_url)) as reopened:
        assert reopened.activity("u").events == [view] * 4


@pytest.mark.parametrize(
    ("event", "message"),
    [
        (Event(7, "a"), "learner must be text"),
        (Event(None, "a"), "learner must be text"),
        (Event("u", "a", time="2024-01-01"), "time must be a finite number"),
        (Event("u", "a", progress=float("nan")), "progress must be a finite number"),
        (Event("u", "a", time=1e18), "out of range"),
        (Event("u", "\udcff"), "not valid Unicode"),
    ],
)
def test_a_bad_event_refuses_its_whole_batch(store, event, message):
    with pytest.raises(StudypathError, match=message):
        store.record([Event("u", "fine"), event])
    assert stored_events(store) == []


@pytest.mark.parametrize(("event", "message"), [(Event(None, "a"), "learner"), (Event("u", "a", 1e18), "out of range")])
def test_a_bad_event_in_a_chunk_is_not_passed_off_as_a_duplicate(store, event, message):
    with pytest.raises(StudypathError, match=message):
        add_events(store, [event])


def test_fingerprints_never_change():
    """If they did, every stored event would be added again by the next ingest of its file."""
    rows = pl.DataFrame(
        {
            "resource": [1, None],
            "action": [1, 2],
            "microseconds": [1_700_000_000_000_000, None],
            "progress": [0.5, None],
            "score": [None, -2.0],
            "query": [None, "树"],
        }
    )
    assert fingerprints(rows, pl.Series([0, 3])).to_list() == [-7342984932980696287, 2036132435576860034]


some_events = st.builds(
    dict,
    learner=st.sampled_from("uv"),
    resource=st.sampled_from(["a", "b", None]),
    time=st.sampled_from([None, 0.0, 1.5]),
    progress=st.sampled_from([None, 0.0, 0.25]),
    query=st.none() | st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=2),
).map(lambda fields: Event(**fields))


def test_overlapping_files_give_their_union_however_they_are_chunked(store, monkeypatch):
    monkeypatch.setattr("studypath.store.row_numbers.REMEMBERED_IDS", 1)
    trials = count()

    @settings(max_examples=30, suppress_health_check=[HealthCheck.too_slow])
    @given(st.lists(some_events, min_size=1, max_size=4), st.data(), st.integers(1, 6))
    def check(pool, data, chunk_rows):
        # Each trial has its own learners, so that all can share one database.
        trial = next(trials)
        pool = [event._replace(learner=f"{event.learner}{trial}") for event in pool]
        expected = []
        for file in data.draw(st.lists(st.lists(st.sampled_from(pool), max_size=8), min_size=1, max_size=3)):
            stored = Counter(expected)
            fresh = [event for row, event in enumerate(file) if file[:row].count(event) >= stored[event]]
            with store.writing() as writer:
                counts = [writer.add("events", chunk) for chunk in events_frame(file).iter_slices(chunk_rows)]
            assert sum(added.new for added in counts) == len(fresh)
            expected += fresh
        assert [row for row in stored_events(store) if row[0][1:] == str(trial)] == expected

    check()
