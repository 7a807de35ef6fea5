import shutil

import pytest

from studypath import Workspace
from tests.advisor.colleges import binary_college, dialogue_in
from tests.schools import write_tables


@pytest.fixture(scope="session")
def college_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("college")
    with Workspace(folder / "workspace") as college:
        college.ingest(write_tables(folder / "tables", **binary_college(learners=120)))
        college.build()
    return college.folder


@pytest.fixture
def college(college_folder, tmp_path):
    with Workspace(shutil.copytree(college_folder, tmp_path / "college")) as college:
        yield college


@pytest.fixture(scope="session")
def start(college_folder):
    """A newcomer's dialogue in the college, before anything is said."""
    with Workspace(college_folder) as college:
        return dialogue_in(college)
