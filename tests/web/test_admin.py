"""The administrator's routes. Who may call them is tested from the route table."""

import csv
import io
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from studypath import Workspace
from studypath.data.records import Resource
from studypath.web.admin.models import start_due
from studypath.web.jobs import jobs_of
from tests.platform.work import awaited
from tests.schools import write_tables
from tests.web.school import ANN, AWKWARD, MARKUP, Web

A = "/api/v1/admin"
PASSWORD = "a long and unusual phrase"


@pytest.fixture
def admin(web):
    return web.client("admin")


def actions(admin, prefix):
    return [entry["action"] for entry in admin.get(f"{A}/audit", params={"action": prefix}).json()["items"]]


def test_a_new_workspace_says_what_to_do_next(tmp_path):
    with Workspace(tmp_path / "new") as school:
        admin = Web(school).client("admin")

        def to_do():
            for page in "", "/users", "/keys", "/resources", "/models", "/experiments", "/jobs", "/audit":
                assert admin.get(f"/admin{page}").status_code == 200
            steps = admin.get(f"{A}/overview").json()["to_do"]
            assert ("Getting started" in admin.get("/admin").text) == bool(steps)
            return steps

        assert to_do() == ["upload", "build", "invite", "schedule"]
        school.ingest(write_tables(tmp_path / "tables", resources=[Resource("a", "video", "A")]))
        assert to_do() == ["build", "invite", "schedule"]
        school.build()
        admin.post(f"{A}/users", json={"name": "tess", "role": "teacher"})
        assert admin.put(f"{A}/schedule", json={"every": "day", "timezone": "Asia/Shanghai"}).json()["due"]
        assert to_do() == []
        assert admin.delete(f"{A}/schedule").json() == admin.get(f"{A}/schedule").json() == {"rule": None, "due": None}


def test_a_user_is_invited_changed_reset_and_removed(web, admin, quick_hashes):
    made = admin.post(f"{A}/users", json={"name": "Wanda", "role": "teacher", "courses": ["chess"]}).json()
    user, wanda = f"{A}/users/{made['user']['number']}", web.client("anonymous")

    def welcomed(link):
        form = {"token": link.partition("token=")[2], "new": PASSWORD, "again": PASSWORD}
        return wanda.post("/welcome", data=form).status_code

    fresh = admin.post(f"{user}/link").json()["link"]
    assert [welcomed(made["link"]), welcomed(fresh), welcomed(fresh)] == [404, 303, 404]
    assert wanda.get("/api/v1/me").json()["courses"] == ["chess"]
    admin.patch(user, json={"courses": ["french"], "name": "Wendy", "learner": "w-17"})
    assert wanda.get("/api/v1/me").json()["courses"] == ["french"]
    assert [one["name"] for one in admin.get(f"{A}/users?search=WEN&role=teacher").json()["items"]] == ["Wendy"]
    admin.patch(user, json={"active": False})
    assert (wanda.get("/api/v1/me").status_code, admin.post(f"{user}/link").status_code) == (401, 409)
    assert (admin.delete(user).status_code, admin.get(user).status_code) == (204, 404)
    assert actions(admin, "account") == [f"account.{one}" for one in ("remove", "update", "update", "link", "create")]
    assert not [word for word in ("Wanda", "Wendy", "w-17") if word in admin.get(f"{A}/audit.csv").text]


def test_the_last_administrator_who_can_sign_in_stays(web, quick_hashes):
    number = web.account("admin").number
    web.site.accounts.set_password(number, PASSWORD)
    admin, own = web.client("admin"), f"{A}/users/{number}"
    other = admin.post(f"{A}/users", json={"name": "invited", "role": "admin"}).json()["user"]
    attempts = admin.delete(own), admin.patch(own, json={"active": False}), admin.patch(own, json={"role": "teacher"})
    assert [attempt.status_code for attempt in attempts] == [409] * 3
    web.site.accounts.set_password(other["number"], PASSWORD)
    assert admin.patch(own, json={"role": "teacher"}).json()["role"] == "teacher"


