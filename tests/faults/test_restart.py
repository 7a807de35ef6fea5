"""PostgreSQL crashes or is restarted. SQLite has no server: its crash is a killed process."""

import time

import pytest

from studypath import StudypathError
from studypath.store.turns import Turn
from tests.postgres import running_server
from tests.schools import ids
from tests.stored import rows_of
from tests.web.school import Web


@pytest.fixture(scope="module")
def server():
    with running_server() as server:
        yield server


@pytest.fixture
def database_url(server):
    with server.database() as url:
        yield url


def restart_once(server, when):
    """A callback for progress."""
    waiting = [True]

    def follow(stage, done):
        if when(stage) and waiting:
            waiting.clear()
            server.stop()
            server.start()

    follow.waiting = waiting
    return follow


@pytest.mark.parametrize("mode", ["immediate", "fast"])
def test_a_server_answers_503_meanwhile_and_then_goes_on_with_every_event(server, served, mode):
    with served.open() as school:
        client = Web(school).client("service")

        def ask():
            return client.get("/api/v1/recommendations", params={"learner": "ann"})

        assert school.record("ann", "chess1", id="1")
        before = ask().json()
        server.stop(mode)
        try:
            assert (ask().status_code, client.get("/api/v1/health").status_code) == (503, 503)
            with pytest.raises(StudypathError, match=r"on PostgreSQL .* cannot be reached"):
                school.record("ann", "chess2", id="2")
        finally:
            server.start()
        assert ask().json() == before
        assert school.record("ann", "chess2", id="2")
        assert [event.id for event in school._store.activity("ann").events] == ["1", "2"]


def test_a_build_outlasts_a_restart(server, served):
    with served.open() as school:
        follow = restart_once(server, lambda stage: stage == "Saving the model")
        assert school.build("transitions", progress=follow).version == school._store.head().model == 2
        assert not follow.waiting


def test_an_ingest_that_meets_a_restart_stores_nothing_and_can_be_run_again(server, served):
    with served.open() as school:
        before, lists = rows_of(school), ids(school.recommend("learner-0"))
        follow = restart_once(server, lambda stage: "events" in stage)
        with pytest.raises(StudypathError, match="on PostgreSQL"):
            school.ingest(served.folder.parent / "next", progress=follow)
        assert (rows_of(school), ids(school.recommend("learner-0"))) == (before, lists)
        assert school.ingest(served.folder.parent / "next").accepted


def test_a_lock_is_taken_again(server, store, tmp_path):
    def held():
        with store.database.connection() as connection:
            return connection.value("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'")

    with Turn(store.database, store.folder, "build.lock") as turn:
        assert turn.take() and held()
        server.stop()
        server.start()
        deadline = time.monotonic() + 60
        while not held() and time.monotonic() < deadline:
            time.sleep(0.05)
        with Turn(store.database, tmp_path / "elsewhere", "build.lock") as other:
            assert not other.take()
