"""Erasure, judged by searching every byte of the workspace."""

import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from studypath import StudypathError, Workspace
from studypath.data.records import Event, Member, Resource, Statement
from studypath.platform import feeds
from studypath.platform.erasure import erasing
from studypath.platform.erasure.mentions import Mentions
from studypath.platform.errors import Conflict, NotFound
from studypath.platform.experiments.design import Arm
from studypath.platform.experiments.impressions import ImpressionBuffer
from studypath.platform.identity import Identity
from studypath.platform.learning.viewing import Viewing, add_viewing
from studypath.platform.personal import IMPERSONAL, SORTS
from studypath.readers.platforms.activity.xapi import OWN_HOME_PAGE
from studypath.store import inbox
from studypath.store.forgetting import KEPT_WITHOUT_NAME, personal_tables
from studypath.store.schema import metadata
from tests.schools import CATALOGUE, walks, write_tables

ZED, ALIAS, LATER = "zqx-wolke-4471", "mdl-quarz-9902", "sis-kiesel-3318"
TRACES = (ZED, ALIAS, LATER, "my own secret search", "Zed.Wolke")
OWN = [
    *(Event(ZED, f"chess{n}", 1.7e9 + n, "complete", id=f"{ZED}/{n}") for n in (1, 2)),
    Event(ALIAS, "algebra1", 1.7e9 + 5, "watch", 0.5),
    Event(ZED, None, 1.7e9 + 6, "search", query="my own secret search"),
]
OTHERS = [
    Event("bob", None, 1.7e9, "search", query=f"who is {ZED.upper()}?"),
    Event("bob", "chess1", 1.7e9, "view", id=f"graded-by-{ALIAS}-1"),
]

_SEARCH = """
import pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*"):
    content = (path.name.encode() + path.read_bytes()).lower() if path.is_file() else b""
    if any(trace.lower().encode() in content for trace in sys.argv[2:]):
        print(path.name)
"""


def traces(folder):
    """From another process, since closing the database's file in this one would drop its locks."""
    command = [sys.executable, "-S", "-c", _SEARCH, folder, *TRACES]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def everything(school):
    with school._store.database.connection() as connection:
        return {table: connection.rows(f"SELECT * FROM {table}") for table in metadata.tables}


def statement(learner):
    actor = {"account": {"homePage": OWN_HOME_PAGE, "name": learner}}
    return json.dumps(
        {"actor": actor, "verb": {"id": "http://adlnet.gov/expapi/verbs/completed"}, "object": {"id": "x:y"}}
    )


@pytest.fixture
def export(tmp_path):
    folder = write_tables(
        tmp_path / "export", **CATALOGUE, events=[*walks(30), *OWN, *OTHERS], members=[Member(ZED, "geology")]
    )
    (folder / "learner_aliases.csv").write_text(f"learner,alias\n{ZED},{ALIAS}\n")
    return folder