def test_a_form_that_clears_an_accounts_id_is_not_called_saved(web, admin):
    number = web.account("learner").number
    assert admin.post(f"/admin/users/{number}", data={"name": "ann", "role": "learner"}).status_code == 409
    assert admin.get(f"{A}/users/{number}").json()["learner"] == ANN


def test_a_key_is_shown_once_and_works_until_revoked(web, admin):
    made = admin.post(f"{A}/keys", json={"name": "Moodle"}).json()
    program = web.client("anonymous")
    program.headers["Authorization"] = f"Bearer {made['secret']}"
    assert program.get("/api/v1/me").json()["role"] == "service"
    assert not [path for path in (f"{A}/keys", "/admin/keys", f"{A}/audit") if made["secret"] in admin.get(path).text]
    admin.delete(f"{A}/keys/{made['key']['number']}")
    assert program.get("/api/v1/me").status_code == 401


def test_resources_are_found_edited_and_hidden(web, admin):
    def found(**filters):
        return [one["resource"] for one in admin.get(f"{A}/resources", params=filters).json()["items"]]

    assert found(search=AWKWARD) == [AWKWARD]
    assert (found(search="CHESS", kind="course"), found(state="hidden")) == (["chess"], ["secret"])
    first = web.workspace.recommend(ANN)[0].resource
    changed = admin.patch(f"{A}/resource", params={"resource": first}, json={"visible": False, "duration": None}).json()
    assert (changed["visible"], changed["duration"], changed["kind"]) == (False, None, "video")
    assert first not in [item.resource for item in web.workspace.recommend(ANN)]
    assert actions(admin, "resource") == ["resource.edit", "resource.hide"]
    assert admin.patch(f"{A}/resource?resource=nothing", json={}).status_code == 404


def test_the_resource_form_changes_only_what_was_altered(web, admin):
    web.workspace.edit("chess1", duration=100.123, opens=1.7e9, description="One\ntwo", tags=["a, b"])
    shown = {
        "kind": "video",
        "description": "One\r\ntwo",
        "minutes": "1.67",
        "opens": "2023-11-14T22:13",
        "tags": "a, b",
    }
    before, address = admin.get(f"{A}/resource?resource=chess1").json(), "/admin/resources/edit?resource=chess1"
    admin.post(address, data=shown | {"title": "Openings", "closes": "2030-01-01T00:00"})
    assert admin.get(f"{A}/resource?resource=chess1").json() == before | {"title": "Openings", "closes": 1893456000}
    assert "is not a number of minutes" in admin.post(address, data=shown | {"minutes": "long"}).text


def test_what_people_type_stays_text_in_pages_and_csv(web, admin):
    formula = '=HYPERLINK("x")'
    user = admin.post(f"{A}/users", json={"name": MARKUP, "role": "teacher", "courses": [AWKWARD]}).json()["user"]
    admin.post(f"{A}/experiments", json={"name": MARKUP, "arms": [{"name": MARKUP}, {"name": "B"}]})
    admin.post(f"{A}/keys", json={"name": MARKUP})
    key = admin.post(f"{A}/keys", json={"name": formula, "role": "admin"}).json()["secret"]
    headers = {"Authorization": f"Bearer {key}"}
    web.client("anonymous").patch(f"{A}/users/{user['number']}", json={"active": False}, headers=headers)
    for page in "", "/users", f"/users/{user['number']}", "/keys", "/resources", "/experiments", "/experiments/1":
        text = admin.get(f"/admin{page}?limit=100").text
        assert "&lt;script&gt;" in text
        assert MARKUP not in text
    rows = list(csv.DictReader(io.StringIO(admin.get(f"{A}/audit.csv?action=account").text)))
    assert [(row["actor"], row["action"]) for row in rows] == [
        (f"'{formula}", "account.update"),
        ("ada", "account.create"),
    ]


