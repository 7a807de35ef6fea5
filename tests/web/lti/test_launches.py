"""The exchange with the platform, and the session that it opens."""

import re
import time

import jwt
import pytest
from fastapi.testclient import TestClient

from studypath.platform.lti import launches, sessions
from studypath.platform.lti.keys import SigningKeys
from studypath.platform.lti.passes import Passes
from tests.web.lti.conftest import PLATFORMS, TOOL
from tests.web.lti.mock import CLAIM, INSTRUCTOR, LINKING
from tests.web.school import ANN, AWKWARD, BOB, MARKUP, Web


def csrf_of(page):
    return re.search('data-csrf="(.*?)"', page.text)[1]


def test_the_login_asks_what_the_specification_requires(lti):
    lti.register()
    given = {"iss": lti.mock.issuer, "login_hint": "a b&c", "lti_message_hint": '{"id":1}'}
    address = lti.browser().get("/lti/login", params=given).headers["location"]
    assert address.startswith(f"{lti.mock.address}/auth?scope=openid&response_type=id_token&response_mode=form_post")
    assert "login_hint=a+b%26c" in address and "lti_message_hint=%7B%22id%22%3A1%7D" in address
    first, second = lti.login(lti.browser()), lti.login(lti.browser())
    assert (first["prompt"], first["client_id"], first["redirect_uri"]) == ("none", "client", f"{TOOL}/lti/launch")
    assert first["nonce"] != second["nonce"] and first["state"] != second["state"]


def test_a_login_needs_a_registration(lti):
    lti.register(family="canvas")
    lti.register(family="canvas", client_id="second", exports=False)
    for given, cause in [
        ({"iss": MARKUP}, "is not registered"),
        ({"iss": lti.mock.issuer, "client_id": "third"}, "not registered with the client id third"),
        ({"iss": lti.mock.issuer}, "gave no client id"),
        ({}, "needs `iss`"),
    ]:
        response = lti.browser().post("/lti/login", data=given | {"login_hint": "7"})
        assert response.is_client_error and cause in response.text and MARKUP not in response.text


def test_a_faulty_launch_is_refused_with_its_cause(lti):
    lti.register()
    now, good = int(time.time()), lti.mock.claims()
    for fault, cause in [
        ({"exp": now - 300}, "expired"),
        ({"exp": None}, "exp"),
        ({"iat": now + 300}, "not yet valid"),
        ({"iat": now - 3600}, "too old"),
        ({"iss": "https://other.test"}, "not registered"),
        ({"aud": "other"}, "not registered"),
        ({"aud": ["client", "other"]}, "not registered"),
        ({"azp": "other"}, "not registered"),
        ({"aud": "other", "azp": "client"}, "Audience"),
        ({"nonce": "made up"}, "another browser"),
        ({CLAIM + "deployment_id": "2"}, "deployment 2 is not"),
        ({CLAIM + "version": "1.1"}, "version"),
        ({CLAIM + "message_type": "LtiSubmissionReviewRequest"}, "message_type"),
        ({CLAIM + "resource_link": None}, "no resource link"),
        ({CLAIM + "roles": None}, "roles"),
        ({"sub": "a\0b"}, "sub"),
    ]:
        response = lti.launch(good | fault)[1]
        assert response.is_client_error and cause in response.text, fault
        assert "set-cookie" not in response.headers
    assert "Signature verification failed" in lti.launch(good, key="second")[1].text
    for fine in (
        {"aud": ["client"]},
        {"aud": ["client", "b"], "azp": "client"},
        {"iat": now + 60},
        {CLAIM + "custom": []},
    ):
        assert lti.launch(good | fine)[1].status_code == 303


def test_a_launch_needs_an_rsa_signature(lti):
    lti.register()
    browser = lti.browser()
    signed = lti.signed(browser, lti.mock.claims())
    claims = jwt.decode(signed["id_token"], options={"verify_signature": False})
    unsigned = [jwt.encode(claims, key, name, {"kid": "first"}) for key, name in [(None, "none"), ("k" * 32, "HS256")]]
    for token in [*unsigned, "", "a.b.c"]:
        assert browser.post("/lti/launch", data=signed | {"id_token": token}).is_client_error
    assert browser.post("/lti/launch", data=signed).status_code == 303


