import shutil

import pytest

from studypath import Workspace
from studypath.demo import write_school


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    write_school(folder / "tables")
    with Workspace(folder / "workspace") as school:
        school.ingest(folder / "tables")
        school.build()
    return school.folder


@pytest.fixture
def demo(demo_folder, tmp_path):
    with Workspace(shutil.copytree(demo_folder, tmp_path / "demo")) as school:
        yield school


@pytest.fixture(scope="module")
def standing(demo_folder):
    with Workspace(demo_folder) as school:
        yield school._standing()
