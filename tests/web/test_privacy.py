"""Data rights through the API and the pages."""

import time

from studypath.web.admin.privacy import tend
from studypath.web.jobs import jobs_of
from tests.platform.work import awaited
from tests.web.school import ANN, BOB

API = "/api/v1"


def in_class(web):
    return web.client("teacher").get(f"{API}/teach/class", params={"course": "geology"}).text


def test_a_platform_erases_a_learner_once_the_hold_is_released(web):
    ann, admin, service = map(web.client, ("learner", "admin", "service"))
    assert ANN in in_class(web)
    assert admin.put(f"{API}/admin/hold", params={"learner": ANN}).json()["held"]
    assert service.post(f"{API}/erasures", json={"learners": [ANN]}).status_code == 409
    admin.delete(f"{API}/admin/hold", params={"learner": ANN})
    assert service.post(f"{API}/erasures", json={"learners": [ANN]}).json()["erased"] == 1
    assert ann.get(f"{API}/me").status_code == 401
    assert ANN not in in_class(web)
    events = [{"learner": learner, "resource": "chess2"} for learner in (ANN, BOB)]
    assert service.post(f"{API}/events", json={"events": events}).json()["accepted"] == 1
    assert admin.post(f"{API}/admin/readmissions", json={"learner": ANN}).status_code == 204
    assert admin.get(f"{API}/admin/erasures").json()["items"][0]["readmitted"]


def test_opting_out_hides_mastery_from_the_teacher_alone(web):
    def states(person):
        nodes = web.client(person).get(f"{API}/map", params={"learner": ANN, "everything": True}).json()["nodes"]
        return {node["state"] for node in nodes}

    assert "mastered" in states("teacher")
    assert ANN in in_class(web)
    ann = web.client("learner")
    assert not ann.patch(f"{API}/personal-data/choices", json={"personalised": False}).json()["personalised"]
    assert states("teacher") == {"new"}
    assert "mastered" in states("learner")
    assert ANN not in in_class(web)
    assert "opted out" in ann.get(f"{API}/recommendations").json()["fallback"]
    assert "These are not personal" in ann.get("/home").text


def test_the_server_deletes_what_has_expired_each_night(web):
    assert web.client("admin").patch(f"{API}/admin/retention", json={"events": 30}).json()["events"] == 30
    tend(web.site, time.time() + 86_401)
    (job,) = jobs_of(web.site).all()
    assert awaited(jobs_of(web.site), job.number).result["events"] > 100
    assert web.site.store.activity(ANN).events == []


def test_a_learner_asks_and_an_administrator_erases(web, page_of, axe):
    ann = page_of("learner", width=375)
    ann.goto("/my-data")
    ann.get_by_role("button", name="Ask to be erased").click()
    ann.get_by_role("button", name="Withdraw the request").wait_for()
    axe(ann)
    admin = page_of("admin")
    admin.on("dialog", lambda dialog: dialog.accept())
    admin.goto("/admin/privacy")
    admin.get_by_label("Activity").fill("400")
    admin.get_by_role("button", name="Save periods").click()
    admin.get_by_text("The periods are saved.").wait_for()
    axe(admin)
    admin.get_by_role("button", name=f"Erase {ANN}").click()
    admin.get_by_text("Records deleted").wait_for()
    axe(admin)
    assert (web.workspace.accounts.named("ann"), web.workspace.rights.retention.get().events) == (None, 400)
