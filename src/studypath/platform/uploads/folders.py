"""Each upload has a folder in the workspace. Once it is read, only the lectures that the player serves stay."""

import json
import shutil
import uuid
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import IO

from studypath.errors import StudypathError
from studypath.store import Store

FOLDER = "uploads"
_NAME_BYTES = 200
_SETTLED_SECONDS = 600
"""A younger folder may belong to a request that has yet to start its job."""


def folder_of(store: Store, upload: str) -> Path:
    return store.folder / FOLDER / upload


def receive(store: Store, files: Sequence[tuple[str | None, IO[bytes]]]) -> str:
    """Saves files under their own names, and gives the name of the upload."""
    names = [_file_name(name) for name, _ in files]
    if len({name.casefold() for name in names}) < len(names):
        raise StudypathError("Two of the files have the same name. Rename one, or upload their folders as a ZIP file.")
    folder = folder_of(store, uuid.uuid4().hex)
    try:
        folder.mkdir(parents=True)
        for name, (_, content) in zip(names, files, strict=True):
            with (folder / name).open("wb") as copy:
                shutil.copyfileobj(content, copy)
    except OSError as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise StudypathError(f"The files could not be saved: {error.strerror}.") from None
    return folder.name


def tidy(store: Store, uploads: Collection[str]) -> None:
    """Tables go in particular, since they hold learners' ids."""
    with store.database.connection() as connection:
        rows = connection.rows("SELECT path FROM locations WHERE path LIKE ?", (f'"{FOLDER}%',))
    served = {store.folder / json.loads(path) for (path,) in rows}
    for folder in (folder_of(store, upload) for upload in uploads):
        for file in set(folder.glob("*")) - served:
            file.unlink(missing_ok=True)
        with suppress(OSError):
            folder.rmdir()


def sweep(store: Store, busy: Collection[str], now: float) -> None:
    """Clears what cancelled jobs have left, and lectures that later uploads have replaced."""
    idle = (folder for folder in (store.folder / FOLDER).glob("*") if folder.name not in busy)
    if settled := [folder.name for folder in idle if now - folder.stat().st_mtime > _SETTLED_SECONDS]:
        tidy(store, settled)


def _file_name(given: str | None) -> str:
    # Windows paths understand both slashes and drive letters.
    name = PureWindowsPath(given or "").name
    if not name.strip(". "):
        raise StudypathError("Choose at least one file. Each needs a name.")
    if len(name.encode(errors="replace")) > _NAME_BYTES or any(
        char < " " or "\ud800" <= char <= "\udfff" for char in name
    ):
        raise StudypathError(f"A file's name must be plain text of at most {_NAME_BYTES} bytes. Rename it.")
    return name
