"""Connecting a platform, by hand and by a one-time link."""

import pytest

from tests.web.lti.conftest import PLATFORMS
from tests.web.lti.mock import TOOL
from tests.web.school import ANN, MARKUP


@pytest.fixture
def link(lti):
    made = lti.admin.post("/api/v1/admin/lti/invitations", json={"name": "Campus", "exports": True})
    return made.json()["url"].removeprefix("http://127.0.0.1")


def connect(lti, link, path="/configuration", token="grant"):
    return lti.browser().post(link, data={"openid_configuration": lti.mock.address + path, "registration_token": token})


@pytest.mark.parametrize("family", ["moodle", "canvas"])
def test_a_link_registers_one_platform(lti, link, family):
    lti.mock.family = family
    lti.mock.issuer = "https://canvas.instructure.com" if family == "canvas" else lti.mock.address
    assert "is connected" in connect(lti, link).text
    [asked] = lti.mock.registered
    assert asked["redirect_uris"] == ["https://127.0.0.1/lti/launch"]
    assert ("custom_parameters" in asked[TOOL]) == (family == "canvas")
    [platform] = lti.admin.get(PLATFORMS).json()["items"]
    assert (platform["family"], platform["origins"]) == (family, [lti.mock.address])
    assert (lti.visit().who.learner == ANN) == (family == "moodle")
    assert connect(lti, link).status_code == 404 and len(lti.mock.registered) == 1


def test_without_a_link_no_platform_is_asked_anything(lti, link):
    assert connect(lti, "/lti/register/guess").status_code == 404
    query = {"openid_configuration": f"{lti.mock.address}/configuration"}
    assert lti.browser().get(link, params=query).status_code == 200
    assert "not into the browser" in lti.browser().get(link).text
    assert not lti.mock.referrers


def test_a_failed_registration_says_why_and_keeps_the_link(lti, link):
    assert "status 404" in connect(lti, link, "/nothing").text
    assert "did not answer in JSON" in connect(lti, link, "/keeper").text
    assert "issuer: Field required" in connect(lti, link, "/keys").text
    assert "status 401" in connect(lti, link, token="wrong").text
    lti.mock.issuer = "https://second.test"
    assert "claims to be" in connect(lti, link).text
    lti.mock.issuer = lti.mock.address
    assert "is connected" in connect(lti, link).text


def test_addresses_must_be_https_and_fit_for_a_header(lti):
    for fault in [
        {"keys_url": "http://school.test/keys"},
        {"keys_url": "https://user@school.test/"},
        {"authorization_url": "javascript:alert(1)"},
        {"origins": ["https://school.test; script-src *"]},
        {"origins": ["*"]},
        {"name": " "},
    ]:
        assert lti.admin.post(PLATFORMS, json=lti.mock.registration(**fault)).status_code == 422
    assert lti.register(origins=["https://School.test/moodle/"])["origins"] == ["https://school.test"]
    assert lti.admin.post(PLATFORMS, json=lti.mock.registration()).status_code == 409


def test_the_page_adds_changes_and_removes_a_platform(lti):
    form = lti.mock.registration(name=MARKUP, deployments="1\r\n2", origins="")
    refused = lti.admin.post("/admin/lti/platform", data=form | {"keys_url": "keys"})
    assert refused.status_code == 400 and "begins with https://" in refused.text and "1\r\n2" in refused.text
    assert lti.admin.post("/admin/lti/platform", data=form).status_code == 303
    assert lti.visit(deployment_id="2").who.learner == ANN
    for path in "/admin/lti", "/admin/lti/platform?number=1":
        assert "&lt;script&gt;alert" in lti.admin.get(path).text
    lti.admin.post("/admin/lti/platform/1", data=form | {"deployments": "1"})
    assert lti.launch(lti.mock.claims(deployment_id="2"))[1].status_code == 403
    lti.admin.post("/admin/lti/platform/1/remove")
    assert lti.admin.get(PLATFORMS).json()["items"] == []
    actions = [entry.action for entry in lti.web.site.audit.entries(action="lti.")]
    assert actions == ["lti.remove", "lti.change", "lti.register"]


def test_canvas_reads_its_configuration_from_an_address(lti):
    found = lti.browser().get("/lti/canvas.json").json()
    assert found["custom_fields"]["canvas_user_id"] == "$Canvas.user.id"
    assert lti.browser().get(found["public_jwk_url"]).json()["keys"]
    placements = {one["placement"]: one["message_type"] for one in found["extensions"][0]["settings"]["placements"]}
    assert placements["link_selection"] == "LtiDeepLinkingRequest" and "course_navigation" in placements
