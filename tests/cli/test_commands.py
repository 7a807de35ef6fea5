import csv
import gc
import gzip
import json
import os
import shlex
import subprocess
import sys
from typing import NamedTuple

import pytest

from studypath.cli import main
from studypath.data.records import Resource
from tests.schools import ids, taking, videos

COMMANDS = ("demo", "ingest", "build", "recommend", "similar", "record", "edit", "evaluate")


class Result(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Runs a command line through the real entry point, in an empty folder but in this process."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(gc, "freeze", lambda: None)
    monkeypatch.setattr(gc, "set_threshold", lambda threshold: None)

    def run(line, school=None):
        where = ["--workspace", str(school.folder)] if school else []
        monkeypatch.setattr(sys, "argv", ["studypath", *shlex.split(line), *where])
        with pytest.raises(SystemExit) as stopped:
            main()
        code, (out, err) = stopped.value.code, capsys.readouterr()
        return Result(1, out, f"{err}{code}\n") if isinstance(code, str) else Result(code, out, err)

    return run


def printed(result):
    assert result.code == 0, result.err
    return result.out


def in_new_process(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, check=True, timeout=300, env=os.environ | environment)


def test_a_note_that_many_files_share_is_printed_once(run, tmp_path):
    (tmp_path / "logs").mkdir()
    for day in range(1, 6):
        (tmp_path / f"logs/{day}.csv").write_text(f"learner,resource,time\nann,a,2025-01-0{day} 10:00\n")
    report = printed(run("ingest logs"))
    assert report.count("without a zone") == 1
    assert "1.csv and 4 other files: Times without a zone" in report


def test_a_first_session_in_the_default_workspace(run, tmp_path):
    rows = "".join(f"u{learner},{item}\n" for learner in range(6) for item in "abc")
    (tmp_path / "log.csv").write_text(f"who,item_id\n{rows},a\n")
    report = printed(run("ingest log.csv --column learner=who"))
    assert report.splitlines()[1].split()[-5:] == ["19", "18", "0", "0", "1"]
    assert "line 20" in report
    assert json.loads(printed(run("ingest log.csv --column learner=who --json")))["duplicate"] == 18
    assert "no model has been built" in printed(run("recommend ann"))
    assert "from 3 resources and 18 steps by 6 learners" in printed(run("build"))
    assert printed(run("record ann a --progress 0.5")) == "Recorded.\n"
    lines = printed(run("recommend ann")).splitlines()
    assert lines[0] == "Continue: a (resource), 50% done"
    assert lines[1].startswith("  1. b (resource), score")
    assert "“a”" in lines[2]
    assert json.loads(printed(run("build --model EASE --json")))["model"] == "ease"
    assert (tmp_path / "studypath-data").is_dir()


@pytest.mark.parametrize(
    ("line", "ask"),
    [
        ("recommend learner-1", lambda school: school.recommend("learner-1")),
        ("recommend learner-1 --kind course -k 3", lambda school: school.recommend("learner-1", 3, kind="course")),
        ("recommend ann --kind course,video", lambda school: school.recommend("ann", kind=["course", "video"])),
        (
            "recommend --history 'chess1, french1' --exclude 'french2\nchess2' --exclude typo --diversity 0.5",
            lambda school: school.recommend(
                history=["chess1", "french1"], exclude=["french2", "chess2", "typo"], diversity=0.5
            ),
        ),
        ("recommend ann --only only.csv", lambda school: school.recommend("ann", only=["chess", "french3"])),
        ("similar chess1 --tag french -k 2", lambda school: school.similar("chess1", 2, tag="french")),
    ],
)
def test_recbole_1908_the_command_line_answers_as_python_does(run, school, tmp_path, line, ask):
    (tmp_path / "only.csv").write_text("resource\nchess\nfrench3\n")
    assert json.loads(printed(run(f"{line} --json", school))) == ask(school).to_dict()


def test_a_cursor_leads_to_the_next_page(run, school):
    cursor = json.loads(printed(run("recommend ann -k 2 --json", school)))["cursor"]
    second = json.loads(printed(run(f"recommend ann -k 2 --json --cursor {cursor}", school)))
    assert [item["resource"] for item in second["items"]] == ids(school.recommend("ann", 4))[2:]


def test_the_workspace_may_be_named_before_the_command_or_in_the_environment(run, school, monkeypatch):
    expected = printed(run("similar chess", school))
    assert printed(run(f"-w {school.folder} similar chess")) == expected
    monkeypatch.setenv("STUDYPATH_WORKSPACE", str(school.folder))
    assert printed(run("similar chess")) == expected


def test_everyones_lists_go_to_a_file_or_standard_output(run, school, tmp_path):
    table = school.recommend_all(2)
    assert printed(run("recommend --all -k 2", school)) == table.write_csv()
    assert len(json.loads(printed(run("recommend --all -k 2 --json", school)))) == table.height == 600
    summary = json.loads(printed(run("recommend --all -k 2 --output new/lists.csv.gz --json", school)))
    assert (summary["learners"], summary["rows"]) == (300, 600)
    assert gzip.decompress((tmp_path / "new" / "lists.csv.gz").read_bytes()).decode() == table.write_csv()
    printed(run("recommend learner-1 -k 2 --output one.csv", school))
    assert (tmp_path / "one.csv").read_text().startswith("learner,rank,resource,score\nlearner-1,1,")


def test_record_and_edit_say_what_they_did(run, school):
    retries = [json.loads(printed(run("record ann chess1 --action Completed --id e1 --json", school))) for _ in "12"]
    assert retries == [{"recorded": True}, {"recorded": False}]
    printed(run("""edit chess2 --tags 'new,"a, b"' --title Openings""", school))
    assert [item.title for item in school.recommend("ann", tag=["new", "a, b"])] == ["Openings"]
    edited = json.loads(printed(run("edit chess2 --tags '' --json", school)))
    assert (edited, school.recommend("ann", tag="new")) == ({"resource": "chess2", "tags": []}, [])


def test_an_edit_in_another_process_changes_the_next_answer(school):
    assert school.recommend(history="chess1")[0].resource == "chess2"
    in_new_process("-m", "studypath", "edit", "chess2", "--hide", "-w", school.folder)
    assert school.recommend(history="chess1")[0].resource == "chess3"


def test_evaluate_prints_figures_and_writes_its_report(run, school, tmp_path):
    assert "NDCG" in printed(run("evaluate --model linear", school))
    assert (school.folder / "report.html").exists()
    found = json.loads(printed(run("evaluate --model linear --output r.html --per-learner each.csv --json", school)))
    assert (tmp_path / found["report"]).exists()
    assert "learner-" in (tmp_path / "each.csv").read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("recommend", "Give a learner"),
        ("recommend ann --all", "Give a learner"),
        ("recommend ann -k 0", "k must"),
        ("recommend ann -k many", "-k"),
        ("recommend ann --diversity nan", "diversity must"),
        ("recommend ann --cursor 2", "cursor"),
        ("recommend ann --only missing.csv", "missing.csv"),
        ("recommend ann --only notes.csv", "resource"),
        ("recommend ann --output notes.csv/lists.csv", "cannot be written"),
        ("recommend caf\udce9", "caf"),
        ("similar missing", "no resource"),
        ("record ann", "needs a resource"),
        ("record ann chess1 --progress 50", "progress must"),
        ("record ann chess1 --score nan", "score must"),
        ("edit chess1", "Say what to change"),
        ("edit missing --hide", "no resource"),
        ("build --model magic", "The models are"),
        ("ingest missing.csv", "missing.csv"),
        ("ingest notes.csv --column learner", "--column takes"),
        ("ingest notes.csv --timezone Mars", "Mars"),
        ("evaluate --test-share 2", "below 1"),
        ("build -w missing", "no workspace"),
        ("build -w notes.csv", "notes.csv"),
        ("build -w .", "no workspace"),
        ("demo -w notes.csv", "notes.csv"),
        ("demo -w .", "is in use"),
    ],
)
def test_bad_input_exits_with_one_message_and_leaves_no_litter(run, school, tmp_path, monkeypatch, line, message):
    monkeypatch.setenv("STUDYPATH_WORKSPACE", str(school.folder))
    (tmp_path / "notes.csv").write_text("colour,size\nred,1\n")
    code, out, err = run(line)
    assert (code > 0, out, err.count("Error:")) == (True, "", 1)
    assert message in err.splitlines()[-1]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["notes.csv", "school"]


