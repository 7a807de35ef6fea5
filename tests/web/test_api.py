import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from studypath import Workspace
from studypath.store import database
from studypath.web.api.list_shapes import ListOut
from studypath.web.routing import API
from tests.schools import CATALOGUE, ids, lessons, write_tables
from tests.web.school import ANN, AWKWARD, BOB, MARKUP, Web


def got(client, path, status=200, **query):
    response = client.get(API + path, params=query)
    assert response.status_code == status, response.text
    return response.json()


def listed(answer):
    return [item["resource"] for item in answer["items"]]


def post(client, *events, status=200, **more):
    response = client.post(f"{API}/events", json={"events": events}, **more)
    assert response.status_code == status, response.text
    return response.json()


@pytest.fixture(autouse=True)
def one_moment(monkeypatch):
    """Scores fade with time, so two calls agree exactly only at the same moment."""
    monkeypatch.setattr("studypath.workspace.clock", type("Clock", (), {"time": staticmethod(lambda: 1.8e9)}))


@pytest.mark.parametrize(
    "arguments",
    [{"learner": ANN}, {"learner": BOB, "k": 3, "kind": ["course"], "diversity": 0.5}, {"history": ["chess1", "?"]}],
)
def test_a_list_is_the_one_that_python_gives(shared_web, arguments):
    client = shared_web.client("service")
    expected = json.loads(json.dumps(shared_web.workspace.recommend(**arguments).to_dict())) | {"variant": None}
    assert got(client, "/recommendations", reasons=True, **arguments) == expected
    assert client.post(f"{API}/recommendations", json=arguments | {"reasons": True}).json() == expected
    ListOut.model_validate(expected)
    plain = got(client, "/recommendations", **arguments)
    assert plain["items"] == [{name: item[name] for name in plain["items"][0]} for item in expected["items"]]
    assert "reasons" not in plain["items"][0]
    assert plain["continue"] == expected["continue"]


def test_similar_and_why_not_are_those_that_python_gives(shared_web):
    client, school = shared_web.client("learner"), shared_web.workspace
    assert listed(got(client, "/similar", resource="chess1")) == ids(school.similar("chess1"))
    assert got(client, "/why-not", resource="algebra5", k=1) == school.why_not("algebra5", ANN, 1).to_dict()
    assert got(client, "/similar", 404, resource="secret")["error"] == "There is no resource with the id 'secret'."


@pytest.mark.parametrize("id", ["secret", "history1", "no such thing"])
def test_no_list_route_tells_a_hidden_id_from_an_unknown_one(shared_web, id):
    client = shared_web.client("learner")
    assert got(client, "/why-not", 404, resource=id)["error"] == f"There is no resource with the id {id!r}."
    assert got(client, "/recommendations", only=[id, "chess1"])["unknown"] == [id]
    assert got(client, "/similar", resource="chess1", exclude=id)["unknown"] == [id]


def test_staff_are_told_that_a_resource_is_hidden(shared_web):
    for caller in "teacher", "service":
        assert got(shared_web.client(caller), "/why-not", learner=ANN, resource="secret")["rule"] == "hidden"


def test_pages_of_a_list_do_not_repeat(shared_web):
    client = shared_web.client("learner")
    first = got(client, "/recommendations", k=4)
    second = got(client, "/recommendations", k=4, cursor=first["cursor"])
    assert listed(first) + listed(second) == listed(got(client, "/recommendations", k=8))


def test_a_misspelt_filter_is_refused(shared_web):
    assert got(shared_web.client("learner"), "/recommendations", 422, k=0)["error"].startswith("k: ")
    assert "kinds" in got(shared_web.client("learner"), "/recommendations", 422, kinds="course")["error"]


@pytest.mark.parametrize("path", ["/recommendations", "/why-not"])
def test_a_history_opens_no_course_to_a_learner(shared_web, path):
    learner, asked = shared_web.client("learner"), {"resource": "chess2"} if path == "/why-not" else {}
    got(learner, path, 403, history="history", **asked)
    got(learner, path, 403, history="history", learner=ANN, **asked)
    got(learner, path, 404, history="history1", **asked)
    got(learner, path, history=["geology", "chess1"], **asked)
    got(shared_web.client("service"), path, history="history1", **asked)


