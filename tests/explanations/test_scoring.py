from dataclasses import dataclass, replace
from itertools import combinations
from math import factorial

import numpy as np
import pytest

from studypath.data.records import Resource
from studypath.engine.features import as_matrix, features, log_odds
from studypath.engine.query import Query
from studypath.explanations.causes import cause_of
from studypath.explanations.importance import importance
from studypath.explanations.scoring import sample_of
from studypath.models import Scorer
from tests.explanations.standings import listed, reasons, with_stages
from tests.schools import histories_of, videos, write_tables


def assert_sums(items):
    assert items
    assert [item.shapley.total for item in items] == pytest.approx([item.score for item in items], rel=1e-4, abs=1e-9)


@pytest.mark.parametrize(
    "request_",
    [{}, {"kind": "course"}, {"diversity": 0.5}, {"only": ["chess3", "french1"]}, {"only": "chess3"}],
    ids=str,
)
@pytest.mark.parametrize("learner", ["learner-1", "nobody"])
def test_values_add_up_to_the_score(school, learner, request_):
    assert_sums(school.recommend(learner, **request_))


def test_values_add_up_for_searches_new_resources_later_tiers_and_similar(school, tmp_path):
    added = [*videos(70), Resource("chess6", "video", "Chess endings", tags=("chess",))]
    school.ingest(write_tables(tmp_path / "more", resources=added))
    first = school.recommend(history="chess1", k=40)
    items = first + school.recommend(history="chess1", k=99, cursor=first.cursor)
    assert len(items) > 96
    assert_sums(items)
    assert next(item for item in items if item.resource == "chess6").shapley.values["new"] > 0
    assert_sums(school.similar("chess1"))
    school.record("learner-1", query="geology")
    assert_sums(items := school.recommend("learner-1"))
    assert max(item.shapley.values.get("search", 0) for item in items) > 0.01


def test_the_rankers_values_match_brute_force(school):
    standing = school._standing(history=["algebra1", "algebra2"])
    catalogue, history, stages = standing.catalogue, standing.history, standing.recommender.main
    blend, forest, item = stages.blend, stages.forest, listed(standing)[1]
    resources = np.append(catalogue.index[item.resource], sample_of(np.flatnonzero(catalogue.of_kinds(["video"]))))
    grid = resources[None].astype(np.int32)
    found = features(blend, catalogue, history, grid, np.zeros(grid.shape))
    found = {name: np.broadcast_to(values, grid.shape)[0] for name, values in found.items()}

    def odds(kept):
        row = {name: own[0] if cause_of(name) in kept else np.median(own[1:]) for name, own in found.items()}
        row["blend"] = sum(weight * row[name] for name, weight in blend.weights.items())
        return np.exp(log_odds(row["blend"]) + forest.predict(as_matrix(row, forest.names, (1, 1)))[0, 0])

    causes = sorted({cause_of(name) for name in found if name != "blend" and np.ptp(found[name])})
    worth = {frozenset(c): odds(c) for size in range(len(causes) + 1) for c in combinations(causes, size)}
    scale = item.score / worth[frozenset(causes)]
    for cause in causes:
        value = sum(
            factorial(len(others)) * factorial(len(causes) - len(others) - 1) * (worth[others | {cause}] - before)
            for others, before in worth.items()
            if cause not in others
        )
        assert item.shapley.values.get(cause, 0) == pytest.approx(scale * value / factorial(len(causes)), abs=1e-6)
    assert item.shapley.base == pytest.approx(scale * worth[frozenset()], rel=1e-3)


@dataclass(frozen=True)
class Oracle(Scorer):
    """Wants resource 1 more if the history holds resource `key`, and keeps count of its calls."""

    name = "oracle"
    key: int
    calls: list
    fit = updated = None

    def add_scores(self, histories, weight, out):
        self.calls.append(len(histories))
        row, step = histories.positions
        out[:, 1] += weight * (0.1 + np.bincount(row, histories.steps.resource[step] == self.key, len(histories)))

    def scores_at(self, histories, candidates):
        return np.take_along_axis(self.scores(histories), candidates, 1)


def test_an_unknown_scorer_served_alone_is_sampled_in_one_batch(school):
    route = [f"{subject}{number}" for subject in ("chess", "french") for number in range(1, 5)]
    standing = school._standing(history=route)
    oracle, blend = Oracle(standing.catalogue.index["chess2"], []), standing.recommender.main.blend
    blend = replace(blend, scorers=blend.scorers | {"oracle": oracle}, weights={"oracle": 1.0})
    standing = with_stages(standing, blend=blend, forest=None)
    items = listed(replace(standing, recommender=replace(standing.recommender, model="oracle")))
    assert [(r.cause, r.group, r.resource) for r in reasons(items[:1])] == [("oracle", "pattern", "chess2")]
    assert items[0].history_shapley.values == pytest.approx(dict.fromkeys(route, 0) | {"chess2": 1}, abs=1e-6)
    assert items[0].history_shapley.total == pytest.approx(items[0].score)
    assert_sums(items)
    assert sum(size > 1 for size in oracle.calls) == 1


def test_importance_is_shares_led_by_what_drives_the_lists(school):
    def shares():
        recommender = school._standing().recommender
        histories = histories_of(recommender.catalogue, ["algebra1"], ["chess1", "chess2"], [])
        return importance(recommender, histories, Query(), 0)

    assert sum(shares().values()) == pytest.approx(1, abs=0.01)
    assert len(shares()) > 3
    school.build("text")
    assert shares() == pytest.approx({"text": 1}, abs=1e-3)
