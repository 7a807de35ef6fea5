import json
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from studypath.errors import StudypathError
from studypath.evaluation import METRICS, evaluate, read_test
from studypath.ingest import ReadOptions, ingest
from studypath.store import Store
from tests.evaluation.school import RESOURCES, walks
from tests.measure.frames import pairs_of, tables_of

SHARED = Path(__file__).parents[3] / "shared"
SCHOOL = tables_of(resources=RESOURCES, events=walks())
QUICK = ["transitions"]


def test_the_engine_stands_beside_the_baselines_and_finds_the_pattern():
    done = []
    found = evaluate(SCHOOL, k=3, progress=lambda stage, share: done.append(share))
    overall = found.slices["all"]
    assert (found.split, list(found.results)) == ("time", ["engine", "popularity", "neighbours", "syllabus"])
    assert overall.standing("engine") == "ahead" and "% better than" in found.verdict
    for model, figures in found.results.items():
        assert list(figures) == list(METRICS)
        assert all(figure.low <= figure.value <= figure.high for figure in figures.values())
        assert found.per_learner.filter(model=model)["ndcg"].mean() == pytest.approx(figures["ndcg"].value)
    lead = found.results["engine"]["ndcg"].value - found.results[overall.best_baseline]["ndcg"].value
    assert overall.differences["engine"].value == pytest.approx(lead)
    assert done == pytest.approx(sorted(done)) and done[-1] == 1


def test_the_result_is_repeatable_json_even_where_a_metric_is_undefined():
    first, second = (json.dumps(evaluate(SCHOOL, QUICK, k=1).to_dict(), allow_nan=False) for _ in range(2))
    assert first == second
    assert json.loads(first)["slices"]["all"]["results"]["transitions"]["diversity"]["value"] is None


@pytest.mark.parametrize("split", ["time", "last", "given"])
def test_changing_the_test_period_changes_no_list(split):
    past = [(*event, "rate", None, 1 + event[2] % 5) if event[2] % 3 == 0 else event for event in walks()]
    learners = [f"u{number}" for number in range(80)]

    def evaluation(answer, action, score, repeated):
        """The futures differ in their resources, rating scale, memberships and what the store lists for them."""
        future = [(who, what, 100, action, None, score) for who in learners for what in (answer, repeated(who))]
        tables = tables_of(
            resources=[*RESOURCES[1:], ("x", "video"), ("y", "video"), (f"unlisted-{answer}",), ("r0",)],
            events=[*past, *future, ("stranger", f"unlisted-{answer}", 100)],
            members=[(who, answer) for who in learners],
        )
        test = pairs_of([*((who, answer) for who in learners), ("stranger", f"unlisted-{answer}")])
        return evaluate(tables, k=50, test=test) if split == "given" else evaluate(tables, k=50, split=split)

    latest, earliest = dict(event[:2] for event in past), dict(event[:2] for event in past[::-1])
    one, other = evaluation("x", "complete", None, latest.get), evaluation("y", "rate", 100, earliest.get)
    assert one.counts["test_learners"] >= 80
    assert_frame_equal(one.lists, other.lists, check_exact=True)


def test_answers_that_no_list_could_hold_are_dropped_by_reason():
    odd = [
        {"id": "hidden", "kind": "video", "visible": False},
        {"id": "upcoming", "kind": "video", "opens": 500},
        {"id": "expired", "kind": "video", "closes": 500},
        ("book", "document"),
        ("club", "course"),
        ("inside", "video"),
    ]
    late = [("u0", name, 100) for name in ("hidden", "upcoming", "expired", "book", "inside", "nowhere", walks()[0][1])]
    late += [("teacher", "r1", 100), ("u1", "expired", 100, "dismiss"), ("new", "r1", 100)]
    tables = tables_of(
        resources=RESOURCES + odd,
        links=[("inside", "part_of", "club")],
        members=[("member", "club"), ("teacher", "club", "teacher")],
        events=[*walks(), ("member", "inside", 0), *late],
    )
    found = evaluate(tables, QUICK, test_share=0.01, k=50)
    once = ["staff", "disliked", "repeat", "unknown", "filtered", "members_only"]
    assert found.dropped == dict.fromkeys(once, 1) | {"unavailable": 2}
    assert {name: part.learners for name, part in found.slices.items()} == {
        "all": 2, "long_histories": 1, "newcomers": 1, "new_resources": 1,
    }  # fmt: skip
    assert set(found.lists["resource"]) & {"hidden", "upcoming", "expired", "book", "inside"} == {"expired"}
    assert "too early to say" in found.verdict


def test_without_a_cut_an_expired_resource_is_eligible_and_an_upcoming_one_is_not():
    dated = [{"id": "expired", "kind": "video", "closes": 500}, {"id": "upcoming", "kind": "video", "opens": 1e11}]
    found = evaluate(tables_of(resources=RESOURCES + dated, events=[event[:2] for event in walks()]), QUICK, k=50)
    assert found.split == "last"
    assert set(found.lists["resource"]) & {"expired", "upcoming"} == {"expired"}