def test_a_learner_in_a_body_is_checked_too(shared_web):
    for caller in "learner", "teacher":
        assert shared_web.client(caller).post(f"{API}/recommendations", json={"learner": BOB}).status_code == 403
        post(shared_web.client(caller), {"learner": BOB, "resource": "chess2"}, status=403)


def test_a_teacher_learns_nothing_of_work_in_other_courses(shared_web):
    assert "chess1" in json.dumps(got(shared_web.client("other_learner"), "/recommendations", reasons=True))
    teacher = shared_web.client("other_teacher")
    assert "chess1" in listed(got(teacher, "/recommendations", learner=BOB, k=100))
    assert got(teacher, "/why-not", learner=BOB, resource="chess1")["rule"] != "taken"


def test_an_experiment_sees_learners_lists_and_not_onlookers(web):
    seen = []

    def experiment(learner, surface, arguments):
        seen.append((learner, surface))
        return "b", web.workspace.recommend(learner, **arguments | {"k": 2})

    web.site.experiment = experiment
    answers = [got(web.client(who), "/recommendations", learner=ANN) for who in ("learner", "service", "admin")]
    assert [(one["variant"], len(one["items"])) for one in answers] == [("b", 2), ("b", 2), (None, 10)]
    assert seen == [(ANN, "api")] * 2


def test_resources_are_paged_and_limited_to_what_the_caller_may_see(shared_web):
    def all_of(caller, **query):
        client, found, cursor = shared_web.client(caller), [], {}
        while cursor is not None:
            page = got(client, "/resources", limit=20, **query, **cursor)
            found, cursor = found + listed(page), page["cursor"] and {"cursor": page["cursor"]}
        return found

    everything = all_of("service")
    assert len(everything) == len(set(everything)) == len(CATALOGUE["resources"]) + 2
    assert set(everything) - set(all_of("learner")) == {"secret", *lessons("history")}
    assert set(everything) - set(all_of("teacher")) == set(lessons("history"))
    assert all_of("learner", part_of="algebra", kind="documents") == all_of("learner", title="ALERT") == [AWKWARD]
    assert all_of("learner", tag="Chess", kind="video") == lessons("chess")
    one = got(shared_web.client("learner"), "/resource", resource=AWKWARD)
    assert (one["title"], one["part_of"]) == (MARKUP, ["algebra"])


def test_events_count_at_once_and_only_once(web):
    client = web.client("service")
    best = listed(got(client, "/recommendations", learner=ANN))[0]
    event = {"learner": ANN, "resource": best, "action": "completed", "time": "2024-01-01T00:00:00Z", "id": 2**70}
    assert post(client, event, event) == {"accepted": 1, "duplicate": 1}
    assert post(client, event) == {"accepted": 0, "duplicate": 1}
    assert best not in listed(got(client, "/recommendations", learner=ANN))
    assert web.site.store.activity(ANN).events[-1][:4] == (ANN, best, 1704067200, "complete")
    batch, named = [{"learner": int(BOB), "resource": "chess2"}] * 2, {"Idempotency-Key": "monday"}
    assert [post(client, *batch, headers=named)["accepted"] for _ in range(2)] == [2, 0]
    assert len(web.site.store.activity(BOB).events) == 3
    assert "studypath_events_total 3.0" in client.get("/metrics").text


def test_one_bad_event_stops_its_batch_and_is_named(web):
    good = {"learner": "new", "resource": "chess1"}
    assert post(web.client("service"), good, {"learner": "new"}, status=400)["error"].startswith("events.1: ")
    assert "events.1.progress" in post(web.client("service"), good, good | {"progress": 2}, status=422)["error"]
    assert "Content-Type" in web.client("service").post(f"{API}/events", data=good).json()["error"]
    assert web.site.store.activity("new").events == []


def test_a_learner_cannot_let_themselves_into_a_course(web):
    client = web.client("learner")
    post(client, {"resource": "history", "action": "enrolled"}, status=403)
    post(client, {"resource": "history1"}, status=404)
    post(client, {"resource": "made up"}, status=404)
    post(client, {"resource": "history"}, {"resource": "chess", "action": "enrol", "id": "1"})
    assert not set(lessons("history")) & set(listed(got(client, "/recommendations", k=100)))
    assert post(web.client("service"), {"learner": BOB, "resource": "chess2", "id": "1"})["accepted"] == 1


