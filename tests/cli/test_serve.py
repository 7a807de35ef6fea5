"""The real commands, in processes of their own."""

import json
import os
import re
import socket
import subprocess
import sys
import time

import httpx2
import pytest
from typer.testing import CliRunner

from studypath import StudypathError
from studypath.cli import app
from studypath.data.records import Resource
from studypath.demo import people
from tests.servers import serving


def studypath(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.skipif(os.name == "nt", reason="it stops the server with a signal")
def test_a_new_server_is_local_and_closed_until_its_link_or_a_key_is_used(tmp_path):
    with serving("-w", tmp_path) as (client, link):
        assert client.base_url.host == "127.0.0.1"
        assert client.get("/api/v1/resources").status_code == 401
        form = {"token": link.partition("token=")[2], "new": "correct horse", "again": "correct horse"}
        assert client.post("/welcome", data=form).status_code == 303
        assert client.get("/api/v1/me").json()["role"] == "admin"

        headers = {"Authorization": f"Bearer {studypath('key', 'create', 'portal', '-w', tmp_path).strip()}"}
        assert client.get("/api/v1/me", headers=headers).json()["role"] == "service"
        studypath("-w", tmp_path, "key", "revoke", 1)
        assert client.get("/api/v1/me", headers=headers).status_code == 401
        assert studypath("key", "list", "-w", tmp_path).strip() == "1. portal (service, revoked)"

        added = studypath("account", "add", "Ann", "--url", client.base_url, "-w", tmp_path)
        again = json.loads(studypath("account", "link", "ann", "--url", client.base_url, "--json", "-w", tmp_path))
        assert [client.get(one).status_code for one in (re.search("http.*", added)[0], again["link"])] == [404, 200]
        assert studypath("account", "list", "-w", tmp_path) == "admin (admin)\nAnn (learner, no password)\n"


@pytest.mark.skipif(os.name == "nt", reason="it needs a pseudo-terminal")
def test_at_a_terminal_the_demo_opens_in_the_browser_signed_in(school_of, tmp_path):
    school = school_of(build=False, resources=[Resource(course, "course") for course in people.TAUGHT])
    (school.folder / people.TABLES).mkdir()
    browser, opened = tmp_path / "browser", tmp_path / "opened"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}.part && mv {opened}.part {opened}\n')
    browser.chmod(0o700)
    command = [sys.executable, "-m", "studypath", "serve", "--demo", "--port", "0", "-w", school.folder]
    ours, theirs = os.openpty()
    environment = os.environ | {"BROWSER": str(browser), "CI": ""}
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, env=environment)
    with os.fdopen(ours), os.fdopen(theirs), process:
        try:
            deadline = time.monotonic() + 120
            while not opened.exists():
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.05)
            with httpx2.Client(trust_env=False, timeout=60) as client:
                entered = client.get(opened.read_text().strip())
                assert client.get(entered.url.join("/api/v1/me")).json()["learner"] == "simulated-001"
        finally:
            process.terminate()


def test_what_cannot_be_served_is_refused_with_its_cause(school):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, cause in [
            (["--port", taken.getsockname()[1]], "in use"),
            (["--port", 0, "--public-url", "learn.example.edu"], "must look like https://"),
            (["--port", 0, "--demo"], "only for the workspace"),
        ]:
            with pytest.raises(StudypathError, match=cause):
                studypath("serve", "-w", school.folder, *arguments)
