import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from studypath.data.records import Event
from studypath.errors import StudypathError
from studypath.store import Head, Store, snapshot
from tests.store.frames import add, events_frame, frame, stored_events

KEPT = Event("u", "a")

STALLED_WRITER = """
import sys
import polars as pl
from studypath.data.tables import SCHEMAS
from studypath.store import Store, sqlite

sqlite._BULK_CACHE_KIB = 64  # so that uncommitted pages reach the disk
events = pl.DataFrame({"learner": "u", "resource": "b", "repeat": range(20_000)})
events = pl.concat([pl.DataFrame(schema=SCHEMAS["events"]), events], how="diagonal")
with Store(sys.argv[1], sys.argv[2]).writing() as writer:
    print(writer.add("events", events).new, flush=True)
    sys.stdin.read()
"""


def assert_unchanged(store):
    assert store.head() == Head(1, None)
    assert stored_events(store) == store.activity("u").events == [KEPT]
    assert [resource.id for resource in store.changes(0).resources] == ["a"]


@pytest.mark.parametrize("interruption", [ValueError, KeyboardInterrupt])
def test_an_interrupted_ingest_changes_nothing(store, interruption):
    store.record([KEPT])
    with pytest.raises(interruption), store.writing() as writer:
        writer.add("resources", frame("resources", id=["b"], kind=["video"]))
        writer.add("events", events_frame([Event("u", "b")]))
        raise interruption
    assert_unchanged(store)
    assert store.record([KEPT]) == 1


def test_a_writer_blocks_no_reader_and_leaves_nothing_when_killed(store, tmp_path, database_url):
    store.record([KEPT])
    command = [sys.executable, "-c", STALLED_WRITER, tmp_path / "workspace", database_url or ""]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as writer:
        try:
            assert writer.stdout.readline() == "20000\n"
            assert_unchanged(store)
            with closing(Store(tmp_path / "workspace", database_url)) as latecomer:
                assert_unchanged(latecomer)
        finally:
            store.close()
            writer.kill()
    with closing(Store(tmp_path / "workspace", database_url)) as reopened:
        assert_unchanged(reopened)
        assert reopened.record([KEPT]) == 1


def test_a_second_writer_gives_up_with_a_clear_message(store, tmp_path, database_url, monkeypatch):
    monkeypatch.setattr("studypath.store.database.LOCK_TIMEOUT_SECONDS", 0.05)
    with closing(Store(tmp_path / "workspace", database_url)) as impatient:
        with store.writing(), pytest.raises(StudypathError, match="locked by another writer"):
            add(impatient, "resources", id=["a"])
        assert add(impatient, "resources", id=["a"]).new == 1


def test_a_snapshot_ignores_what_is_written_while_it_reads(store, monkeypatch):
    store.record([KEPT])
    read_events = snapshot.read_events

    def write_then_read(*arguments):
        store.record([Event("newcomer", "new")])
        return read_events(*arguments)

    monkeypatch.setattr(snapshot, "read_events", write_then_read)
    tables, revision, _ = store.snapshot()
    assert (tables.events.rows(), revision) == ([KEPT], 1)
    assert store.head().revision == 2


def test_a_follower_of_concurrent_writers_misses_no_change(store):
    ids = [f"r{number}" for number in range(60)]
    add(store, "resources", id=ids)

    def work(id):
        store.edit_resource(id, visible=False)
        return store.record([Event("u", id), Event("u", id, id="contested")])

    revision, hidden = store.head().revision, []
    with ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(work, id) for id in ids]
        finished = False
        while not finished:
            finished = all(job.done() for job in jobs)
            changes = store.changes(revision)
            revision = changes.revision
            hidden += [resource.id for resource in changes.resources]
    assert sorted(hidden) == sorted(ids)
    assert sum(job.result() for job in jobs) == len(store.activity("u").events) == len(ids) + 1
