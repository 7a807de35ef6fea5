"""What a worker runs. It must not import Polars, whose threads can be limited only before it loads."""

import ctypes
import os
import platform
import threading
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from studypath.cluster.parcels import map_parcel, read_parcel, write_parcel
from studypath.errors import StudypathError

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _REUSED_BYTES = -1, -3, 32 << 20

_mapped: dict[Path, Any] = {}
_mapping = threading.Lock()


class Unfit(StudypathError):
    """A worker cannot take part. The message goes on from the worker's name."""


@cache
def installed_version() -> str:
    return metadata.version("studypath")


def check(version: str, folder: str) -> None:
    if installed_version() != version:
        raise Unfit(f"has studypath {installed_version()}, and this is {version}. Install the same version on both.")
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        raise Unfit(
            f"cannot use {Path(folder).parent}. Workers need the workspace folder at the same path, and must run as "
            "the same user."
        )


def run(version: str, task: str) -> str:
    """Calls the function in the parcel `task`, and gives the parcel of its result. Workers may join at any time."""
    folder = Path(task).parent
    check(version, str(folder))
    _use_one_thread()
    _reuse_memory()
    return str(write_parcel(folder, read_parcel(Path(task))()))


def mapped(path: Path) -> Any:
    """A parcel that many tasks share, opened once."""
    with _mapping:
        if path not in _mapped:
            for finished in [known for known in list(_mapped) if not known.exists()]:
                _mapped.pop(finished, None)
            _mapped[path] = map_parcel(path)
        return _mapped[path]


def release(folder: str) -> None:
    for path in list(_mapped):
        if path.parent == Path(folder):
            _mapped.pop(path, None)


@cache
def _use_one_thread() -> None:
    """Dask gives each of a worker's threads a task, so a task that spread itself would take the others' cores."""
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, "1"))
    from threadpoolctl import threadpool_limits

    from studypath.data import arrays

    arrays.THREADS = 1
    threadpool_limits(1)


@cache
def _reuse_memory() -> None:
    """Dask's nanny has glibc give freed memory back at once, so every array would be paged in anew.

    These are the thresholds that glibc reaches by itself in any other process.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, _REUSED_BYTES)
        mallopt(_M_TRIM_THRESHOLD, 2 * _REUSED_BYTES)
