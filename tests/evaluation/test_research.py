import json
import re

import numpy as np
import polars as pl
import pytest

from studypath.engine.query import Query
from studypath.errors import StudypathError
from studypath.evaluation.clicks.bench import ClickBench
from studypath.evaluation.lists import ListBench
from studypath.evaluation.tuning import tune
from studypath.evaluation.variants import Variant, with_settings
from studypath.models import NEURAL_SCORERS
from studypath.progress import silent
from tests.evaluation.school import tastes
from tests.schools import CATALOGUE, tables_of, walks


def test_a_click_study_finds_that_the_graph_carries_the_signal(school_of, tmp_path):
    school, done = school_of(build=False, **tastes(200, 1000)), []
    study = school.research.study(
        ["engine", "graph"], clicks=True, graph_test=True, seeds=2, progress=lambda _, share: done.append(share)
    )
    models, of_engine, _ = study.tables
    assert list(models.rows) == ["Engine", "graph", "Popularity"] and "beats popularity" in study.verdict
    assert of_engine.finding == "The true graph is clearly better than a shuffled one, and clearly better than none."
    engine = models.rows["Engine"]
    assert engine.differences["auc"].value == pytest.approx(
        study.results["engine"]["auc"].value - study.results["popularity"]["auc"].value
    )
    assert engine.deviations["auc"] > 0 and done == sorted(done) and done[-1] == 1
    assert json.loads(json.dumps(study.to_dict(), allow_nan=False))["tables"][1]["reference"] == "True graph"

    study.write_report(tmp_path / "study.html")
    page = (tmp_path / "study.html").read_text(encoding="utf-8")
    assert study.verdict in page and f"{engine.results['f1'].value:.3f}" in page
    assert not re.search(r"<script|https?:|\bu\d+\b|\b(nan|None)\b", page)


def test_an_ablation_of_lists_has_a_row_for_each_cause_and_agrees_with_the_plain_evaluation(school_of):
    school = school_of(build=False, events=walks(40))
    study = school.research.study(ablate=True, seeds=2, split="last", k=1)
    assert study.seeds == 1 and "each ran once" in study.notes[-1]
    rows = study.tables[1].rows
    assert {"Whole model", "Without the ranker", "Without linear, transitions, pairs"} < set(rows)
    assert rows["Whole model"].results["ndcg"] == school.evaluate(split="last", k=1).results["engine"]["ndcg"]
    assert study.per_learner.filter(row="Engine")["ndcg"].mean() == pytest.approx(study.results["engine"]["ndcg"].value)


def test_a_cause_that_is_left_out_says_nothing_and_the_others_are_as_before():
    bench = ListBench(tables_of(**CATALOGUE, events=walks(40)), ["engine"], "last", None, 0.2, Query(), [])
    whole, ablated = (bench.trained(Variant("engine", cause), 0, silent).main.blend for cause in (None, "sequence"))
    histories = bench.exam.histories
    assert whole.scorers["linear"].scores(histories).any() and not ablated.scorers["linear"].scores(histories).any()
    assert not len(ablated.scorers["linear"].table.values)
    np.testing.assert_array_equal(ablated.scorers["ease"].scores(histories), whole.scorers["ease"].scores(histories))
    assert ablated.weights["linear"] < whole.weights["linear"]


def test_lists_are_tuned_on_the_training_data_alone():
    def score(tables):
        return ListBench(tables, ["linear"], "last", None, 0.2, Query(), []).validation_score("linear", silent)

    tables = tables_of(events=walks(40))
    is_last = pl.col("time") == pl.col("time").max().over("learner")
    events = tables.events.with_columns(resource=pl.when(is_last).then(pl.lit("history5")).otherwise("resource"))
    seen = events.filter(~is_last, resource="history5")["learner"].implode()
    changed = pl.concat(
        [events.filter(~pl.col("learner").is_in(seen)), tables.events.filter(pl.col("learner").is_in(seen))]
    )
    assert 0 < score(tables) == pytest.approx(score(type(tables)(events=changed)))


def test_tuning_keeps_the_given_settings_and_its_best_model_scores_as_it_says():
    pytest.importorskip("torch")
    pytest.importorskip("optuna")
    bench = ClickBench(tables_of(**tastes(60)))
    tuning = tune(bench, model := with_settings("kgcn", {"epochs": 1}), 2, silent)
    assert tuning.trials[0].model == model and len(tuning.trials) == 3
    assert all(trial.model.startswith(model) for trial in tuning.trials)
    assert bench.validation_score(tuning.best.model, silent) == max(trial.score for trial in tuning.trials)


def test_a_networks_ablation_turns_off_its_own_parts(school_of):
    pytest.importorskip("torch")
    study = school_of(build=False, **tastes(60)).research.study("kgcn:epochs=1", clicks=True, ablate=True, seeds=1)
    whole, *ablated = study.tables[1].rows.values()
    assert any(row.results != whole.results for row in ablated)
    assert {row.model for row in ablated} <= {
        with_settings("kgcn:epochs=1", settings) for settings in NEURAL_SCORERS["kgcn"].ablations.values()
    }


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"seeds": 0}, "number of seeds"),
        ({"tune": -1}, "number of trials"),
        ({"tune": 3}, "no setting to tune"),
        ({"models": "linear", "ablate": True}, "parts to leave out"),
        ({"clicks": True, "split": "last"}, "takes no split"),
        ({"models": "linear", "graph_test": True}, "no graph to test"),
    ],
)
def test_what_cannot_be_done_is_refused(school_of, options, words):
    school = school_of(build=False, events=walks(30))
    with pytest.raises(StudypathError, match=words):
        school.research.study(**options)
