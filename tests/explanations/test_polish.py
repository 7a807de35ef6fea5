import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from typer.testing import CliRunner

from studypath import StudypathError
from studypath.cli import app
from studypath.explanations.faithful import faithful
from studypath.explanations.polish import Polisher
from tests.explanations.standings import facts, reasons


class Chat(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers["Authorization"], body))
        message = {"content": self.server.rewrite(body["messages"][-1]["content"])}
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(self.server.raw or json.dumps({"choices": [{"message": message}]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Chat) as server:
        server.seen, server.status, server.raw, server.url = [], 200, b"", f"http://127.0.0.1:{server.server_port}/v1"
        server.rewrite = lambda sentence: sentence.replace("It ", "This one ")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("rewrite", "kept"),
    [
        ("Also, {count} students chose it shortly after {source}!", True),
        ("{count} learners took this soon before {source}.", False),
        ("{count} learners never took this soon after {source}.", False),
        ("{count} learners took this after {source}.", False),
        ("Learners took this soon after {source}.", False),
        ("{count}0 learners took this soon after {source}.", False),
        ("{count} learners took {source} soon after this.", False),
        ("{count} learners took this soon after {source}. It is free.", False),
        ("{count} learners took this soon after {source.__class__}.", False),
        ("", False),
    ],
)
def test_a_rewrite_may_not_add_drop_or_alter_a_fact(rewrite, kept):
    assert faithful("{count} learners took this soon after {source}.", rewrite) == kept


def test_chinese_rewrites_are_held_to_the_same():
    assert faithful("已有 {count} 位学习者学过它。", "已经有{count}名同学学过它了。")
    assert not faithful("已有 {count} 位学习者学过它。", "已有 {count} 位学习者没学过它。")


def test_a_server_rewords_reasons_and_sees_nothing_of_the_school(school, server, monkeypatch):
    monkeypatch.setenv("STUDYPATH_POLISH_KEY", "made-up")
    school.record("learner-1", query="geology")
    plain = school.recommend("learner-1")
    polished = plain.polished(Polisher("tiny", server.url))
    assert [r.text for r in reasons(polished)] == [server.rewrite(r.text) for r in reasons(plain)]
    assert facts(polished) == facts(plain)
    assert len(server.seen) == len({reason.template for reason in reasons(plain)})
    assert {(path, key, body["model"]) for path, key, body in server.seen} == {
        ("/v1/chat/completions", "Bearer made-up", "tiny")
    }
    assert not any(word in str(server.seen) for word in ("learner-1", "geology", "“"))


def test_a_false_rewrite_is_discarded_for_the_template(school, server):
    server.rewrite = lambda sentence: f"{sentence} Experts love it."
    plain = school.recommend("learner-1")
    assert reasons(plain.polished(Polisher("tiny", server.url))) == reasons(plain)
    assert server.seen


@pytest.mark.parametrize(("status", "raw", "message"), [(401, b"", "401"), (200, b"<html>", "chat completion")])
def test_a_failing_server_is_named(school, server, status, raw, message):
    server.status, server.raw = status, raw
    with pytest.raises(StudypathError, match=message):
        school.recommend("learner-1").polished(Polisher("tiny", server.url)).to_dict()


def test_a_bad_choice_is_refused(tmp_path):
    with pytest.raises(StudypathError, match="starts with http"):
        Polisher("tiny", str(tmp_path))


def test_the_command_line_gives_pythons_answers(school, server):
    def run(*arguments):
        result = CliRunner().invoke(app, ["recommend", "learner-1", "-w", str(school.folder), *arguments])
        assert result.exit_code == 0, result.exception
        return result.stdout

    assert json.loads(run("--json", "--language", "zh")) == school.recommend("learner-1", language="zh").to_dict()
    assert json.loads(run("--json", "--why-not", "chess4")) == school.why_not("chess4", "learner-1").to_dict()
    assert run("--why-not", "chess4").startswith(school.why_not("chess4", "learner-1").text)
    assert not server.seen
    assert "This one" in run("--polish", "tiny", "--polish-server", server.url)