def test_slices_divide_learners_by_history_and_answers_by_use():
    events = [(who, f"r{n}") for who, count in {"one": 1, "four": 4, "five": 5}.items() for n in range(count)] * 2
    test = pairs_of([("none", "r0"), ("one", "r1"), ("one", "r39"), ("four", "r4"), ("five", "gone")])
    found = evaluate(tables_of(resources=RESOURCES, events=events), QUICK, test=test, k=1)
    recall = {name: (part.learners, part.results["popularity"]["recall"].value) for name, part in found.slices.items()}
    assert recall == {
        "all": (4, 0.625),
        "long_histories": (1, 0),
        "short_histories": (2, 0.75),
        "newcomers": (1, 1),
        "new_resources": (1, 0),
    }
    assert "misses for every model (not in the catalogue): 1." in found.notes[-1]


def test_courses_are_judged_by_the_lessons_that_learners_start():
    links = [(f"r{number}", "part_of", f"c{number // 5}") for number in range(40)]
    courses = [(f"c{number}", "course") for number in range(8)]
    tables = tables_of(resources=RESOURCES + courses, links=links, events=walks())
    found = evaluate(tables, QUICK, "last", k=1, kinds=["course"])
    assert found.counts["answers"] == 80 and found.lists["resource"].str.starts_with("c").all()
    assert found.results["transitions"]["hit_rate"].value > 0.9
    assert not any("no syllabus" in note for note in evaluate(tables, QUICK).notes)
    assert any("no syllabus" in note for note in evaluate(SCHOOL, QUICK).notes)


def test_only_limits_both_lists_and_answers():
    only = ["r1", "r11", "r21"]
    found = evaluate(SCHOOL, QUICK, "last", only=only)
    assert set(found.lists["resource"]) == set(only)
    assert found.results["transitions"]["recall"].value == 1


def test_a_baseline_that_is_asked_for_appears_once():
    found = evaluate(SCHOOL, ["Popularity", "popularity"], k=3)
    assert list(found.results) == ["popularity", "neighbours", "syllabus"]
    assert "% worse than the best simple baseline, item neighbours" in found.verdict
    assert "itself the best" in evaluate(SCHOOL, ["neighbours"], k=3).verdict


def test_an_unknown_model_fails_before_any_work():
    with pytest.raises(StudypathError, match=r"no model named 'magic'.*engine, linear"):
        evaluate(SCHOOL, ["linear", "magic"], progress=lambda *_: pytest.fail("work began"))


@pytest.mark.parametrize(
    ("tables", "options", "message"),
    [
        (tables_of(), {}, "too little activity"),
        (tables_of(resources=RESOURCES), {}, "too little activity"),
        (tables_of(events=[("u", "a"), ("v", "b")]), {}, "none is left to learn from"),
        (tables_of(events=[("u", "a"), ("u", "b")]), {}, "Not in the catalogue: 1"),
        (tables_of(events=[("u", "a"), ("u", "b")]), {"split": "time"}, "two or more different times"),
        (SCHOOL, {"test": pairs_of([])}, "and 0 did"),
        (SCHOOL, {"test": pl.DataFrame({"learner": ["u"]})}, "no resource column"),
        (SCHOOL, {"test": pairs_of([]), "split": "last"}, "either a split or a test table"),
        (SCHOOL, {"split": "random"}, "time or last"),
        (SCHOOL, {"test_share": 1}, "above 0 and below 1"),
        (SCHOOL, {"k": 0}, "at least 1"),
        (SCHOOL, {"kinds": ["podcast"]}, "No resource can be recommended"),
        (SCHOOL, {"only": []}, "No resource can be recommended"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(tables, options, message):
    with pytest.raises(StudypathError, match=message):
        evaluate(tables, QUICK, **options)


def test_a_test_table_is_read_like_any_other(tmp_path):
    (tmp_path / "test.csv").write_text("User_ID;item_id;group\n007;a;short\n")
    assert read_test(tmp_path / "test.csv", ReadOptions()).to_dicts() == [{"learner": "007", "resource": "a"}]


@pytest.mark.skipif(not SHARED.exists(), reason="the shared benchmarks are not beside the repository")
def test_a_given_split_agrees_with_the_independent_scorer(tmp_path):
    folder, lists = SHARED / "data" / "next" / "tutorials", tmp_path / "lists.csv"
    with closing(Store(tmp_path / "workspace")) as store:
        ingest(store, [folder / "input"], ReadOptions())
        found = evaluate(store.snapshot().tables, QUICK, test=read_test(folder / "test.csv.gz"))
    found.lists.filter(model="transitions").write_csv(lists)
    expected = json.loads(subprocess.check_output([sys.executable, SHARED / "tools" / "score", folder, lists]))
    for group, name in {"all": "all", "short": "short_histories", "long": "long_histories"}.items():
        part = found.slices[name]
        figures = [round(part.results["transitions"][metric].value, 4) for metric in ("hit_rate", "recall", "ndcg")]
        assert [part.learners, *figures] == list(expected[group].values())
    covered = found.results["transitions"]["coverage"].value * found.counts["eligible_resources"]
    assert covered == pytest.approx(expected["resources"])
