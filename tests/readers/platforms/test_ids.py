"""Every source of a platform gives one thing the same id."""

import pytest

from studypath.readers.platforms import ids

BLOCK = "block-v1:Uni+CS1+2026+type@video+block@intro-1"


@pytest.mark.parametrize("course", ["Uni/CS1/2026", "course-v1:Uni+CS1+2026", "ccx-v1:Uni+CS1+2026+ccx@3"])
@pytest.mark.parametrize("name", ["intro-1", "i4x-Uni-CS1-video-intro-1", "i4x://Uni/CS1/video/intro-1", BLOCK])
def test_an_open_edx_block(course, name):
    assert ids.edx_block(course, "video", name) == BLOCK


@pytest.mark.parametrize(
    ("address", "id"),
    [
        (f"https://lms.example/xblock/{BLOCK.replace('@', '%40')}?view=1", BLOCK),
        ("https://lms.example/course/course-v1:Uni+CS1+2026", "course-v1:Uni+CS1+2026"),
        ("https://lms.example/mod/page/view.php?id=12", "moodle:cm:12"),
        ("https://lms.example/mod/quiz/attempt.php?attempt=3&cmid=12", "moodle:cm:12"),
        ("urn:instructure:canvas:wikiPage:21070000000000009", "canvas:page:9"),
        ("https://www.youtube.com/watch?t=3&v=-bcdefghijk", "youtube:-bcdefghijk"),
        ("uuid://1234", "uuid://1234"),
    ],
)
def test_an_address(address, id):
    assert ids.from_address(address) == id
