import json

import polars as pl

from tests.cli.test_commands import printed, run  # noqa: F401
from tests.evaluation.school import tastes


def test_a_study_prints_its_tables_and_gives_the_same_figures_as_python(run, school_of):  # noqa: F811
    school, line = school_of(build=False, **tastes()), "evaluate --clicks --model graph --graph-test --seeds 2"
    study = school.research.study("graph", clicks=True, graph_test=True, seeds=2)
    shown = printed(run(f"{line} --per-learner each.csv", school))
    assert all(table.finding in shown for table in study.tables) and "Shuffled graph" in shown
    assert f"{study.results['graph']['learner_auc'].value:.3f} ±" in shown
    assert len(pl.read_csv("each.csv")) == 150 * 6
    report = {"report": str(school.folder / "report.html")}
    assert json.loads(printed(run(f"{line} --json", school))) == study.to_dict() | report


def test_export_names_its_files(run, school_of):  # noqa: F811
    files = json.loads(printed(run("export out --json", school_of(build=False, **tastes()))))["files"]
    assert list(files) == [f"out/out.{suffix}" for suffix in ("inter", "item", "kg", "link")]
    assert files["out/out.kg"] == 120
