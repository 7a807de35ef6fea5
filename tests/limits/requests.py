"""The server's limits of size and rate, with its default options."""

import time
from dataclasses import asdict
from itertools import count
from unittest.mock import patch

import pytest
from argon2 import PasswordHasher
from argon2.profiles import CHEAPEST

from studypath.platform.errors import TooMany
from studypath.platform.uploads import folders
from studypath.platform.uploads.job import read_upload
from studypath.progress import silent
from studypath.readers import ReadOptions
from studypath.web.site import Options
from tests.limits.files import EVENTS, nested
from tests.limits.trials import refusal, trial
from tests.web.school import Web

_EVENT = {"learner": "ann", "resource": "algebra1"}
_MODULES, _JSON = "/api/v1/teach/modules?course=algebra", {"Content-Type": "application/json"}


def _web(bench):
    return Web(bench.school, requests_per_second=Options().requests_per_second)


def _error(response, status):
    assert response.status_code == status, response.text[:300]
    return response.json()["error"]


def _posting(limit, caller, path, status, body):
    @trial(limit)
    def _(bench, most):
        return _error(_web(bench).client(caller).post(f"/api/v1/{path}", json=body(most + 1)), status)


_posting("Events from a service", "service", "events", 422, lambda n: {"events": [_EVENT] * n})
_posting("Events from a person", "learner", "events", 400, lambda n: {"events": [{"resource": "algebra1"}] * n})
_posting("An id in an event", "service", "events", 422, lambda n: {"events": [_EVENT | {"id": "a" * n}]})
_posting("An event's action", "service", "events", 422, lambda n: {"events": [_EVENT | {"action": "a" * n}]})
_posting("An event's query", "service", "events", 422, lambda n: {"events": [_EVENT | {"query": "a" * n}]})
_posting("A list's `k`", "learner", "recommendations", 422, lambda n: {"k": n})
_posting("Ids in `history`, `only` or `exclude`", "learner", "recommendations", 422, lambda n: {"only": [""] * n})
_posting("A cursor", "learner", "recommendations", 422, lambda n: {"cursor": "a" * n})
_posting("Learners erased at once", "service", "erasures", 422, lambda n: {"learners": ["a"] * n})
_posting("A reply sent to the advisor", "teacher", "teach/advisor", 422, lambda n: {"replies": ["a" * n]})
_posting("Replies in a preview of the advisor", "teacher", "teach/advisor", 400, lambda n: {"replies": ["no"] * n})
_posting("Resources of a module", "teacher", _MODULES[8:], 422, lambda n: {"title": "a", "resources": ["a"] * n})
_posting("A module's title", "teacher", _MODULES[8:], 422, lambda n: {"title": "a" * n})


@trial("A body")
def _(bench, most):
    service, body = _web(bench).client("service"), '{"events": []}'.ljust(most << 20)
    assert service.post("/api/v1/events", content=body, headers=_JSON).status_code == 200
    # Without a stated length, too.
    for content in body + " ", iter([body.encode(), b" "]):
        assert service.post("/api/v1/events", content=content, headers=_JSON).status_code == 413


@trial("Nesting of a body")
def _(bench):
    service = _web(bench).client("service")
    for path in "events", "caliper":
        body = f'{{"events": {nested(200_000, "[", "]")}}}'
        assert _error(service.post(f"/api/v1/{path}", content=body, headers=_JSON), 400)


@trial("An upload")
def _(bench, most):
    admin = _web(bench).client("admin")
    for length, too_long in (most << 20, False), ((most << 20) + 1, True):
        sent = admin.post("/api/v1/admin/uploads", files={"other": ("a", "")}, headers={"Content-Length": str(length)})
        assert (sent.status_code == 413) == too_long


@trial("The archives of an upload, unpacked")
def _(bench, most):
    store = bench.school._store
    with bench.zip("a.zip", {"events.csv": EVENTS}, most * 10**9 + 1).open("rb") as archive:
        upload = folders.receive(store, [("a.zip", archive)])
    return refusal(read_upload, store, silent, upload, None, None, asdict(ReadOptions()))


@trial("An uploaded file's name")
def _(bench, most):
    files = {"files": ("a" * (most + 1), EVENTS)}
    return _error(_web(bench).client("admin").post("/api/v1/admin/uploads", files=files), 400)


@trial("Items on a page")
def _(bench, most):
    return _error(_web(bench).client("admin").get(f"/api/v1/admin/users?limit={most + 1}"), 422)


@trial("Modules of a course")
def _(bench, most):
    teacher = _web(bench).client("teacher")
    return _error([teacher.post(_MODULES, json={"title": "a"}) for _ in range(most + 1)][-1], 400)


def _requesting(limit, caller, allowance):
    """The clock stands still, and all turns but the last are taken without a request."""

    @trial(limit)
    def _(bench, burst, rate):
        web, now = _web(bench), [0.0]
        turns, client = getattr(web.site, allowance), web.client(caller)
        turns._clock = lambda: now[0]
        assert client.get("/api/v1/me").status_code == 200
        [who] = turns._rested
        taken = next(number for number in count(1) if turns.take(who))
        assert taken in (burst - 1, burst)  # Rounding may cost one.
        response = client.get("/api/v1/me")
        assert (response.status_code, response.headers["Retry-After"]) == (429, "1")
        now[0] = 1
        assert next(number for number in count() if turns.take(who)) == pytest.approx(rate, abs=1)


_requesting("Requests with a key", "service", "key_requests")
_requesting("Requests of a person, or a stranger's address", "learner", "browser_requests")


def _guessing(limit, name, address):
    @trial(limit)
    @patch("studypath.platform.secrets._HASHER", PasswordHasher.from_parameters(CHEAPEST))
    def _(bench, most, seconds):
        sign_in = _web(bench).site.signing_in.with_password
        with patch("time.time", return_value=int(time.time())):
            for number in range(most):
                assert "password is wrong" in refusal(sign_in, name.format(number), "a guess", address.format(number))
            with pytest.raises(TooMany) as refused:
                sign_in(name.format(most), "a guess", address.format(most))
        assert refused.value.wait == seconds


_guessing("Wrong passwords for a name from an address", "ann", "here")
_guessing("Wrong passwords for a name", "ann", "place {}")
_guessing("Wrong passwords from an address", "person {}", "here")
