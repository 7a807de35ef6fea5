import shutil
import time
from collections import Counter

import numpy as np
import pytest

from studypath import StudypathError, Workspace
from studypath.data.records import Event
from studypath.platform.errors import Conflict, NotFound
from studypath.platform.experiments import Arm, Experiment, Experiments
from studypath.platform.experiments.impressions import ImpressionBuffer, Outcomes, logged
from studypath.platform.experiments.registry import RecentResults
from studypath.platform.experiments.results import compared
from studypath.platform.experiments.running import Running

ALIKE = [Arm("A"), Arm("B")]
LEARNERS = [f"learner-{number}" for number in range(20_000)]


def ids(items):
    return [item.resource for item in items]


def running_in(school):
    running = Running(school._store, school._live)
    running.refresh()
    return running


def one_in_each_arm(experiment):
    return [next(one for one in LEARNERS if experiment.place_of(one) == place) for place in range(len(experiment.arms))]


def test_learners_are_shared_by_weight_and_afresh_in_each_experiment():
    first, second = (Experiment(1, "x", [Arm("A", 3), Arm("B", 1)], salt, 0, None) for salt in ("one", "two"))
    pairs = Counter((first.place_of(learner), second.place_of(learner)) for learner in LEARNERS)
    expected = {(0, 0): 9 / 16, (0, 1): 3 / 16, (1, 0): 3 / 16, (1, 1): 1 / 16}
    assert {pair: count / len(LEARNERS) for pair, count in pairs.items()} == pytest.approx(expected, abs=0.01)


def test_each_arm_serves_what_it_says_after_a_restart_and_a_build(school):
    arms = [
        Arm("old", model=1),
        Arm("new"),
        Arm("varied", model=1, diversity=1),
        Arm("plain", model=1, popularity=True),
    ]
    old, new, varied, plain = one_in_each_arm(school.experiments.start("four", arms))
    expected = {old: ids(school.recommend(old)), varied: ids(school.recommend(varied, diversity=1))}
    assert expected[varied] != ids(school.recommend(varied))
    school.build("popularity")
    expected |= {learner: ids(school.recommend(learner)) for learner in (new, plain)}
    assert expected[old] != ids(school.recommend(old))
    with Workspace(school.folder) as restarted:
        running = running_in(restarted)
        for arm, learner in zip(arms, (old, new, varied, plain), strict=True):
            name, items = running.serve(learner, "api", {})
            assert (name, ids(items)) == (arm.name, expected[learner])
            assert all(item["reasons"] for item in items.to_dict()["items"])
        for learner, (first, *_) in expected.items():
            school.hide(first)
            assert first not in ids(running.serve(learner, "api", {})[1])


def test_a_learner_has_one_arm_under_all_their_ids(school):
    own = "learner-1"
    experiment = school.experiments.start("x", ALIKE)
    alias = next(f"alias-{one}" for one in LEARNERS if experiment.place_of(f"alias-{one}") != experiment.place_of(own))
    with school._store.writing() as writer:
        writer.add_aliases("learners", [(own, alias)])
    running = running_in(school)
    assert running.serve(alias, "api", {})[0] == running.serve(own, "api", {})[0]


def test_a_damaged_version_costs_nobody_their_list(school):
    school.build("popularity")
    _, second = one_in_each_arm(school.experiments.start("x", [Arm("A"), Arm("B", model=1)]))
    shutil.rmtree(school.folder / "models" / "1")
    assert running_in(school).serve(second, "api", {}) is None


