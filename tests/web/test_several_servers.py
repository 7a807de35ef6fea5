"""Two real servers that share one PostgreSQL and one folder."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import NamedTuple

import httpx2
import pytest

from studypath import Workspace
from studypath.web.routing import API
from tests.schools import CATALOGUE, walks, write_tables
from tests.servers import serving

PASSWORD = "correct horse battery"


class Pair(NamedTuple):
    school: Workspace
    servers: list[httpx2.Client]
    """Both send an administrator's key."""
    links: list[str]


@pytest.fixture(scope="module")
def pair(postgres_socket, tmp_path_factory):
    import psycopg

    folder, url = tmp_path_factory.mktemp("pair"), f"postgresql://postgres@/pair?host={postgres_socket}"
    with psycopg.connect(host=postgres_socket, user="postgres", autocommit=True) as server:
        server.execute("CREATE DATABASE pair")
    with Workspace(folder / "workspace", url) as school, ExitStack() as running, ThreadPoolExecutor() as pool:
        school.ingest(write_tables(folder / "tables", **CATALOGUE, events=walks(60)))
        school.build("linear")
        starting = [pool.submit(running.enter_context, serving("-w", school.folder, database=url)) for _ in range(2)]
        servers, links = zip(*(one.result() for one in starting), strict=True)
        for client in servers:
            client.headers["Authorization"] = f"Bearer {school.accounts.keys.create('tests', 'admin')[1]}"
        yield Pair(school, servers, links)


def call(server, method, path, **arguments):
    response = server.request(method, API + path, **arguments)
    assert response.is_success, response.text
    return response.json() if response.content else None


def listed(server, learner):
    return [item["resource"] for item in call(server, "GET", "/recommendations", params={"learner": learner})["items"]]


def version_of(server):
    return float(re.search(r"^studypath_model_version (.+)", server.get("/metrics").text, re.M)[1])


def stranger(server):
    return httpx2.Client(base_url=server.base_url, trust_env=False, timeout=60)


def eventually(find):
    deadline = time.monotonic() + 180
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


def test_they_await_the_same_administrator_and_a_password_ends_both_links(pair):
    tokens = [link.partition("token=")[2] for link in pair.links]
    assert [pair.school.accounts.links.identify(token).name for token in tokens] == ["admin", "admin"]
    with stranger(pair.servers[1]) as browser:
        forms = ({"token": token, "new": PASSWORD, "again": PASSWORD} for token in tokens)
        assert [browser.post("/welcome", data=form).status_code for form in forms] == [303, 404]


def test_an_event_or_an_edit_on_one_changes_the_next_answer_of_the_other(pair):
    for here, there in pair.servers, pair.servers[::-1]:
        first = listed(there, "nina")[0]
        call(here, "POST", "/events", json={"events": [{"learner": "nina", "resource": first, "action": "complete"}]})
        after = listed(there, "nina")
        assert first not in after and after == listed(here, "nina")
        call(here, "PATCH", "/admin/resource", params={"resource": after[0]}, json={"visible": False})
        assert after[0] not in listed(there, "nina")
        call(here, "PATCH", "/admin/resource", params={"resource": after[0]}, json={"visible": True})


def test_a_batch_sent_to_both_at_once_is_stored_once(pair):
    batch = {"events": [{"learner": "twice", "resource": "chess1", "id": f"twice {n}"} for n in range(50)]}
    with ThreadPoolExecutor() as pool:
        receipts = pool.map(lambda server: call(server, "POST", "/events", json=batch), pair.servers)
    assert sorted(receipt["accepted"] for receipt in receipts) == [0, 50]


def test_a_build_and_a_rollback_reach_both(pair):
    def answers():
        return {(version_of(server), tuple(listed(server, "learner-1"))) for server in pair.servers}

    ((old_version, old_list),) = answers()
    built = pair.school.build("popularity").version
    new_list = tuple(item.resource for item in pair.school.recommend("learner-1"))
    assert answers() == {(built, new_list)} and new_list != old_list
    call(pair.servers[0], "POST", f"/admin/models/{old_version:.0f}/use")
    assert answers() == {(old_version, old_list)}


