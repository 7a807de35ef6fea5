"""A school that has imported from Moodle and Canvas, and a mock platform that launches it."""

from urllib.parse import parse_qsl, urlsplit

import pytest
from fastapi.testclient import TestClient

from studypath.platform.lti.launches import _keys_at
from studypath.platform.lti.sessions import Sessions
from studypath.store import aliases
from studypath.store.transaction import write_transaction
from tests.web.lti.mock import serving
from tests.web.school import ANN, BOB

TOOL = "https://127.0.0.1"
PLATFORMS = "/api/v1/admin/lti/platforms"


@pytest.fixture
def mock():
    _keys_at.cache_clear()
    with serving() as platform:
        yield platform


class Lti:
    """Launches without a browser."""

    def __init__(self, web, mock):
        self.web, self.mock, self.admin = web, mock, web.client("admin")
        self.alias("learners", {"moodle:user:7": ANN, "canvas:user:8": BOB})
        self.alias("resources", {"moodle:course:2": "geology", "moodle:course:3": "algebra"})
        self.alias("resources", {"canvas:course:5": "history", "course-v1:U+C+R": "chess"})

    def alias(self, table, own_ids):
        with write_transaction(self.web.site.store.database) as transaction:
            aliases.add(transaction, table, [(own, alias) for alias, own in own_ids.items()])

    def register(self, **changes):
        response = self.admin.post(PLATFORMS, json=self.mock.registration(**changes))
        assert response.status_code == 201, response.text
        return response.json()

    def browser(self):
        return TestClient(self.web.app, TOOL, follow_redirects=False)

    def login(self, browser):
        """What the tool asks of the platform."""
        given = {"iss": self.mock.issuer, "client_id": self.mock.client_id, "login_hint": "7"}
        return dict(parse_qsl(urlsplit(browser.post("/lti/login", data=given).headers["location"]).query))

    def signed(self, browser, claims, key=None):
        asked = self.login(browser)
        return {"id_token": self.mock.sign(claims, asked["nonce"], key), "state": asked["state"]}

    def launch(self, claims, key=None):
        browser = self.browser()
        return browser, browser.post("/lti/launch", data=self.signed(browser, claims, key))

    def visit(self, more=None, **claims):
        """A client whose addresses are within the launch's session. `landing` is where the launch led."""
        browser, response = self.launch(self.mock.claims(**claims) | (more or {}))
        assert response.status_code == 303, response.text
        *root, landing = response.headers["location"].split("/", 4)
        browser.base_url, browser.landing = TOOL + "/".join(root), f"/{landing}"
        browser.who = Sessions(self.web.site.store.database).find(root[-1]).who
        return browser


@pytest.fixture
def lti(web, mock):
    return Lti(web, mock)
