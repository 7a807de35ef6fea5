"""Whom and what a launch stands for."""

import pytest

from studypath import Workspace
from studypath.data.records import Event
from tests.schools import CATALOGUE, write_tables
from tests.web.lti.conftest import PLATFORMS, Lti
from tests.web.lti.mock import INSTRUCTOR, LEARNER, VOCABULARY
from tests.web.school import ANN, BOB, Web

TRIAL = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
CANVAS = {"context": "c0ffee", "custom": {"canvas_user_id": 8, "canvas_course_id": "5"}}
FROM_MENU = CANVAS | {"resource_link": {"id": "c0ffee"}}


def test_a_moodle_learner_meets_their_imported_history(lti):
    lti.register()
    visit = lti.visit()
    assert (visit.who.role, visit.who.learner) == ("learner", ANN)
    ours = [item["resource"] for item in visit.get("/api/v1/recommendations").json()["items"]]
    assert ours == [item.resource for item in lti.web.workspace.recommend(ANN)]
    assert lti.visit(sub="70").who.learner == "moodle:user:70"


def test_canvas_joins_by_its_parameters_and_the_first_match_stands(lti):
    lti.register(family="canvas")
    assert lti.visit(sub="b", **FROM_MENU).who.learner == BOB
    assert lti.visit(sub="b", context="c0ffee", custom={"canvas_user_id": 99}).who.learner == BOB
    assert lti.visit(sub="other", **FROM_MENU).who.learner.startswith("lti:")
    assert lti.visit(sub="raw", custom={"canvas_user_id": "$Canvas.user.id"}).who.learner.startswith("lti:")


def test_a_teachers_link_reaches_no_other_course_and_none_of_its_learners(lti):
    lti.register(family="canvas")
    teacher = lti.visit(sub="t", roles=[INSTRUCTOR], **CANVAS)
    assert (teacher.who.courses, teacher.who.learner, teacher.landing) == (frozenset(), None, "/lti/no-course")
    assert "from the course&#39;s menu" in lti.launch(lti.mock.claims(sub="b", **CANVAS))[1].text
    assert lti.visit(sub="t", roles=[INSTRUCTOR], choosing=True, **CANVAS).who.courses == {"history"}
    assert "from the course&#39;s menu" in lti.launch(lti.mock.claims(sub="classmate", **CANVAS))[1].text
    assert lti.visit(sub="b", **FROM_MENU).who.learner == lti.visit(sub="b", **CANVAS).who.learner == BOB


def test_a_teachers_link_cannot_claim_an_id_before_its_import(lti):
    lti.register(family="canvas")
    later = {"custom": {"canvas_user_id": 99}}
    assert lti.visit(sub="classmate", **CANVAS | later).who.learner.startswith("lti:")
    assert lti.visit(sub="owner", **FROM_MENU | later).who.learner == "canvas:user:99"


def test_open_edx_joins_by_username_and_course_key_across_its_components(lti):
    for client in "first", "second":
        lti.mock.client_id = client
        lti.register(family="openedx")
        assert lti.visit({"preferred_username": BOB}, sub="uuid").who.learner == BOB
    teacher = lti.visit(sub="t", roles=[VOCABULARY + "institution/person#Instructor"], context="U/C/R")
    assert teacher.who.courses == {"chess"}
    assert lti.visit({"preferred_username": "moodle:user:7"}, sub="x").who.learner.startswith("lti:")


def test_sis_ids_join_only_where_they_are_allowed(lti):
    platform = lti.register(family="other", exports=False)
    lis = {"person_sourcedid": BOB, "course_section_sourcedid": "history"}
    stranger = lti.visit(lis=lis).who.learner
    assert stranger.startswith("lti:")
    lti.web.site.store.record([Event(stranger, "algebra3", 1.8e9)])
    lti.admin.put(f"{PLATFORMS}/{platform['number']}", json=platform | {"sis": True}).raise_for_status()
    lti.web.workspace.accounts.remove(lti.web.account("other_learner").number)
    assert lti.visit(lis=lis).who.learner == BOB
    assert "algebra3" in [event.resource for event in lti.web.site.store.activity(BOB).events]
    assert lti.visit(sub="t", roles=[INSTRUCTOR], lis=lis).who.courses == {"history"}
    assert lti.visit(sub="x", lis={"person_sourcedid": "moodle:user:7"}).who.learner.startswith("lti:")


