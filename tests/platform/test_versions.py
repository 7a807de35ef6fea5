import json
import sys

import pytest
from typer.testing import CliRunner

from studypath import StudypathError, Workspace
from studypath.cli import app
from studypath.platform.errors import Conflict, NotFound
from studypath.platform.experiments import Arm
from studypath.platform.jobs import Jobs
from studypath.platform.jobs.rebuild import rebuild, update
from studypath.progress import silent
from tests.platform.work import awaited


def listed(school):
    return [item.resource for item in school.recommend("learner-1")]


def kept(school):
    numbers = [version.number for version in school.models.all()]
    assert sorted(numbers) == sorted(int(folder.name) for folder in (school.folder / "models").iterdir())
    return numbers


def test_a_rollback_reaches_every_process_and_keeps_later_edits(school):
    before = listed(school)
    school.build("popularity")
    with Workspace(school.folder) as other:
        assert listed(other) != before
        assert school.models.rollback().number == 1
        assert listed(other) == before
        school.models.use(2)
        school.hide(before[0])
        school.models.use(1)
        assert before[0] not in listed(other)
    with pytest.raises(Conflict, match="No older"):
        school.models.rollback()
    with pytest.raises(NotFound):
        school.models.use(2**70)


def test_a_damaged_version_is_refused(school):
    school.build("popularity")
    (school.folder / "models" / "1" / "arrays.bin").write_bytes(b"broken")
    with pytest.raises(Conflict, match="damaged"):
        school.models.rollback()
    assert [version.current for version in school.models.all()] == [True, False]


def test_a_version_in_use_or_in_an_experiment_is_never_pruned(school):
    experiment = school.experiments.start("x", [Arm("A"), Arm("B", model=1)])
    for _ in range(4):
        school.build("popularity")
    assert kept(school) == [5, 4, 3, 1]
    school.experiments.stop(experiment.number)
    school.models.use(3)
    school.build("popularity")
    assert kept(school) == [6, 5, 4, 3]


def test_a_rebuild_repeats_the_options_of_the_model_in_use(school):
    school.build("popularity")
    assert rebuild(school._store, silent)["model"] == "popularity"


def test_an_update_is_a_job_too(school):
    school.record("ann", "chess1")
    jobs = Jobs(school._store)
    job = awaited(jobs, jobs.submit("update").number)
    assert (job.state, job.result["new_events"]) == ("done", 1)


@pytest.mark.parametrize("work", [rebuild, update])
def test_the_jobs_use_the_scheduler_that_the_environment_names(school, monkeypatch, work):
    monkeypatch.setenv("STUDYPATH_SCHEDULER", "named")
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(StudypathError, match="Working on a cluster"):
        work(school._store, silent)


def test_the_command_shows_recorded_figures_and_rolls_back(school):
    def models(*arguments):
        return CliRunner().invoke(app, ["models", "-w", str(school.folder), *arguments], catch_exceptions=False).stdout

    (first,) = school.models.all()
    assert f"{first.validation.model.hit_rate.value:.1%}" in models()
    index = school.folder / "models" / "1" / "model.json"
    stored = json.loads(index.read_text())
    stored["manifest"] = {name: stored["manifest"][name] for name in ("format", "revision", "layout", "companions")}
    del stored["seal"]
    index.write_text(json.dumps(stored))
    assert "not recorded" in models()
    school.build("popularity")
    assert "Version 1 is now served" in models("--rollback")
    assert [version["current"] for version in json.loads(models("--use", "2", "--json"))] == [True, False]
