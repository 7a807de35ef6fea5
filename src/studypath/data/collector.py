"""Keeps the garbage collector out of work that makes many objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_YOUNG_OBJECTS = 100_000


@contextmanager
def collector_paused() -> Iterator[None]:
    """Each of its passes reads every object there is, which can double the time. It also serves as a decorator."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """For work that is too long, or makes too many cycles, for a pause. By default every 700 objects set off a pass."""
    before = gc.get_threshold()[0]
    gc.set_threshold(max(before, _YOUNG_OBJECTS))
    try:
        yield
    finally:
        gc.set_threshold(before)
