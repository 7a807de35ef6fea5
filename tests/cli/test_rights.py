import json

from tests.cli.test_commands import run  # noqa: F401


def test_export_hold_and_erase_from_a_script(run, school, tmp_path):  # noqa: F811
    (tmp_path / "leavers.csv").write_text("learner\nlearner-1\nlearner-2\n")
    assert json.loads(run("learner export learner-1", school).out)["holdings"]["events"]["rows"]
    lines = run("learner export --from leavers.csv", school).out.splitlines()
    assert [json.loads(line)["learner"] for line in lines] == ["learner-1", "learner-2"]
    run("learner hold learner-2", school)
    assert "hold on 'learner-2'" in run("learner erase --from leavers.csv", school).err
    run("learner hold learner-2 --release", school)
    assert "Erased 3 learners" in run("learner erase learner-3 --from leavers.csv", school).out
    assert json.loads(run("learner erase learner-3 --json", school).out)["already"] == 1
    assert run("learner export learner-1", school).code == 1
    assert run("learner readmit learner-1", school).code == 0


def test_opting_out_and_retention(run, school):  # noqa: F811
    run("learner opt-out learner-1", school)
    assert "opted out" in run("recommend learner-1", school).out
    assert "Nothing has been deleted yet" in run("retention --events 30 --audit 9", school).out
    answer = json.loads(run("retention --audit 0 --apply --json", school).out)
    assert (answer["periods"]["events"], answer["periods"]["audit"]) == (30, None)
    assert answer["deleted"]["events"] > 1000
