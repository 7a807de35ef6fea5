"""The manual's examples run as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from studypath.models import SCORERS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(language):
    """The blocks that name the demo's workspace, and so need nothing else."""
    blocks = (block for page in PAGES for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S))
    return [block for block in blocks if "studypath-demo" in block and "./run" not in block]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(*command):
        return subprocess.run(command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True)

    assert run("studypath", "demo").returncode == 0
    return run


@pytest.mark.parametrize(("language", "interpreter"), [("sh", ("bash", "-ec")), ("python", (sys.executable, "-c"))])
def test_examples_run(run, language, interpreter):
    assert examples(language)
    for block in examples(language):
        result = run(*interpreter, block)
        assert result.returncode == 0, f"{block}\n{result.stderr}"


def test_links_between_pages_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_every_scorer_is_described():
    page = (ROOT / "docs" / "engine.md").read_text()
    assert [name for name in SCORERS if f"| `{name}` |" not in page] == []
