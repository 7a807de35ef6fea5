"""Jobs, in real processes."""

import os
import signal
import time
from contextlib import closing
from pathlib import Path

import pytest

from studypath import StudypathError
from studypath.platform.errors import Conflict, NotFound
from studypath.platform.identity import Identity
from studypath.platform.jobs import Jobs, queue
from studypath.platform.jobs.kinds import KINDS
from studypath.store import Store
from tests.platform.work import HELD, awaited

TESS, THEO = Identity("teacher", "tess", 1), Identity("teacher", "theo", 2)


@pytest.fixture(autouse=True)
def go(monkeypatch, tmp_path):
    """The file that lets held jobs end."""
    monkeypatch.setitem(KINDS, "held", HELD)
    monkeypatch.setattr(queue, "WORKER", "tests.platform.work")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]), prepend=os.pathsep)
    yield tmp_path / "go"
    (tmp_path / "go").touch()


@pytest.fixture
def plain_store(tmp_path):
    with closing(Store(tmp_path / "plain")) as store:
        yield store


def process_of(jobs, job):
    """Waits until the job reports, which it does while it holds the database."""
    while (job := jobs.get(job.number)).progress != 0.5:
        assert job.active, job
        time.sleep(0.02)
    return int(job.stage.split()[1])


def test_a_job_runs_apart_at_low_priority_and_only_for_its_owner_to_see(store, go):
    jobs = Jobs(store)
    job = jobs.submit("held", TESS, until=str(go))
    assert process_of(jobs, job) != os.getpid()
    with pytest.raises(NotFound):
        jobs.cancel(job.number, THEO)
    go.touch()
    done = awaited(jobs, job.number)
    assert (done.state, done.progress, done.error) == ("done", 1, None)
    assert done.result["niceness"] >= min(os.nice(0) + 10, 19)
    assert jobs.all(who=TESS) == jobs.all(who=Identity("admin", "key", key=1), kind="held") == [done]
    assert jobs.all(who=THEO) == jobs.all(kind="build") == []
    with pytest.raises(Conflict, match="already ended"):
        jobs.cancel(job.number, TESS)


def test_two_servers_run_one_lane_in_order_and_errors_are_kept(plain_store, go):
    one, other = Jobs(plain_store), Jobs(plain_store)
    with one._records.lock("build") as turn:
        assert turn.take()
        first, second = (one.submit("held", until=str(go), fault=fault) for fault in ("own", "other"))
        dropped = other.submit("held", until=str(go))
        assert other.submit("held", until=str(go)).number == dropped.number
        assert other.cancel(dropped.number).state == "cancelled"
    one.tend()
    other.tend()
    process_of(one, first)
    other.tend()
    assert [job.state for job in other.active()] == ["running", "queued"]
    go.touch()
    second, first = awaited(other, second.number), one.get(first.number)
    assert first.finished <= second.started
    assert (first.state, first.error) == ("failed", "The table is empty.")
    assert "KeyError" in second.error
    assert "learner-7" not in second.error
    assert plain_store.head().revision == 2, "each ran once"


@pytest.mark.parametrize("state", ["cancelled", "failed"])
def test_a_job_that_is_cancelled_or_dies_changes_nothing(plain_store, go, state):
    jobs = Jobs(plain_store)
    job = jobs.submit("held", until=str(go))
    process = process_of(jobs, job)
    if state == "cancelled":
        jobs.cancel(job.number)
    else:
        os.kill(process, signal.SIGKILL)
    ended = awaited(Jobs(plain_store), job.number)
    assert (ended.state, ended.error) == (state, queue.DIED if state == "failed" else None)
    assert plain_store.head().revision == 0


def test_a_process_that_cannot_start_fails_its_job(plain_store, monkeypatch):
    monkeypatch.setattr(queue, "WORKER", "studypath.missing")
    jobs = Jobs(plain_store)
    assert awaited(jobs, jobs.submit("build").number).error == queue.NEVER_STARTED
    with pytest.raises(StudypathError, match="kind of job"):
        jobs.submit("dance")
