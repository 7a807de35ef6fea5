"""A workspace from a backup. It is made whole in a draft, and its database is the last part to appear."""

import json
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from studypath.data.output import writing
from studypath.errors import StudypathError
from studypath.platform.backup.archive import Archive, Backup
from studypath.platform.backup.drafts import draft_in, is_draft
from studypath.platform.erasure import ledger
from studypath.platform.erasure.repeating import repeat_erasures
from studypath.progress import Progress, part_of
from studypath.store import Store
from studypath.store.copying import checked_counts, copy_rows, is_unused
from studypath.store.database import Connection
from studypath.store.durable import sync_folder
from studypath.store.schema import metadata
from studypath.store.sqlite import FILE_NAME

_LOCK, _MOVING = ".restore.lock", ".restore.json"
_UNKNOWN_ERASURES = (
    "No later list of erasures was found, so learners who were erased after this backup was made ARE BACK. Erase them "
    f"again, or restore anew with --erasures-from and the former workspace, its {ledger.FILE_NAME} or a later backup."
)


@dataclass(frozen=True)
class Restored:
    backup: Backup
    workspace: str
    erasures_from: str | None
    """The list of erasures that was followed. None if there was none, which `warnings` then says."""
    erased_again: int
    warnings: list[str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def verify(file: Path, progress: Progress) -> Backup:
    """Checksums, pages and row counts. The database is unpacked for that, in the system's temporary folder."""
    temporary = Path(tempfile.gettempdir())
    with closing(Archive(file)) as archive, writing(temporary / FILE_NAME), draft_in(temporary) as draft:
        _unpack(archive, draft, progress, only=FILE_NAME)
        return archive.backup


def restore(file: Path, folder: Path, url: str | None, erasures_from: Path | None, progress: Progress) -> Restored:
    """Into a new or empty folder, and with a `url` an unused PostgreSQL database."""
    with closing(Archive(file)) as archive, writing(folder), _claimed(folder, url), draft_in(folder) as draft:
        source, later = _later_erasures(erasures_from, archive.backup)
        _unpack(archive, draft, part_of(progress, 0, 0.2 if url else 0.9))
        with closing(Store(draft)) as store:
            progress("Repeating later erasures", 0.2 if url else 0.9)
            erased = repeat_erasures(store, later)
            with store.database.transaction(write=True) as connection:
                ledger.save_ledger(connection, draft)
            if url:
                _load(store, folder, url, part_of(progress, 0.25, 1))
        if not url:
            _move_in(draft, folder)
    progress("Restored", 1)
    warnings = [] if source else [_UNKNOWN_ERASURES]
    return Restored(archive.backup, str(folder), str(source) if source else None, erased, warnings)


def _unpack(archive: Archive, draft: Path, progress: Progress, only: str | None = None) -> None:
    archive.unpack(draft, part_of(progress, 0, 0.7), only)
    progress("Counting rows", 0.7)
    if checked_counts(draft) != archive.backup.rows:
        raise archive.damaged("its tables do not have the rows that it lists")


def _later_erasures(given: Path | None, backup: Backup) -> tuple[Path | None, ledger.Ledger]:
    """From a workspace, a later backup or the list itself; by default from where the backup was made."""
    source = given or Path(backup.workspace, ledger.FILE_NAME)
    try:
        source = source / ledger.FILE_NAME if source.is_dir() else source
        if zipfile.is_zipfile(source):
            with closing(Archive(source)) as archive:
                return source, ledger.parse_ledger(archive.read(ledger.FILE_NAME), source)
        return source, ledger.parse_ledger(source.read_bytes(), source)
    except OSError as error:
        if given:
            raise StudypathError(f"{source} cannot be read: {error.strerror}.") from None
        return None, ledger.Ledger()


@contextmanager
def _claimed(folder: Path, url: str | None) -> Iterator[None]:
    """Refuses a folder or database that holds anything but what a killed restore has left."""
    if (folder / FILE_NAME).exists():
        raise _in_use(folder)
    is_new = not folder.exists()
    folder.mkdir(0o700, parents=True, exist_ok=True)
    try:
        turn = FileLock(folder / _LOCK).acquire(blocking=False)
    except Timeout:
        raise StudypathError(f"Another restore into {folder} is running.") from None
    try:
        with turn:
            if url:
                with closing(Store(folder, url)) as target, target.database.connection() as connection:
                    _require_unused(target, connection)
            _take_back(folder)
            if any(path.name not in (_LOCK, "lost+found") and not is_draft(path) for path in folder.iterdir()):
                raise _in_use(folder)
            yield
    finally:
        (folder / _LOCK).unlink(missing_ok=True)
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def _move_in(draft: Path, folder: Path) -> None:
    # Opening the folder meanwhile has made it a workspace.
    if (folder / FILE_NAME).exists():
        raise _in_use(folder)
    (draft / FILE_NAME).chmod(0o600)
    with _moved(draft, folder):
        (draft / FILE_NAME).rename(folder / FILE_NAME)


def _load(source: Store, folder: Path, url: str, progress: Progress) -> None:
    with (
        closing(Store(folder, url)) as target,
        source.database.transaction() as rows,
        target.database.connection() as connection,
    ):
        connection.rows(target.database.begin_writing)
        _require_unused(target, connection)
        copy_rows(rows, connection, progress)
        connection.rows(f"ANALYZE {', '.join(metadata.tables)}")
        with _moved(source.folder, folder):
            connection.rows("COMMIT")


@contextmanager
def _moved(draft: Path, folder: Path) -> Iterator[None]:
    """Moves all but the database. If the block, which adds that, does not end, the next restore takes them back."""
    entries = [path for path in draft.iterdir() if not path.name.startswith(FILE_NAME)]
    for path in filter(Path.is_dir, draft.rglob("*")):
        sync_folder(path)
    (listed := draft / _MOVING).write_text(json.dumps([path.name for path in entries]))
    listed.rename(folder / _MOVING)
    for path in entries:
        path.chmod(0o700 if path.is_dir() else 0o600)
        path.rename(folder / path.name)
    sync_folder(folder)
    yield
    (folder / _MOVING).unlink()
    sync_folder(folder)


def _take_back(folder: Path) -> None:
    if (folder / _MOVING).exists():
        moved = json.loads((folder / _MOVING).read_bytes())
        for path in (path for path in folder.iterdir() if path.name in moved):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        (folder / _MOVING).unlink()


def _require_unused(target: Store, connection: Connection) -> None:
    if not is_unused(connection):
        raise StudypathError(f"The database {target.database.name} is in use. Restore into a new, empty one.")


def _in_use(folder: Path) -> StudypathError:
    return StudypathError(
        f"{folder} is not empty, and a restore replaces nothing. Name a new folder with --workspace, or move this one "
        "away and name it with --erasures-from."
    )