def test_an_sis_id_and_an_exported_one_become_one_learner(lti):
    lti.register(sis=True)
    assert lti.visit(sub="55", lis={"person_sourcedid": BOB}).who.learner == BOB
    assert lti.web.site.store.own_id("learners", "moodle:user:55") == BOB


def test_one_platform_cannot_claim_anothers_learners_or_courses(lti):
    lti.register(sis=True)
    lti.mock.issuer = "https://second.test"
    for claim in {"exports": True}, {"exports": False, "sis": True}, {"family": "openedx"}:
        assert lti.admin.post(PLATFORMS, json=lti.mock.registration(**claim)).status_code == 409
    lti.register(exports=False)
    wishes = {"lis": {"person_sourcedid": ANN, "course_section_sourcedid": "geology"}, "custom": {"learner_id": ANN}}
    visit = lti.visit(**wishes)
    assert visit.who.learner.startswith("lti:") and visit.get("/resource?resource=geology1").status_code == 404
    assert not lti.visit(roles=[INSTRUCTOR], **wishes).who.courses


def test_two_schools_on_hosted_canvas_are_kept_apart(lti):
    lti.register(family="canvas")
    assert lti.visit(sub="b", **FROM_MENU).who.learner == BOB
    lti.mock.client_id = "second"
    lti.register(family="canvas", exports=False)
    assert lti.visit(sub="b", **FROM_MENU).who.learner.startswith("lti:")


def test_roles(lti):
    lti.register()
    for roles, role in [
        ([INSTRUCTOR, LEARNER], "teacher"),
        (["Instructor"], "teacher"),
        ([VOCABULARY + "membership/Instructor#TeachingAssistant"], "teacher"),
        ([VOCABULARY + "membership#Administrator"], "teacher"),
        ([LEARNER, VOCABULARY + "institution/person#Instructor"], "learner"),
        ([VOCABULARY + "system/person#Administrator", VOCABULARY + "institution/person#Administrator"], "learner"),
        ([VOCABULARY + "membership/Learner#Instructor"], "learner"),
        ([], "learner"),
    ]:
        visit = lti.visit(roles=roles)
        assert visit.who.role == role and visit.get("/api/v1/admin/lti").status_code == 403


def test_a_role_holds_in_its_own_course_and_the_accounts_role_never_counts(lti):
    lti.register()
    lti.web.workspace.accounts.update(lti.web.account("learner").number, role="admin", courses=["history"])
    learning, teaching = lti.visit(context="3"), lti.visit(roles=[INSTRUCTOR])
    assert learning.get("/api/v1/me").json()["role"] == "learner"
    assert teaching.who.courses == {"geology"}
    assert teaching.get("/api/v1/knowledge", params={"learner": BOB}).status_code == 403
    assert teaching.get("/resource?resource=secret").status_code == 200
    assert learning.get("/resource?resource=secret").status_code == 404
    assert teaching.get("/api/v1/path?goal=geology2").json()["steps"]


def test_a_learners_launch_opens_the_course_to_them_and_to_nobody_else(lti):
    lti.register()
    store = lti.web.site.store
    assert lti.visit(sub="70", roles=[]).get("/resource?resource=geology1").status_code == 404
    assert [lti.visit(sub="70").get("/resource?resource=geology1").status_code for _ in range(2)] == [200, 200]
    assert [event.action for event in store.activity("moodle:user:70").events] == ["enrol"]
    store.record([Event(ANN, "geology", 1.702e9, "unenrol")])
    assert lti.visit().get("/resource?resource=geology2").status_code == 200
    lti.visit(sub="70", context="3")
    assert lti.web.client("other_learner").get("/resource?resource=algebra1").status_code == 200


@pytest.mark.parametrize("claims", [{"sub": None}, {"sub": None, "roles": [INSTRUCTOR]}, {"roles": [LEARNER, TRIAL]}])
def test_an_anonymous_launch_makes_a_guest(lti, claims):
    lti.register()
    before, visit = lti.web.workspace.accounts.all(), lti.visit(**claims)
    assert (visit.who.role, visit.who.learner, lti.web.workspace.accounts.all()) == ("learner", None, before)
    for path in "/home", "/map", "/advisor", "/plan":
        assert "Nothing here is recorded" in visit.get(path).text
    assert "Your data" not in visit.get("/home").text
    assert visit.get("/resource?resource=geology1").status_code == 404


