import hashlib
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from benchmarks.lecture_studio import Scene, draw_slide, record
from studypath.data.segments import CHART, FIGURE, FORMULA, SCREEN, SPEECH, TABLE, TITLE, Segment
from studypath.media import read_recording
from studypath.media.container import Reading
from studypath.media.regions import is_formula
from studypath.media.stills import stills

POINTS = ["A hash function maps keys to buckets", "Collisions need separate chaining"]
SCENES = [
    Scene("Hash tables", POINTS[:1], seconds=8),
    Scene("Hash tables", POINTS, seconds=4),
    Scene("Load factor", ["a = n / (m + 1)"], drawing=CHART, seconds=11),
    Scene("", seconds=3),
    Scene("Graph search", ["Visit each node and keep it in a priority\nqueue until done"], drawing=FIGURE, seconds=4),
    Scene("Access paths", drawing=TABLE, seconds=4),
]


@pytest.fixture(scope="module")
def lecture(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slides")
    record(folder / "mute.mp4", SCENES, sound=False, rate=4)
    captions = [Segment(SPEECH, "This is the load.", 13, 15), Segment(SPEECH, "Welcome.", 1, 2)]
    return read_recording(folder / "mute.mp4", folder / "thumbnails", captions), folder / "thumbnails"


def texts(content, modality):
    return [(s.text, s.page, s.start) for s in content.segments if s.modality == modality]


def film(path, pictures, codec="libx264", **options):
    """One frame for each pair of a second and a picture, as a screen recorder writes them."""
    with av.open(path, "w") as container:
        track = None
        for second, picture in pictures:
            track = track or container.add_stream(codec, 10, options, width=picture.width, height=picture.height)
            frame = av.VideoFrame.from_image(picture)
            frame.pts, frame.time_base = round(second * 10), Fraction(1, 10)
            container.mux(track.encode(frame))
        container.mux(track.encode())
    return path


def small_slide(title):
    return draw_slide(Scene(title, [f"All about {title}"]), 1).resize((640, 360))


def test_each_slide_is_found_once_despite_the_inset_and_the_build_up(lecture):
    content, _ = lecture
    assert texts(content, TITLE) == [
        ("Hash tables", 1, 0),
        ("Load factor", 2, 12),
        ("Graph search", 3, 26),
        ("Access paths", 4, 30),
    ]
    assert (content.title, content.duration) == ("Hash tables", pytest.approx(34, abs=0.5))


def test_lines_are_whole_timed_and_free_of_footers_and_numbers(lecture):
    assert texts(lecture[0], SCREEN) == [
        (POINTS[0], 1, 0),
        (POINTS[1], 1, 8),
        ("Visit each node and keep it in a priority queue until done", 3, 26),
    ]


def test_formulas_and_drawings_are_told_apart(lecture):
    drawn = [s for s in lecture[0].segments if s.modality not in (TITLE, SCREEN, SPEECH)]
    assert [(s.modality, s.page) for s in drawn] == [(FORMULA, 2), (CHART, 2), (FIGURE, 3), (TABLE, 4)]
    assert "Index" in drawn[-1].text


def test_captions_join_the_timeline_of_a_video_without_sound(lecture):
    content, _ = lecture
    assert texts(content, SPEECH) == [("Welcome.", 1, 1), ("This is the load.", 2, 13)]
    assert [s.start for s in content.segments] == sorted(s.start for s in content.segments)
    assert content.notes == ["The recording has no sound track."]


def test_thumbnails_are_named_by_their_content(lecture):
    content, folder = lecture
    assert {s.thumbnail for s in content.segments} == {file.name for file in folder.iterdir()}
    assert len(list(folder.iterdir())) == 4
    for file in folder.iterdir():
        assert hashlib.sha256(file.read_bytes()).hexdigest().startswith(file.stem)
        with Image.open(file) as picture:
            assert (picture.format, picture.size) == ("JPEG", (480, 270))


def test_a_header_and_a_logo_are_not_content(tmp_path, read):
    pictures = []
    for number, title in enumerate(("Stacks", "Queues", "Binary heaps")):
        picture = draw_slide(Scene(title, [f"{title} hold items"], drawing=FIGURE), number)
        ImageDraw.Draw(picture).text((1000, 20), "Spring term", "white", ImageFont.load_default(20))
        pictures += [(5 * number, picture), (5 * number + 4, picture)]
    content = read(film(tmp_path / "deck.mp4", pictures))
    assert [s.modality for s in content.segments] == [TITLE, SCREEN] * 3


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.webm", "libvpx"), ("a.flv", "flv")])
def test_a_recorder_that_writes_only_changes(tmp_path, name, codec):
    titles = {0: "Stacks", 20: "Queues", 50: "Heaps", 57: "Tries", 70: "Tries"}
    video = film(tmp_path / name, [(second, small_slide(title)) for second, title in titles.items()], codec)
    assert [still.start for still in stills(video, Reading())] == [0, 20, 50, 57]


@pytest.mark.parametrize(
    "keys", ["keyint=1", "keyint=25", "keyint=25:open-gop=1", "keyint=25:intra-refresh=1", "keyint=999"]
)
def test_changes_are_found_however_often_key_frames_come(tmp_path, keys):
    one, other = small_slide("Stacks"), small_slide("Queues")
    pictures = [(step / 4, one if step < 68 else other) for step in range(120)]
    video = film(tmp_path / "a.mp4", pictures, preset="superfast", **{"x264-params": f"{keys}:scenecut=0"})
    assert [still.start for still in stills(video, Reading())] == [0, 17]


def test_unchanged_stretches_are_not_decoded(tmp_path):
    class Counting(Reading):
        decoded = 0

        def decode(self, track, packet):
            self.decoded += packet is not None
            return super().decode(track, packet)

    slide, reading = small_slide("Stacks"), Counting()
    video = film(tmp_path / "a.mp4", [(second, slide) for second in range(120)], preset="ultrafast", g="10")
    assert [(still.start, round(still.end)) for still in stills(video, reading)] == [(0, 119)]
    assert reading.decoded < 40


@pytest.mark.parametrize("share", [1, 0.35])
def test_footage_is_sampled_sparingly_and_a_slide_after_it_is_found(tmp_path, share):
    chance, slide = np.random.default_rng(0), small_slide("Stacks").resize((320, 180))
    pictures = []
    for second in range(120):
        noise = Image.fromarray(chance.integers(0, 255, (18, int(32 * share), 3), np.uint8))
        pictures.append((second, Image.new("RGB", slide.size)))
        pictures[-1][1].paste(noise.resize((int(320 * share), 180)))
    pictures += [(second, slide) for second in range(120, 140)]
    found = list(stills(film(tmp_path / "a.mp4", pictures, preset="ultrafast"), Reading()))
    assert 6 <= len(found) <= 16
    assert found[-1].start == 120


@pytest.mark.parametrize(
    ("text", "expected"),
    [("H(X) = -∑ p(x) log p(x)", True), ("E = mc^2", True), ("Entropy is never negative, so H ≥ 0", False)],
)
def test_a_sentence_with_a_symbol_is_not_a_formula(text, expected):
    assert is_formula(text) == expected
