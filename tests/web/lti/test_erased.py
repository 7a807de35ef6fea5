"""A launch does not restore an erased learner."""

from tests.web.school import ANN


def test_an_erased_learner_is_a_guest_until_readmitted(lti):
    lti.register()
    rights = lti.web.workspace.rights
    rights.erase(ANN)
    assert lti.visit().who.is_guest
    rights.readmit(ANN)
    assert lti.visit().who.learner == "moodle:user:7"


def test_the_platforms_own_id_is_enough_to_know_them(lti):
    lti.register(family="canvas")
    visit = lti.visit(sub="b", context="c0ffee", custom={"canvas_user_id": 8}, resource_link={"id": "c0ffee"})
    lti.web.workspace.rights.erase(visit.who.learner)
    assert visit.get("/api/v1/me").status_code == 403
    assert lti.visit(sub="b").who.is_guest