def test_a_key_and_a_session_from_one_work_on_the_other_and_end_there(pair):
    here, there = pair.servers
    made = call(here, "POST", "/admin/keys", json={"name": "portal", "role": "service"})
    keyed = {"Authorization": f"Bearer {made['secret']}"}
    assert [call(server, "GET", "/me", headers=keyed)["name"] for server in pair.servers] == ["portal"] * 2
    call(there, "DELETE", f"/admin/keys/{made['key']['number']}")
    assert here.get(f"{API}/me", headers=keyed).status_code == 401

    accounts = pair.school.accounts
    accounts.set_password(accounts.create("sam", "learner").number, PASSWORD)
    with stranger(here) as browser:
        session = browser.post("/sign-in", data={"name": "sam", "password": PASSWORD}).cookies["studypath"]
        csrf = re.search(r'name="csrf" value="(\w+)"', browser.get("/account").text)[1]
        assert browser.get(there.base_url.join(f"{API}/me")).json()["name"] == "sam"
        assert browser.post(there.base_url.join("/sign-out"), data={"csrf": csrf}).status_code == 303
        assert browser.get(f"{API}/me", headers={"Cookie": f"studypath={session}"}).status_code == 401


def test_wrong_passwords_are_counted_over_both(pair):
    with stranger(pair.servers[0]) as browser:
        pages = [server.base_url.join("/sign-in") for server in pair.servers * 4]
        statuses = [browser.post(page, data={"name": "zed", "password": "wrong"}).status_code for page in pages]
    assert statuses == [400] * 5 + [429] * 3


def test_a_conversation_goes_on_at_the_other(pair):
    here, there = pair.servers
    talk = {"learner": "tom", "id": call(here, "POST", "/conversations?learner=tom", json={})["id"]}
    answered = call(there, "POST", "/conversation/reply", params=talk, json={"text": "no"})
    assert call(here, "GET", "/conversation", params=talk)["turn"]["offers"] == answered["turn"]["offers"] != []


def test_a_job_and_a_scheduled_rebuild_each_run_once(pair):
    here, there = pair.servers
    before = pair.school.build("popularity").version

    def ended(count):
        jobs = [job for job in call(there, "GET", "/jobs")["items"] if job["kind"] == "build"]
        return len(jobs) >= count and all(job["finished"] for job in jobs) and jobs

    call(here, "POST", "/admin/builds")
    eventually(lambda: ended(1))
    call(here, "PUT", "/admin/schedule", json={"every": "week"})
    with pair.school.accounts.database.transaction(write=True) as connection:
        connection.rows("UPDATE schedules SET due = 0 WHERE kind = 'build'")
    assert [job["state"] for job in eventually(lambda: ended(2))] == ["done", "done"]
    assert call(there, "GET", "/admin/schedule")["due"] > time.time()
    assert [version_of(server) for server in pair.servers] == [before + 2] * 2


def test_an_erasure_on_one_reaches_the_other(pair):
    here, there = pair.servers
    batch = {"events": [{"learner": "leaver-77", "resource": "french1", "action": "complete"}]}
    call(there, "POST", "/events", json=batch)
    accounts = pair.school.accounts
    _, key = accounts.keys.create("own", account=accounts.create("leaver-77", "learner").number)
    assert "leaver-77" in there.get(f"{API}/teach/class?course=french&limit=100").text
    assert call(here, "POST", "/erasures", json={"learners": ["leaver-77"]})["erased"] == 1
    assert "leaver-77" not in there.get(f"{API}/teach/class?course=french&limit=100").text
    assert listed(there, "leaver-77") == listed(there, "never seen")
    assert there.get(f"{API}/me", headers={"Authorization": f"Bearer {key}"}).status_code == 401
    assert call(there, "POST", "/events", json=batch)["accepted"] == 0
