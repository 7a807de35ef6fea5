import json

import pytest

from studypath import Workspace
from studypath.platform.learning import concepts
from tests.schools import ids, videos, write_tables
from tests.web.school import ANN, BOB, Web

API = "/api/v1"
PAGES = (
    "/home",
    "/map",
    "/map?show=table",
    "/plan",
    "/plan?goal=chess3",
    "/search?q=chess",
    "/resource?resource=chess",
)


def as_json(value):
    return json.loads(json.dumps(value))


def test_the_api_answers_as_python_does(shared_web):
    ann, school = shared_web.client("learner"), shared_web.workspace
    assert ann.get(f"{API}/search?q=chess").json() == as_json(school.query("chess", learner=ANN).to_dict())
    assert ann.get(f"{API}/knowledge").json() == as_json(school.knowledge(ANN).to_dict())
    path = ann.get(f"{API}/path?goal=algebra&hours=0.25&start=2030-01-07").json()
    schedule = school.path("algebra", ANN).schedule(0.25, "2030-01-07")
    assert path.pop("progress") == pytest.approx(1 / 3, abs=0.01), "two lessons of six are done"
    assert path == as_json(schedule.to_dict())
    export = ann.get(f"{API}/path/export?goal=algebra&hours=0.25&start=2030-01-07&format=md")
    assert export.text == schedule.to_markdown()
    assert ann.get(f"{API}/path/export?goal=algebra&format=ics").text.startswith("BEGIN:VCALENDAR")


def test_home_shows_the_served_list_with_reasons_in_the_browsers_language(web):
    ann, surfaces = web.client("learner"), []
    web.site.experiment = lambda learner, surface, arguments: surfaces.append((learner, surface))
    for header, language in (("de,zh;q=0.5", "en"), ("zh-CN,zh;q=0.9", "zh")):
        first = web.workspace.recommend(ANN, 7, language=language)[0]
        text = ann.get("/home", headers={"Accept-Language": header}).text
        assert first.title in text
        assert first.reasons[0].text in text
    web.client("teacher").get("/home", params={"learner": ANN})
    assert surfaces == [(ANN, "home")] * 2


def test_not_interested_can_be_undone_without_a_trace(web):
    ann, before = web.client("learner"), ids(web.workspace.recommend(ANN))
    events = web.site.store.activity(ANN).events
    for _ in range(2):
        assert ann.put(f"{API}/dismissal", params={"resource": before[0]}).status_code == 204
    assert before[0] not in ids(web.workspace.recommend(ANN))
    assert len(web.site.store.activity(ANN).events) == len(events) + 1
    ann.delete(f"{API}/dismissal", params={"resource": before[0]})
    assert (ids(web.workspace.recommend(ANN)), web.site.store.activity(ANN).events) == (before, events)


def test_the_map_follows_what_the_learner_says(web):
    def states(**query):
        return {node["id"]: node["state"] for node in ann.get(f"{API}/map", params=query).json()["nodes"]}

    ann = web.client("learner")
    assert (states()["idea of algebra"], states()["idea of geology"]) == ("mastered", "learning")
    assert "idea of chess" not in states()
    assert states(everything=True)["idea of chess"] == "new"
    assert "idea of history" not in states(everything=True)
    assert ann.get(f"{API}/concept?id=idea of history").status_code == 404
    ann.post(f"{API}/knowledge", json={"concept": "idea of chess"})
    assert states()["idea of chess"] == states(course="chess")["idea of chess"] == "mastered"
    assert ann.get(f"{API}/concept?id=idea of chess").json()["evidence"][0]["kind"] == "knows"


def test_a_map_that_is_cut_keeps_the_learners_own_concepts(shared_web, monkeypatch):
    monkeypatch.setattr(concepts, "MOST_CONCEPTS", 1)
    found = shared_web.client("learner").get(f"{API}/map?everything=true").json()
    assert [node["state"] for node in found["nodes"]] == ["mastered"]
    assert found["counts"]["new"] > 4


def test_a_goal_is_set_shown_and_dropped(web):
    ann = web.client("learner")
    assert ann.put(f"{API}/goal", json={"goal": "chess"}).json()["id"] == "chess"
    assert "5 steps to go" in ann.get("/home").text
    ann.delete(f"{API}/goal")
    assert web.workspace.knowledge(ANN).goal is None
    assert "We are not sure" in ann.get("/plan?goal=qqqq").text


