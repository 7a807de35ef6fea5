import json
import time

import pytest
from typer.testing import CliRunner

from studypath import StudypathError
from studypath.advisor.learned import ADVISOR, STORED_CLASSES
from studypath.advisor.paper.network import NetworkPolicy
from studypath.advisor.planning import planned
from studypath.cli import app
from studypath.store.conversations import Saved


def test_idle_anonymous_conversations_expire_and_no_others(store, monkeypatch):
    conversations, start = store.conversations, time.time()
    for saved in (Saved("idle", None, "0"), Saved("busy", None, "0"), Saved("named", "ann", "0")):
        conversations.save(saved, None)
    monkeypatch.setattr(time, "time", lambda: start + 20 * 86400)
    conversations.save(Saved("busy", None, "1"), "0")
    monkeypatch.setattr(time, "time", lambda: start + 31 * 86400)
    conversations.save(Saved("new", None, "0"), None)
    assert [id for id in ("idle", "busy", "named", "new") if conversations.named(id)] == ["busy", "named", "new"]


def test_the_command_evaluates_at_each_error_rate(college, monkeypatch):
    monkeypatch.setattr("studypath.evaluation.advising.FEWEST_LEARNERS", 1000)
    command = ["evaluate", "--advisor", "-w", str(college.folder)]
    result = CliRunner().invoke(app, [*command, "--error-rate", "0", "--error-rate", "0.2", "--json"])
    assert {one["error_rate"] for one in json.loads(result.stdout)["outcomes"]} == {0, 0.2}
    assert isinstance(CliRunner().invoke(app, [*command, "--model", "ease"]).exception, StudypathError)


@pytest.mark.parametrize("network_wins", [True, False])
def test_high_effort_stores_and_serves_the_better_policy(college, monkeypatch, network_wins):
    pytest.importorskip("torch", reason="the neural extra is not installed")
    monkeypatch.setattr("studypath.engine.effort.PLAN", {})
    monkeypatch.setattr("studypath.advisor.training._MOST_CONVERSATIONS", 20)
    monkeypatch.setattr(
        "studypath.advisor.training._mean_turns", lambda _, one: float((one is planned) == network_wins)
    )
    college.build(effort="high")
    model = college._live.current()
    policy = model.companion(ADVISOR, STORED_CLASSES).policy(model.curriculum())
    assert isinstance(policy, NetworkPolicy) == network_wins
    talk = college.advise("u1", concepts=["basics"])
    assert not talk.turn.done and not talk.reply("no").done
