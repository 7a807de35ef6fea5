"""What search keeps in the workspace. All of it can be made again, so a fault in reading or saving costs only time."""

import shutil
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from studypath.data.packing import pack, unpack
from studypath.store.model_folder import read_model, write_model

FOLDER = "search"
VERSION = 3
"""Raise it when the same workspace would give another index or view."""

_KEPT_VIEWS = 8
_ABANDONED_AFTER_SECONDS = 3600


def load(root: Path, name: str, *classes: type) -> Any:
    """What was last saved under the name, mapped into memory, or None."""
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
        arrays, manifest = read_model(max(root.glob(f"{name}-{VERSION}-*")))
        return unpack(arrays, manifest["layout"], classes)
    return None


def save(root: Path, name: str, kept: object) -> None:
    def write(folder: Path) -> None:
        folder.mkdir()
        arrays, layout = pack(kept)
        write_model(folder, arrays, {"layout": layout})

    with suppress(OSError):
        _publish(root / f"{name}-{VERSION}-{time.time_ns():020}", write, f"{name}-*", 1)


def view_file(root: Path, key: str, write: Callable[[Path], None]) -> Path:
    path = root / f"view-{VERSION}-{key}.ttl"
    if not path.exists():
        _publish(path, write, "view-*", _KEPT_VIEWS)
    return path


def _publish(path: Path, write: Callable[[Path], None], family: str, count: int) -> None:
    """It appears whole or not at all. Then only the latest `count` of its family stay."""
    draft = path.with_name(f"draft-{uuid.uuid4().hex}")
    path.parent.mkdir(exist_ok=True)
    try:
        write(draft)
        draft.replace(path)
    finally:
        _remove(draft)
    with suppress(OSError):
        older = sorted(set(path.parent.glob(family)) - {path}, key=_age)[count - 1 :]
        for litter in older + [one for one in path.parent.glob("draft-*") if _age(one) > _ABANDONED_AFTER_SECONDS]:
            _remove(litter)


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime


def _remove(path: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
