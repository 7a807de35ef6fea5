import gc
import weakref

import pytest

from studypath import Workspace
from studypath.web import warming
from studypath.web.teacher.desk import atlases
from studypath.web.warming import Warmer
from tests.web.school import ANN, Web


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


@pytest.fixture
def warmer(web, monkeypatch):
    """Of a school that counts as large."""
    monkeypatch.setattr(warming, "MANY_RESOURCES", 10)
    warmer = Warmer(web.site)
    warmer.follow()
    return warmer


def served(web):
    """The version that the metrics name, and Ann's list."""
    client = web.client("service")
    items = client.get("/api/v1/recommendations", params={"learner": ANN}).json()["items"]
    version = client.get("/metrics").text.partition("\nstudypath_model_version ")[2].split()[0]
    return float(version), [item["resource"] for item in items]


def test_a_large_model_answers_and_follows_edits_until_the_next_is_warm(web, warmer, monkeypatch):
    _, before = served(web)
    web.workspace.build(model="popularity")
    web.workspace.hide(before[0])
    meanwhile = []
    monkeypatch.setattr(warming.desk, "rehearse", lambda _: meanwhile.append(served(web)))
    warmer.follow()
    ((version, items),) = meanwhile
    assert version == 1 and items[0] == before[1]
    assert served(web) == (2, [item.resource for item in web.workspace.recommend(ANN)]) != (2, items)


def test_a_model_that_was_replaced_is_freed(web, warmer):
    client = web.client("learner")
    assert {client.get(page).status_code for page in ("/home", "/map", "/search?q=algebra")} == {200}
    assert client.post("/api/v1/conversations", json={}).status_code == 201
    model = web.site.current()
    old = [weakref.ref(part) for part in (model, model.recommender, model.recommender.catalogue, model.curriculum())]
    del model
    web.workspace.build(model="popularity")
    warmer.follow()
    assert [part() for part in old] == [None] * 4


def test_the_catalogue_that_an_edit_replaced_is_freed(web, warmer):
    client, catalogues = web.client("learner"), []
    for tag in "first", "second":
        web.workspace.edit("chess1", tags=[tag])
        assert client.get("/search", params={"q": "videos about algebra"}).status_code == 200
        catalogues.append(weakref.ref(web.site.current().recommender.catalogue))
    warmer.release()
    assert [catalogue() is None for catalogue in catalogues] == [True, False]


def test_a_model_that_cannot_be_opened_is_tried_again_while_the_last_one_answers(web, warmer, monkeypatch, caplog):
    monkeypatch.setattr(warming, "_SECONDS_BETWEEN_TRIES", 0)
    before = served(web)
    web.workspace.build(model="popularity")
    folder = web.workspace.folder / "models"
    away = folder.rename(web.workspace.folder / "away")
    warmer.follow()
    warmer.follow()
    assert served(web) == before
    assert caplog.text.count("Model 2 is not in use.") == 1
    away.rename(folder)
    warmer.follow()
    assert served(web)[0] == 2


def test_an_empty_workspace_is_ready_at_once(tmp_path):
    with Workspace(tmp_path / "school") as school:
        warmer = Warmer(Web(school).site)
        warmer.follow()
        assert warmer.ready.is_set()


def test_a_teachers_page_hears_of_a_build_only_once_its_model_answers(web, warmer):
    client = web.client("teacher")
    web.workspace.build(model="popularity")
    assert client.get("/teach/watch?model=1").status_code == 204
    warmer.follow()
    assert client.get("/teach/watch?model=1").headers["HX-Trigger"] == "built"


def test_an_erasure_counts_while_the_old_model_still_answers(web, warmer):
    admin, stranger = web.client("admin"), [item.resource for item in web.workspace.recommend("never seen")]
    assert served(web) != (1, stranger)
    assert admin.get("/api/v1/teach/class", params={"course": "geology", "q": ANN}).json()["items"]
    web.workspace.build(model="popularity")
    assert admin.post("/api/v1/erasures", json={"learners": [ANN]}).json()["erased"] == 1
    assert served(web) == (1, stranger)
    assert not admin.get("/api/v1/teach/class", params={"course": "geology", "q": ANN}).json()["items"]