def test_an_experiment_follows_lists_and_events_through_the_api(web, admin):
    service, learners = web.client("service"), [f"learner-{number}" for number in range(24)]

    def list_of(client, learner):
        return client.get("/api/v1/recommendations", params={"learner": learner, "k": 4}).json()

    arms = [{"name": "model"}, {"name": "plain", "popularity": True}]
    experiment = f"{A}/experiments/{admin.post(f'{A}/experiments', json={'name': 'x', 'arms': arms}).json()['number']}"
    lists = {learner: list_of(service, learner) for learner in learners}
    assert list_of(admin, ANN)["variant"] is None, "looking on is no impression"
    clicks = [{"learner": learner, "resource": shown["items"][0]["resource"]} for learner, shown in lists.items()]
    service.post("/api/v1/events", json={"events": clicks})
    admin.post(f"{experiment}/stop")
    assert list_of(service, learners[0])["variant"] is None
    for arm in admin.get(experiment).json()["arms"]:
        own = sum(shown["variant"] == arm["name"] for shown in lists.values())
        assert (arm["learners"], arm["suggestions"], arm["clicks"]["count"]) == (own, 4 * own, own)
    log = admin.get(f"{experiment}/impressions?limit=1000").json()["items"]
    assert {one["learner"]: one["arm"] for one in log} == {
        learner: shown["variant"] for learner, shown in lists.items()
    }


def test_no_request_fails_while_a_build_swaps_the_model_and_it_is_rolled_back(web, live, admin):
    enough, headers = threading.Event(), {"Authorization": f"Bearer {web.key('service')}"}
    web.workspace.build("popularity")

    def first_score(client):
        return client.get("/api/v1/recommendations?learner=learner-1").raise_for_status().json()["items"][0]["score"]

    def hammer(number):
        scores = []
        with httpx2.Client(base_url=live, headers=headers, timeout=60, trust_env=False) as client:
            # The pause leaves a busy machine some time for the build, whose priority is low.
            while not enough.wait(0.02):
                scores.append(first_score(client))
                client.post(
                    "/api/v1/events", json={"events": [{"learner": f"busy-{number}", "resource": "chess1"}]}
                ).raise_for_status()
                if len(set(scores)) == 2:
                    swapped.set()
        return scores

    swapped = threading.Event()
    with ThreadPoolExecutor(2) as pool:
        hammers = pool.map(hammer, range(2))
        try:
            job = awaited(jobs_of(web.site), admin.post(f"{A}/builds", json={"effort": "normal"}).json()["number"])
            assert (job.state, job.result["version"]) == ("done", 3)
            swapped.wait(30)
            for version in 2, 3, 2:
                assert admin.post(f"{A}/models/{version}/use").json()["current"]
        finally:
            enough.set()
        assert len({score for scores in hammers for score in scores}) == 2, "both models answered, and no third"
    assert admin.get(f"/api/v1/jobs/{job.number}").json()["state"] == "done"
    assert web.client("teacher").get(f"/api/v1/jobs/{job.number}").status_code == 404


def test_an_update_can_be_started_and_has_a_schedule_of_its_own(admin, web):
    jobs = jobs_of(web.site)
    assert admin.post("/admin/schedule?job=update", data={"every": "hour", "at": "03:20"}).status_code < 400
    due = admin.get(f"{A}/schedule?job=update").json()["due"]
    assert admin.get(f"{A}/schedule").json()["due"] is None
    assert "schedule" not in admin.get(f"{A}/overview").json()["to_do"]
    assert "Next update" in admin.get("/admin").text
    web.workspace.record(ANN, "chess1", "complete")
    with jobs._records.lock("build") as turn:
        assert turn.take()
        start_due(web.site, due)
        (scheduled,) = jobs.active()
        page = admin.get("/admin/models").text
        assert "Every hour, at 20 past" in page and f"/jobs/{scheduled.number}/progress" in page
        assert jobs.cancel(scheduled.number).kind == "update"
    job = awaited(jobs, admin.post(f"{A}/updates").json()["number"])
    assert (job.state, job.result["version"], job.result["new_events"]) == ("done", 2, 1)
