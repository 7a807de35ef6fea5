"""The default build must stay ahead of the best peer on real activity."""

from pathlib import Path

import polars as pl
import pytest

from studypath import Workspace

BENCHMARKS = Path(__file__).parents[2] / "shared" / "data" / "next"


@pytest.mark.parametrize(("name", "best_peer"), [("tutorials", 0.302), ("videos", 0.568)])
def test_ndcg_is_above_the_best_peers(name, best_peer, tmp_path):
    if not (BENCHMARKS / name).exists():
        pytest.skip(f"the {name} benchmark is not beside the repository")
    with Workspace(tmp_path) as school:
        school.ingest(BENCHMARKS / name / "input")
        school.build()
        lists = school.recommend_all(10)
    answers = pl.read_csv(BENCHMARKS / name / "test.csv.gz", infer_schema=False)
    assert answers["learner"].is_unique().all(), "with one answer each, the ideal gain is 1"
    ranks = answers.join(lists, ["learner", "resource"])["rank"]
    assert (1 / (ranks + 1).log(2)).sum() / answers.height > best_peer