def test_formulas_stay_text_in_csv_and_plain_ids_stay_exact(run, school_of):
    formulas, plain = ["=1+1", "@SUM(A1)", "+cmd|' /C calc'!A0", "-1\n+SUM(A1)"], ["-dQw4w9WgXcQ", "a=b", "007"]
    school = school_of(resources=videos(1), events=taking("v0", learner="=me"))
    for name in formulas + plain:
        school.record("other", name)
    output = printed(run("recommend --all --kind resource", school))
    rows = list(csv.DictReader(output.splitlines(keepends=True)))
    assert {row["learner"] for row in rows} == {"'=me"}
    assert {row["resource"] for row in rows} == {*plain, *(f"'{formula}" for formula in formulas)}


def test_titles_are_not_taken_for_markup_or_control_codes(run, school):
    school.edit("chess2", title="[bold]Red\x1b[31m\nalert")
    assert "1. [bold]Red [31m alert (video chess2)" in printed(run("recommend --history chess1", school))


def test_output_survives_a_console_that_is_not_unicode(school_of):
    school = school_of(resources=[Resource("诗", "course", "唐诗")])
    command = "-m", "studypath", "recommend", "ann", "-w", school.folder
    assert b"score" in in_new_process(*command, PYTHONIOENCODING="cp1252").stdout
    answer = json.loads(in_new_process(*command, "--json", PYTHONIOENCODING="cp1252").stdout)
    assert answer == school.recommend("ann").to_dict()


