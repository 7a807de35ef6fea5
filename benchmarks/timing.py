"""Timing within a process. The peers' environments import it too, so it needs only the standard library."""

import os
import time
from collections.abc import Callable
from statistics import median
from typing import Any, TypeVar

K = 10
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
REPEATS = 3
_LONG_SECONDS = 8

_Result = TypeVar("_Result")


def timed(function: Callable[..., _Result], *arguments: Any) -> tuple[float, _Result]:
    started = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - started, result


def medians(measure: Callable[[], dict[str, float]]) -> dict[str, float]:
    """Each figure's median over a few rounds. A long round is steady enough to run once."""
    seconds, first = timed(measure)
    rounds = [first, *(measure() for _ in range(REPEATS - 1 if seconds < _LONG_SECONDS else 0))]
    return {name: median(figures[name] for figures in rounds) for name in first}
