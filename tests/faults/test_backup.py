"""Backing up a workspace that is in use, and restoring it."""

import json
import shutil
import stat
import threading
import zipfile
from contextlib import closing, nullcontext, suppress
from itertools import count

import pytest
from typer.testing import CliRunner

from studypath import StudypathError, Workspace
from studypath.cli import app
from studypath.data.records import Event
from studypath.platform.backup.archive import CONTENTS, Archive, Backup, write_archive
from studypath.progress import silent
from studypath.store import inbox, model_folder
from studypath.store.model_folder import ARRAYS_FILE
from tests.faults.killing import Place
from tests.faults.work import ALIAS, ERASED
from tests.stored import RELEASES, rows_of, unpack_release

on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backups" / "school.zip"


@pytest.fixture(params=["to sqlite", "to postgres"])
def target(request, tmp_path):
    with nullcontext() if "sqlite" in request.param else request.getfixturevalue("postgres").database() as url:
        yield Place(tmp_path / "restored", url)


@pytest.fixture
def backed_up(served, file):
    with served.open() as school:
        school.backup(file)
        yield school


def listed(school, learner="learner-1"):
    return [(item.resource, item.score) for item in school.recommend(learner)]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def rewrite(file, change):
    """With ZIP's own checksums made right again."""
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    listing = json.loads(members[CONTENTS])
    change(members, listing)
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in (members | {CONTENTS: json.dumps(listing)}).items():
            archive.writestr(name, content)


def test_every_row_the_model_and_the_lectures_come_back_on_either_database(place, target, file):
    unpack_release(RELEASES[-1], place.folder.parent, place.url)
    done = []
    with place.open() as school:
        rows, lists = rows_of(school), listed(school)
        made = school.backup(file, progress=lambda stage, share: done.append(share))
    assert done == sorted(done) and done[-1] == pytest.approx(1)
    assert made.rows == {table: found.total() for table, found in rows.items()}
    assert Workspace.verify_backup(file) == made
    restored = Workspace.restore(file, target.folder, target.url or "")
    assert (restored.backup, restored.erased_again, restored.warnings) == (made, 0, [])
    assert contents(target.folder / "files") == contents(place.folder / "files") != {}
    for path in [file, target.folder, *target.folder.iterdir()]:
        assert not stat.S_IMODE(path.stat().st_mode) & 0o077, path
    with target.open() as school:
        assert (rows_of(school), listed(school)) == (rows, lists)
        assert school.record("ann", "chess2") and school.build("popularity").version == 2


def test_it_holds_one_moment_while_events_and_models_keep_coming(served, file, tmp_path):
    numbers, stop = count(), threading.Event()

    def write():
        number = next(numbers)
        school._store.record([Event(f"w{number}", f"r{number}", id=f"{number}.{half}") for half in "ab"])

    def keep_writing():
        while not stop.wait(0.005):
            write()

    def meanwhile(stage, done):
        write()
        if stage == "Checking the model":
            school.build("transitions")

    with served.open() as school:
        write()
        (writer := threading.Thread(target=keep_writing)).start()
        try:
            made = school.backup(file, progress=meanwhile)
        finally:
            stop.set()
            writer.join()
    Workspace.restore(file, tmp_path / "restored", "")
    with Workspace(tmp_path / "restored") as school:
        tables = school._store.snapshot().tables
        written = [id for id in tables.resources["id"] if id.startswith("r")]
        assert 1 < len(written) < next(numbers) - 1
        assert sorted(tables.events["id"].drop_nulls()) == sorted(f"{id[1:]}.{half}" for id in written for half in "ab")
        assert made.model == school._live.current().head.model == 1


def test_it_has_what_was_acknowledged_during_an_ingest_and_nothing_of_that(served, file, target, monkeypatch):
    monkeypatch.setattr(inbox, "PATIENCE_SECONDS", 0.05)
    with served.open() as school:

        def meanwhile(stage, done):
            if "events" in stage and not file.exists():
                assert school.record("ann", "chess1")
                school.backup(file)

        school.ingest(served.folder.parent / "next", progress=meanwhile)
    Workspace.restore(file, target.folder, target.url or "")
    with target.open() as school:
        # A new inbox must number its rows after those that the backup has stored.
        with school._store.database.transaction(write=True):
            school.record("ann", "chess2")
        tables = school._store.snapshot().tables
        assert tables.events["learner"].to_list().count("ann") == 2 and "chess6" not in tables.resources["id"]


@on_sqlite
def test_drafts_and_the_files_of_a_run_on_a_cluster_are_left_out(served, file):
    for name in ("cache/cluster/run/steps.parquet", "files/.draft-1", "files/kept.md"):
        (served.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (served.folder / name).touch()
    with served.open() as school:
        school.backup(file)
    with zipfile.ZipFile(file) as archive:
        assert [name for name in archive.namelist() if name.startswith(("cache", "files"))] == ["files/kept.md"]


@on_sqlite
def test_a_decayed_model_is_left_out_and_named(served, file, monkeypatch):
    monkeypatch.setattr(model_folder, "_checksum", lambda content: 0)
    monkeypatch.setattr(model_folder, "stamp_of", lambda path: [0])
    with served.open() as school:
        for version in [school.build("popularity").version for _ in range(2)][::-1]:
            with (school._store.versions.folder(version) / ARRAYS_FILE).open("r+b") as arrays:
                arrays.write(b"?")
            made = school.backup(file)
            assert made.model == (2 if version == 3 else None) and "damaged" in made.notes[0]


DAMAGE = {
    "a changed file": lambda members, listing: members.update({"models/1/model.json": b"{}"}),
    "a lost file": lambda members, listing: members.pop("models/1/arrays.bin"),
    "a wrong count": lambda members, listing: listing["backup"]["rows"].update(events=1),
    "no database": lambda members, listing: listing["members"].pop("studypath.db"),
    "a name that leads outside": lambda members, listing: listing["members"].update(
        {"../x": {"size": 0, "sha256": ""}}
    ),
    "a later format": lambda members, listing: listing.update(format=2),
}


@on_sqlite
def test_a_damaged_backup_is_refused_and_leaves_nothing(backed_up, file, target):
    def refused():
        for attempt in Workspace.verify_backup, lambda file: Workspace.restore(file, target.folder, target.url or ""):
            with pytest.raises(StudypathError, match=r"school\.zip (is damaged|was made by a newer)"):
                attempt(file)
        assert not target.folder.exists()
        file.write_bytes(whole)

    whole = file.read_bytes()
    for change in DAMAGE.values():
        rewrite(file, change)
        refused()
    with zipfile.ZipFile(file) as archive:
        at = archive.getinfo("studypath.db").header_offset + 1000
    for content in b"", whole[:-30], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]:
        file.write_bytes(content)
        refused()
    Workspace.restore(file, target.folder, target.url or "")


