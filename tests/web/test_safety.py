"""Signing in, and the limits and headers that stand before every route."""

import re

import pytest

from studypath import StudypathError
from studypath.platform.errors import TooMany
from studypath.platform.signing_in import new_link
from studypath.web.routing import API, BODY_BYTES
from studypath.web.sessions import CSRF_HEADER
from tests.web.school import Web

PASSWORD = "correct horse battery"

pytestmark = pytest.mark.usefixtures("quick_hashes")


@pytest.fixture
def ann(web):
    web.workspace.accounts.set_password(web.account("learner").number, PASSWORD)


def sign_in(client, password=PASSWORD, **more):
    return client.post("/sign-in", data={"name": " ANN ", "password": password} | more)


def name_of(client):
    return client.get(f"{API}/me").json().get("name")


def test_signing_in_leads_back_and_signing_out_ends_the_session(web, ann):
    client = web.client("anonymous")
    assert client.get("/account?changed=false").headers["location"] == "/sign-in?next=%2Faccount%3Fchanged%3Dfalse"
    response = sign_in(client, next="/account")
    assert response.headers["location"] == "/account"
    assert {"HttpOnly", "SameSite=Lax"} < set(response.headers["set-cookie"].split("; "))
    session = client.cookies["studypath"]
    assert client.post("/sign-out").status_code == 403
    token = re.search(r'name="csrf" value="(\w+)"', client.get("/account").text)[1]
    assert client.post("/sign-out", data={"csrf": token}).status_code == 303
    assert web.workspace.accounts.sessions.identify(session) is None


@pytest.mark.parametrize("target", ["//elsewhere.test", "/\\elsewhere.test", "/\t/elsewhere.test", "https://x.test"])
def test_signing_in_never_leads_to_another_site(shared_web, target):
    assert shared_web.client("learner").get("/sign-in", params={"next": target}).headers["location"] == "/"


def test_a_redirect_may_lead_to_an_address_in_any_script(shared_web):
    client, onward = shared_web.client("learner"), {"next": "/search?q=代数%20x"}
    plain, by_script = (client.get("/sign-in", params=onward, headers=more) for more in ({}, {"HX-Request": "true"}))
    assert plain.headers["location"] == by_script.headers["hx-redirect"] == "/search?q=%E4%BB%A3%E6%95%B0%20x"


def test_a_wrong_name_and_a_wrong_password_look_alike_and_are_limited_alike(web, ann):
    client = web.client("anonymous")
    for name in "ann", "zed":
        answers = [sign_in(client, "wrong", name=name) for _ in range(6)]
        assert [answer.status_code for answer in answers] == [400] * 5 + [429]
        assert "The name or the password is wrong." in answers[0].text
        assert int(answers[-1].headers["retry-after"]) > 60
    assert sign_in(client).status_code == 429


def test_one_stranger_cannot_lock_a_name_and_many_cannot_go_on_guessing(web, ann):
    def outcome(password, address):
        try:
            return web.site.signing_in.with_password("ann", password, address).name
        except StudypathError as error:
            return type(error)

    assert [outcome("wrong", "stranger") for _ in range(50)] == [StudypathError] * 5 + [TooMany] * 45
    assert [outcome(PASSWORD, "home") for _ in range(10)] == ["ann"] * 10
    assert [outcome("wrong", str(address)) for address in range(26)] == [StudypathError] * 25 + [TooMany]


def test_a_link_works_once_and_only_when_its_form_is_sent(web):
    client, token = web.client("anonymous"), new_link(web.workspace.accounts, web.account("admin").number)
    assert [client.get("/welcome", params={"token": token}).status_code for _ in range(2)] == [200, 200]
    form = {"token": token, "new": PASSWORD, "again": PASSWORD}
    attempts = form | {"again": "something else"}, form | {"new": "short", "again": "short"}, form, form
    assert [client.post("/welcome", data=data).status_code for data in attempts] == [400, 400, 303, 404]
    assert name_of(client) == "ada"


