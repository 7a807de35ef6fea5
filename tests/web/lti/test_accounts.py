"""Launches, and the accounts behind them."""

import re

from studypath.errors import Unavailable
from studypath.platform.lti.sessions import Sessions
from tests.web.lti.conftest import Lti
from tests.web.lti.mock import INSTRUCTOR
from tests.web.school import Web

PASSWORD = "correct horse battery"


def test_a_learners_launch_takes_no_role_that_an_administrator_gave(lti):
    lti.register()
    accounts = lti.web.workspace.accounts
    promoted, plain = (lti.visit(sub=sub, roles=[INSTRUCTOR]).who.account for sub in ("90", "91"))
    accounts.update(promoted, role="admin")
    assert [lti.visit(sub=sub).who.role for sub in ("90", "91")] == ["learner", "learner"]
    assert [accounts.get(number).role for number in (promoted, plain)] == ["admin", "learner"]


def test_deactivating_ends_a_launch_for_good(lti):
    lti.register()
    visit = lti.visit()
    for active in False, True:
        lti.web.workspace.accounts.update(visit.who.account, active=active)
        assert visit.get("/api/v1/me").status_code == 403
    assert lti.visit().get("/api/v1/me").status_code == 200


def test_a_password_is_changed_within_a_launch_which_opens_no_other_session(lti, quick_hashes):
    lti.register()
    visit, accounts = lti.visit(), lti.web.workspace.accounts
    accounts.set_password(visit.who.account, PASSWORD)
    token = re.search(r'name="csrf" value="(\w+)"', visit.get("/account").text)[1]
    form = {"csrf": token, "current": PASSWORD, "new": PASSWORD * 2, "again": PASSWORD * 2}
    response = visit.post("/account", data=form)
    assert response.status_code == 303 and "set-cookie" not in response.headers
    assert accounts.with_password("ann", PASSWORD * 2)


def test_one_guest_does_not_use_up_the_requests_of_another(web, mock):
    lti = Lti(Web(web.workspace, requests_per_second=50), mock)
    lti.register()
    busy, other = lti.visit(sub=None), lti.visit(sub=None)
    assert 429 in {busy.get("/api/v1/me").status_code for _ in range(20)}
    assert other.get("/api/v1/me").status_code == 200


def test_a_launch_is_asked_to_wait_while_the_database_is_away(lti, monkeypatch):
    def away(sessions, handle):
        raise Unavailable("The database cannot be reached.")

    lti.register()
    visit = lti.visit()
    monkeypatch.setattr(Sessions, "find", away)
    for path in "/home", "/api/v1/me":
        response = visit.get(path)
        assert (response.status_code, response.headers["retry-after"]) == (503, "5")