def test_a_launch_works_once_and_only_in_the_browser_that_began_it(lti):
    lti.register()
    browser, other = lti.browser(), lti.browser()
    signed, second_tab = lti.signed(browser, lti.mock.claims()), lti.signed(browser, lti.mock.claims())
    cookies = dict(browser.cookies)
    assert other.post("/lti/launch", data=signed).status_code == 403
    assert other.post("/lti/launch", data=signed | {"state": lti.login(other)["state"]}).status_code == 403
    assert other.post("/lti/recalled", data={"id_token": signed["id_token"], "secret": "guess"}).status_code == 403
    assert browser.post("/lti/launch", data=second_tab).status_code == 303
    assert browser.post("/lti/launch", data=signed).status_code == 303
    other.cookies = cookies
    assert "has been used already" in other.post("/lti/launch", data=signed).text


def test_a_platforms_new_key_is_fetched_but_not_for_every_launch(lti, monkeypatch):
    monkeypatch.setattr(launches, "KEY_FETCH_PAUSE", 0)
    lti.register()
    lti.visit(), lti.visit()
    assert lti.mock.key_fetches == 1
    lti.mock.key = "second"
    assert lti.visit().who.learner == ANN
    lti.register(client_id="lost", keys_url=f"{lti.mock.address}/keeper")
    lti.mock.client_id = "lost"
    assert "keys could not be read" in lti.launch(lti.mock.claims())[1].text


def test_the_first_deployment_is_taken_when_none_was_given(lti):
    lti.register(deployments=[])
    lti.visit(deployment_id="9:abc")
    assert lti.launch(lti.mock.claims())[1].status_code == 403


def test_a_sessions_address_opens_nothing(lti):
    lti.register()
    visit, stranger = lti.visit(), lti.browser()
    assert visit.get("/home").status_code == 200
    stranger.base_url = visit.base_url
    for path in "/home", "/api/v1/me", "/api/v1/lesson/captions?resource=geology1":
        response = stranger.get(path)
        assert response.status_code == 403 and csrf_of(visit.get("/home")) not in response.text
    assert csrf_of(stranger.post("/plan", data={"csrf": "0" * 64})) == ""
    assert visit.post("/plan", data={"goal": "geology"}).status_code == 403
    assert visit.get("/api/v1/knowledge", params={"learner": BOB}).status_code == 403
    assert visit.get(f"{TOOL}/api/v1/me").status_code == 401


def test_without_cookies_a_pass_works_once_and_forms_prove_themselves(lti):
    lti.register()
    visit = lti.visit()
    csrf = csrf_of(visit.get("/home"))
    visit.cookies.clear()
    address = TOOL + visit.post("/lti/pass", data={"csrf": csrf, "to": "/map"}).headers["location"]
    assert visit.get(re.sub(r"\.[0-9]{10}\.", ".9999999999.", address)).status_code == 403
    assert [visit.get(address).status_code for _ in range(2)] == [200, 403]
    Passes(lti.web.workspace.folder).sweep()
    assert Web(lti.web.workspace).client("anonymous").get(address).status_code == 403, "on another server"
    upload = visit.post("/plan", data={"goal": "geology", "csrf": csrf}, files={"first": b"x" * 200_000})
    assert upload.status_code == 303 and lti.web.site.store.statements(ANN)[0].subject == "geology"


@pytest.mark.parametrize("ending", ["sign out", "time", "switched off", "account removed", "platform removed"])
def test_a_session_ends(lti, ending, monkeypatch):
    number, accounts = lti.register()["number"], lti.web.workspace.accounts
    if ending == "time":
        monkeypatch.setattr(sessions, "SESSION_SECONDS", 0)
        browser, response = lti.launch(lti.mock.claims())
        assert browser.get(response.headers["location"]).status_code == 403
        return
    visit = lti.visit()
    page = visit.get("/home")
    {
        "sign out": lambda: visit.post("/sign-out", data={"csrf": csrf_of(page)}),
        "switched off": lambda: accounts.update(visit.who.account, active=False),
        "account removed": lambda: accounts.remove(visit.who.account),
        "platform removed": lambda: lti.admin.delete(f"{PLATFORMS}/{number}"),
    }[ending]()
    assert "Open studypath from your course" in visit.get("/home").text
    if ending != "platform removed":
        assert lti.launch(lti.mock.claims())[1].status_code == (403 if ending == "switched off" else 303)


