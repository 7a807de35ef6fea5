import subprocess
import sys

import numpy as np
import pytest

from benchmarks.lecture_studio import RATE, Scene, record, write_sound
from studypath.data.segments import SPEECH, Segment, UnreadableLecture
from studypath.errors import StudypathError
from studypath.media import container, ocr


def video(path, *titles):
    record(path, [Scene(title, seconds=5) for title in titles], rate=2, inset=False)
    return path


def test_a_silent_video_gives_its_slides_with_a_note(tmp_path, read):
    content = read(video(tmp_path / "a.mp4", "Stacks"))
    assert [segment.text for segment in content.segments] == ["Stacks"]
    assert content.notes == ["The recording is silent."]


def test_a_tag_that_is_not_utf8_is_read_as_far_as_it_can_be(tmp_path):
    path = tmp_path / "a.wav"
    write_sound(path, np.zeros(RATE))
    title = b"INFOINAM\x06\0\0\0Caf\xe9s\0"
    body = path.read_bytes()[8:] + b"LIST" + len(title).to_bytes(4, "little") + title
    path.write_bytes(b"RIFF" + len(body).to_bytes(4, "little") + body)
    assert container.tags_of(path)["title"] == "Caf\ufffds"


def test_each_kind_of_unreadable_file_has_its_own_cause(tmp_path, read):
    blank = video(tmp_path / "blank.mp4", "")
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "noise.mp3").write_bytes(np.random.default_rng(0).bytes(5000))
    (tmp_path / "cut.mp4").write_bytes(blank.read_bytes()[:2000])
    write_sound(tmp_path / "silent.wav", np.zeros(RATE))
    whole = blank.read_bytes()
    index = whole.rfind(b"moov") - 8
    (tmp_path / "scrambled.mp4").write_bytes(whole[:48] + np.random.default_rng(0).bytes(index - 48) + whole[index:])
    causes = {
        "scrambled.mp4": "corrupt or encrypted",
        "blank.mp4": "is silent and shows no text",
        "empty.mp4": "is empty",
        "noise.mp3": "corrupt",
        "cut.mp4": "cut short",
        "silent.wav": "is silent, so",
        "absent.mp4": "cannot be opened",
    }
    for name, cause in causes.items():
        with pytest.raises(UnreadableLecture, match=cause):
            read(tmp_path / name)


def test_what_is_left_of_a_broken_download_is_read(tmp_path, read):
    path = video(tmp_path / "a.mkv", "Stacks", "Queues", "Heaps", "Tries")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    content = read(path)
    assert content.title == "Stacks"
    assert "damaged" in content.notes[-1]


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile other.mp4\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:5\n#EXTINF:5,\nother.mp4\n#EXT-X-ENDLIST",
    ],
)
def test_a_playlist_does_not_lead_to_other_files(tmp_path, read, playlist):
    video(tmp_path / "other.mp4", "Private")
    (tmp_path / "list.mp4").write_text(playlist)
    with pytest.raises(UnreadableLecture, match="not a video or audio recording"):
        read(tmp_path / "list.mp4")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows names have no colons")
def test_a_name_that_looks_like_a_protocol_is_a_file(tmp_path, read, monkeypatch):
    name = write_sound(tmp_path / "data:第一讲.wav", np.zeros(RATE)).relative_to(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert read(name, [Segment(SPEECH, "Hello.", 0, 1)]).duration == 1


def test_an_overlong_recording_is_refused(tmp_path, read, monkeypatch):
    monkeypatch.setattr(container, "LONGEST_HOURS", 0.0001)
    with pytest.raises(UnreadableLecture, match="longer than"):
        read(write_sound(tmp_path / "a.wav", np.zeros(RATE)))


def test_a_desktop_opencv_without_display_libraries_is_explained(tmp_path, read, monkeypatch):
    def broken():
        raise ImportError("libGL.so.1: cannot open shared object file", name="cv2")

    monkeypatch.setattr(ocr, "_engine", broken)
    with pytest.raises(StudypathError, match=r"libGL.*pip install opencv-python-headless"):
        read(video(tmp_path / "a.mp4", "Stacks"))


def test_without_the_extra_the_package_imports_and_names_it():
    code = (
        "import os, sys; os.environ.pop('ORT_DISABLE_TELEMETRY', 0); sys.modules['av'] = None\n"
        "from studypath.media import read_recording\n"
        "print(os.environ['ORT_DISABLE_TELEMETRY']); read_recording(None, None)"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout.strip() == "1"
    assert "pip install 'studypath[media]'" in result.stderr
