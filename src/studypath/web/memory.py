"""Keeps a server's memory flat and its collections short. All of the server's tuning of either is here."""

import gc
import time

from studypath.data.allocator import return_freed_memory, share_one_heap

_YOUNG_OBJECTS = 10_000
"""Fewer than the command line lets gather between collections, since requests wait for each."""
_SECONDS_BETWEEN_PASSES = 0.2
"""So that no request waits for both."""


def tune() -> None:
    """Call it before any thread starts."""
    gc.set_threshold(_YOUNG_OBJECTS)
    share_one_heap()


def release() -> None:
    """Frees what an edit has replaced. Left to itself, the collector would seldom reach anything so old."""
    gc.collect()
    time.sleep(_SECONDS_BETWEEN_PASSES)
    # Caches that were keyed by a model let go of its catalogue only during the first pass.
    gc.collect()
    return_freed_memory()


def settle() -> None:
    """Frees a model that was replaced, and spares the new one: a pass over it holds up requests for 0.1 s or more."""
    gc.unfreeze()
    release()
    gc.freeze()
