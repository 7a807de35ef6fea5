"""Array types, and the two ways in which array work is made fast: compiling it and spreading it over threads."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]

THREADS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_SCORES_PER_BATCH, _MOST_PER_BATCH = 2_000_000, 512

_SCRATCH = threading.local()

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


def kernel(function: _Function) -> _Function:
    """Compile on first use, cache the machine code on disk, and release the GIL while running."""
    return cast(_Function, numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})(function))


def in_parallel(function: Callable[[_Job], _Result], jobs: Iterable[_Job]) -> Iterator[_Result]:
    """Map over threads in order, running only a few jobs ahead so that results do not pile up."""
    with ThreadPoolExecutor(THREADS) as pool:
        running: deque[Future[_Result]] = deque()
        for job in jobs:
            running.append(pool.submit(copy_context().run, function, job))
            if len(running) > 2 * THREADS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def scratch(purpose: str, length: int, dtype: type) -> NDArray[Any]:
    """This thread's own array for a kernel to work in. It starts as zeros, and stays as the kernel leaves it.

    Clearing a number for each of a million nodes takes longer than the kernels that use a few of them.
    """
    own: dict[str, NDArray[Any]] = vars(_SCRATCH)
    if purpose not in own or len(own[purpose]) < length:
        own[purpose] = np.zeros(length, dtype)
    return own[purpose][:length]


def slices(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def batches(histories: int, resources: int) -> list[slice]:
    """Runs of histories whose dense scores stay small."""
    return slices(histories, int(np.clip(_SCORES_PER_BATCH // max(resources, 1), 16, _MOST_PER_BATCH)))


def expand(begin: Ints, end: Ints) -> tuple[Ints, Ints]:
    """Every position in the ranges begin[i]:end[i], as (i, position)."""
    lengths = end - begin
    owner = np.arange(len(begin)).repeat(lengths)
    return owner, np.arange(len(owner)) + (end - lengths.cumsum())[owner]


def padded(values: NDArray[Any], length: int, fill: float = 0) -> NDArray[Any]:
    """`values` with its last axis lengthened, for resources that were added later."""
    widths = [(0, 0)] * (values.ndim - 1) + [(0, length - values.shape[-1])]
    return np.pad(values, widths, constant_values=fill)
