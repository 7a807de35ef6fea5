"""Fixtures that run a test on both databases or give it a workspace, and the Hypothesis profile."""

import shutil
import tempfile
from contextlib import ExitStack, closing, nullcontext
from pathlib import Path

import pytest
from hypothesis import settings

from studypath import Workspace
from studypath.store import Store
from tests.postgres import running_server
from tests.schools import CATALOGUE, walks, write_tables

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def postgres():
    with running_server() as server:
        yield server


@pytest.fixture(scope="session")
def postgres_socket(postgres):
    return postgres.folder


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    """None for SQLite, then the URL of an empty PostgreSQL database."""
    with nullcontext() if request.param == "sqlite" else request.getfixturevalue("postgres").database() as url:
        yield url


@pytest.fixture
def store(tmp_path, database_url):
    """An empty store, with its workspace in `tmp_path / "workspace"`."""
    with closing(Store(tmp_path / "workspace", database_url)) as store:
        yield store


@pytest.fixture(autouse=True, scope="session")
def away_from_real_workspaces():
    with pytest.MonkeyPatch.context() as patch:
        for name in ("STUDYPATH_WORKSPACE", "STUDYPATH_DATABASE", "STUDYPATH_SCHEDULER"):
            patch.delenv(name, raising=False)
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
