from contextlib import closing

import pytest

from studypath.store import Store
from tests.activity import Importer


@pytest.fixture
def load(tmp_path):
    with closing(Store(tmp_path / "workspace")) as store:
        yield Importer(store, tmp_path)


@pytest.fixture
def load_anywhere(store, tmp_path):
    """On each database."""
    return Importer(store, tmp_path)
