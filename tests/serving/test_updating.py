import time

import numpy as np
import pytest
from numpy.testing import assert_allclose

from studypath import StudypathError, Workspace
from studypath.data.dataset import Dataset
from studypath.data.records import Event, Link, Resource
from studypath.engine.training import train
from studypath.serving import updating
from studypath.store import model_folder
from studypath.store.store import Latest
from tests.schools import CATALOGUE, ids, tables_of, taking, walks, write_tables


def fashion(count, *resources):
    return [
        event._replace(time=1.8e9 + 600 * place)
        for learner in range(count)
        for place, event in enumerate(taking(*resources, learner=f"late-{learner}", action="watch"))
    ]


@pytest.fixture
def built(tmp_path):
    with Workspace(tmp_path / "school") as school:
        school.ingest(write_tables(tmp_path / "tables", **CATALOGUE, events=walks()))
        school.build("linear")
        yield school


def test_an_update_learns_a_route_to_a_resource_that_the_build_never_saw(built, tmp_path):
    route = fashion(40, "chess5", "poetry")
    built.ingest(write_tables(tmp_path / "day", resources=[Resource("poetry", "video")], events=route))
    assert ids(built.recommend(history=["chess5"], k=3)).count("poetry") == 0
    report = built.update()
    assert (report.version, report.new_events, report.why_built, report.learners) == (2, 80, None, 340)
    assert "poetry" in ids(built.recommend(history=["chess5"], k=2))
    again = built.update()
    assert (again.version, again.new_events) == (2, 0)


def test_an_update_keeps_the_graph_and_follows_later_links(tmp_path):
    with Workspace(tmp_path / "school") as school:
        school.ingest(write_tables(tmp_path / "tables", **CATALOGUE, events=walks(60)))
        assert school.update().why_built == "there was no model yet"
        path = school.path("idea of chess").to_dict()
        for version in (2, 3):
            school.record(f"new-{version}", "algebra1")
            assert school.update().version == version
            assert school.path("idea of chess").to_dict() == path
        school.ingest(write_tables(tmp_path / "more", links=[Link("french1", "teaches", "accents")]))
        assert school.update().why_built is None
        assert ids(school.path("accents").steps) == ["french1"]


def test_much_new_activity_leads_to_a_build_with_the_same_options(built, tmp_path):
    built.ingest(write_tables(tmp_path / "day", events=fashion(400, "chess5", "french1")))
    report = built.update()
    assert "grown" in report.why_built
    assert (report.model, report.new_events) == ("linear", None)


def test_an_old_build_is_replaced_however_lately_it_was_updated(built, monkeypatch):
    built.record("ann", "chess1")
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 6 * 86_400)
    assert built.update().why_built is None
    monkeypatch.setattr(time, "time", lambda: now + 8 * 86_400)
    assert "7 days" in built.update().why_built


def test_a_damaged_model_is_built_again(built):
    (built.folder / "models" / "1" / "arrays.bin").write_bytes(b"")
    assert "damaged" in built.update().why_built


def test_decay_that_leaves_no_trace_on_the_file_is_not_carried_into_a_new_version(built, monkeypatch):
    monkeypatch.setattr(model_folder, "stamp_of", lambda _: [0])
    monkeypatch.setattr(model_folder, "_checksum", lambda _: 0)
    arrays = built._store.versions.folder(built.build("linear").version) / model_folder.ARRAYS_FILE
    content = bytearray(arrays.read_bytes())
    content[20] ^= 1
    arrays.write_bytes(content)
    built.record("ann", "chess1")
    assert "damaged" in built.update().why_built


def test_a_rollback_during_an_update_stays(built):
    built.build("popularity")
    built.record("ann", "chess1")
    with pytest.raises(StudypathError, match="Model 1 was put in use"):
        built.update(progress=lambda step, _: step == "Updating the scorers" and built.models.rollback())
    assert [(one.number, one.current) for one in built.models.all()] == [(2, False), (1, True)]
    assert built.update().model == "linear"


def test_an_update_keeps_what_learners_dislike():
    events = [*walks(20), *(Event(f"critic-{n}", "history5", action="dislike") for n in range(30))]
    before, now = (tables_of(**CATALOGUE, events=own) for own in (events, events + taking("chess1")))
    stale, whole = (train(Dataset.from_tables(tables), "popularity") for tables in (before, now))
    informed = stale.informed(
        *updating._histories(Latest(tables_of(), tables_of(events=taking("chess1")), 0, 0), stale)
    )
    assert_allclose(*(one.main.blend.scorers["popularity"].facts["strength"] for one in (informed, whole)), rtol=1e-5)


def test_those_who_opted_out_teach_an_update_nothing(built):
    built.record("ann", "chess1")
    built.rights.personalise("ann", False)
    assert built.update().new_events == 0


@pytest.mark.parametrize(
    ("name", "tolerance"),
    [("popularity", 1e-6), ("neighbours", 1e-4), ("transitions", 0.03), ("ease", 0.03), ("linear", 0.06)],
)
def test_an_informed_scorer_is_near_one_that_is_fitted_on_everything(name, tolerance):
    events = sorted(walks(), key=lambda event: event.time) + fashion(20, "algebra5", "history1", "history2")
    before, now = (tables_of(**CATALOGUE, events=own) for own in (events[:-90], events))
    stale, whole = train(Dataset.from_tables(before), name), Dataset.from_tables(now)
    informed = stale.informed(*updating._histories(Latest(before, now, 0, 0), stale))
    old, new, right = (
        one.main.blend.scorers[name].scores(whole.histories) for one in (stale, informed, train(whole, name))
    )
    assert np.linalg.norm(new - right) < 0.6 * np.linalg.norm(old - right)
    assert_allclose(np.quantile(np.abs(new - right), 0.99), 0, atol=tolerance)
