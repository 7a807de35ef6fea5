"""Keeps a server's memory flat and its collections short. All of the server's tuning of either is here."""

import ctypes
import gc
import platform
import time

_YOUNG_OBJECTS = 10_000
"""Fewer than the command line lets gather between collections, since requests wait for each."""
_SECONDS_BETWEEN_PASSES = 0.2
"""So that no request waits for both."""
_M_ARENA_MAX = -8
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def tune() -> None:
    """Call it before any thread starts."""
    gc.set_threshold(_YOUNG_OBJECTS)
    if _GLIBC:
        # Otherwise each thread has a heap of its own, which stays as large as the largest job that it ever did.
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def release() -> None:
    """Frees what an edit has replaced. Left to itself, the collector would seldom reach anything so old."""
    gc.collect()
    time.sleep(_SECONDS_BETWEEN_PASSES)
    # Caches that were keyed by a model let go of its catalogue only during the first pass.
    gc.collect()
    if _GLIBC:
        _GLIBC.malloc_trim(0)


def settle() -> None:
    """Frees a model that was replaced, and spares the new one: a pass over it holds up requests for 0.1 s or more."""
    gc.unfreeze()
    release()
    gc.freeze()