def test_nothing_is_overwritten(backed_up, served, file, tmp_path):
    rows, other = rows_of(backed_up), tmp_path / "other"
    other.mkdir()
    (other / "notes.txt").write_text("mine")
    for folder, url in [served, (served.folder, ""), (other, ""), *[(tmp_path / "new", served.url)] * bool(served.url)]:
        with pytest.raises(StudypathError, match=r"is not empty|is in use"):
            Workspace.restore(file, folder, url or "")
    for path in other, other / "notes.txt", served.folder / "models" / "1" / ARRAYS_FILE:
        with pytest.raises(StudypathError, match="not an earlier backup"):
            backed_up.backup(path)
    assert rows_of(backed_up) == rows and listed(backed_up)
    assert list(contents(other).values()) == [b"mine"]


@pytest.mark.parametrize("earlier_erasure", [False, True])
def test_learners_who_were_erased_since_do_not_come_back(served, file, tmp_path, earlier_erasure):
    with served.open() as school:
        if earlier_erasure:
            school.rights.erase(["learner-1"])
            school.rights.readmit("learner-1")
            school.record("learner-1", "chess1")
        school.accounts.create("Zed.Wolke", "learner", ERASED)
        school.rights.hold(ERASED)
        school.backup(file)
        school.rights.hold(ERASED, False)
        school.record("came-later", "chess1")
        school.rights.erase([ERASED, "came-later", "learner-2"])
        school.rights.readmit("learner-2")
        erasures = school.rights.erasures()
    assert Workspace.restore(file, tmp_path / "restored", "").erased_again == 2
    stored = b"".join(contents(tmp_path / "restored").values())
    assert not [word for word in (ERASED, ALIAS, "Zed.Wolke") if word.encode() in stored]
    with Workspace(tmp_path / "restored") as school:
        assert school.rights.erasures() == erasures
        assert not school._store.activity("learner-2").events and school._store.activity("learner-1").events
        assert [school.record(one, "chess1") for one in (ALIAS, "came-later", "learner-2")] == [False, False, True]


@on_sqlite
def test_the_erasures_come_from_a_moved_workspace_or_a_later_backup_or_are_said_to_be_unknown(served, file, tmp_path):
    with served.open() as school:
        school.backup(file)
        school.rights.erase([ERASED])
        school.backup(tmp_path / "later.zip")
    moved = shutil.move(served.folder, tmp_path / "moved")
    (moved / "studypath.db").write_bytes(b"lost")
    for number, source in enumerate([moved, moved / "erasures.json", tmp_path / "later.zip"]):
        assert Workspace.restore(file, tmp_path / str(number), erasures_from=source).erased_again == 1
    for wrong in tmp_path / "export", moved / "studypath.db":
        with pytest.raises(StudypathError, match=r"cannot be read|not a list of erasures"):
            Workspace.restore(file, tmp_path / "new", erasures_from=wrong)
    (warning,) = Workspace.restore(file, tmp_path / "new").warnings
    assert "ARE BACK" in warning


@on_sqlite
def test_the_commands(served, file, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout

    assert "48 resources, 14 learners" in run("backup", file, "-w", served.folder)
    assert "is whole" in run("backup", file, "--verify")
    assert json.loads(run("restore", file, "--verify", "--json"))["model"] == 1
    assert "erased again" in run("restore", file, "-w", tmp_path / "one")
    shutil.rmtree(served.folder)
    assert "Warning: No later list of erasures" in run("restore", file, "-w", served.folder)
    assert json.loads(run("restore", file, "-w", tmp_path / "two", "--json"))["backup"]["rows"]["learners"] == 14


def test_no_changed_byte_of_an_archive_goes_unnoticed_or_gives_a_traceback(tmp_path):
    (source := tmp_path / "source").write_bytes(b"rows" * 20)
    file, backup = tmp_path / "backup.zip", Backup(1.0, "school", None, {}, [])
    write_archive(file, backup, {"studypath.db": source, "files/\udcff": source}, silent)
    whole, harmless = file.read_bytes(), 0
    for at, byte in enumerate(whole):
        file.write_bytes(whole[:at] + bytes([byte ^ 0x8C]) + whole[at + 1 :])
        with suppress(StudypathError), closing(Archive(file)) as archive:
            archive.unpack(None, silent)
            assert (archive.backup, archive.read("studypath.db")) == (backup, source.read_bytes())
            harmless += 1
    # ZIP has dates and the like, which nothing reads.
    assert harmless < len(whole) / 4
