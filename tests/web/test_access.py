"""Every route against every role. The cases come from the route table, so a new route is tested as it is added."""

import re
from collections import Counter

import pytest
from fastapi import HTTPException
from fastapi.testclient import TestClient

from studypath.web import routing
from studypath.web.access import Access
from studypath.web.app import routers
from studypath.web.routing import API, Router
from studypath.web.sessions import CSRF_HEADER
from tests.web.school import ANN, AWKWARD, BOB, CALLERS, MARKUP

ROUTES = [declared for router in routers() for declared in router.declared]
GUARDED = [route for route in ROUTES if route.access is not Access.PUBLIC]

OPEN_TO_ALL = {"/sign-in", "/welcome", "/demo", f"{API}/health", f"{API}/openapi.json", f"{API}/docs"}
"""A route becomes public only by being named here too."""
OPEN_TO_ALL |= {f"{API}/xapi/about"}
OPEN_TO_ALL |= {f"/lti/{path}" for path in ("jwks", "canvas.json", "login", "launch", "recalled", "register/{token}")}

ADMITTED = {
    Access.PUBLIC: set(CALLERS),
    Access.SIGNED_IN: set(CALLERS) - {"anonymous"},
    Access.SELF: {"learner", "service", "admin"},
    Access.SELF_OR_TEACHER: {"learner", "teacher", "service", "admin"},
    Access.TEACHER: {"teacher", "other_teacher", "admin"},
    Access.COURSE_TEACHER: {"teacher", "admin"},
    Access.SERVICE: {"service", "admin"},
    Access.ADMIN: {"admin"},
}
"""Who gets in when the request is about Ann, or about her course."""
ABOUT = {
    Access.SELF: {"learner": ANN},
    Access.SELF_OR_TEACHER: {"learner": ANN},
    Access.COURSE_TEACHER: {"course": "geology"},
}
LET_IN = 418


def each(routes):
    return pytest.mark.parametrize("route", routes, ids=lambda route: f"{route.method} {route.path}")


@pytest.fixture(scope="module")
def clients(shared_web):
    return {caller: shared_web.client(caller) for caller in CALLERS}


@pytest.fixture
def only_the_guard(monkeypatch):
    """A request that the real guard lets in is stopped before it can change anything."""
    guard = routing.guard

    async def stop(request, declared):
        await guard(request, declared)
        raise HTTPException(LET_IN)

    monkeypatch.setattr(routing, "guard", stop)


def call(client, route, query, **more):
    response = client.request(route.method, re.sub("{.*?}", "1", route.path), params=query, **more)
    sent_to_sign_in = response.headers.get("location", "").startswith("/sign-in")
    return 401 if sent_to_sign_in else response.status_code


@each(ROUTES)
def test_each_role_is_let_in_or_refused(route, clients, only_the_guard):
    found = {caller: call(client, route, ABOUT.get(route.access)) for caller, client in clients.items()}
    refusals = {caller: 401 if caller == "anonymous" else 403 for caller in CALLERS}
    assert found == refusals | dict.fromkeys(ADMITTED[route.access], LET_IN)


@each(GUARDED)
def test_nobody_reaches_a_learner_or_course_that_is_not_theirs(route, clients, only_the_guard):
    for learners in [BOB], [ANN, BOB], [BOB, ANN], [f" {BOB}"], ["nobody"]:
        for caller in "learner", "teacher":
            assert call(clients[caller], route, {"learner": learners, "course": "geology"}) == 403
    if route.access is Access.COURSE_TEACHER:
        for courses in ["history"], ["geology", "history"], ["history", "geology"], ["nothing"]:
            assert call(clients["teacher"], route, {"course": courses}) == 403
        assert call(clients["teacher"], route, {}) == 400


@each([route for route in ROUTES if route.method != "GET" and not route.cross_site])
def test_another_site_cannot_use_a_session(route, clients, only_the_guard):
    forged = {CSRF_HEADER: clients["learner"].headers[CSRF_HEADER], "Origin": "http://elsewhere.test"}
    assert call(clients["admin"], route, ABOUT.get(route.access), headers=forged) == 403


@each([route for route in GUARDED if route.method == "GET"])
def test_answers_hold_nothing_hidden_and_no_markup_from_the_data(route, clients):
    """Ann and her teacher ask about what is theirs, and then about what is not."""
    for caller in {"learner", "teacher"} & ADMITTED[route.access]:
        names = _parameters(clients[caller].app, route)
        for course, resource in ("algebra", AWKWARD), ("history", "history1"), ("geology", "secret"):
            values = {"course": course, "resource": resource, "goal": resource, "q": "secret history script"}
            query = {name: value for name, value in values.items() if name in names}
            query |= {"course": course} if route.access is Access.COURSE_TEACHER else {}
            response = clients[caller].get(re.sub("{.*?}", "1", route.path), params=query)
            assert response.status_code < 500
            assert BOB not in response.text
            assert "History Ah" not in response.text
            assert caller == "teacher" or "exam answers" not in response.text
            assert MARKUP not in response.text or "html" not in response.headers["content-type"]


def _parameters(app, route):
    def names(dependant):
        for field in dependant.query_params:
            yield from getattr(field.field_info.annotation, "model_fields", [field.alias])
        for inner in dependant.dependencies:
            yield from names(inner)

    return set(names(next(one for one in app.routes if getattr(one, "declared", None) is route).dependant))


def test_the_table_is_as_strict_as_its_paths_suggest():
    assert {route.path for route in ROUTES if route.access is Access.PUBLIC} == OPEN_TO_ALL
    for route in ROUTES:
        area = route.path.removeprefix(API).split("/")[1]
        assert area != "admin" or route.access is Access.ADMIN, route.path
        assert area != "teach" or not {"learner", "service"} & ADMITTED[route.access], route.path
        assert not re.search("{(learner|course|resource|concept)", route.path), "ids go in the query"


def test_no_route_hides_another():
    assert [route for route, count in Counter((one.method, one.path) for one in ROUTES).items() if count > 1] == []


def test_a_route_that_does_not_say_who_may_call_it_is_refused(web):
    with pytest.raises(TypeError, match="who may call it"):
        Router().get("/open", None)
    web.app.get("/open")(lambda: "everything")
    with pytest.raises(TypeError, match="who may call it"), TestClient(web.app):
        pass
