"""Chromium, with third-party cookies blocked, on the mock platform's pages."""

import json
import shutil

import jwt
import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from tests.web.lti.mock import INSTRUCTOR, LINKING
from tests.web.school import ANN


@pytest.fixture(scope="module")
def context(browser, tmp_path_factory):
    """The browser's own setting blocks the cookies, and only a profile can hold it."""
    profile = tmp_path_factory.mktemp("profile")
    (profile / "Default").mkdir()
    (profile / "Default" / "Preferences").write_text('{"profile": {"cookie_controls_mode": 1}}')
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    with browser.browser_type.launch_persistent_context(profile, executable_path=program) as context:
        context.set_default_timeout(10_000)
        yield context


class Watched:
    """Stands before the tool as a proxy would. It can drop cookies in frames, as a browser without partitions does."""

    def __init__(self, app):
        self.app, self.addresses, self.drops = app, [], False

    async def __call__(self, scope, receive, send):
        async def sending(message):
            if self.drops and message["type"] == "http.response.start":
                message["headers"] = [header for header in message["headers"] if header[0] != b"set-cookie"]
            await send(message)

        if scope["type"] == "http":
            self.addresses.append(f"{scope['path']}?{scope['query_string'].decode()}")
        await self.app(scope, receive, sending)


@pytest.fixture
def tool(lti, context):
    faults = []
    context.on("weberror", on_error := lambda error: faults.append(error.error))
    lti.web.app = watched = Watched(lti.web.app)
    with lti.web.serving() as lti.mock.tool:
        yield watched
        for page in context.pages[1:]:
            page.close()
    context.remove_listener("weberror", on_error)
    assert not faults
    assert not [referrer for referrer in lti.mock.referrers if "/lti/s/" in referrer]


def opened(context, address):
    page = context.new_page()
    page.goto(address)
    return page.frame("tool")


def arrived(frame, path):
    frame.wait_for_url(lambda address: "/lti/s/" in address and path in address)
    expect(frame.locator("#menu")).to_be_attached(timeout=10_000)
    frame.wait_for_load_state()
    return frame


def test_a_learner_and_a_teacher_work_in_two_tabs_at_once(lti, context, tool):
    lti.register()
    learner = opened(context, lti.mock.page(lti.mock.claims(context="3")))
    teacher = opened(context, lti.mock.page(lti.mock.claims(roles=[INSTRUCTOR])))
    arrived(learner, "/home"), arrived(teacher, "/teach")
    cookies = learner.evaluate("document.cookie = 'third=party; SameSite=None; Secure'; document.cookie")
    assert "third" not in cookies, "third-party cookies must be blocked"
    expect(teacher.locator("main")).not_to_contain_text("Algebra")
    teacher.get_by_role("link", name="Geology").first.click()
    expect(arrived(teacher, "course=geology").locator("h1")).to_have_text("Geology")
    learner.get_by_role("link", name="Your data").click()
    expect(arrived(learner, "/my-data").locator("main")).to_contain_text("Algebra")
    expect(learner.locator(".account")).to_contain_text("Learner")
    expect(teacher.locator(".account")).to_contain_text("Teacher")


@pytest.mark.parametrize("storage", ["_parent", "keeper"])
def test_with_no_cookies_at_all_the_platform_keeps_the_state(lti, context, tool, storage):
    lti.register()
    tool.drops = True
    frame = arrived(opened(context, lti.mock.page(lti.mock.claims(), storage)), "/home")
    if storage == "keeper":
        return
    frame.get_by_role("link", name="Advisor", exact=True).click()
    arrived(frame, "/advisor").get_by_role("textbox").fill("geology")
    frame.get_by_role("textbox").press("Enter")
    expect(frame.locator("#talk")).to_contain_text("geology")
    frame.evaluate("location.href = location.href.replace(/[.][0-9]{10}.*/, '/plan?goal=geology2&show=picture')")
    arrived(frame, "/plan").wait_for_function("() => document.querySelector('main img').naturalWidth")
    frame.locator("main form[method=post] button").first.click()
    frame.wait_for_url(lambda address: address.endswith("/plan"))
    arrived(frame, "/plan").get_by_role("link", name="Your data").click()
    with frame.page.expect_download() as download:
        arrived(frame, "/my-data").get_by_role("link", name="Download it all").click()
    held = json.loads(download.value.path().read_text())
    assert (
        held["learner"] == ANN and held["holdings"]["statements"]["rows"] and held["holdings"]["conversations"]["rows"]
    )
    logged = [address for address in tool.addresses if "/lti/s/" in address and "/static/" not in address]
    stranger = TestClient(tool.app, "https://127.0.0.1", follow_redirects=False)
    assert {stranger.get(address).status_code for address in logged} == {403}


def test_with_neither_cookies_nor_storage_a_new_window_is_offered(lti, context, tool):
    lti.register()
    tool.drops = True
    frame = opened(context, lti.mock.page(lti.mock.claims()))
    button = frame.get_by_role("button", name="Open in a new window")
    button.wait_for()
    tool.drops = False
    with context.expect_page() as window:
        button.press("Enter")
    arrived(window.value.main_frame, "/home")


def test_an_administrator_connects_the_platform_and_a_teacher_places_a_path(lti, context, tool, axe):
    page = context.new_page()
    context.add_cookies([{"name": "studypath", "value": lti.web.session("admin"), "url": lti.mock.tool}])
    page.goto(f"{lti.mock.tool}/admin/lti")
    page.get_by_label("Name", exact=True).fill("Campus")
    page.get_by_role("button", name="Make a link").click()
    link = page.get_by_label("Paste it into the platform").input_value()
    axe(page)
    frame = opened(context, f"{lti.mock.address}/install?link={link}")
    frame.get_by_role("button", name="Connect").click()
    expect(frame.page).to_have_title("closed")

    frame = opened(context, lti.mock.page(lti.mock.claims(sub="9", roles=[INSTRUCTOR], choosing=True)))
    axe(arrived(frame, "/lti/choose"))
    frame.get_by_role("button", name="Add a path").nth(2).click()
    expect(frame.locator("h1")).to_have_text("Added")
    [placed] = jwt.decode(lti.mock.answers[0], options={"verify_signature": False})[LINKING + "content_items"]
    frame = opened(context, lti.mock.page(lti.mock.claims(custom=placed["custom"])))
    expect(arrived(frame, "/plan").locator("main")).to_contain_text(placed["title"].removeprefix("Your path to "))
    page.goto(f"{lti.mock.tool}/admin/lti/platform?number=1")
    axe(page)
