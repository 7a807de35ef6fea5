"""Private folders for work in progress."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

_PREFIX, _LOCK = ".studypath-draft-", "lock"


@contextmanager
def draft_in(parent: Path) -> Iterator[Path]:
    """It goes when the block ends. One whose process was killed goes with the next, since it holds personal data."""
    for lock in parent.glob(f"{_PREFIX}*/{_LOCK}"):
        with suppress(Timeout, OSError), FileLock(lock, blocking=False):
            shutil.rmtree(lock.parent)
    with tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent) as name, FileLock(Path(name, _LOCK)):
        (draft := Path(name, "draft")).mkdir()
        yield draft


def is_draft(path: Path) -> bool:
    return path.name.startswith(_PREFIX)
