"""Fixtures that run a test on both databases or give it a workspace, and the Hypothesis profile."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from hypothesis import settings

from studypath import Workspace
from studypath.store import Store
from tests.schools import CATALOGUE, walks, write_tables

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def postgres_programs():
    """The folder that holds the server's programs. Debian keeps them off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = debian[-1] if debian else shutil.which("initdb")
    return Path(initdb).resolve().parent if initdb else None


def without_postgres(reason):
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(f"{reason}, and CI must test on PostgreSQL")
    pytest.skip(reason)


@pytest.fixture(scope="session")
def postgres_socket():
    """The socket folder of a throw-away PostgreSQL server, which listens on no network address."""
    programs = postgres_programs()
    if programs is None:
        without_postgres("PostgreSQL is not installed")
    try:
        import psycopg  # noqa: F401
    except ImportError:
        without_postgres("the postgres extra is not installed")
    # The server refuses to run as root, and its own user cannot enter pytest's temporary folders.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="studypath-pg-") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            result = subprocess.run(command, user=user, cwd=folder, capture_output=True, text=True)
            assert result.returncode == 0, result.stdout + result.stderr

        run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "start", "--wait", "--log=server.log", "-o", f"-k {folder} -c listen_addresses='' -c fsync=off")
        try:
            yield folder
        finally:
            run("pg_ctl", "stop", "--wait", "--mode=immediate")


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    """None for SQLite, then the URL of an empty PostgreSQL database."""
    if request.param == "sqlite":
        yield None
        return
    socket = request.getfixturevalue("postgres_socket")
    import psycopg

    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(host=socket, user="postgres", autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        yield f"postgresql://postgres@/{name}?host={socket}"
        server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def store(tmp_path, database_url):
    """An empty store, with its workspace in `tmp_path / "workspace"`."""
    with closing(Store(tmp_path / "workspace", database_url)) as store:
        yield store


@pytest.fixture(autouse=True, scope="session")
def away_from_real_workspaces():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("STUDYPATH_WORKSPACE", raising=False)
        patch.delenv("STUDYPATH_DATABASE", raising=False)
        yield


@pytest.fixture
def school_of(tmp_path):
    """Makes a workspace from tables of records, and builds it unless told not to."""
    with ExitStack() as opened:

        def make(build=True, **tables):
            folder = Path(tempfile.mkdtemp(dir=tmp_path))
            school = opened.enter_context(Workspace(folder / "workspace"))
            school.ingest(write_tables(folder / "tables", **tables))
            if build:
                school.build()
            return school

        yield make


@pytest.fixture(scope="session")
def built_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    with Workspace(folder / "workspace") as school:
        school.ingest(write_tables(folder / "tables", **CATALOGUE, events=walks()))
        assert school.build().trees, "tests of this school are meant to go through the ranker"
    return school.folder


@pytest.fixture
def school(built_folder, tmp_path):
    """A private copy of a built workspace, with the catalogue and the walks of `tests.schools`."""
    with Workspace(shutil.copytree(built_folder, tmp_path / "school")) as school:
        yield school
