import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from studypath.errors import StudypathError
from studypath.store import Head
from studypath.store.model_folder import ARRAYS_FILE, INDEX_FILE


@pytest.fixture
def models(tmp_path):
    return tmp_path / "workspace" / "models"


def publish(store, value=0):
    return store.publish_model({"weights": np.full(100, value)}, {"value": value})


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_model_comes_back_as_read_only_plain_arrays(store):
    arrays = {
        "ranker.trees": np.frombuffer(b"odd", np.uint8),
        "text/vectors": np.arange(6, dtype=np.float32).reshape(2, 3).T,
        "strided": np.arange(10)[::3],
        "ids": np.array([b"a", b"bc"]),
        "scalar": np.array(2.5),
        "mask": np.array([True, False]),
        "empty": np.zeros((0, 4), np.int32),
    }
    manifest = {"name": "课程", "scorers": [{"weight": 0.1}]}
    version = store.publish_model(arrays, manifest)
    assert store.head() == Head(0, version)
    opened, opened_manifest = store.open_model(version)
    assert opened_manifest == manifest
    assert list(opened) == list(arrays)
    for name, array in opened.items():
        np.testing.assert_array_equal(array, arrays[name], strict=True)
        assert type(array) is np.ndarray
        assert array.flags.aligned and array.flags.c_contiguous
        array[...] = np.zeros_like(array)
    for name, array in store.open_model(version)[0].items():
        np.testing.assert_array_equal(array, arrays[name])


def test_objects_are_not_saved(store, models):
    with pytest.raises(TypeError, match="not numbers or bytes"):
        store.publish_model({"ids": np.array([{}])}, {})
    assert names(models) == []


def test_the_last_three_versions_are_kept_and_an_open_one_stays_readable(store, models):
    first, _ = store.open_model(publish(store, 7))
    assert [publish(store) for _ in range(4)] == [2, 3, 4, 5]
    assert names(models) == ["3", "4", "5"]
    assert first["weights"].sum() == 700


def test_a_publish_interrupted_after_the_rename_leaves_the_previous_model(store, models, monkeypatch):
    def interrupt(folder):
        if folder == models:
            raise KeyboardInterrupt

    previous = publish(store, 1)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("studypath.store.model_versions.sync_folder", interrupt)
        publish(store, 2)
    assert store.head().model == previous
    assert store.open_model(publish(store, 3))[1] == {"value": 3}
    assert names(models) == ["1", "3"]


def test_a_full_disk_leaves_the_previous_model(store, models, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    previous = publish(store)
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(StudypathError, match="No space left"):
        publish(store)
    assert store.head().model == previous
    assert names(models) == ["1"]


def test_an_abandoned_draft_is_cleared_but_a_running_one_is_not(store, models):
    for name in ("draft-abandoned", "draft-running"):
        (models / name).mkdir(parents=True)
    os.utime(models / "draft-abandoned", (0, 0))
    publish(store)
    assert names(models) == ["1", "draft-running"]


def test_builds_that_finish_together_get_their_own_versions(store):
    with ThreadPoolExecutor(3) as pool:
        versions = list(pool.map(lambda value: publish(store, value), range(3)))
    assert [store.open_model(version)[1]["value"] for version in versions] == [0, 1, 2]
    assert store.head().model == max(versions)


DAMAGE = {
    "no folder": shutil.rmtree,
    "no arrays": lambda folder: (folder / ARRAYS_FILE).unlink(),
    "empty arrays": lambda folder: os.truncate(folder / ARRAYS_FILE, 0),
    "short arrays": lambda folder: os.truncate(folder / ARRAYS_FILE, 100),
    "zeroed arrays": lambda folder: (folder / ARRAYS_FILE).write_bytes(bytes((folder / ARRAYS_FILE).stat().st_size)),
    "short index": lambda folder: os.truncate(folder / INDEX_FILE, 20),
    "other index": lambda folder: (folder / INDEX_FILE).write_text("[]"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_model_asks_for_a_build(store, models, damage):
    version = publish(store, 1)
    DAMAGE[damage](models / str(version))
    with pytest.raises(StudypathError, match="studypath build"):
        store.open_model(version)
    assert store.open_model(publish(store, 2))[1] == {"value": 2}
