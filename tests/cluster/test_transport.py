import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studypath.cluster.parcels import map_parcel, read_parcel, write_parcel
from studypath.cluster.parquet import PartitionWriter
from studypath.cluster.scratch import scratch_in, sweep
from studypath.errors import StudypathError
from tests.cluster.work import contents, some_histories
from tests.schools import CATALOGUE, dataset_of

HISTORIES = some_histories(30)


@settings(max_examples=60)
@given(st.lists(st.lists(st.tuples(st.integers(0, 29), st.integers(0, 3)), max_size=6), min_size=1, max_size=4))
def test_parquet_keeps_every_part_and_writes_only_the_steps_in_use_once(tmp_path_factory, chosen):
    parts = []
    for part in chosen:
        rows, cut = np.array(part, int).reshape(-1, 2).T
        whole = HISTORIES.take(rows)
        parts.append(replace(whole, end=np.maximum(whole.begin, whole.end - cut)))
    read = PartitionWriter(tmp_path_factory.mktemp("parquet")).write(parts).read()
    assert list(map(contents, read)) == list(map(contents, parts))
    assert len(read[0].steps.resource) == len({step for part in parts for step in part.positions[1].tolist()})


def test_steps_that_are_counted_again_are_not_written_again(tmp_path):
    writer = PartitionWriter(tmp_path)
    with ThreadPoolExecutor(3) as threads:
        files = set(threads.map(lambda _: writer.write([HISTORIES.take(slice(9))]).steps, range(3)))
    assert len(files) == 1 and writer.write([HISTORIES.take(slice(9, 20))]).steps not in files
    # These come and go, and so reuse each other's addresses.
    for scale in range(20):
        other = replace(HISTORIES, steps=HISTORIES.steps._replace(time=HISTORIES.steps.time * scale))
        assert contents(writer.write([other]).read()[0]) == contents(other)
        del other


@pytest.mark.parametrize("opened", [map_parcel, read_parcel])
def test_a_parcel_holds_arrays_in_place_and_nothing_that_was_cached(tmp_path, opened):
    catalogue = dataset_of(**CATALOGUE).catalogue
    catalogue.derived["unpicklable"], index = (one for one in ()), catalogue.index
    table = np.arange(12.0).reshape(3, 4)
    copy, again, *tables = opened(write_parcel(tmp_path, [catalogue, catalogue, table, table.T, table[:, ::2]]))
    assert copy is again and not copy.derived and "index" not in vars(copy) and copy.index == index
    assert [one.tolist() for one in tables] == [table.tolist(), table.T.tolist(), table[:, ::2].tolist()]
    assert tables[0].flags.writeable and not tables[0].flags.owndata


def test_a_killed_run_is_swept_and_a_live_one_is_not(tmp_path):
    script = (
        "import os, pathlib, sys; from studypath.cluster.scratch import scratch_in\n"
        "with scratch_in(pathlib.Path(sys.argv[1])) as folder: (folder / 'left').touch(); os._exit(1)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], check=False)
    assert list(tmp_path.rglob("left"))
    with scratch_in(tmp_path) as folder:
        assert not list(tmp_path.rglob("left"))
        sweep(tmp_path)
        assert folder.stat().st_mode & 0o777 == 0o700
    assert not list(folder.parent.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full")
def test_a_full_disk_is_named(tmp_path, monkeypatch):
    (full := tmp_path / "full").symlink_to("/dev/full")
    for module in ("parquet", "parcels"):
        monkeypatch.setattr(f"studypath.cluster.{module}.new_path", lambda *_: full)
    for write in (PartitionWriter(tmp_path).write, partial(write_parcel, tmp_path)):
        with pytest.raises(StudypathError, match=f"Cannot write in {tmp_path}: No space left"):
            write([some_histories(2000)])


def test_a_folder_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(StudypathError, match=f"Cannot write in {tmp_path}"), scratch_in(tmp_path):
        pass
