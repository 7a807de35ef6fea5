"""Reading files on workers, where a file may be out of a worker's sight or may kill it."""

import shutil
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from studypath.cluster.connection import Connection, WorkersDied
from studypath.cluster.scratch import new_path, writing_in

_Result = TypeVar("_Result")

_TASK_BYTES, _TASK_FILES = 250_000, 50


class _Fault(Enum):
    UNSEEN = auto()
    LOST = auto()


class _Job(NamedTuple):
    key: str
    path: Path
    read: Callable[[Path], Any]
    stamp: tuple[int, int] | None
    """None for a file that is known to be in sight."""


def read_files(
    connection: Connection, jobs: Mapping[str, tuple[Path, Callable[[Path], _Result]]], crashed: _Result
) -> Iterator[tuple[str, _Result]]:
    """Each key with what its function makes of its file, as they finish. `crashed` is for one that kills workers."""
    stamped = [_Job(key, path, read, _stamp(path)) for key, (path, read) in jobs.items()]
    lost = yield from _attempt(connection, list(_batches(stamped, connection.threads())))
    # A worker takes all of its tasks with it, and may have died of something else. Only a job that ran alone is blamed.
    if len(lost) > 1:
        lost = yield from _attempt(connection, [[job] for job in lost])
    for job in lost:
        if (yield from _attempt(connection, [[job]])):
            yield job.key, crashed


def _batches(jobs: Sequence[_Job], threads: int) -> Iterator[list[_Job]]:
    """The largest go first, so that none is left to run alone at the end. Small files share a task."""
    sizes = {job.key: job.stamp[0] if job.stamp else 0 for job in jobs}
    room = min(_TASK_BYTES, sum(sizes.values()) / (_TASK_FILES * threads))
    batch, size = [], 0
    for job in sorted(jobs, key=lambda job: -sizes[job.key]):
        batch.append(job)
        size += sizes[job.key]
        if size >= room or len(batch) == _TASK_FILES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _attempt(connection: Connection, batches: list[list[_Job]]) -> Generator[tuple[str, Any], None, list[_Job]]:
    """Yields what was read, and returns the jobs whose workers died."""
    waiting, running, lost = iter(batches), {}, list[_Job]()

    def submit(batch: list[_Job]) -> None:
        running[connection.submit(partial(_read, new_path(connection.folder), batch))] = batch

    while True:
        for batch in islice(waiting, max(connection.window() - len(running), 0)):
            submit(batch)
        if not running:
            return lost
        for future in connection.finished(running):
            batch = running.pop(future)
            try:
                outcome = connection.result(future)
            except WorkersDied:
                outcome = _Fault.LOST
            if outcome is _Fault.UNSEEN:
                submit([_copied(job, connection.folder) for job in batch])
            elif outcome is _Fault.LOST:
                lost += batch
            else:
                for job, result in zip(batch, outcome, strict=True):
                    if job.path.is_relative_to(connection.folder):
                        job.path.unlink()
                    yield job.key, result


def _copied(job: _Job, folder: Path) -> _Job:
    with writing_in(folder):
        (own := new_path(folder)).mkdir()
        return job._replace(path=Path(shutil.copyfile(job.path, own / job.path.name)), stamp=None)


def _stamp(path: Path) -> tuple[int, int] | None:
    """Tells a file from another machine's of the same name."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _read(begun: Path, batch: Sequence[_Job]) -> list[object] | _Fault:
    """Left to itself, Dask would let a file kill four workers. The mark `begun` tells that it has already had one."""
    if any(job.stamp not in (None, _stamp(job.path)) for job in batch):
        return _Fault.UNSEEN
    if begun.exists():
        return _Fault.LOST
    with writing_in(begun.parent):
        begun.touch()
    results = [job.read(job.path) for job in batch]
    begun.unlink()
    return results
