"""SIGKILL during a backup and a restore."""

from contextlib import nullcontext

from studypath import Workspace
from studypath.store.copying import is_unused
from studypath.store.sqlite import FILE_NAME
from tests.faults.killing import Killer, Place
from tests.stored import database_at, rows_of


def test_the_earlier_backup_or_the_new_one_is_whole(served, killer):
    with served.open() as school:
        before = school.backup(served.folder.parent / "backup.zip").rows["events"]
        school.record("ann", "chess1")

    def check(place, acknowledged):
        added = Workspace.verify_backup(place.folder.parent / "backup.zip").rows["events"] - before
        assert added or not acknowledged
        return added

    with killer.finished("back_up"):
        pass
    assert killer.killed("back_up", check, kills=6) == {0, 1}


def test_a_restore_leaves_a_whole_workspace_or_none_and_can_be_run_again(served, nursery, tmp_path, request):
    with served.open() as school:
        rows = rows_of(school)
        school.backup(tmp_path / "empty" / "backup.zip")

    def exists(place):
        if not place.url:
            return (place.folder / FILE_NAME).exists()
        with database_at(*place) as database, database.connection() as connection:
            return not is_unused(connection)

    def check(place, acknowledged):
        if not (existed := exists(place)):
            assert not acknowledged
            Workspace.restore(place.folder.parent / "backup.zip", place.folder, place.url or "")
            assert not list(place.folder.glob(".*"))
        with place.open() as school:
            assert rows_of(school) == rows and school.recommend("learner-0")
        return existed

    server = served.url and request.getfixturevalue("postgres")
    with server.database() if server else nullcontext() as url:
        killer = Killer(nursery, Place(tmp_path / "empty" / "workspace", url), server)
        with killer.finished("restore"):
            pass
        assert killer.killed("restore", check, kills=8) == {True, False}
