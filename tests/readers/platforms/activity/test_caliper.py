import json

from tests.activity import LESSON, at, caliper_event, envelope, lines

FILM = {"id": LESSON, "type": "VideoObject", "duration": "PT1M40S", "name": "Cells"}


def media(action, second, position, **extensions):
    return caliper_event(action, second, FILM, target={"currentTime": position, "extensions": extensions})


def test_an_envelope_of_entities_and_player_events(load):
    jump = media("JumpedTo", 20, "PT20S", newTime="PT1M10S")
    data = [{"id": "ann", "type": "Person"}, media("Paused", 30, "PT01M20S"), jump, media("Started", 0, "PT0S")]
    report = load(json.dumps(envelope(*data), indent=1))
    assert (report.accepted, report.files[0].reasons) == (3, {"describes an entity": 1})
    assert load.events() == [("watch", 0.3)]
    assert load.store.snapshot().tables.resources["title"].to_list() == ["Cells"]


def test_version_one_writes_terms_as_addresses(load):
    event = {
        "@type": "http://purl.imsglobal.org/caliper/v1/ViewEvent",
        "actor": {"@id": "https://example.org/user/1", "@type": "http://purl.imsglobal.org/caliper/v1/lis/Person"},
        "action": "http://purl.imsglobal.org/vocab/caliper/v1/action#Viewed",
        "object": {"@id": LESSON},
        "eventTime": at(0),
    }
    assert (load(lines(event)).accepted, load(lines(event)).duplicate) == (1, 1)
    assert load.events("learner", "resource", "action") == [("https://example.org/user/1", LESSON, "view")]


def test_a_grade_belongs_to_the_learner_and_not_to_the_marker(load):
    attempt = {"id": "attempt", "type": "Attempt", "assignee": "urn:instructure:canvas:user:5", "assignable": "quiz"}
    score, teaching = {"scoreGiven": 3, "maxScore": 4}, {"roles": ["Instructor"]}
    program = {"id": "robot", "type": "SoftwareApplication"}
    events = [
        caliper_event("Graded", 0, attempt, "tess", generated=score, membership=teaching),
        caliper_event("Viewed", 1, actor="tess", membership=teaching),
        caliper_event("Viewed", 2, actor=program),
    ]
    assert load(lines(*events)).files[0].reasons == {"staff activity": 1, "no signed-in learner": 1}
    assert load.events("learner", "resource", "score") == [("canvas:user:5", "quiz", 0.75)]
