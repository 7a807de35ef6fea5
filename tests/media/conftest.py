import shutil
from pathlib import Path

import pytest

from studypath.media import read_recording

SHARED = Path(__file__).resolve().parents[3] / "shared" / "data" / "media"


@pytest.fixture
def read(tmp_path):
    def reading(path, captions=None, speech_model="openai/whisper-tiny", **options):
        return read_recording(path, tmp_path / "thumbnails", captions, speech_model, **options)

    return reading


@pytest.fixture(scope="session")
def espeak():
    if not shutil.which("espeak-ng"):
        pytest.skip("espeak-ng, which voices the test lectures, is not installed")


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("the shared recordings are not here")
    return SHARED
