import re
from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose

from studypath.cli import pipeline
from studypath.data.records import Event
from studypath.engine import effort
from studypath.engine.boosting import averaged
from studypath.engine.forest import Forest
from studypath.engine.holdout import folds
from studypath.engine.training import train
from studypath.errors import StudypathError
from studypath.models import NEURAL_SCORERS
from studypath.models.neural.base import NeuralScorer
from studypath.models.neural.updsr import UpdsrScorer
from tests.schools import CATALOGUE, dataset_of, ids, videos, walks

SIZE = 40


def following(resource):
    return (7 * resource + 3) % SIZE


def pairs_by_a_rule():
    """Each learner takes two resources. The hour of the first says which comes next, and no cheap scorer reads that."""
    rng = np.random.default_rng(0)
    starts = [(hour, first) for hour, first in rng.integers(SIZE, size=(700, 2)) if following(hour) != first]
    return [
        Event(str(learner), f"v{resource}", 3600.0 * (SIZE * learner + hour))
        for learner, (hour, first) in enumerate(starts)
        for resource in (first, following(hour))
    ]


@dataclass(frozen=True)
class Clock(NeuralScorer):
    """Knows the rule."""

    name = "clock"
    Settings = UpdsrScorer.Settings

    @classmethod
    def trained(cls, dataset, settings, progress, clicks):
        return cls({})

    def logits(self, histories):
        hour = histories.at_lag(histories.steps.time, 0, 0) // 3600 % SIZE
        return 5 * (np.arange(SIZE) == following(hour)[:, None]).astype(np.float32)


@dataclass(frozen=True)
class Crammer(Clock):
    """Knows by heart every step that it was trained on, and nothing else. It would help only through a leak."""

    name = "crammer"

    @classmethod
    def trained(cls, dataset, settings, progress, clicks):
        step, steps = dataset.histories.positions[1], dataset.histories.steps
        known = np.zeros((len(steps.resource) + 1, SIZE), np.float32)
        known[step, steps.resource[step]] = 5
        return cls({}, weights={"known": known})

    def logits(self, histories):
        return self.weights["known"][histories.end]


def test_a_network_that_helps_is_kept_and_one_that_needs_a_leak_is_not(monkeypatch):
    monkeypatch.setattr(effort, "PLAN", {"crammer": {}, "clock": {}})
    monkeypatch.setattr(effort, "_RANKERS", 2)
    for network in (Crammer, Clock):
        monkeypatch.setitem(NEURAL_SCORERS, network.name, network)
    dataset, done = dataset_of(resources=videos(SIZE), events=pairs_by_a_rule()), []
    assert len(folds(dataset.histories, np.random.default_rng(0))) > 1
    recommender = train(dataset, progress=lambda stage, share: done.append(share), effort="high")

    crammer, clock = recommender.trials.values()
    assert not crammer.kept and crammer.gain < 0.01
    assert clock.kept and clock.stage == "ranker" and clock.ndcg_before < 0.4 < 0.9 < clock.ndcg_after
    assert recommender.main.blend.scorers.keys() & NEURAL_SCORERS.keys() == {"clock"}
    assert np.diff(done).min() > -1e-9


def test_a_build_reports_its_trials_and_serves_and_explains_the_network(school, monkeypatch, capsys):
    monkeypatch.setattr(effort, "PLAN", {"updsr": {**UpdsrScorer.quick, "epochs": 2}})
    for name, value in {"_LEAST_GAIN_IN_BLEND": -1, "_LEAST_GAIN_IN_RANKER": -1, "_RANKERS": 1}.items():
        monkeypatch.setattr(effort, name, value)
    pipeline.build(effort="high", workspace=school.folder)
    assert re.search(r"updsr +ranker +[-+][\d.]+% +0\.\d{4} +0\.\d{4} +yes", capsys.readouterr().out)
    served = school.recommend(history=["biology1", "biology2"])
    assert ids(served)[0] == "biology3" and served[0].reasons
    assert not (school.folder / "checkpoints").exists()


def test_with_little_activity_no_network_is_tried():
    assert train(dataset_of(**CATALOGUE, events=walks(10)), effort="high").trials == {}


@pytest.mark.parametrize(("model", "level", "message"), [(None, "max", "normal or high"), ("linear", "high", "alone")])
def test_a_bad_effort_is_refused(school, model, level, message):
    with pytest.raises(StudypathError, match=message):
        school.build(model, effort=level)


def test_an_averaged_forest_predicts_the_mean():
    def stump(name, low, high):
        sides = {"left_child": {"leaf_value": low}, "right_child": {"leaf_value": high}}
        return Forest.from_lightgbm([{"tree_structure": {"split_feature": 0, "threshold": 0.5, **sides}}], [name])

    forest = averaged([stump("a", 0, 4), None, stump("b", 0, 8), stump("a", 40, 0)])
    assert forest.names == ["a", "b"]
    assert_allclose(forest.predict(np.array([[[0, 1, 1]], [[0, 0, 1]]], np.float32)), [[10, 1, 3]])
    assert averaged([None]) is None
