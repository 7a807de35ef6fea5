import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import pytest

from studypath.data.records import Event
from studypath.errors import StudypathError, Unavailable
from studypath.store import Store, inbox
from tests.store.frames import add_events, events_frame, stored_events

OLD, INGESTED = Event("ann", "a", 1.0), Event("ann", "b", 2.0, id="ingested")
LIVE = [Event("ann", "c", 3.0, "watch", 0.5, id="live"), Event("new", None, 4.0, "search", query="图\n")]

DYING_RECORDER = """
import os, sys
from studypath.data.records import Event
from studypath.store import Store, inbox

inbox.PATIENCE_SECONDS = 0
print(Store(sys.argv[1], sys.argv[2]).record([Event("ann", "c")]), flush=True)
os._exit(9)
"""


@pytest.fixture(autouse=True)
def hasty(monkeypatch):
    monkeypatch.setattr(inbox, "PATIENCE_SECONDS", 0.01)


@pytest.fixture
def without_mover(monkeypatch):
    monkeypatch.setattr(inbox.Inbox, "_start_mover", lambda self: None)


def in_table(store):
    """Unlike a snapshot, it moves nothing."""
    with store.database.connection() as connection:
        return connection.value("SELECT count(*) FROM events")


def soon_in_table(store):
    for _ in range(2000):
        if in_table(store):
            break
        time.sleep(0.01)
    return in_table(store)


def test_events_are_accepted_and_seen_during_an_ingest_and_stored_by_its_end(store, without_mover):
    store.record([OLD])
    mark = store.snapshot().last_event
    with store.writing() as writer:
        writer.add("events", events_frame([INGESTED]))
        assert store.record(LIVE) == 2
        assert store.record([LIVE[0], INGESTED]) == 1
        assert store.activity("ann").events == [OLD, LIVE[0], INGESTED]
        assert store.activity("new").events == LIVE[1:]
        assert stored_events(store) == [OLD]
    assert in_table(store) == 4
    assert store.latest(mark).now.events.rows() == [OLD, INGESTED, *LIVE]
    assert store.activity("ann").events == [OLD, INGESTED, LIVE[0]]


def test_they_are_stored_without_a_further_call_when_the_ingest_fails(store):
    with pytest.raises(ZeroDivisionError), store.writing() as writer:
        writer.add("events", events_frame([INGESTED]))
        store.record(LIVE)
        raise ZeroDivisionError
    assert soon_in_table(store) == 2
    assert stored_events(store) == LIVE


def test_they_outlive_the_process_that_accepted_them(store, database_url):
    with store.database.transaction(write=True):
        command = [sys.executable, "-c", DYING_RECORDER, store.folder, database_url or ""]
        assert subprocess.run(command, capture_output=True, text=True).stdout == "1\n"
    assert in_table(store) == 0
    with closing(Store(store.folder, database_url)):
        assert in_table(store) == 1


def test_a_server_that_starts_during_the_ingest_stores_them_when_it_is_killed(store, database_url, monkeypatch):
    monkeypatch.setattr(store._inbox, "_start_mover", lambda: None)
    with store.database.transaction(write=True):
        store.record(LIVE)
        server = Store(store.folder, database_url)
    with closing(server):
        assert soon_in_table(store) == 2


def test_a_damaged_inbox_is_a_fault_of_the_database(tmp_path):
    (tmp_path / "inbox").mkdir()
    (tmp_path / "inbox" / "studypath.db").write_bytes(b"lost" * 100)
    with closing(Store(tmp_path)) as store, pytest.raises(StudypathError, match=r"inbox.* is damaged") as raised:
        store.record([OLD])
    # A server then answers 503, so that the caller keeps its events and tries again.
    assert isinstance(raised.value, Unavailable)


def test_a_fault_between_storing_them_and_emptying_the_inbox_doubles_none(store, without_mover, monkeypatch):
    @contextmanager
    def failing(self):
        raise StudypathError("The disk is full.")
        yield

    for count in (1, 2):
        with store.database.transaction(write=True):
            store.record([OLD])
        with monkeypatch.context() as patch:
            patch.setattr(inbox.Inbox, "_writing", failing)
            store.settle()
            assert store.activity("ann").events == stored_events(store) == [OLD] * count
        assert stored_events(store) == [OLD] * count


def test_a_waiting_event_is_found_under_any_id_of_its_learner(store):
    add_events(store, [OLD])
    with store.writing() as writer:
        writer.add_aliases("learners", [("ann", "anna")])
        writer.add_aliases("resources", [("a", "first")])
    with store.writing():
        store.record([Event("anna", "first")])
        assert store.activity("ann").events == [OLD, Event("ann", "a")]
        assert len(store.activity("anna").events) == 2


@pytest.mark.parametrize("bad", [Event("ann", "a", time=1e99), Event("ann", "\ud800")])
def test_an_event_that_cannot_be_stored_is_refused_and_blocks_no_other(store, database_url, bad, monkeypatch):
    monkeypatch.setattr("studypath.store.database.LOCK_TIMEOUT_SECONDS", 0.05)
    with closing(Store(store.folder, database_url)) as server, store.writing():
        with pytest.raises(StudypathError):
            server.record([OLD, bad])
        server.record(LIVE)
    assert stored_events(store) == LIVE


@pytest.mark.parametrize("at_once", [1, 2])
def test_the_inbox_keeps_no_byte_of_what_has_left_it(tmp_path, without_mover, monkeypatch, at_once):
    monkeypatch.setattr(inbox, "MOVED_AT_ONCE", at_once)
    with closing(Store(tmp_path)) as store:
        with store.writing():
            store.record([Event("zed-the-learner", "a")])
            assert any(b"zed-the-learner" in file.read_bytes() for file in (tmp_path / "inbox").iterdir())
        assert not any(b"zed-the-learner" in file.read_bytes() for file in (tmp_path / "inbox").iterdir())


def test_rows_that_a_backup_brought_into_the_main_file_are_stored(tmp_path):
    with closing(Store(tmp_path)) as store, store.database.transaction(write=True) as connection:
        connection.rows("INSERT INTO inbox VALUES (1, 'ann', NULL, ?)", ('["ann", "a", 1.0]',))
    with closing(Store(tmp_path)) as store:
        assert stored_events(store) == [OLD]


def test_servers_that_record_while_ingests_come_and_go_store_each_event_once_and_in_order(
    store, database_url, monkeypatch
):
    monkeypatch.setattr(inbox, "MOVED_AT_ONCE", 3)
    resources = [f"r{number}" for number in range(25)]

    def serve(learner):
        with closing(Store(store.folder, database_url)) as server:
            for count, resource in enumerate(resources, 1):
                assert server.record([Event(learner, resource)]) == 1
                assert [event.resource for event in server.activity(learner).events] == resources[:count]

    with ThreadPoolExecutor(3) as pool:
        jobs = [pool.submit(serve, learner) for learner in "abc"]
        while not all(job.done() for job in jobs):
            with suppress(ZeroDivisionError), store.writing():
                time.sleep(0.04)
                raise ZeroDivisionError
            time.sleep(0.03)
    assert [job.result() for job in jobs] == [None] * 3
    stored = stored_events(store)
    assert [[row[1] for row in stored if row[0] == learner] for learner in "abc"] == [resources] * 3