def test_a_conversation_is_its_learners_alone(web):
    ann, bob = web.client("learner"), web.client("other_learner")
    talk = ann.post(f"{API}/conversations", json={"concepts": ["idea of chess"]}).json()
    assert bob.get(f"{API}/conversation", params={"id": talk["id"]}).status_code == 404
    assert bob.post(f"{API}/conversation/reply", params={"id": talk["id"]}, json={"text": "no"}).status_code == 404
    assert bob.post("/advisor", data={"id": talk["id"], "text": "no"}).status_code == 404
    assert ann.get(f"{API}/conversation").json()["turn"]["resources"] == talk["turn"]["resources"]
    turn = ann.post(f"{API}/conversation/reply", json={"text": "just suggest something"}).json()["turn"]
    assert turn["resources"][0] == "chess"


def test_the_download_holds_the_learners_own_data_alone(web):
    web.workspace.mark(ANN, "idea of chess")
    web.workspace.advise(ANN)
    web.workspace.advise(BOB)
    answer = web.client("learner").get(f"{API}/personal-data")
    counts = {name: len(holding["rows"]) for name, holding in answer.json()["holdings"].items()}
    assert counts.items() >= {"account": 1, "memberships": 1, "events": 3, "statements": 1, "conversations": 1}.items()
    assert BOB not in answer.text
    assert "password_hash" not in answer.text


@pytest.mark.parametrize(("person", "learner"), [("teacher", ANN), ("teacher", None), ("admin", ANN), ("admin", None)])
def test_a_preview_offers_nothing_that_writes(shared_web, person, learner):
    client = shared_web.client(person)
    for path in (*PAGES, "/resource?resource=chess1", "/concept?id=idea of chess"):
        answer = client.get(client.base_url.join(path).copy_merge_params({"learner": learner} if learner else {}))
        content = answer.text.partition("<main")[2]
        assert "Preview." in content
        assert not [sign for sign in ("Not interested", "I know this", "my goal", "data-progress") if sign in content]


def test_a_teacher_sees_no_work_from_other_courses(web):
    web.workspace.record(ANN, "chess1", "complete")
    found = web.client("teacher").get(f"{API}/map", params={"learner": ANN, "everything": True}).json()
    states = {node["id"]: node["state"] for node in found["nodes"]}
    assert (states["idea of algebra"], states["idea of chess"]) == ("mastered", "new")


def test_every_page_opens_before_any_build_or_concept(tmp_path):
    with Workspace(tmp_path / "school") as school:
        school.ingest(write_tables(tmp_path / "tables", resources=videos(1)))
        ann = Web(school).client("learner")
        for path in (*PAGES[:-1], "/advisor", "/my-data", "/why-not?name=x"):
            assert ann.get(path).status_code == 200, path
        assert ann.post("/advisor", data={"text": "hello"}).status_code == 303


def test_an_empty_school_names_no_command_to_a_learner(tmp_path):
    with Workspace(tmp_path / "school") as school:
        ann = Web(school).client("learner")
        for path in "/home", "/map", "/plan":
            assert "No courses yet" in ann.get(path).text
            assert "ingest" not in ann.get(path).text
        assert ann.get(f"{API}/recommendations").json() == {"error": "No courses have been added here yet."}
        assert "studypath ingest" in Web(school).client("service").get(f"{API}/recommendations").json()["error"]


def test_a_reloaded_chat_shows_its_earlier_turns_but_nothing_hidden_since(web):
    talk = web.workspace.advise(ANN)
    offered = talk.reply("I want to learn the idea of chess").offers[0]
    talk.reply("no")
    shown = web.client("learner").get("/advisor").text
    assert shown.index("I want “idea of chess”.") < shown.index(f"“{offered.title}”") < shown.index("</span>No</p>")
    web.workspace.hide(offered.resource)
    assert f"“{offered.title}”" not in web.client("learner").get("/advisor").text


def test_a_concept_has_the_evidence_that_the_whole_of_knowledge_gives(shared_web):
    ann = shared_web.client("learner")
    concepts = ann.get(f"{API}/knowledge").json()["concepts"]
    assert concepts
    for one in concepts:
        assert ann.get(f"{API}/concept", params={"id": one["id"]}).json()["evidence"] == one["evidence"]
