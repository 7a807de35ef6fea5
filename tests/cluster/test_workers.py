import os
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path

import numpy as np
import pytest

from studypath.cluster import connected, in_use
from studypath.data.arrays import slices
from studypath.data.partitions import over_partitions
from studypath.errors import NoResources, StudypathError
from tests.cluster import work

HISTORIES = work.some_histories()
PARTS = [(HISTORIES.take(rows), number) for number, rows in enumerate(slices(len(HISTORIES), 2))]


def refusal(address, folder):
    with pytest.raises(StudypathError) as raised, connected(address, folder):
        pass
    return str(raised.value)


def test_several_threads_get_their_own_results_in_order_from_few_tasks(cluster, tmp_path):
    def results(seed):
        return list(over_partitions(work.described, {"table": np.random.default_rng(seed).random((100, 50))}, PARTS))

    with connected(cluster.address, tmp_path), ThreadPoolExecutor(3) as threads:
        found = [one.result() for one in [threads.submit(copy_context().run, results, seed) for seed in range(3)]]
        assert 3 <= len(list(tmp_path.rglob("*.parquet"))) < 2 * len(PARTS)
    assert found == [results(seed) for seed in range(3)]
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_few_parts_are_taken_ahead_and_each_runs_on_one_thread(cluster, tmp_path):
    parts = iter(PARTS)
    with connected(cluster.address, tmp_path):
        assert next(over_partitions(work.threads_in_use, None, parts)) == {1}
    assert len(PARTS) - len(list(parts)) <= 6


def test_an_error_on_a_worker_reaches_the_caller_as_it_is(cluster, tmp_path):
    with pytest.raises(NoResources, match=r"^The catalogue is empty\.$"), connected(cluster.address, tmp_path):
        list(over_partitions(work.refusing, None, PARTS))


def test_a_worker_that_dies_in_a_task_changes_nothing(cluster, tmp_path):
    with connected(cluster.address, tmp_path):
        found = list(over_partitions(work.dying_once, mark := tmp_path / "died", PARTS))
    assert mark.exists() and found == list(over_partitions(work.dying_once, mark, PARTS))


def test_a_file_that_kills_workers_costs_only_itself(cluster, tmp_path):
    from studypath.cluster.files import read_files

    texts = {"a": "first", "b": "fatal", "c": "third", "d": "fourth"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    cluster.start_worker()
    with connected(cluster.address, tmp_path / "workspace"):
        jobs = {name: (tmp_path / name, work.read_or_die) for name in texts}
        assert dict(read_files(in_use.get(), jobs, "crashed")) == texts | {"b": "crashed"}


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a path that differs between processes")
def test_what_only_this_process_sees_is_copied_if_a_file_and_refused_if_the_workspace(cluster, tmp_path, monkeypatch):
    from studypath.cluster.files import read_files

    monkeypatch.chdir(tmp_path)
    (private := Path("/proc/self/cwd/private")).mkdir()
    (private / "notes.txt").write_text("read")
    with connected(cluster.address, tmp_path / "workspace"):
        assert dict(read_files(in_use.get(), {"a": (private / "notes.txt", work.read_or_die)}, "")) == {"a": "read"}
    assert f"cannot use {private}" in refusal(cluster.address, private)


def test_missing_and_unfit_workers_are_named(bare, tmp_path, monkeypatch):
    bare.start_worker(DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE="0.00001")
    with monkeypatch.context() as patch, pytest.raises(StudypathError, match=f"paused.*dask worker {bare.address}"):
        patch.setattr("studypath.cluster.connection.WORKER_SECONDS", 0.2)
        with connected(bare.address, tmp_path):
            list(over_partitions(work.threads_in_use, None, PARTS))
    (other := tmp_path / "other" / "studypath-99.0.dist-info").mkdir(parents=True)
    (other / "METADATA").write_text("Name: studypath\nVersion: 99.0\n")
    path = os.pathsep.join([str(other.parent), *sys.path])
    newer = bare.start_worker(PYTHONPATH=path)
    assert "has studypath 99.0, and this is" in refusal(bare.address, tmp_path)
    newer.kill()
    (other.parent / "studypath.py").touch()
    bare.start_worker(PYTHONPATH=path)
    assert "cannot run studypath" in refusal(bare.address, tmp_path)


def test_losing_the_workers_or_the_scheduler_ends_the_work(bare, tmp_path, monkeypatch):
    bare.start_worker()
    monkeypatch.setattr("studypath.cluster.connection.CONNECT_SECONDS", 4)
    with connected(bare.address, tmp_path):
        with monkeypatch.context() as patch, pytest.raises(StudypathError, match="no workers"):
            patch.setattr("studypath.cluster.connection.WORKER_SECONDS", 0.2)
            list(over_partitions(work.dying_once, tmp_path / "died", PARTS))
        bare.processes[0].kill()
        with pytest.raises(StudypathError, match="stopped answering"):
            list(over_partitions(work.dying_once, tmp_path / "died", PARTS))
    assert not list(tmp_path.rglob("*.parquet"))


def test_an_address_with_no_scheduler_is_named(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("studypath.cluster.connection.CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        assert f"No Dask scheduler answers at {address}" in refusal(address, tmp_path)
        assert "is not a scheduler's address" in refusal(address.replace("tcp", "pigeon"), tmp_path)


def test_dask_is_needed_only_with_an_address(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with connected(None, tmp_path):
        assert in_use.get() is None and not list(tmp_path.iterdir())
    assert "pip install 'studypath[cluster]'" in refusal("unused", tmp_path)
