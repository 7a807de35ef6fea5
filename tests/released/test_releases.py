"""What a release stored opens whole in every later one, on both databases.

Each archive holds the school of `tests.schools` as that release left it: built after a concept was renamed, and then
with one more event and a hidden lesson. Beside it are the answers that the release gave. From 0.2.0 on it also has
lectures, exports, accounts, an experiment, an LTI launch and an erased learner, which puts rows in nearly every table.
"""

import json

import pytest
from alembic.script import ScriptDirectory

from studypath import Workspace
from studypath.ingest.lectures.locating import located
from studypath.store.migrate import LATEST_VERSION, alembic_config
from tests.stored import RELEASES, assert_holds, unpack_release, version_of

VERSIONS = sorted(script.revision for script in ScriptDirectory.from_config(alembic_config()).walk_revisions())


@pytest.fixture(params=RELEASES, ids=lambda archive: archive.name)
def stored(request, tmp_path, database_url):
    rows = unpack_release(request.param, tmp_path, database_url)
    with Workspace(tmp_path / "workspace", database_url) as school:
        assert_holds(school, rows)
        yield school, json.loads((tmp_path / "answers.json").read_text())


def test_its_model_gives_the_same_lists_with_reasons(stored):
    school, answers = stored
    for learner, scores in answers["lists"].items():
        items = school.recommend(learner, k=5)
        assert {item.resource: item.score for item in items} == pytest.approx(scores, abs=1e-5)
        assert items[0].reasons[0].cause != "filler"


def test_its_data_and_edits_serve_later_features_and_a_new_build(stored):
    school, answers = stored
    assert "openings" in [concept.name for concept in school.knowledge("ann").concepts]
    assert [step.resource for step in school.path("chess3", "ann").steps] == ["chess2", "chess3"]
    assert school.build().steps == answers["events"]
    assert "history3" not in [item.resource for item in school.recommend("ann", k=100)]


@pytest.mark.parametrize("stored", RELEASES[1:], ids=lambda archive: archive.name, indirect=True)
def test_its_people_and_their_choices_are_still_known(stored, tmp_path):
    school, answers = stored
    store, turn = school._store, school.resume(learner="learner-6").turn
    assert school.accounts.with_password("ann", "a long enough password").learner == "ann"
    assert school.accounts.keys.identify(answers["key"]).role == "service"
    assert [turn.concept, list(turn.resources)] == answers["turn"]
    assert store.own_id("learners", "first-learner") == "learner-1"
    assert store.own_id("resources", "first-chess") == "chess1"
    assert not school.record("erased-eve", "chess2")
    assert not school.rights.choices("learner-4").personalised and school.rights.choices("learner-5").held
    assert school.path(learner="learner-3").steps[0].resource.startswith("biology")
    assert [arm.name for arm in school.experiments.running().arms] == ["old", "new"]
    (lecture,) = (one for one in store.changes(0).resources if one.title == "Queues")
    assert "first out" in located(store, lecture).read_text()
    assert school.backup(tmp_path / "backup.zip").model == 1


@pytest.mark.parametrize("start", VERSIONS[:-1])
def test_every_version_of_the_schema_is_migrated_with_its_rows(tmp_path, database_url, start):
    rows = unpack_release(RELEASES[-1], tmp_path, database_url, start)
    assert version_of(tmp_path / "workspace", database_url) == start
    with Workspace(tmp_path / "workspace", database_url) as school:
        assert_holds(school, rows)
        assert school.record("ann", "chess2", "complete")
        assert [event.resource for event in school._store.activity("ann").events] == ["chess1", "chess2"]
        assert school.recommend("ann")[0].resource == "chess3"
    assert version_of(tmp_path / "workspace", database_url) == LATEST_VERSION
