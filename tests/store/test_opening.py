import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from studypath.data.records import Event
from studypath.errors import StudypathError
from studypath.store import Head, Store, schema
from studypath.store.migrate import LATEST_VERSION, VERSION_TABLE, alembic_config
from studypath.store.sqlite import FILE_NAME
from tests.store.frames import add_events

OPEN_ON_SIGNAL = """
import sys
import alembic.command
from studypath.data.records import Event
from studypath.store import Store

print(flush=True)
sys.stdin.read()
Store(sys.argv[1], sys.argv[2]).record([Event("u", "a")])
"""

SERVE = """
import sys
from studypath.data.records import Event
from studypath.store import Store

store = Store(sys.argv[1], sys.argv[2])
store.record([Event("u", "a", id="1")])
store.edit_resource("a", tags=["x"])
store.activity("u"), store.head(), store.changes(0)
store.open_model(store.publish_model({}, {}))
print(sorted({"alembic", "polars", "sqlalchemy"} & set(sys.modules)))
"""


@pytest.fixture
def connection(store, tmp_path, database_url):
    """A SQLAlchemy connection to the store's database."""
    url = (database_url or f"sqlite:///{tmp_path}/workspace/{FILE_NAME}").replace("postgresql:", "postgresql+psycopg:")
    with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
        yield connection


def test_migrations_give_exactly_the_declared_schema(connection):
    options = {"version_table": VERSION_TABLE, "compare_server_default": True}
    context = MigrationContext.configure(connection, opts=options)
    assert compare_metadata(context, schema.metadata) == []
    assert context.get_current_revision() == LATEST_VERSION
    assert ScriptDirectory.from_config(alembic_config()).get_heads() == [LATEST_VERSION]


def test_a_database_of_a_newer_release_is_refused(connection, tmp_path, database_url):
    connection.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    connection.commit()
    with pytest.raises(StudypathError, match="newer release"):
        Store(tmp_path / "workspace", database_url)


def test_a_failed_migration_leaves_nothing_behind(tmp_path, database_url, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("alembic.op.execute", lambda sql: sys.exit())
        with pytest.raises(SystemExit):
            Store(tmp_path, database_url)
    with closing(Store(tmp_path, database_url)) as store:
        assert store.head() == Head(0, None)


def test_processes_can_open_a_new_workspace_at_once(tmp_path, database_url):
    command = [sys.executable, "-c", OPEN_ON_SIGNAL, tmp_path / "new", database_url or ""]
    processes = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(3)]
    for process in processes:
        process.stdout.readline()
        process.stdout.close()
    for process in processes:
        process.stdin.close()
    assert [process.wait() for process in processes] == [0, 0, 0]
    with closing(Store(tmp_path / "new", database_url)) as store:
        assert len(store.activity("u").events) == 3


def test_serving_imports_no_heavy_library(store, tmp_path, database_url):
    command = [sys.executable, "-c", SERVE, tmp_path / "workspace", database_url or ""]
    assert subprocess.check_output(command, text=True) == "[]\n"


def test_a_closed_store_says_so(store):
    store.close()
    with pytest.raises(StudypathError, match="closed"):
        store.head()


def test_a_file_that_is_not_a_database_is_refused_and_left_alone(tmp_path):
    content = "learner,resource\n" * 100
    (tmp_path / FILE_NAME).write_text(content)
    with pytest.raises(StudypathError, match="not a database"):
        Store(tmp_path)
    assert (tmp_path / FILE_NAME).read_text() == content


def test_a_database_of_another_program_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as other:
        other.execute("CREATE TABLE events (name TEXT)")
    with pytest.raises(StudypathError, match="events already exists"):
        Store(tmp_path)


def test_a_file_in_place_of_the_workspace_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StudypathError, match="cannot be used as a workspace"):
        Store(tmp_path / "file")


def test_a_full_disk_is_named_and_changes_nothing(tmp_path):
    with closing(Store(tmp_path)) as store:
        with store._database.connection() as connection:
            connection.rows("PRAGMA max_page_count = 1")
        with pytest.raises(StudypathError, match="disk is full"):
            add_events(store, [Event(f"u{number}", "a") for number in range(5000)])
        assert store.head() == Head(0, None)


@pytest.mark.parametrize("scheme", ["postgres", "postgresql+psycopg"])
@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
def test_other_spellings_of_the_scheme_work(tmp_path, database_url, scheme):
    with closing(Store(tmp_path, database_url.replace("postgresql", scheme, 1))) as store:
        assert store.head() == Head(0, None)
    assert not (tmp_path / FILE_NAME).exists()


@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
def test_the_store_reconnects_after_the_server_drops_it(store, connection):
    connection.exec_driver_sql(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
        "WHERE datname = current_database() AND pid <> pg_backend_pid()"
    )
    assert store.head() == Head(0, None)


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("postgresql://me:hunter2@/school?host={folder}", "cannot be reached"),
        ("postgresql:///school?host={folder}&password=hunter2", "cannot be reached"),
        ("postgresql://me:hunter2%zz@/school?host={folder}", "malformed"),
        ("postgresql://me:1/hunter2@/school?host={folder}", "malformed"),
        ("mysql://me:hunter2@/school", "must begin with postgresql://"),
        ("password=hunter2", "must begin with postgresql://"),
    ],
)
def test_a_bad_url_is_explained_without_its_password(tmp_path_factory, url, message):
    pytest.importorskip("psycopg")
    folder = tmp_path_factory.mktemp("empty")
    with pytest.raises(StudypathError, match=message) as error:
        Store(folder, url.format(folder=folder))
    assert "hunter2" not in str(error.value)
    assert error.value.__cause__ is None


def test_a_missing_driver_gives_the_command_that_installs_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, "studypath.store.postgres", raising=False)
    with pytest.raises(StudypathError, match=r"pip install 'studypath\[postgres\]'"):
        Store(tmp_path, f"postgresql:///school?host={tmp_path}")
