from pathlib import Path

import pytest

from studypath.data.segments import Segment
from studypath.ingest.lectures.grouping import lectures_of
from studypath.ingest.lectures.names import is_paperwork, order_of, slug, title_of
from studypath.ingest.lectures.rows import clip
from studypath.readers.base import InputFile


@pytest.mark.parametrize(
    ("stem", "title", "id"),
    [
        ("03_linear-models", "Linear models", "03-linear-models"),
        ("2.1 K-means (part 2)", "K-means (part 2)", "2-1-k-means-part-2"),
        ("3D graphics", "3D graphics", "3d-graphics"),
        ("07", "07", "07"),
        ("01、梯度下降", "梯度下降", "01-梯度下降"),
        ("हिन्दी", "हिन्दी", "हिन्दी"),
        ("__", "__", "untitled"),
    ],
)
def test_titles_and_ids(stem, title, id):
    assert (title_of(stem), slug(stem)) == (title, id)


@pytest.mark.parametrize(
    "names",
    [
        ["lecture_1", "Lecture 2", "lecture3", "Lecture 3b", "Lecture 10"],
        ["1 intro", "1.2 sums", "1.10 limits", "2 series"],
        ["第一章", "第二章", "第三章", "第十章", "第十二章", "第二十章"],
    ],
)
def test_order(names):
    assert sorted(names[1:] + names[:1], key=order_of) == names


def test_paperwork_is_told_from_lectures_about_it():
    paperwork = ["README.md", "readme.zh.md", "License.txt", "W3C-LICENSE.md", "SOURCE.md", "page_files/ad.html"]
    lectures = ["Software licenses.pdf", "Sources.pdf", "03 Changes.md", "lecture_files/one.pdf"]
    assert [name for name in paperwork + lectures if is_paperwork(("course", *name.split("/")))] == paperwork


@pytest.mark.parametrize(
    "groups",
    [
        [["x.mp4", "x.srt", "x.en.vtt", "x.zh-Hans.vtt"], ["x.pdf"]],
        [["x.mov", "subs_x.srt.sjson", "x.mov.srt", "es_subs_x.srt.sjson"]],
        [["videos/1.mp4", "captions/1.srt"], ["week 2/1.srt"]],
        [["a-en.srt", "a-es.srt", "a-it.srt"], ["b.fr.srt"]],
        [["intro-to-ml.mp4", "intro-to-ml.srt"], ["intro-to-ai.mp4", "intro-to-ai.srt"]],
        [["intro-to-ml.srt"], ["intro-to-ai.srt"]],
        [["intro.mp4"], ["intro-ai.srt"]],
    ],
)
def test_captions_join_their_recording(groups):
    names = sorted(name for group in groups for name in group)
    files = [InputFile(Path("course", name), name, False, ("course", *name.split("/"))) for name in names]
    assert sorted([file.name for file in lecture.files] for lecture in lectures_of(files)) == sorted(groups)


def test_clips_share_a_slide_but_no_sentence():
    slide, early, late = Segment("screen", "s", 0, 20), Segment("speech", "a", 0, 8), Segment("speech", "b", 8, 20)
    assert clip([slide, early, late], None, 10) == [slide._replace(end=10), early]
    assert clip([slide, early, late], 10, None) == [slide._replace(start=10), late._replace(start=10)]