@pytest.mark.parametrize("leaving", ["unenrol", "conclude"])
def test_a_learner_who_was_removed_stays_out(web, leaving):
    client = web.client("learner")
    post(client, {"resource": "geology", "action": "enrol"}, {"resource": "geology2", "time": 4e9})
    post(web.client("service"), {"learner": ANN, "resource": "geology", "action": leaving})
    post(client, {"resource": "geology", "action": "enrol"}, status=403)
    got(client, "/resource", 404, resource="geology3")


def test_a_locked_database_takes_events_and_asks_other_writers_to_try_again(web_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(database, "LOCK_TIMEOUT_SECONDS", 0.01)
    with Workspace(shutil.copytree(web_folder, tmp_path / "school")) as school:
        web = Web(school)
        client = web.client("learner")
        with web.site.store.writing():
            refused = client.put(f"{API}/goal", json={"goal": "chess"})
            assert refused.status_code == 503 and str(tmp_path) not in refused.json()["error"]
            assert post(client, {"resource": "chess1"})["accepted"] == 1
            assert got(client, "/recommendations")["items"]


def test_sparql_speaks_the_protocol_and_shows_only_what_the_learner_may_see(web):
    client, query = web.client("learner"), "SELECT ?o WHERE { ?s ?p ?o FILTER isLiteral(?o) }"
    answers = [
        client.get(f"{API}/sparql", params={"query": query}),
        client.post(f"{API}/sparql", data={"query": query}),
        client.post(f"{API}/sparql", json={"query": query}),
        client.post(f"{API}/sparql", content=query, headers={"Content-Type": "application/sparql-query"}),
    ]
    assert {answer.headers["content-type"] for answer in answers} == {"application/sparql-results+json"}
    assert len({answer.text for answer in answers}) == 1
    values = {row["o"]["value"] for row in answers[0].json()["results"]["bindings"]}
    assert "Geology Ag" in values
    assert not {"History Ah", "Secret exam answers"} & values
    got(client, "/sparql", 400, query="DELETE WHERE { ?s ?p ?o }")


def test_metrics_name_routes_and_no_learner(web):
    client = web.client("service")
    got(client, "/recommendations", learner=BOB)
    got(client, f"/{BOB}", 404)
    text = client.get(f"{API}/metrics").text
    assert 'studypath_requests_total{route="GET /api/v1/recommendations",status="200"} 1.0' in text
    assert BOB not in text


def test_no_request_fails_while_models_are_swapped(web, live):
    done, headers = threading.Event(), {"Authorization": f"Bearer {web.key('learner')}"}

    def ask(reasons):
        with httpx2.Client(base_url=live, headers=headers, trust_env=False, timeout=60) as client:
            while not done.is_set():
                lists.append(got(client, "/recommendations", reasons=reasons))
                answered.release()

    lists, answered = [], threading.Semaphore(0)
    with ThreadPoolExecutor() as pool, Workspace(web.workspace.folder) as builder:
        askers = [pool.submit(ask, reasons) for reasons in (False, True)]
        try:
            # More swaps than there are kept versions, so that the files of a model in use are removed.
            for model in "popularity", "text", "popularity", "transitions":
                builder.build(model)
                while answered.acquire(blocking=False):
                    pass
                assert all(answered.acquire(timeout=30) for _ in range(3)) or [asker.result() for asker in askers]
        finally:
            done.set()
        for asker in askers:
            asker.result()
        assert listed(lists[-1]) == ids(builder.recommend(ANN)) != listed(lists[0])


def test_it_serves_before_any_build_on_both_databases(tmp_path, database_url):
    with Workspace(tmp_path / "school", database_url or "") as school:
        web = Web(school)
        assert got(web.client("anonymous"), "/health") == {"status": "ok", "built": False}
        assert "No courses" in got(web.client("learner"), "/recommendations", 400)["error"]
        school.ingest(write_tables(tmp_path / "tables", **CATALOGUE))
        post(web.client("learner"), {"resource": "chess1"}, {"query": "openings"})
        assert len(got(web.client("learner"), "/recommendations")["items"]) == 10
        assert got(web.client("teacher"), "/me")["courses"] == ["algebra"]
