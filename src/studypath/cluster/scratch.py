"""The private folder through which one run and its workers pass everything."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from studypath.errors import StudypathError

_RUNS = Path("cache", "cluster")


@contextmanager
def scratch_in(workspace: Path) -> Iterator[Path]:
    """The lock is taken before the folder is made, so a folder whose lock is free has been abandoned."""
    folder = new_path(workspace.absolute() / _RUNS)
    with writing_in(workspace):
        folder.parent.mkdir(parents=True, exist_ok=True)
        sweep(workspace)
        lock = _lock(folder)
        lock.acquire()
    try:
        with writing_in(workspace):
            folder.mkdir(0o700)
        yield folder
    finally:
        lock.release()
        # A worker may be finishing a task. What it leaves goes with the next sweep.
        with suppress(OSError):
            sweep(workspace)


def sweep(workspace: Path) -> None:
    """Removes the folders of runs that have ended or were killed. They hold activity, though no learner's id."""
    for folder in list((workspace / _RUNS).glob("*/")):
        with suppress(Timeout, FileNotFoundError), (lock := _lock(folder)).acquire(blocking=False):
            shutil.rmtree(folder)
            Path(lock.lock_file).unlink(missing_ok=True)


def new_path(folder: Path, suffix: str = "") -> Path:
    return folder / f"{uuid.uuid4().hex}{suffix}"


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StudypathError(f"Cannot write in {folder}: {error.strerror or error}.") from None


def _lock(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"), thread_local=False)
