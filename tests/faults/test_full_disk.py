"""No room to write: a small file system of our own where we may mount one, and always a limit on files' size."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from studypath import StudypathError, Workspace
from studypath.data.records import Event
from studypath.store import inbox
from tests.faults.killing import Place
from tests.postgres import USER
from tests.schools import CATALOGUE, ids, walks, write_tables
from tests.stored import rows_of

resource = pytest.importorskip("resource")

NO_ROOM = "disk is full|No space left|may be full|File too large"


@pytest.fixture
def disk():
    """Outside pytest's folders, which PostgreSQL's user cannot enter."""
    with tempfile.TemporaryDirectory(prefix="studypath-disk-") as folder:
        command = ["mount", "-t", "tmpfs", "-o", "size=24m,mode=755", "tmpfs", folder]
        if os.geteuid() or not shutil.which("mount") or subprocess.run(command, capture_output=True).returncode:
            pytest.skip("a tmpfs cannot be mounted here")
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk, spare=0):
    with (disk / "ballast").open("wb", buffering=0) as file:
        with suppress(OSError):
            while True:
                file.write(bytes(2**20))
        file.truncate(file.tell() - spare)
    try:
        yield
    finally:
        (disk / "ballast").unlink()


@contextmanager
def files_limited(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def built(place, tmp_path):
    with place.open() as school:
        school.ingest(write_tables(tmp_path / "export", **CATALOGUE, events=walks(12)))
        school.build("transitions")
    write_tables(tmp_path / "next", events=walks(1500, seed=1))
    return place


@pytest.fixture(params=["sqlite", "postgres"])
def on_disk(request, disk, tmp_path):
    """The workspace folder and the database's tables both lie on the small disk."""
    if request.param == "sqlite":
        yield built(Place(disk / "workspace", None), tmp_path)
        return
    server = request.getfixturevalue("postgres")
    (tables := disk / "tables").mkdir()
    shutil.chown(tables, USER)
    server.execute(f"CREATE TABLESPACE small LOCATION '{tables}'")
    try:
        with server.database("TABLESPACE small") as url:
            yield built(Place(disk / "workspace", url), tmp_path)
    finally:
        server.execute("DROP TABLESPACE small")


def writes(school, tmp_path):
    return [
        lambda: school.ingest(tmp_path / "next"),
        lambda: school._store.record([Event(f"new-{number}", "chess1") for number in range(5000)]),
        lambda: school.build("popularity"),
        lambda: school.rights.erase(["learner-3"]),
        lambda: school.backup(school.folder / "backup.zip"),
    ]


def fail_cleanly(school, attempts):
    before, lists = rows_of(school), ids(school.recommend("learner-0"))
    for write in attempts:
        with pytest.raises(StudypathError, match=NO_ROOM):
            write()
        assert ids(school.recommend("learner-0")) == lists
    assert rows_of(school) == before
    assert [path.name for path in school.folder.rglob("*draft*")] == []


def test_writes_fail_clearly_while_the_model_serves_and_work_again_with_room(disk, on_disk, tmp_path):
    with on_disk.open() as school:
        with filled(disk):
            fail_cleanly(school, writes(school, tmp_path))
        for write in writes(school, tmp_path):
            write()
        assert school._store.head().model == 2


def test_a_process_that_starts_on_a_full_disk_serves_and_can_be_backed_up(disk, on_disk, tmp_path):
    with on_disk.open() as school:
        lists = ids(school.recommend("learner-0"))
    with filled(disk), on_disk.open() as one, on_disk.open() as other:
        assert ids(one.recommend("learner-0")) == ids(other.recommend("learner-0")) == lists
        assert one.backup(tmp_path / "backup.zip").model == 1


def test_an_erasure_without_room_for_the_rewrite_finishes_later(disk, on_disk, tmp_path):
    with on_disk.open() as school:
        school.ingest(tmp_path / "next")
    with on_disk.open() as school:
        with filled(disk, spare=400_000), pytest.raises(StudypathError, match=f"Erase again.*({NO_ROOM})"):
            school.rights.erase(["learner-3"])
        assert not school._store.activity("learner-3").events and school.recommend("learner-0")
        school.rights.erase(["learner-3"])
        assert [one.finished for one in school.rights.erasures()] == [True]


def test_a_backup_or_restore_without_room_leaves_what_was_there(disk, served, tmp_path):
    with served.open() as school:
        made = school.backup(disk / "backup.zip")
        with filled(disk, spare=100_000):
            with pytest.raises(StudypathError, match=f"{disk}.*({NO_ROOM})"):
                school.backup(disk / "backup.zip")
            with pytest.raises(StudypathError, match=NO_ROOM):
                Workspace.restore(disk / "backup.zip", disk / "restored")
    assert Workspace.verify_backup(disk / "backup.zip") == made
    assert [path.name for path in disk.iterdir()] == ["backup.zip"]


def test_lists_are_served_after_an_ingest_has_left_no_room_for_the_inbox(disk, tmp_path, monkeypatch):
    monkeypatch.setattr(inbox, "PATIENCE_SECONDS", 0.01)
    with built(Place(disk / "workspace", None), tmp_path).open() as school, filled(disk):
        school.recommend("learner-0")
        with school._store.database.transaction(write=True):
            fail_cleanly(school, [lambda: school.record("ann", "chess1")])


def test_no_lecture_is_stored_without_its_file(place, tmp_path):
    (notes := tmp_path / "course" / "notes.md").parent.mkdir()
    notes.write_text("# Plates\n\nOne plate sinks under another.")
    archive = shutil.make_archive(tmp_path / "course", "zip", notes.parent)
    with place.open() as school:
        (school.folder / "files").touch()
        before = rows_of(school)
        with pytest.raises(StudypathError, match="cannot be written"):
            school.ingest(archive)
        assert rows_of(school) == before


def test_a_limit_on_the_size_of_files_is_met_the_same_way(place, tmp_path):
    with built(place, tmp_path).open() as school:
        # It does not reach PostgreSQL, which is another process.
        attempts = writes(school, tmp_path)[2::2] if place.url else writes(school, tmp_path)
        with files_limited(4096):
            fail_cleanly(school, attempts)
        assert school.build("popularity").version == 2
