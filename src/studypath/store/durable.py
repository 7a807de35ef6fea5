"""Files that must outlast a power cut, because rows are about to rely on them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from studypath.data.output import replacing, writing


@contextmanager
def replacing_durably(path: Path) -> Iterator[Path]:
    """As `replacing`, and the file is on disk under its name when the block ends."""
    with writing(path):
        with replacing(path) as draft:
            yield draft
            sync_file(draft)
        sync_folder(path.parent)


def sync_file(path: Path) -> None:
    with path.open("ab") as file:
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """Make the folder's entries durable. Windows cannot open a folder, and journals them itself."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
