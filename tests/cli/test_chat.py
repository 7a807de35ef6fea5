import json

import pytest
from typer.testing import CliRunner

from studypath import StudypathError
from studypath.cli import app


@pytest.fixture
def chat(school):
    def chat(replies, *arguments):
        return CliRunner().invoke(app, ["chat", "-w", str(school.folder), *arguments], input=replies)

    return chat


def lines_of(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_pipe_reads_as_a_dialogue_that_ends_with_goodbye(chat):
    result = chat("teach me geology\njust recommend something\nthe first\nbye\nnever read\n")
    assert result.exit_code == 0 and result.stdout.startswith("I am an automated advisor.")
    assert "> the first\nYou chose “Geology”." in result.stdout and result.stdout.endswith("Goodbye.\n")


def test_programs_get_one_line_for_each_line_however_bad(chat):
    turns = lines_of(chat(b"chess\n\n\xff\x1b[2J\n" + b"no " * 100_000 + b"\n\xe4\xbd\xa0\xe5\xa5\xbd", "--json"))
    assert len(turns) == 6 and "too long" in turns[4]["turn"]["text"] and "你好" in turns[5]["turn"]["text"]
    assert len({(one["turn"]["concept"], *one["turn"]["resources"]) for one in turns[1:]}) == 1


def test_a_learner_goes_on_where_they_left_off(chat):
    last = lines_of(chat("", "--learner", "ann", "--json", "chess"))[-1]
    assert "left off" in (text := chat("", "--learner", "ann").stdout) and f"--resume {last['id']}" in text
    assert lines_of(chat("", "--resume", last["id"], "--json"))[0]["turn"]["resources"] == last["turn"]["resources"]
    assert lines_of(chat("", "--learner", "ann", "--new", "--json"))[0]["id"] != last["id"]
    assert isinstance(chat("", "--resume", last["id"], "--new").exception, StudypathError)


def test_an_interruption_says_how_to_go_on(chat, monkeypatch):
    def interrupted():
        yield "chess"
        raise KeyboardInterrupt

    monkeypatch.setattr("studypath.cli.chat._piped", interrupted)
    result = chat("")
    assert result.exit_code == 130 and "studypath chat --resume" in result.stdout