@pytest.fixture
def school(tmp_path, export, database_url):
    """The learner has left something in every table that they can."""
    with Workspace(tmp_path / "school", database_url) as school:
        store = school._store
        school.ingest(export)
        school.build("popularity")
        account = school.accounts.create("Zed.Wolke", "learner", ZED, ["chess"])
        school.accounts.sessions.issue(account.number)
        school.accounts.keys.create(f"phone of {ZED}", account=account.number)
        school.accounts.audit.add(Identity("learner", "", account.number), "sign_in")
        school.accounts.audit.add(None, "note", f"about {ZED}", ZED, words=[ALIAS])
        store.add_statements([Statement(ZED, "knows", "idea of chess", 1.7e9)])
        add_viewing(store, ZED, Viewing("algebra1", [(0, 0.5)], 0.5))
        feeds.receive_statements(store, statement(ZED).encode(), None)
        school.rights.request_erasure(ZED)
        experiment = school.experiments.start("trial", [Arm("old"), Arm("new")])
        (shown := ImpressionBuffer(store.database)).add(experiment.number, 1, ZED, "home", ["chess3"])
        shown.flush()
        with store.database.transaction(write=True) as connection:
            learner = connection.value("SELECT seq FROM learners WHERE id = ?", (ZED,))
            report = json.dumps({"rejections": [f"time {ZED!r} is no date"], "read": 1})
            for table, row in {
                "conversations": (1, "talk", learner, 1.7e9, "{}"),
                "lti_identities": (1, "site", "subject", account.number, learner),
                "lti_sessions": (1, "digest", 1, account.number, learner, '{"salt": "pepper"}', 2e9),
                "enrolments": (1, "e", learner, "chess", None, None, "learner", None, None, None, False, True),
                "barred": (learner,),
                "seen_teaching": (learner, "chess"),
                "jobs": (1, "upload", "failed", account.number, '{"upload": "u1"}', report, f"bad {ALIAS}", 1, 1, 1),
            }.items():
                connection.rows(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
        yield school


def test_every_table_is_covered_or_declared_impersonal():
    assert set(personal_tables()) == set(SORTS), "describe the table in SORTS, and in docs/privacy.md"
    assert sorted([*SORTS, *IMPERSONAL, "learners"]) == sorted(metadata.tables), "list the table in IMPERSONAL"


@pytest.fixture
def waiting(school, monkeypatch):
    """A search of theirs is in the inbox, where a hasty `settle` has left it."""
    monkeypatch.setattr(inbox, "PATIENCE_SECONDS", 0.01)
    for name in ("_start_mover", "settle"):
        monkeypatch.setattr(inbox.Inbox, name, lambda *_: None)
    with school._store.database.transaction(write=True):
        assert school.record(LATER, query="my own secret search")


def test_an_export_holds_the_events_that_wait_in_the_inbox(school, waiting):
    assert [row["query"] for row in school.rights.export(LATER).holdings["events"].rows] == ["my own secret search"]


def test_an_erasure_reaches_the_inbox_after_its_mover_was_killed(school, waiting, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(inbox.Inbox, "rewrite", lambda _: None)
        school._store.drain()
    assert school.rights.erase([ZED, LATER]).erased == 2
    assert not traces(school.folder)


def test_an_erasure_removes_what_a_killed_run_on_a_cluster_left(school):
    (run := school.folder / "cache" / "cluster" / "run").mkdir(parents=True)
    (run / "task.parcel").write_text("my own secret search")
    school.rights.erase([ZED])
    assert not run.exists()


def test_an_export_holds_every_sort_of_data_and_no_secret(school):
    data = school.rights.export(ALIAS).to_dict()
    rows = {name: holding["rows"] for name, holding in data["holdings"].items()}
    assert data["learner"] == ZED
    assert [name for name, found in rows.items() if not found] == []
    assert rows["aliases"] == [{"id": ALIAS}]
    assert rows["events"][0].items() >= {"resource": "chess1", "action": "complete", "time": 1.7e9 + 1}.items()
    assert rows["suggestions"][0].items() >= {"experiment": "trial", "arm": "new", "resource": "chess3"}.items()
    assert {"sign_in", "note", "learner.export"} <= {entry["action"] for entry in rows["audit"]}
    assert not [word for word in ("digest", "password", "pepper", "bob", "learner-1") if word in json.dumps(data)]
    with pytest.raises(NotFound):
        school.rights.export("nobody")


def test_no_byte_remains_and_nothing_restores_them(school, export):
    folder, store = school.folder, school._store
    for name in ("uploads/u1/log.csv", "checkpoints/a.checkpoint", "report.html", "cache/old.json"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"<td>{ZED}</td>")
    (lists := school.recommend_all(2)).write_parquet(folder / "lists.parquet", compression="uncompressed")
    (folder / "figures.csv").write_bytes(
        f'n,learner\r\n"1\r\n",bob\r\n2,"{ZED}"\r\n3,{ALIAS}\r\n4,\xe9\r\n'.encode("latin-1")
    )
    others = school._store.snapshot().tables.events.filter(pl.col("learner") != ZED).drop("id", "query")
    with Workspace(folder, store.url) as server:
        assert not server.recommend(ZED).cold
        assert len(traces(folder)) >= 6
        erasure = school.rights.erase(ALIAS)
        assert (erasure.erased, erasure.remains, traces(folder)) == (1, [], [])
        assert server.recommend(ZED).cold
    assert not [trace for trace in TRACES if trace.lower() in repr([everything(school), erasure]).lower()]
    assert set(erasure.rows) == {"learners", *SORTS} - set(KEPT_WITHOUT_NAME)
    assert (folder / "figures.csv").read_bytes() == b'n,learner\r\n"1\r\n",bob\r\n4,\xe9\r\n'
    assert pl.read_parquet(folder / "lists.parquet").equals(lists.filter(pl.col("learner") != ZED))
    assert store.snapshot().tables.events.drop("id", "query").equals(others)
    assert store.activity("bob").events[0].query == "who is [erased]?"

    with (export / "events.csv").open("a") as events:
        events.write(f"{ZED},chess1,{ZED},,,,\n")
    report = school.ingest(export)
    assert (report.accepted, report.rejected, report.ignored) == (0, 0, len(OWN) + 4)
    assert ZED not in json.dumps(report.to_dict())
    assert not school.record(ALIAS, "chess1")
    assert feeds.receive_statements(store, statement(ZED).encode(), None).report.ignored == 1
    for restoring in (lambda: school.mark(ZED, "chess1"), lambda: school.accounts.create(ALIAS, "learner")):
        with pytest.raises(StudypathError, match="has been erased"):
            restoring()
    school.build("popularity")
    assert traces(folder) == []
    assert ZED not in repr(everything(school))


@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
def test_postgresql_keeps_no_byte_in_its_tables_files(school):
    sql = """
        SELECT count(*)
        FROM (SELECT 'base/' || oid FROM pg_database WHERE datname = current_database()) AS own (folder),
        pg_ls_dir(folder) AS file WHERE position(?::bytea IN pg_read_binary_file(folder || '/' || file)) > 0
    """
    with school._store.database.connection() as connection:
        connection.rows("ANALYZE; CHECKPOINT")
        assert connection.value(sql, (ZED,))
        school.rights.erase(ZED)
        connection.rows("CHECKPOINT")
        assert connection.value(sql, (ZED,)) == 0


def test_an_alias_reveals_a_new_id_but_erases_no_earlier_learner(school, tmp_path):
    school.rights.erase(ZED)
    events = write_tables(tmp_path / "events", events=[Event(LATER, "chess1", 1.7e9), Event("ann", "chess1", 1.7e9)])
    (aliases := tmp_path / "learner_aliases.csv").write_text(f"learner,alias\n{LATER},x1\nx1,{ALIAS}\nbob,{ZED}\n")
    report = school.ingest(events, aliases)
    assert (traces(school.folder), school._store.activity(LATER).events) == ([], [])
    assert [len(school._store.activity(learner).events) for learner in ("ann", "bob")] == [1, 2]
    assert any("'bob'" in note for note in report.notes)
    assert school.ingest(events).ignored == 1


def test_a_course_stays_closed_when_its_last_member_is_erased(school):
    school.rights.erase(ZED)
    school.build("popularity")
    offered = {item.resource for item in school.recommend("bob", 99)}
    assert ("history1" in offered, "geology1" in offered) == (True, False)
    assert "[erased]" not in school.recommend_all()["learner"]


def test_a_refusal_erases_nobody(school):
    school.rights.hold(ALIAS)
    school.accounts.create("ada", "admin", "learner-2")
    before = everything(school)
    for learners, error, cause in (
        (["bob", ZED], Conflict, "hold"),
        (["bob", "misspelt"], NotFound, "misspelt"),
        (["bob", "learner-2"], Conflict, "only administrator"),
    ):
        with pytest.raises(error, match=cause):
            school.rights.erase(learners)
    assert everything(school) == before
    school.rights.hold(ZED, False)
    erasure = school.rights.erase([ZED, ALIAS, "bob", "not yet here"], unknown_too=True)
    assert (erasure.erased, erasure.unknown, erasure.numbers) == (2, 1, [1, 2, 3])
    assert not school.record("not yet here", "chess1")


@pytest.mark.parametrize("step", ["forget", "scrub"])
@pytest.mark.parametrize("database_url", [None])
def test_an_interrupted_erasure_can_be_repeated(school, monkeypatch, step):
    def crash(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(erasing if step == "forget" else school._store, step, crash)
        school.rights.erase(ZED)
    assert traces(school.folder)
    school.rights.erase(ZED)
    assert (traces(school.folder), [one.finished for one in school.rights.erasures()]) == ([], [True])


@pytest.mark.parametrize("database_url", [None])
def test_a_long_reader_is_reported_and_not_taken_for_success(school, monkeypatch):
    monkeypatch.setattr("studypath.store.database.LOCK_TIMEOUT_SECONDS", 0.05)
    with Workspace(school.folder) as hasty, closing(sqlite3.connect(school.folder / "studypath.db")) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM events")
        with pytest.raises(StudypathError, match="still on disk"):
            hasty.rights.erase(ZED)
        reader.rollback()
        assert hasty.rights.erase(ZED).already == 1
    assert traces(school.folder) == []


def test_what_people_wrote_is_reported_and_left_alone(school, tmp_path):
    school.ingest(write_tables(tmp_path / "more", resources=[Resource("prize", "document", f"Essay by {ZED}")]))
    (school.folder / "backup.bin").write_bytes(b"\xff\0" + ALIAS.encode())
    (school.folder / "other.txt").write_text(f"{ZED}9")
    school.record(f"https://lms.example/{ZED}", "chess1")
    assert school.rights.erase(ZED).remains == [
        "the database's column resources.title",
        "the id of another learner, 'https://lms.example/[erased]'",
        "backup.bin",
    ]


def test_the_search_index_loses_a_mention_that_was_edited_away(school, tmp_path):
    essays = [Resource(f"essay{n}", "document", f"Essay {n}") for n in range(100)]
    prize = Resource("prize", "document", f"Volcanoes by {ZED}", "2nd prize")
    school.ingest(write_tables(tmp_path / "more", resources=[prize, *essays]))
    school.query("volcanoes"), school.query(sparql="ASK {}")
    school.edit("prize", title="Volcanoes")
    school.query("volcanoes")
    assert (school.rights.erase(ZED).remains, traces(school.folder)) == ([], [])
    school.edit("prize", title="On volcanoes")
    assert [hit.resource for hit in school.query("volcanoes")] == ["prize"]


def test_a_readmitted_learner_starts_afresh(school, export):
    school.rights.erase(ZED)
    school.rights.readmit(ALIAS)
    school.ingest(export)
    assert school.record(ALIAS, "history1", time=time.time() + 1)
    assert [event.resource for event in school._store.activity(ZED).events] == ["history1"]
    with pytest.raises(NotFound):
        school.rights.readmit("bob")
    school.rights.erase(ZED)
    assert school.ingest(export).accepted == 0


@given(st.text(st.characters(codec="utf-8"), min_size=6, max_size=12), st.text("ab1 -", max_size=4))
def test_redaction_leaves_no_mention(id, around):
    mentions = Mentions([id])
    text = f"{around}\n{id}\n{around}"
    assert mentions.places([None, text]) == [1]
    assert "[erased]" in mentions.redacted({"key": [text]})["key"][0]
    assert id not in mentions.redacted(text)
