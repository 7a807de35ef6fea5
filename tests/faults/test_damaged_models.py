"""A model file is damaged, before a process opens it or under one that serves."""

import json
import os
import shutil

import numpy as np
import pytest
from typer.testing import CliRunner

from studypath import StudypathError
from studypath.cli import app
from studypath.store import model_folder
from studypath.store.model_folder import ARRAYS_FILE, INDEX_FILE, VERDICT_FILE, read_model, stamp_of, write_model
from tests.web.school import Web

UNSAMPLED = 5000
"""In a file of 8 MB, the sampled checksum passes over this byte."""


def flip(path, offset):
    with path.open("r+b") as file:
        file.seek(offset)
        (byte,) = file.read(1)
        file.seek(offset)
        file.write(bytes([byte ^ 1]))


def change_a_digit(folder):
    flip(folder / INDEX_FILE, (folder / INDEX_FILE).read_bytes().index(b'"revision": ') + len(b'"revision": '))


DAMAGE = {
    "one bit": lambda folder: flip(folder / ARRAYS_FILE, (folder / ARRAYS_FILE).stat().st_size // 2),
    "cut short": lambda folder: os.truncate(folder / ARRAYS_FILE, 100),
    "a digit of the index": change_a_digit,
    "gone": shutil.rmtree,
}


def listed(school):
    return [(item.resource, item.score) for item in school.recommend("learner-0")]


@pytest.fixture
def school(served):
    """With versions 1 to 3, of which each gives another list."""
    with served.open() as school:
        school.lists = {1: listed(school)}
        for version, model in (2, "text"), (3, "syllabus"):
            school.build(model)
            school.lists[version] = listed(school)
        assert school.lists[1] != school.lists[2] != school.lists[3]
        yield school


def test_a_new_process_serves_the_newest_sound_version_and_says_so(school, served, tmp_path, caplog):
    third = school._store.versions.folder(3)
    sound = shutil.copytree(third, tmp_path / "sound")
    for damage in DAMAGE.values():
        damage(third)
        caplog.clear()
        with served.open() as opened:
            assert listed(opened) == listed(opened) == school.lists[2]
            assert opened._live.fallback == 2
            (line,) = caplog.messages
            assert str(third) in line and "Version 2 stands in" in line
            shutil.copytree(sound, third, dirs_exist_ok=True)
            assert (listed(opened), opened._live.fallback) == (school.lists[3], None)


def test_a_serving_process_leaves_a_file_that_is_written_to_under_its_map(school):
    for version, damage in (3, "cut short"), (2, "one bit"):
        DAMAGE[damage](school._store.versions.folder(version))
        assert listed(school) == school.lists[version - 1]
    school.hide(hidden := school.lists[1][0][0])
    assert hidden not in dict(listed(school))
    DAMAGE["cut short"](school._store.versions.folder(1))
    with pytest.raises(StudypathError, match=r"models.3 is damaged. Run `studypath build`"):
        listed(school)
    school.build("popularity")
    assert (len(listed(school)), school._live.fallback) == (10, None)


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_the_command_answers_from_the_stand_in(school, served):
    DAMAGE["one bit"](school._store.versions.folder(3))
    result = CliRunner().invoke(app, ["recommend", "learner-0", "--json", "-w", str(served.folder)])
    assert [item["resource"] for item in json.loads(result.stdout)["items"]] == list(dict(school.lists[2]))


def test_the_health_answer_says_so(school):
    client = Web(school).client("service")
    assert client.get("/api/v1/health").json()["status"] == "ok"
    DAMAGE["cut short"](school._store.versions.folder(3))
    assert client.get("/api/v1/recommendations", params={"learner": "learner-0"}).status_code == 200
    health = client.get("/api/v1/health")
    assert (health.status_code, health.json()["status"]) == (200, "degraded")


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_nothing_that_we_do_writes_to_a_published_file(school, served, tmp_path):
    files = [school._store.versions.folder(3) / name for name in (ARRAYS_FILE, INDEX_FILE)]
    stamps = list(map(stamp_of, files))
    school.ingest(served.folder.parent / "next")
    school.rights.erase(["learner-5"])
    school.backup(tmp_path / "backup.zip")
    school.models.rollback()
    school.build("popularity")
    with pytest.raises(FileExistsError):
        write_model(files[0].parent, {}, {})
    assert list(map(stamp_of, files)) == stamps


@pytest.fixture
def large(tmp_path):
    write_model(tmp_path, {"weights": np.arange(2**20)}, {})
    return tmp_path


def test_one_bit_is_caught_even_with_the_time_put_back(large):
    before = (large / ARRAYS_FILE).stat()
    flip(large / ARRAYS_FILE, UNSAMPLED)
    os.utime(large / ARRAYS_FILE, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(ValueError, match="not as it was written"):
        read_model(large)


def test_a_file_is_read_whole_once_and_decay_is_found_by_a_thorough_reading(large, monkeypatch):
    # A disk that decays leaves the stamp as it is.
    stamp = stamp_of(large / ARRAYS_FILE)
    monkeypatch.setattr(model_folder, "stamp_of", lambda path: stamp)
    flip(large / ARRAYS_FILE, UNSAMPLED)
    read_model(large)
    for thorough in True, False:
        with pytest.raises(ValueError, match="not as it was written"):
            read_model(large, thorough=thorough)


def test_a_damaged_verdict_condemns_no_model(large):
    for offset in range((large / VERDICT_FILE).stat().st_size):
        flip(large / VERDICT_FILE, offset)
        assert read_model(large)[0]["weights"][-1] == 2**20 - 1
