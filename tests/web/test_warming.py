import gc

import pytest

from studypath import Workspace
from studypath.web.teacher.desk import atlases
from studypath.web.warming import Warmer
from tests.web.school import Web


@pytest.fixture(autouse=True)
def thawed():
    yield
    gc.unfreeze()


def test_a_new_model_and_its_indexes_are_loaded_before_any_request(web):
    warmer = Warmer(web.site)
    warmer.follow()
    web.workspace.build(model="popularity")
    gc.unfreeze()
    warmer.follow()
    assert web.site.searcher._library.head == web.site.store.head()
    assert web.site.part(atlases)._atlas.model.head == web.site.store.head()
    assert gc.get_freeze_count() > 0


def test_an_empty_workspace_is_ready_at_once(tmp_path):
    with Workspace(tmp_path / "school") as school:
        warmer = Warmer(Web(school).site)
        warmer.follow()
        assert warmer.ready.is_set()