def test_a_new_password_needs_the_old_one_and_ends_other_sessions(web, ann):
    here, there = web.client("learner"), web.client("learner")
    form = {"current": "wrong", "new": PASSWORD * 2, "again": PASSWORD * 2}
    assert here.post("/account", data=form).status_code == 400
    assert here.post("/account", data=form | {"current": PASSWORD}).status_code == 303
    assert (name_of(here), name_of(there)) == ("ann", None)
    assert [sign_in(there, password).status_code for password in (PASSWORD, PASSWORD * 2)] == [400, 303]


def test_a_refused_key_does_not_fall_back_on_the_cookie(shared_web):
    response = shared_web.client("admin").get(f"{API}/me", headers={"Authorization": "Bearer sp_wrong"})
    assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:8000", 200), ("[::1]:8000", 200), ("rebound.test", 421), ("127.0.0.1.rebound.test", 421), ("[", 421)],
)
def test_on_loopback_only_this_machines_names_are_answered(shared_web, host, status):
    assert shared_web.client("anonymous").get(f"{API}/health", headers={"Host": host}).status_code == status


def test_behind_a_proxy_cookies_are_secure_and_addresses_keep_its_path(web, ann):
    client = Web(web.workspace, public_url="https://school.test/learn").client("anonymous")
    for path in "https://school.test/learn", "https://school.test":
        assert client.get(f"{path}/account").headers["location"] == "/learn/sign-in?next=%2Faccount"
        assert client.get(f"{path}/static/vendor/htmx/htmx.min.js").status_code == 200
    assert 'action="/learn/sign-in"' in client.get("/sign-in").text
    response = sign_in(client)
    assert re.match("__Host-studypath=.*; Secure", response.headers["set-cookie"])
    assert "strict-transport-security" in response.headers
    assert client.get(f"{API}/openapi.json").json()["servers"] == [{"url": "/learn"}]


@pytest.mark.parametrize("path", ["/sign-in", "/nothing", f"{API}/docs"])
def test_pages_may_run_only_our_own_scripts(shared_web, path):
    response = shared_web.client("anonymous").get(path)
    policy = response.headers["content-security-policy"].split("; ")
    assert {"script-src 'self'", "frame-ancestors 'self'", "object-src 'none'"} < set(policy)
    assert (response.headers["x-content-type-options"], response.headers["cache-control"]) == ("nosniff", "no-store")
    assert not re.search(r'(src|href)="(https?:)?//', response.text)


def test_a_large_body_is_refused_whether_or_not_it_states_its_length(shared_web):
    client, body = shared_web.client("service"), b" " * (BODY_BYTES + 1)
    for content in body, iter([body]):
        response = client.post(f"{API}/events", content=content, headers={"Content-Type": "application/json"})
        assert response.status_code == 413


def test_each_caller_has_a_rate_of_their_own(web):
    slow = Web(web.workspace, requests_per_second=20)
    learner, other, service = map(slow.client, ("learner", "other_learner", "service"))
    refused = next(answer for _ in range(50) if (answer := learner.get(f"{API}/me")).status_code != 200)
    assert (refused.status_code, refused.headers["retry-after"].isdecimal()) == (429, True)
    assert name_of(other) == "bob"
    assert {service.get(f"{API}/me").status_code for _ in range(20)} == {200}


def test_roles_can_be_tried_only_in_the_demo_and_only_by_its_people(web):
    demo, accounts = Web(web.workspace, demo={"ann": "Learner", "ada": "Administrator"}), web.workspace.accounts
    token = new_link(accounts, web.account("learner").number)
    assert web.client("anonymous").get("/demo", params={"token": token}).status_code == 404
    assert web.client("learner").post("/demo", data={"name": "ada"}).status_code == 404
    assert demo.client("other_learner").post("/demo", data={"name": "ada"}).status_code == 404
    visitor = demo.client("anonymous")
    assert [visitor.get("/demo", params={"token": token}).status_code for _ in range(2)] == [303, 404]
    visitor.headers[CSRF_HEADER] = re.search(r'name="csrf" value="(\w+)"', visitor.get("/account").text)[1]
    assert [visitor.post("/demo", data={"name": name}).status_code for name in ("tess", "ada")] == [404, 303]
    assert name_of(visitor) == "ada"
