import json
from datetime import date, timedelta
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from icalendar import Calendar
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from studypath.cli import app
from studypath.errors import StudypathError
from studypath.graph.facts import Concept
from tests.paths.schools import chain, lesson, plan, taken
from tests.schools import lessons

HOSTILE = "<script>x</script> [a](javascript:b) *c*; d,\r\nEND:VEVENT\x01 " + "长" * 40


@pytest.fixture(scope="module")
def path():
    return plan(
        "c", lesson("A", 20, "a", title=HOSTILE, url="javascript:alert(1)"), lesson("B", 20, "b", url="http://x.io/b)"),
        lesson("C", 150, "c"), chain("gap a b c"), lesson("drill", 10, "a", "exercise"),
        lesson("quiz", 5, "a b", "quiz"), lesson("later", 5, "a unknown", "exercise"),
        lesson("last", 5, "c", "exercise"),
        lesson("hidden", 1, "a", "quiz", visible=False), concepts=[Concept("c", HOSTILE)],
    )  # fmt: skip


def test_modules_hold_the_practice_and_check_that_the_learner_is_ready_for(path):
    first, second = path.schedule(1, "2030-01-07").modules
    assert (first.objectives, first.hours) == (["a", "b"], pytest.approx(55 / 60, abs=1e-3))
    assert ([task.resource for task in first.practice], first.check.resource) == (["drill"], "quiz")
    assert (second.start, second.weeks, second.practice, second.check.resource) == (date(2030, 1, 14), 3, [], "last")


@pytest.mark.parametrize("hours", [0.1, 0.5, 1, 2.7, 40])
def test_modules_follow_each_other_and_keep_to_the_hours(path, hours):
    modules = path.schedule(hours).modules
    assert [step.resource for module in modules for step in module.steps] == taken(path)
    assert all(hours * (module.weeks - 1) < module.hours <= hours * module.weeks + 1e-3 for module in modules)
    assert all(later.start == earlier.end + timedelta(1) for earlier, later in pairwise(modules))


@pytest.mark.parametrize("arguments", [(0,), (float("nan"),), (200,), ("3",), (3, "soon"), (3, "9999-12-30")])
def test_bad_hours_and_dates_are_refused(path, arguments):
    with pytest.raises(StudypathError):
        path.schedule(*arguments)


def test_the_calendar_keeps_to_rfc_5545(path):
    text = path.schedule(1, "2030-01-07").to_ical()
    assert all(len(line.encode()) <= 75 and line.isprintable() for line in text.split("\r\n"))
    calendar = Calendar.from_ical(text)
    assert calendar["version"] == "2.0" and calendar["prodid"]
    assert [(event.start.day, event.end.day) for event in calendar.events] == [(7, 14), (14, 4)]
    assert all(event["dtstamp"] for event in calendar.events)
    uids = {event["uid"] for event in calendar.events}
    assert len(uids) == 2
    assert uids == {event["uid"] for event in Calendar.from_ical(path.schedule(1).to_ical()).events}


def test_titles_stay_text_in_markdown_and_the_picture(path):
    page = MarkdownIt().render(path.schedule(1).to_markdown())
    assert "<script" not in page and "<em>" not in page
    assert page.count("<a ") == page.count('<a href="http://x.io/b%29">') == 1
    tags = {element.tag.rpartition("}")[2] for element in ElementTree.fromstring(path.to_svg()).iter()}
    assert tags == {"svg", "title", "desc", "defs", "marker", "path", "rect", "text", "g"}


def test_the_command_prints_and_writes(school, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(app, ["path", "chess", "-w", str(school.folder), *map(str, arguments)])

    assert "Path to Chess: 5 steps, 50 min." in run().output
    assert "Module 2: 2030-01-14" in run("--hours", 0.5, "--start", "2030-01-07").output
    files = [tmp_path / f"plan.{suffix}" for suffix in ("md", "ics", "svg")]
    answer = json.loads(run("--hours", 1, "--json", *(f"--output={file}" for file in files)).output)
    assert [step["resource"] for step in answer["modules"][0]["steps"]] == lessons("chess")
    assert [file.read_text()[:4] for file in files] == ["# Pa", "BEGI", "<svg"]
    assert "--hours" in str(run("--output", files[1]).exception)
