import json

from tests.activity import at, lines

COURSE, BLOCK = "course-v1:Uni+Bio+1", "block-v1:Uni+Bio+1+type@{}+block@{}"


def line(name, second, event, user=("ann", 1), source="browser", course="Uni/Bio/1"):
    return {
        "username": user[0],
        "event_type": name,
        "event_source": source,
        "time": at(second),
        "ip": "192.0.2.77",
        "event": json.dumps(event) if source == "browser" and isinstance(event, dict) else event,
        "context": {"user_id": user[1], "course_id": course},
    }


def test_both_shapes_and_all_forms_of_ids_meet(load):
    load(f"id,kind,duration\n{BLOCK.format('video', 'v1')},video,200\n", "resources.csv")
    pause = {"name": "edx.video.paused", "timestamp": at(50), "data": {"id": "v1", "current_time": "50"}}
    pause["context"] = {"username": "ann", "course_id": COURSE}
    play = line("play_video", 0, {"id": "i4x-Uni-Bio-video-v1", "currentTime": 0})
    report = load(f"# A comment\n\n2023-11-14 INFO [tracking] - {lines(pause)}{lines(play)}")
    assert (report.read, report.accepted, report.matching.share) == (2, 2, 1)
    assert load.events() == [("watch", 0.25)]
    assert not load.holds("192.0.2.77")


def test_an_answer_counts_once_and_requests_not_at_all(load):
    graded = {"problem_id": "i4x://Uni/Bio/problem/p1", "grade": 1, "max_grade": 4}
    log = [
        line("problem_check", 0, "input_p1=2"),
        line("problem_check", 1, graded, source="server"),
        line("/dashboard", 2, "{}", source="server"),
        line("seq_next", 3, {"id": "s1"}, user=("", None)),
    ]
    report = load(lines(*log))
    assert (report.accepted, report.ignored, len(report.files[0].reasons)) == (1, 3, 3)
    assert load.events("resource", "score") == [(BLOCK.format("problem", "p1"), 0.25)]
    assert load(lines(*log)).duplicate == 1


def test_staff_are_left_out_of_their_own_course_alone(load):
    tess = "tess", 2
    log = [
        line("seq_next", 0, {"id": "s1"}, tess),
        line("seq_next", 1, {"id": "s1"}, tess, course="Uni/Art/1"),
        line("edx.course.enrollment.activated", 2, {"user_id": 1, "course_id": COURSE}, tess, "server"),
        line("/courses/Uni/Bio/1/instructor/api/list_forum_members", 3, "{}", tess, "server"),
    ]
    assert load(lines(*log)).files[0].reasons == {"staff activity": 2}
    load(lines(line("seq_next", 4, {"id": "s1"})))
    assert load.events("learner", "action") == [("tess", "view"), ("ann", "enrol"), ("ann", "view")]
    assert load.store.snapshot().tables.members.is_empty()
