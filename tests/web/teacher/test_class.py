import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studypath.platform.teaching.insights import _dependants
from tests.web.school import ANN, BOB
from tests.web.teacher.conftest import Teacher


def levels(heat, learner):
    row = next(row for row in heat["items"] if row["learner"] == learner)
    return dict(zip((column["id"] for column in heat["columns"]), row["levels"], strict=True))


def test_the_heat_map_agrees_with_the_learners_own_map_and_follows_their_work(tess, web):
    assert levels(tess.get("class"), ANN)["rock"] == 0
    web.workspace.record(ANN, "geology2", "complete")
    web.workspace.record("tess", "geology2", "complete")
    heat = tess.get("class")
    own = {concept.id: concept.level for concept in web.workspace.knowledge(ANN).concepts}
    assert [row["learner"] for row in heat["items"]] == [ANN]
    assert levels(heat, ANN)["rock"] > 0.5
    assert levels(heat, ANN) == pytest.approx({id: own.get(id, 0) for id in levels(heat, ANN)}, abs=0.01)


def test_work_in_another_course_shows_neither_in_the_heat_map_nor_in_a_preview(tess, web):
    web.workspace.record(ANN, "history", "enrol")
    web.workspace.record(ANN, "history2", "complete")
    assert levels(tess.get("class"), ANN)["erosion"] == 0
    for path in "/home", "/map", "/modules":
        preview = tess.client.get(path, params={"learner": ANN})
        assert "Preview." in preview.text
        assert "History Bh" not in preview.text
    assert tess.client.get("/advisor", params={"learner": ANN}).status_code == 403


def test_an_open_course_lists_those_whom_its_teacher_may_preview(tess):
    algebra, listed, cursor = Teacher(tess.client, "algebra"), [], "0"
    while cursor:
        heat = algebra.get("class", limit=30, cursor=cursor, order="behind")
        listed, cursor = [*listed, *heat["items"]], heat["cursor"]
    names, scores = [row["learner"] for row in listed], [row["levels"][0] for row in listed]
    assert len(set(names)) == len(names) == heat["learners"] > 30
    assert BOB not in names
    assert scores == sorted(scores)
    assert all(tess.client.get("/api/v1/knowledge", params={"learner": name}).is_success for name in names[::10])
    assert [row["learner"] for row in algebra.get("class", q="ANN/")["items"]] == [ANN]


def test_a_bottleneck_is_begun_or_skipped_and_holds_others_up(tess, web):
    for learner in "cy", "di":
        web.workspace.record(learner, "geology", "enrol")
        web.workspace.record(learner, "geology2", "complete")
    worst = tess.get("bottlenecks")["items"]
    assert worst[0] == {"id": "mineral", "name": "mineral", "stuck": 3, "mastered": 0, "dependants": 2}
    assert "rock" not in [one["id"] for one in worst]


def test_courses_are_compared_by_what_the_caller_may_see(tess, web):
    geology, chess = tess.get("similarity")
    assert (geology["id"], chess["id"], chess["shared"]) == ("geology", "chess", ["tempo"])
    assert 0 < geology["similarity"][1] == chess["similarity"][0] < geology["similarity"][0] == 1
    assert "erosion" in {one["id"]: one["shared"] for one in Teacher(web.client("admin")).get("similarity")}["history"]


def test_communities_hold_only_the_courses_concepts(tess):
    groups = [{concept["id"] for concept in group} for group in tess.get("communities")["items"]]
    assert any({"mineral", "rock"} <= group or {"rock", "magma"} <= group for group in groups)
    assert "tempo" not in set().union(*groups)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.sets(st.tuples(st.integers(0, 7), st.integers(0, 7))))
def test_dependants_are_the_descendants(pairs):
    import networkx

    needs = [(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]]
    graph = networkx.DiGraph(needs)
    graph.add_nodes_from(range(8))
    assert _dependants(needs, 8) == [len(networkx.descendants(graph, node)) for node in range(8)]


@pytest.mark.parametrize("person", ["teacher", "admin"])
def test_a_newcomer_has_joined_the_course_and_done_nothing(web, person):
    client, preview = web.client(person), {"newcomer": "geology"}
    web.workspace.record("tess", "geology1", "complete")
    assert client.get("/api/v1/lesson", params=preview | {"resource": "geology1"}).json()["progress"] == 0
    for closed in "secret", "history1":
        assert client.get("/api/v1/lesson", params=preview | {"resource": closed}).status_code == 404
    page = client.get("/resource", params=preview | {"resource": "geology"}).text
    assert "resource=geology1&amp;newcomer=geology" in page
    assert "Secret exam" not in page


@pytest.mark.parametrize("person", ["other_teacher", "other_learner"])
def test_only_its_staff_see_a_course_as_a_newcomer(shared_web, person):
    asked = {"newcomer": "geology", "resource": "geology1"}
    assert shared_web.client(person).get("/api/v1/lesson", params=asked).status_code == 403


def test_the_advisor_can_be_tried_in_a_preview_and_keeps_nothing(tess, web):
    def asked(course, *replies):
        return tess.client.post("/api/v1/teach/advisor", params={"newcomer": course}, json={"replies": replies})

    assert "geology3" in asked("geology", "I am stuck on magma").text
    assert "geology3" not in asked("algebra", "I am stuck on magma").text
    assert asked("history").status_code == 403
    assert asked("geology", *["yes"] * 21).status_code == 400
    page = tess.client.post("/teach/advisor?newcomer=geology", data={"replies": ["hello"], "text": "no"}).text
    assert page.count('name="replies"') == 4
    with web.site.store.database.connection() as connection:
        assert not connection.rows("SELECT 1 FROM conversations")
