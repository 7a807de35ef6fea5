import gzip
import json
from hashlib import sha1

import pytest

from studypath.readers import text
from tests.activity import LESSON, lines, statement, voiding

WATCHING = [
    statement("played", 0, time=0, length=100),
    statement("paused", 30, time=30),
    statement("played", 40, time=20),
    statement("paused", 80, time=60),
]
SHAPES = {
    "lines": lines(*WATCHING),
    "gzip": gzip.compress(lines(*WATCHING).encode()),
    "windows": lines(*WATCHING).replace("\n", "\r\n").encode("utf-16"),
    "array": json.dumps(WATCHING),
    "indented": json.dumps(WATCHING, indent=2),
    "page": json.dumps({"statements": WATCHING, "more": ""}),
    "pages": lines({"statements": WATCHING[:2]}, {"statements": WATCHING[2:]}),
    "wrapped": lines(*({"statement": one} for one in WATCHING)),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_container_gives_the_same(load, shape):
    report = load(SHAPES[shape])
    assert (report.files[0].format, report.read, report.accepted) == ("xAPI statements", 4, 4)
    assert load.events() == [("watch", 0.6)]


@pytest.mark.parametrize("shape", ["array", "indented", "page"])
def test_an_array_is_read_in_pieces(load, monkeypatch, shape):
    monkeypatch.setattr(text, "BLOCK_CHARS", 97)
    assert load(SHAPES[shape].replace("Secret", r"\"}{ \\")).accepted == 4
    assert load.events() == [("watch", 0.6)]


def test_a_cut_array_loses_its_last_statement_alone(load):
    report = load(SHAPES["indented"][:-40])
    assert (report.accepted, report.rejected) == (3, 1)
    assert report.rejections[0].line == SHAPES["indented"].count("\n", 0, SHAPES["indented"].rindex("\n  {")) + 2


def test_nightly_imports_in_any_order_add_only_what_is_new(load_anywhere):
    load = load_anywhere
    load(lines(WATCHING[3], WATCHING[0]))
    report = load(lines(*WATCHING[::-1]))
    assert (report.accepted, report.duplicate, report.matching.events) == (2, 2, 4)
    assert load.events() == [("watch", 0.6)]
    before = load.events("time", "progress")
    assert load(lines(*WATCHING)).accepted == 0
    assert load.events("time", "progress") == before


@pytest.mark.parametrize("first", [True, False])
def test_a_voided_statement_stays_void(load_anywhere, first):
    load = load_anywhere
    files = [lines(*WATCHING, statement("liked", 90)), lines(voiding(100, 80), voiding(101, 90))]
    for content in files[::-1] if first else files:
        load(content)
    assert load(files[0]).files[0].reasons == {"voided": 2}
    assert load.events() == [("watch", 0.3)]


def test_uncompleted_undoes_only_earlier_completions(load):
    load(lines(statement("uncompleted", 10)))
    load(lines(statement("completed", 0)))
    assert load.events() == [("view", 0)]
    load(lines(statement("completed", 20)))
    assert load.events() == [("view", 0), ("complete", 1)]


def test_a_retry_without_an_id_is_a_duplicate(load):
    view = statement("viewed", 0) | {"id": None}
    report = load(lines(view, view, view | {"timestamp": None, "stored": "2024-01-01T00:00:00Z"}))
    assert (report.accepted, report.duplicate) == (2, 1)


def test_an_address_is_never_stored_or_echoed(load):
    digest = sha1(b"mailto:ann@secret.org").hexdigest()
    actors = [{"mbox": "mailto:Ann@secret.org"}, {"mbox_sha1sum": digest}, {"account": {"name": "ann@secret.org"}}]
    sound = [statement("viewed", n, f"{LESSON}?u=ann@secret.org") | {"actor": one} for n, one in enumerate(actors)]
    broken = [sound[0] | {"timestamp": "ann@secret.org"}, sound[0] | {"actor": "ann@secret.org"}]
    report = load(lines(*sound, *broken) + '{"actor": "ann@secret.org\n')
    assert [rejection.line for rejection in report.rejections] == [4, 5, 6]
    assert load.events("learner") == [(f"mbox_sha1sum:{digest}",)] * 3
    assert "secret" not in str(report.to_dict()).lower()
    assert load.holds(digest)
    assert not load.holds("secret.org")


def test_moodles_ids_and_scores_come_through(load):
    quiz = statement("completed", 0, "https://lms.example/mod/quiz/attempt.php?attempt=9&cmid=4") | {
        "actor": {"account": {"homePage": "https://lms.example", "name": "7"}},
        "result": {"score": {"raw": 5, "min": 0, "max": 10, "scaled": 0}, "extensions": []},
    }
    load(lines(quiz))
    assert load.events("learner", "resource", "score") == [("moodle:user:7", "moodle:cm:4", 0.5)]


def test_the_roster_tells_who_is_staff(load_anywhere):
    load = load_anywhere
    load("learner,resource,role\ntess,c1,teacher\ntom,c1,teacher\ntom,c2,student\n", "members.csv")

    def viewing(second, learner, course):
        parent = {"id": course, "definition": {"type": "http://adlnet.gov/expapi/activities/course"}}
        return statement("viewed", second, learner=learner) | {"context": {"contextActivities": {"parent": parent}}}

    report = load(lines(viewing(0, "tess", "c2"), viewing(1, "tom", "c1"), viewing(2, "tom", "c2")))
    assert (report.files[0].reasons, load.events("learner")) == ({"staff activity": 2}, [("tom",)])


def test_accents_are_composed_as_in_tables(load):
    composed = lines({**statement("viewed", 0), "actor": {"account": {"homePage": "urn:studypath", "name": "Zoë"}}})
    decomposed = json.dumps(json.loads(composed)).replace(r"\u00eb", r"e\u0308")
    assert "0308" in decomposed
    load(decomposed)
    assert load.events("learner") == [("Zoë",)]


def test_spaces_around_a_name_make_no_other_learner(load):
    spaced = statement("liked", 1)
    spaced["actor"]["account"]["name"] += " "
    load(lines(statement("viewed", 0), spaced))
    assert len(set(load.events("learner"))) == 1
