import json
from base64 import b64encode

import pytest

from tests.activity import caliper_event, envelope, lines, statement, uuid, voiding

STATEMENTS, VERSION = "/api/v1/xapi/statements", "X-Experience-API-Version"


def basic(secret):
    return "Basic " + b64encode(f"moodle:{secret}".encode()).decode()


@pytest.fixture
def lms(web):
    client = web.client("anonymous")
    client.headers.update({"Authorization": basic(web.key("service")), VERSION: "1.0.3"})
    return client


def actions(web):
    return [(event.action, event.progress) for event in web.site.store.activity("ann").events]


def test_a_posted_statement_changes_the_next_answer_and_is_not_imported_again(web, lms, tmp_path):
    def suggested():
        answer = web.client("service").get("/api/v1/recommendations", params={"learner": "ann"}).json()
        return [item["resource"] for item in answer["items"]]

    first = suggested()[0]
    sent = [statement("completed", 0, first), statement("viewed", 1, first) | {"id": None}, statement("sneezed", 2)]
    response = lms.post(STATEMENTS, json=sent)
    assert (response.status_code, response.headers[VERSION]) == (200, "1.0.3")
    assert response.json()[::2] == [uuid(0), uuid(2)]
    assert lms.post(STATEMENTS, json=sent).json() == response.json()
    assert first not in suggested()
    (tmp_path / "lrs.jsonl").write_text(lines(*sent, sent[1] | {"id": response.json()[1]}))
    report = web.workspace.ingest(tmp_path / "lrs.jsonl")
    assert (report.accepted, report.duplicate) == (0, 3)


def test_progress_is_rebuilt_across_requests(web, lms):
    pause = statement("paused", 50, "chess1", time=50, length=200) | {"id": None}
    response = lms.put(STATEMENTS, params={"statementId": uuid(50)}, json=pause)
    assert (response.status_code, response.headers[VERSION]) == (204, "1.0.3")
    lms.post(STATEMENTS, json=statement("played", 0, "chess1", time=0))
    assert actions(web) == [("watch", 0.25)]
    lms.post(STATEMENTS, json=voiding(60, 50))
    assert actions(web) == [("watch", 0)]


def test_statements_with_attachments(web, lms):
    parts = [("application/json", json.dumps(statement("viewed", 0))), ("text/plain", "An essay")]
    body = "".join(f"--x\r\nContent-Type: {kind}\r\n\r\n{content}\r\n" for kind, content in parts) + "--x--"
    response = lms.post(STATEMENTS, content=body, headers={"Content-Type": "multipart/mixed; boundary=x"})
    assert (response.json(), actions(web)) == ([uuid(0)], [("view", None)])


def test_parts_that_nest_without_end_are_refused(lms):
    body = "".join(f"--{n}\r\nContent-Type: multipart/mixed; boundary={n + 1}\r\n\r\n" for n in range(1500))
    response = lms.post(STATEMENTS, content=body, headers={"Content-Type": "multipart/mixed; boundary=0"})
    assert response.status_code == 400


def test_a_faulty_request_stores_nothing(web, lms):
    sound = statement("viewed", 0)
    assert "Statement 2" in lms.post(STATEMENTS, json=[sound, {"verb": {"id": "viewed"}}]).json()["error"]
    assert VERSION in lms.post(STATEMENTS, json=sound, headers={VERSION: "0.9"}).json()["error"]
    assert lms.put(STATEMENTS, params={"statementId": uuid(5)}, json=sound).status_code == 400
    assert lms.post(STATEMENTS, content="{").status_code == 400
    for credentials, status in (basic("wrong"), 401), ("Basic !", 401), (basic(web.key("learner")), 403):
        assert lms.post(STATEMENTS, json=sound, headers={"Authorization": credentials}).status_code == status
    assert actions(web) == []


def test_about_needs_no_key(shared_web):
    assert "1.0.3" in shared_web.client("anonymous").get("/api/v1/xapi/about").json()["version"]


def test_a_caliper_envelope(web, tmp_path):
    sent = envelope({"id": "ann", "type": "Person"}, caliper_event("Completed", 0, "chess1"))
    response = web.client("service").post("/api/v1/caliper", json=sent)
    assert (response.json(), actions(web)) == ({"accepted": 1, "duplicate": 0, "ignored": 1}, [("complete", 1)])
    (tmp_path / "caliper.json").write_text(json.dumps(sent))
    assert web.workspace.ingest(tmp_path / "caliper.json").duplicate == 1
