"""Opting out, and retention periods."""

import time

import pytest

from studypath import StudypathError, Workspace
from studypath.data.records import Event, Member
from studypath.platform.experiments.design import Arm
from studypath.platform.experiments.impressions import ImpressionBuffer
from studypath.platform.experiments.running import Running
from studypath.platform.learning.viewing import Viewing, add_viewing, viewing_of
from studypath.store.expiry import DAY
from tests.schools import CATALOGUE, ids, lessons, taking, videos, write_tables


def test_an_opted_out_learner_gets_the_newcomers_list_without_what_they_took(school):
    taken = [ids(school.recommend())[0], "geology1", "geology2"]
    for resource in taken:
        school.record("ann", resource, "watch")
    school.record("ann", query="history")
    school.set_goal("ann", "history")
    personal = ids(school.recommend("ann"))
    assert not school.rights.personalise("ann", False).personalised
    items = school.recommend("ann")
    assert ids(items) == ids(school.recommend(exclude=taken)) != personal
    assert "opted out" in items.fallback
    assert not [reason for item in items for reason in item.reasons if reason.resource or "goal" in reason.text]
    everyone = school.recommend_all()
    assert everyone.filter(learner="ann")["resource"].to_list() == ids(items)
    assert everyone.filter(learner="learner-1")["resource"].to_list() == ids(school.recommend("learner-1"))
    assert school.why_not("geology3", "ann").to_dict()
    assert school.advise("ann").to_dict()
    school.rights.personalise("ann")
    assert ids(school.recommend("ann")) == personal


def test_nothing_is_learned_from_them_and_their_course_stays_closed(school_of):
    events = [*taking("chess1", "chess2", learner="bob"), *taking("algebra1", "algebra2", "geology1")]
    school = school_of(build=False, **CATALOGUE, events=events, members=[Member("ann", "geology")])
    school.rights.personalise("ann", False)
    school.build("popularity")
    assert {item.resource for item in school.recommend(k=99, kind="video") if item.score} == {"chess1", "chess2"}
    assert not set(lessons("geology")) & set(ids(school.recommend("bob", 99)))
    assert set(lessons("geology")[1:]) <= set(ids(school.recommend("ann", 99)))


def test_they_leave_experiments_as_erased_learners_do(school):
    experiment = school.experiments.start("trial", [Arm("old"), Arm("new")])
    running = Running(school._store, school._live)
    running.refresh()
    for learner in ("learner-1", "learner-2", "learner-3", "learner-4"):
        assert running.serve(learner, "home", {})
        if learner == "learner-1":
            running.impressions.flush()
    school.rights.personalise("learner-1", False)
    school.rights.personalise("learner-2", False)
    school.rights.erase("learner-3")
    assert running.serve("learner-1", "home", {}) is None
    running.impressions.flush()
    assert sum(arm.learners for arm in school.experiments.results(experiment.number).arms) == 1


def test_expired_data_goes_and_does_not_come_back(tmp_path, database_url):
    now = time.time()
    old, new = now - 40 * DAY, now - 20 * DAY
    events = [
        *(Event(learner, "v0", old) for learner in ("ann", "gone", "held")),
        *(Event("ann", "v1", new), Event("ann", "v2"), Event("left", "v0", old, "unenrol")),
        *(Event("back", "v0", old + step, action) for step, action in enumerate(("conclude", "enrol"))),
    ]
    tables = write_tables(tmp_path / "tables", resources=videos(3), events=events)
    with Workspace(tmp_path / "school", database_url) as school:
        store, retention = school._store, school.rights.retention
        school.ingest(tables)
        for resource in ("v0", "v1"):
            add_viewing(store, "ann", Viewing(resource, [(0, 0.5)], 0.5))
        school.rights.hold("held")
        school.experiments.start("trial", [Arm("old"), Arm("new")])
        (shown := ImpressionBuffer(store.database)).add(1, 0, "ann", "home", ["v0", "v1"])
        shown.flush()
        with store.database.transaction(write=True) as connection:
            connection.rows("UPDATE audit SET time = ?", (old,))
            connection.rows("UPDATE impressions SET microseconds = 1 WHERE place = 1")
            for number, when in enumerate((old, new), 1):
                connection.rows("INSERT INTO conversations VALUES (?, ?, NULL, ?, '{}')", (number, str(number), when))
                sql = "INSERT INTO jobs VALUES (?, 'upload', 'done', NULL, '{}', NULL, NULL, 1, 1, ?)"
                connection.rows(sql, (number, when))
        assert retention.apply() == {}
        retention.set(**dict.fromkeys(retention.get().to_dict(), 30))
        once = dict.fromkeys(("conversations", "impressions", "jobs", "audit", "learners"), 1)
        assert retention.apply() == {"events": 2, **once}
        assert [bool(viewing_of(store, "ann", resource).spans) for resource in ("v0", "v1")] == [False, True]
        assert school.ingest(tables).accepted == 0
        assert not school.record("ann", "v0", time=old)
        assert store.snapshot().tables.events["learner"].to_list() == ["held", "ann", "ann", "left", "back", "back"]
        assert retention.set(events=None).to_dict() == dict.fromkeys(retention.get().to_dict(), 30) | {"events": None}


@pytest.mark.parametrize("days", [{"events": 0}, {"events": 1.5}, {"audit": 10**9}, {"everything": 3}])
def test_a_bad_period_is_refused(tmp_path, days):
    with Workspace(tmp_path) as school, pytest.raises(StudypathError, match=next(iter(days))):
        school.rights.retention.set(**days)