def test_only_later_events_on_what_was_suggested_count(store):
    experiments, buffer, now = Experiments(store), ImpressionBuffer(store.database), time.time()
    store.record([Event("ann", "before", now - 5, "complete")])
    experiment = experiments.start("x", ALIKE)
    suggested = ["before", "twice", "done", "watched", "dismissed", "late", "ignored"]
    for _ in range(2):
        buffer.add(experiment.number, 0, "ann", "home", suggested)
        buffer.add(experiment.number, 1, "bob", "api", ["ignored"])
        buffer.flush()
    now = int(time.time())
    store.record(
        [
            *[Event("ann", "twice", now, "view")] * 2,
            Event("ann", "done", now, "complete"),
            Event("ann", "watched", now, "watch", 0.95),
            Event("ann", "dismissed", now, "dismiss"),
            Event("ann", "unsuggested", now, "complete"),
            Event("ann", "late", now + 3600, "complete"),
            Event("bob", "done", now, "complete"),
        ]
    )
    experiments.stop(experiment.number)
    arms = experiments.results(experiment.number).arms
    counts = [(arm.learners, arm.suggestions, arm.clicks.count, arm.completions.count) for arm in arms]
    assert counts == [(1, 7, 3, 2), (1, 1, 0, 0)]
    assert [arm.clicks.verdict for arm in arms] == ["control", "too_early"]
    log = logged(store.database, experiment, 100, 0)
    assert [(one.resource, one.place) for one in log if one.arm == "A"] == list(
        zip(suggested, range(1, 8), strict=True)
    )


def test_impressions_wait_for_a_database_that_is_locked(tmp_path, monkeypatch):
    monkeypatch.setattr("studypath.store.database.LOCK_TIMEOUT_SECONDS", 0.01)
    with Workspace(tmp_path) as school:
        database = school._store.database
        number, buffer = school.experiments.start("x", ALIKE).number, ImpressionBuffer(database)
        with database.transaction(write=True):
            buffer.add(number, 1, "ann", "api", ["a", "b"])
            with pytest.raises(StudypathError, match="locked"):
                buffer.flush()
        buffer.flush()
        assert school.experiments.results(number).arms[1].suggestions == 2


@pytest.mark.parametrize(("in_b", "verdicts"), [(500, ("better", "worse")), (300, ("untrusted", "untrusted"))])
def test_verdicts_are_withheld_when_an_arm_loses_learners(in_b, verdicts):
    rng = np.random.default_rng(0)

    def arm(count, *rates):
        return Outcomes(np.full(count, 10.0), *(rng.binomial(10, rate, count).astype(float) for rate in rates))

    results = compared(Experiment(1, "x", ALIKE, "", 0, None), [arm(500, 0.3, 0.2), arm(in_b, 0.4, 0.1)])
    assert (results.arms[1].clicks.verdict, results.arms[1].completions.verdict) == verdicts
    assert results.sample_ratio_mismatch == (in_b == 300)


def test_a_faulty_design_or_a_second_experiment_is_refused(store):
    experiments = Experiments(store)
    faulty = {
        "from 2 to 5": [],
        "of its own": [Arm("A")],
        "printable": [Arm("\0")],
        "at least 5%": [Arm("B", 0.01)],
        "a weight": [Arm("B", float("nan"))],
        "diversity": [Arm("B", diversity=2)],
        "version 7": [Arm("B", model=7)],
    }
    for message, others in faulty.items():
        with pytest.raises(StudypathError, match=message):
            experiments.start("x", [Arm("A"), *others])
    first = experiments.start("first", ALIKE)
    with pytest.raises(Conflict, match="still running"):
        experiments.start("second", ALIKE)
    experiments.stop(first.number)
    assert experiments.start("second", ALIKE).salt != first.salt
    with pytest.raises(NotFound):
        experiments.results(2**70)


def test_large_results_are_kept_for_a_while_but_not_past_the_stop(school, monkeypatch):
    monkeypatch.setattr("studypath.platform.experiments.registry.MANY_SUGGESTIONS", 1)
    number, recent = school.experiments.start("kept", ALIKE).number, RecentResults(school._store)
    buffer, learners = ImpressionBuffer(school._store.database), iter(LEARNERS)

    def after_one_more(now):
        buffer.add(number, 0, next(learners), "api", ["chess1"])
        buffer.flush()
        return recent.of(number, now).arms[0].learners

    assert [after_one_more(now) for now in (0, 1, 2, 302, 303)] == [1, 2, 2, 4, 4]
    school.experiments.stop(number)
    assert recent.of(number, 304).arms[0].learners == 5
