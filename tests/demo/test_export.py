"""The written files are plain tables that hold the whole school."""

import csv
import os
import re
import subprocess
import sys

import pytest

from studypath.data.tables import SCHEMAS
from studypath.demo import SHOWCASE, write_school


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "not" / "yet" / "made"
    write_school(path)
    return path


@pytest.fixture(scope="module")
def tables(folder):
    return {path.stem: list(csv.DictReader(path.read_text("utf-8").splitlines())) for path in folder.glob("*.csv")}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def test_four_tables_use_the_standard_columns(tables):
    assert set(tables) == {"resources", "concepts", "links", "events"}
    for name, rows in tables.items():
        assert set(rows[0]) <= set(SCHEMAS[name])


@pytest.mark.parametrize(("hash_seed", "zone"), [("1", "UTC0"), ("2", "CST-8")])
def test_another_process_writes_the_same_bytes(folder, tmp_path, hash_seed, zone):
    (tmp_path / "events.csv").write_text("left by an earlier run")
    program = "import pathlib, sys, studypath.demo; studypath.demo.write_school(pathlib.Path(sys.argv[1]))"
    environment = {**os.environ, "PYTHONHASHSEED": hash_seed, "TZ": zone}
    subprocess.run([sys.executable, "-c", program, tmp_path], env=environment, check=True)
    assert contents(tmp_path) == contents(folder)


def test_links_join_the_right_kinds_of_thing(tables):
    kinds = {row["id"]: "course" if row["kind"] == "course" else "lesson" for row in tables["resources"]}
    kinds |= {row["id"]: "concept" for row in tables["concepts"]}
    assert {(kinds[row["source"]], row["relation"], kinds.get(row["target"])) for row in tables["links"]} == {
        ("lesson", "part_of", "course"),
        ("lesson", "teaches", "concept"),
        ("concept", "prerequisite_of", "concept"),
        ("course", "prerequisite_of", "course"),
        ("course", "in_field", None),
    }


def test_prerequisites_point_from_earlier_to_later(tables):
    pairs = {(row["source"], row["target"]) for row in tables["links"] if row["relation"] == "prerequisite_of"}
    assert {("chain-rule", "backpropagation"), ("python-basics", "algorithms")} <= pairs


def test_events_name_listed_resources_at_iso_times(tables):
    events = tables["events"]
    assert {row["resource"] for row in events} <= {row["id"] for row in tables["resources"]}
    assert set(SHOWCASE) <= {row["learner"] for row in events}
    assert all(re.fullmatch(r"2025-0[1-6]-\d\dT\d\d:\d\d:\d\dZ", row["time"]) for row in events)


def test_cells_are_spelled_as_the_format_says(tables):
    resources = {row["id"]: row for row in tables["resources"]}
    concepts = {row["id"]: row for row in tables["concepts"]}
    loops = resources["python-loops"]
    assert (loops["position"], loops["duration"], loops["tags"]) == ("3", "900", "programming;python")
    assert [row["id"] for row in resources.values() if row["visible"] != "true"] == ["nn-dropout"]
    assert resources["database-design"]["opens"] == "2025-07-01T00:00:00Z"
    assert concepts["backpropagation"]["aliases"] == "backprop;back-propagation;反向传播"
