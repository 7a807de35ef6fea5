"""Where the trainer keeps its state, so that an interrupted run goes on from its last saved epoch."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SUFFIX = ".checkpoint"


@dataclass(frozen=True)
class Checkpoints:
    folder: Path
    seconds: float
    """The least time between two saves."""
    subject: str = ""
    """A digest of the data and settings. Without one, nothing is saved."""

    def path(self, description: str, arrays: Iterable[NDArray[Any]]) -> Path:
        return self.folder / (_digest(self.subject + description, arrays) + _SUFFIX)


_CURRENT: ContextVar[Checkpoints | None] = ContextVar("checkpoints", default=None)


def current() -> Checkpoints | None:
    checkpoints = _CURRENT.get()
    return checkpoints if checkpoints and checkpoints.subject else None


@contextmanager
def resumable(folder: Path, seconds: float = 20) -> Iterator[None]:
    """Networks that are fitted inside save their state in `folder`, and resume from it. Success clears it away."""
    with _using(Checkpoints(folder, seconds)):
        yield
    for path in folder.glob(f"*{_SUFFIX}*"):
        path.unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()


@contextmanager
def about(settings: str, *data: NDArray[Any]) -> Iterator[None]:
    """Says what is being trained, so that it never resumes from a run with other settings or data."""
    checkpoints = _CURRENT.get()
    with _using(checkpoints and replace(checkpoints, subject=_digest(settings, data))):
        yield


@contextmanager
def _using(checkpoints: Checkpoints | None) -> Iterator[None]:
    token = _CURRENT.set(checkpoints)
    try:
        yield
    finally:
        _CURRENT.reset(token)


def _digest(text: str, arrays: Iterable[NDArray[Any]]) -> str:
    digest = hashlib.sha256(text.encode())
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:32]