def test_only_the_launching_platform_may_frame_a_session_and_nobody_the_rest(lti):
    lti.register(client_id="second", origins=["https://second.test"])
    lti.register()

    def ancestors(response):
        return set(re.search("frame-ancestors ([^;]*)", response.headers["content-security-policy"])[1].split())

    assert ancestors(lti.visit().get("/home")) == {"'self'", lti.mock.address}
    assert ancestors(lti.admin.get("/admin/lti")) == ancestors(lti.admin.get("/lti/choose")) == {"'self'"}


def test_a_launch_works_under_a_proxys_path(lti):
    lti.register()
    browser = TestClient(
        Web(lti.web.workspace, public_url="https://school.test/learn").app, "https://school.test/learn"
    )
    browser.follow_redirects = False
    assert lti.login(browser)["redirect_uri"] == "https://school.test/learn/lti/launch"
    page = browser.post("/lti/launch", data=lti.signed(browser, lti.mock.claims()), follow_redirects=True)
    assert re.fullmatch(r"/learn/lti/s/[\w-]+/home", page.url.path) and page.status_code == 200


def placed(lti, visit, **choice):
    page = visit.post("/lti/choose", data={"csrf": csrf_of(visit.get("/lti/choose"))} | choice)
    if page.is_error:
        return page.status_code
    token = re.search('name="JWT" value="(.*?)"', page.text)[1]
    keys = jwt.PyJWKSet.from_dict(lti.browser().get("/lti/jwks").json())
    key = keys[jwt.get_unverified_header(token)["kid"]]
    return jwt.decode(token, key, ["RS256"], audience=lti.mock.issuer, issuer="client")


def test_what_a_teacher_places_is_what_a_learner_opens(lti):
    lti.register()
    teacher = lti.visit(sub="9", roles=[INSTRUCTOR], choosing=True)
    assert teacher.landing == "/lti/choose"
    for page, subject in [("home", ""), ("advisor", ""), ("map", ""), ("plan", "geology2"), ("resource", AWKWARD)]:
        answer = placed(lti, teacher, page=page, subject=subject)
        assert (answer[CLAIM + "message_type"], answer[LINKING + "data"]) == ("LtiDeepLinkingResponse", "x")
        [link] = answer[LINKING + "content_items"]
        learner = lti.visit(custom=link["custom"])
        assert learner.landing.startswith(f"/{page}") and learner.get(learner.landing).status_code == 200
        assert lti.visit(target_link_uri=link["url"]).landing == learner.landing
    assert placed(lti, teacher)[LINKING + "content_items"] == []
    assert lti.visit(target_link_uri="https://other.test/?studypath_place=/other.test").landing == "/"


def test_nothing_hidden_or_of_another_course_can_be_placed(lti):
    lti.register()
    teacher = lti.visit(sub="9", roles=[INSTRUCTOR], choosing=True)
    for subject in "secret", "history1", "nothing":
        assert placed(lti, teacher, page="resource", subject=subject) == 404
        assert f'name="subject" value="{subject}"' not in teacher.get("/lti/choose", params={"q": subject}).text
    assert 'value="geology1"' in teacher.get("/lti/choose").text
    assert lti.visit().get("/lti/choose").status_code == 404
    learner = lti.visit(custom={"studypath_place": "resource:secret"})
    assert learner.get(learner.landing).status_code == 404


def test_a_rotation_signs_with_a_key_that_was_published_before(lti):
    def published():
        keys = lti.browser().get("/lti/jwks").json()["keys"]
        assert all(set(key) == {"kty", "n", "e", "kid", "alg", "use"} for key in keys)
        return [key["kid"] for key in keys]

    keys = SigningKeys(lti.web.site.store.database)
    upcoming, current = published()
    assert jwt.get_unverified_header(keys.sign({}))["kid"] == current
    lti.admin.post("/api/v1/admin/lti/keys")
    assert jwt.get_unverified_header(keys.sign({}))["kid"] == upcoming and current in published()
    lti.admin.post("/admin/lti/keys")
    assert current not in published()
