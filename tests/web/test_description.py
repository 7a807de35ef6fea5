"""The API against its own description, with requests that schemathesis makes up."""

import socket

import httpx2
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, reject, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from studypath.web.app import routers
from studypath.web.routing import API
from tests.web.school import ANN

OPERATIONS = [(one.method, one.path) for router in routers() if router.section for one in router.declared]
REAL = {"learner": ANN, "course": "geology", "resource": "geology2"}
"""Made-up ids seldom get past the first look-up."""


@pytest.fixture(scope="module")
def description(shared_web):
    return schemathesis.openapi.from_dict(shared_web.client("anonymous").get(f"{API}/openapi.json").json())


@pytest.fixture
def no_network(monkeypatch):
    """A made-up address must never be visited."""

    def refuse(*_, **__):
        raise OSError("The tests make no connections.")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)


def test_the_description_is_valid_and_says_who_may_call_what(description):
    description.validate()
    paths = description.raw_schema["paths"]
    assert paths[f"{API}/health"]["get"]["security"] == []
    assert paths[f"{API}/events"]["post"]["security"] == [{"key": []}]


@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_no_request_causes_a_server_error(web, description, no_network, quick_hashes, method, path):
    operation = description[path][method]
    client = web.client("service")
    client.headers["Authorization"] = f"Bearer {web.key('admin')}"
    modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]

    @settings(max_examples=12, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
    @given(st.one_of(modes), st.booleans())
    def check(case, real):
        if real and isinstance(case.query, dict):
            case.query |= {name: value for name, value in REAL.items() if name in case.query}
        sent = case.as_transport_kwargs(base_url="http://127.0.0.1")
        headers = {name: value for name, value in sent["headers"].items() if name.lower() != "authorization"}
        if isinstance(sent.get("data"), str | bytes):
            sent["content"] = sent.pop("data")
        try:
            request = client.build_request(**sent | {"headers": headers, "cookies": None})
            request.read()
        except (httpx2.InvalidURL, AttributeError, TypeError):
            # The client cannot send it: a number in place of a file, say.
            reject()
        response = client.send(request)
        case.validate_response(response, checks=[not_a_server_error, response_schema_conformance])

    check()