def test_an_administrator_joins_a_course_that_matched_nothing(lti):
    address = f"{PLATFORMS}/{lti.register()['number']}/courses"
    teacher = lti.visit(roles=[INSTRUCTOR], context="44")
    assert "isn't here yet" in teacher.get(teacher.landing).text
    assert lti.admin.get(address).json()["items"] == [{"context": "44", "title": "Rocks and rivers", "course": None}]
    assert lti.admin.put(address, json={"context": "44", "course": "history1"}).status_code == 404
    assert lti.admin.put(address, json={"context": "44", "course": "history"}).status_code == 204
    assert lti.visit(roles=[INSTRUCTOR], context="44").who.courses == {"history"}


def test_no_table_of_lti_holds_a_persons_id_or_name_and_the_export_has_the_link(lti):
    lti.register()
    visit = lti.visit({"name": "Zoe Quist", "email": "zoe@school.test"}, sub="90210555")
    with lti.web.site.store.database.connection() as connection:
        tables = ["accounts", "audit", *(f"lti_{name}" for name in ("identities", "sessions", "contexts", "tickets"))]
        held = repr([connection.rows(f"SELECT * FROM {table}") for table in tables])
    assert not any(word in held for word in ("90210555", "Quist", "school.test"))
    assert visit.get("/api/v1/personal-data").json()["holdings"]["platforms"]["rows"] == [{"platform": "Campus"}]


def test_launches_before_any_build_on_each_database(mock, database_url, tmp_path):
    with Workspace(tmp_path / "fresh", database_url) as school:
        school.ingest(write_tables(tmp_path / "tables", **CATALOGUE))
        lti = Lti(Web(school), mock)
        platform = lti.register(exports=False, deployments=[])
        address = f"{PLATFORMS}/{platform['number']}"
        assert lti.visit(sub="70").who.learner.startswith("lti:")
        lti.admin.put(address, json=platform | {"exports": True}).raise_for_status()
        learner = lti.visit(sub="70")
        assert learner.who.learner == "moodle:user:70" and learner.get("/my-data").status_code == 200
        assert "Geology" in lti.visit(sub="9", roles=[INSTRUCTOR], choosing=True).get("/lti/choose").text
        assert lti.visit(sub=None).get("/home").status_code == 200
        assert lti.admin.get(f"{address}/courses").json()["items"][0]["course"] == "geology"
        assert lti.admin.delete(address).status_code == 204


def test_a_site_that_moves_keeps_its_people_from_whoever_takes_its_old_address(lti):
    platform, old = lti.register(family="openedx"), lti.mock.issuer
    assert lti.visit({"preferred_username": BOB}).who.learner == BOB
    lti.mock.issuer = "https://moved.test"
    lti.admin.put(f"{PLATFORMS}/{platform['number']}", json=platform | {"issuer": lti.mock.issuer}).raise_for_status()
    lti.mock.client_id = "second"
    lti.register(family="openedx")
    assert lti.visit().who.learner == BOB
    lti.mock.issuer = old
    lti.register(family="openedx", exports=False)
    assert lti.visit().who.learner.startswith("lti:")


def test_a_platform_holds_a_conversation_under_its_own_id_for_the_learner(lti):
    service, ann = lti.web.client("service"), {"learner": "moodle:user:7"}
    talk = {"id": service.post("/api/v1/conversations", params=ann, json={}).json()["id"]}
    assert service.get("/api/v1/conversation", params=ann).json()["id"] == talk["id"]
    assert service.post("/api/v1/conversation/reply", params=ann | talk, json={"text": "no"}).status_code == 200
    assert service.get("/api/v1/conversation", params=talk | {"learner": "canvas:user:8"}).status_code == 404


def test_a_learners_own_event_may_name_a_resource_by_an_alias(lti):
    def sent(resource, action):
        return bob.post("/api/v1/events", json={"events": [{"resource": resource, "action": action}]})

    bob = lti.web.client("other_learner")
    lti.alias("resources", {"moodle:cm:1": "secret"})
    answers = sent("moodle:course:3", "enrol"), sent("moodle:course:2", "enrol"), sent("moodle:cm:1", "view")
    assert [answer.status_code for answer in answers] == [200, 403, 404] and "secret" not in answers[-1].text
    assert {event.resource for event in lti.web.site.store.activity(BOB).events} == {"chess1", "algebra"}
