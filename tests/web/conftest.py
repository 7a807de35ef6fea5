"""Clients, a live server and a browser, over the school of `tests.web.school`."""

import os
import shutil
from contextlib import ExitStack

import pytest
from argon2 import PasswordHasher
from argon2.profiles import CHEAPEST

from studypath import Workspace
from studypath.web.sessions import cookie_name
from tests.schools import CATALOGUE, walks, write_tables
from tests.web.school import ADDITIONS, PEOPLE, Web

_WCAG_AA = {"runOnly": {"type": "tag", "values": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]}}


@pytest.fixture(scope="session")
def web_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("web")
    base = CATALOGUE | {"events": walks(120)}
    tables = {name: [*base.get(name, ()), *rows] for name, rows in ADDITIONS.items()}
    with Workspace(folder / "workspace") as school:
        school.ingest(write_tables(folder / "tables", **tables))
        school.build()
        for person in PEOPLE.values():
            school.accounts.create(**person)
    return school.folder


@pytest.fixture(scope="session")
def shared_web(web_folder, tmp_path_factory):
    """For tests that change nothing."""
    with Workspace(shutil.copytree(web_folder, tmp_path_factory.mktemp("shared") / "school")) as school:
        yield Web(school)


@pytest.fixture
def web(web_folder, tmp_path):
    """A private copy."""
    with Workspace(shutil.copytree(web_folder, tmp_path / "school")) as school:
        yield Web(school)


@pytest.fixture
def live(web):
    """The address of a real server over `web`."""
    with web.serving() as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running in this thread, so it must not outlive the tests that use it."""
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if program is None:
        (pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip)("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page_of(browser, web, live):
    """Opens a page as a person, or as "anonymous". A script's error or a breach of our policy fails the test."""
    faults = []

    def open_page(person, width=1280):
        context = contexts.enter_context(browser.new_context(base_url=live, viewport={"width": width, "height": 800}))
        if person != "anonymous":
            context.add_cookies([{"name": cookie_name(web.site), "value": web.session(person), "url": live}])
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        return page

    with ExitStack() as contexts:
        yield open_page
    assert not faults


@pytest.fixture(scope="session")
def axe():
    """Asserts that axe finds no breach of WCAG 2.1 AA on a page as it now stands."""
    from axe_playwright_python.sync_playwright import Axe

    def check(page):
        results = Axe().run(page, options=_WCAG_AA)
        assert not results.violations_count, f"{page.url}\n{results.generate_report()}"

    return check


@pytest.fixture
def quick_hashes(monkeypatch):
    monkeypatch.setattr("studypath.platform.secrets._HASHER", PasswordHasher.from_parameters(CHEAPEST))