def test_help_lists_every_command_and_loads_no_heavy_library():
    result = in_new_process("-X", "importtime", "-m", "studypath", "--help")
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.decode().splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "numba", "polars", "scipy", "lightgbm", "sqlalchemy", "alembic", "rich"}
    assert all(f"\n  {command} " in result.stdout.decode() for command in COMMANDS)


def test_the_demo_runs_twice_alike_and_its_suggestions_work(run):
    first = printed(run("demo"))
    assert "simulated learners" in first
    assert printed(run("demo")) == first
    suggestions = [line.removeprefix("  studypath ") for line in first.splitlines() if "studypath recommend" in line]
    assert [printed(run(line)).count(", score ") for line in suggestions] == [10, 0, 10]


def test_the_demo_keeps_out_of_a_real_database(run, monkeypatch):
    monkeypatch.setenv("STUDYPATH_DATABASE", "not a URL, so any use of it fails")
    lists = json.loads(printed(run("demo --json -w elsewhere")))["learners"]
    assert [len(one["items"]) for one in lists.values()] == [3, 3, 3]


def test_the_graph_is_shown_corrected_analysed_and_exported(run, school, tmp_path):
    printed(run("graph add sets", school))
    printed(run(f"-w {school.folder} graph add sets prerequisite_of 'idea of algebra'"))
    printed(run("graph rename sets 'set theory'", school))
    assert "“set theory” prerequisite_of “idea of algebra” (confirmed, 1.00)" in printed(run("graph show sets", school))
    assert "sets" in json.loads(printed(run("graph analyse --json", school)))["untaught"]
    assert "Taught by nothing" in printed(run("graph analyse", school))
    assert "Algebra Aa teaches: idea of algebra" in printed(run("graph show", school))
    printed(run("graph export --output links.csv", school))
    assert "sets,prerequisite_of,idea of algebra,1.0,confirmed" in (tmp_path / "links.csv").read_text()
    refused = run("graph add 'idea of algebra' prerequisite_of sets", school)
    assert (refused.code, "cycle" in refused.err) == (1, True)


@pytest.mark.parametrize("command", ["recommend --all --output", "evaluate --output", "evaluate --per-learner"])
@pytest.mark.parametrize("path", ["folder", "file/out"])
def test_a_bad_output_path_is_refused_before_the_work(run, school, tmp_path, command, path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    result = run(f"{command} {path}", school)
    assert result.code == 1 and result.err.startswith(f"Error: {path} cannot be written")


def test_match_pairs_the_concepts_of_two_workspaces(run, school, built_folder):
    (found,) = json.loads(printed(run(f"match chess --other {built_folder} -k 1 --json", school)))
    assert (found["theirs"]["id"], found["similarity"], found["only_ours"]) == ("chess", 1, [])
    assert "In both: idea of chess" in run(f"match chess --against chess --other {built_folder}", school).out
    assert "no course 'chss'" in run("match chss", school).err


@pytest.mark.parametrize("command", ["piece {}", "query --like {}"])
def test_a_name_that_is_too_long_for_a_file_is_refused_plainly(run, school, command):
    result = run(command.format("x" * 300), school)
    assert result.code == 1 and result.err.splitlines()[-1].startswith("Error: ")


@pytest.mark.parametrize("loaded", [False, True])
def test_objects_are_collected_at_exit_only_where_triton_would_report_them(run, monkeypatch, loaded):
    frozen = []
    monkeypatch.setattr(gc, "freeze", lambda: frozen.append(True))
    monkeypatch.setitem(sys.modules, "triton", None)
    if not loaded:
        monkeypatch.delitem(sys.modules, "triton")
    printed(run("--help"))
    assert bool(frozen) is not loaded
