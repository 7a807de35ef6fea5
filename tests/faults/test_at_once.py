"""Two builds at once, and an ingest during a build."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from studypath.platform.jobs import Jobs
from studypath.platform.jobs.records import Records
from studypath.store.turns import Turn
from tests.faults.killing import Place
from tests.schools import ids

SECONDS = 120


@pytest.fixture
def elsewhere(served, tmp_path):
    """With PostgreSQL, another machine: it shares the database and the models, and no lock file."""
    if not served.url:
        return served
    (folder := tmp_path / "elsewhere").mkdir()
    (folder / "models").symlink_to(served.folder / "models")
    return Place(folder, served.url)


def test_a_second_build_waits_while_the_last_model_serves(served, elsewhere):
    stages, heard, second = [], threading.Event(), []

    def follow_second(stage, done):
        stages.append(stage)
        heard.set()

    def follow_first(stage, done):
        if stage == "Saving the model":
            second.append(pool.submit(other.build, "popularity", progress=follow_second))
            assert heard.wait(SECONDS)
            assert stages == ["Waiting for another build to end"]
            assert ids(other.recommend("learner-0")) == lists

    with ThreadPoolExecutor(1) as pool, served.open() as school, elsewhere.open() as other:
        lists = ids(school.recommend("learner-0"))
        assert school.build("transitions", progress=follow_first).version == 2
        assert second[0].result(SECONDS).version == 3
        assert school._live.current().head.model == other._live.current().head.model == 3


def test_a_turn_is_one_process_s_at_a_time(served, elsewhere):
    with served.open() as school, elsewhere.open() as other:

        def is_free(name):
            with Turn(other._store.database, other.folder, name) as turn:
                return turn.take()

        with Turn(school._store.database, school.folder, "build.lock") as turn:
            assert turn.take()
            assert (is_free("build.lock"), is_free("jobs/build.lock")) == (False, True)
        assert is_free("build.lock")


def test_another_machine_does_not_take_a_running_job_for_dead(served, elsewhere):
    with served.open() as school, elsewhere.open() as other:
        records, theirs = Records(school._store), Jobs(other._store)
        with records.lock("build") as turn:
            assert turn.take()
            number = Jobs(school._store).submit("build").number
            assert records.start(number)
            theirs.tend()
            assert theirs.get(number).state == "running"
        theirs.tend()
        assert theirs.get(number).state == "failed"


@pytest.mark.parametrize("moment", [0.01, 0.98], ids=["after it has read the data", "before it saves"])
def test_what_is_ingested_during_a_build_is_served_by_both_models(served, elsewhere, moment):
    ingested = []

    def assert_current(school):
        listed = ids(school.recommend("learner-0", k=100))
        assert "chess6" in listed and "french5" not in listed
        assert len(school._store.activity("learner-39").events) > 0

    def follow(stage, done):
        if done >= moment and not ingested:
            ingested.append(other.ingest(served.folder.parent / "next"))
            other.hide("french5")
            assert_current(other)
            assert other._live.current().head.model == 1

    with served.open() as school, elsewhere.open() as other:
        report = school.build(progress=follow)
        assert ingested and (report.version, report.resources) == (2, 48)
        assert_current(school)
        assert_current(other)
        assert "endgames" in [concept for step in school.path("endgames").steps for concept in step.concepts]
        assert school.build("popularity").resources == 49


def test_a_build_outwaits_an_ingest_that_outlasts_the_usual_wait(served, elsewhere, monkeypatch):
    monkeypatch.setattr("studypath.store.database.LOCK_TIMEOUT_SECONDS", 0.05)
    waits = []

    def follow(stage, done):
        if stage == "Waiting for another writer to end":
            waits.append(stage)
            if len(waits) == 3:
                ingest.close()

    with served.open() as school, elsewhere.open() as other, ExitStack() as ingest:
        ingest.enter_context(other._store.writing())
        assert school.build("popularity", progress=follow).version == 2
    assert len(waits) == 3
