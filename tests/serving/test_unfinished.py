import pytest

from tests.schools import ids, lessons


def unfinished(school, **request):
    return [(entry.resource, entry.progress) for entry in school.recommend("ann", **request).to_continue]


def test_a_partly_watched_video_and_its_course_are_offered_apart_from_the_list(school):
    school.record("ann", "chess1", "complete")
    school.record("ann", "chess2", "watch", progress=0.5)
    assert dict(unfinished(school)) == {"chess": 0.3, "chess2": 0.5}
    assert unfinished(school, kind="course") == [("chess", 0.3)]
    assert not {"chess", "chess2"} & {*ids(school.recommend("ann", 99, kind=["course", "video"]))}


def test_the_latest_comes_first_at_its_furthest_progress(school):
    for resource, progress in (("chess1", 0.6), ("french1", 0.2), ("chess1", 0.1)):
        school.record("ann", resource, "watch", progress=progress)
    assert unfinished(school, kind="video") == [("chess1", 0.6), ("french1", 0.2)]


@pytest.mark.parametrize(("progress", "offered"), [(None, False), (0, True), (0.89, True), (0.9, False)])
def test_a_video_is_unfinished_while_its_known_progress_is_under_nine_tenths(school, progress, offered):
    school.record("ann", "chess1", "watch", progress=progress)
    assert bool(unfinished(school, kind="video")) == offered


@pytest.mark.parametrize("progress", [0.9, 1])
def test_a_course_is_finished_once_all_its_lessons_are(school, progress):
    for lesson in lessons("chess"):
        school.record("ann", lesson, "watch", progress=progress)
    assert unfinished(school) == []


@pytest.mark.parametrize("action", ["complete", "unenrol", "conclude"])
def test_a_course_that_was_completed_or_left_is_not_offered(school, action):
    school.record("ann", "chess1", "complete")
    school.record("ann", "chess", action)
    assert unfinished(school) == []


def test_dismissing_a_lesson_does_not_start_its_course(school):
    school.record("ann", "chess1", "dismiss")
    assert unfinished(school) == []


def test_what_is_hidden_or_excluded_is_not_offered(school):
    school.record("ann", "chess1", "watch", progress=0.5)
    assert unfinished(school, exclude="chess") == [("chess1", 0.5)]
    school.hide("chess")
    assert unfinished(school) == []
