"""A backup of a workspace that may be serving, recording and building meanwhile."""

import json
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from studypath.data.output import writing
from studypath.errors import StudypathError
from studypath.platform.backup.archive import Archive, Backup, write_archive
from studypath.platform.backup.drafts import draft_in
from studypath.platform.erasure import ledger
from studypath.platform.uploads.folders import FOLDER as UPLOADS
from studypath.progress import Progress, part_of
from studypath.store import Store
from studypath.store.copying import checked_counts, save_copy
from studypath.store.database import Connection
from studypath.store.durable import sync_folder
from studypath.store.model_folder import ARRAYS_FILE, INDEX_FILE
from studypath.store.sqlite import FILE_NAME

_IRREPLACEABLE = ("files", "thumbnails", UPLOADS)


def back_up(store: Store, file: Path, progress: Progress) -> Backup:
    """The file appears, or replaces an earlier backup, only once it has been read back and found whole."""
    _refuse_other_file(file)
    with writing(store.folder / ledger.FILE_NAME):
        ledger.begin_ledger(store.folder)
    with writing(file), draft_in(file.parent) as draft:
        made, notes = time.time(), list[str]()
        save_copy(store, draft, part_of(progress, 0, 0.3))
        progress("Checking the model", 0.3)
        with closing(Store(draft)) as copy:
            models = _keep_sound_models(store, copy, notes)
            with copy.database.connection() as connection:
                ledger.save_ledger(connection, draft)
                kept = {*_lectures(store.folder, connection, notes), *_files_in(store.folder)}
            model = copy.head().model
        progress("Counting rows", 0.35)
        backup = Backup(made, str(store.folder), model, checked_counts(draft), notes)
        # Models go first, before later builds can replace them.
        files = {path.relative_to(store.folder).as_posix(): path for path in [*models, *sorted(kept)]}
        files |= {name: draft / name for name in (FILE_NAME, ledger.FILE_NAME)}
        try:
            write_archive(written := draft / "archive", backup, files, part_of(progress, 0.45, 0.85))
        except FileNotFoundError as error:
            raise StudypathError(f"{error.filename} was removed while the backup was made. Try again.") from None
        with closing(Archive(written)) as archive:
            archive.unpack(None, part_of(progress, 0.85, 1))
        written.replace(file)
        sync_folder(file.parent)
    return backup


def _refuse_other_file(file: Path) -> None:
    """A slip of the hand must not replace the database or a lecture."""
    if not file.exists() or (file.is_file() and not file.stat().st_size):
        return
    if file.is_file() and not file.name.startswith(FILE_NAME):
        with suppress(StudypathError):
            Archive(file).close()
            return
    raise StudypathError(f"{file} exists and is not an earlier backup. Name a new file, such as backup.zip.")


def _keep_sound_models(store: Store, copy: Store, notes: list[str]) -> list[Path]:
    """The files of the model in use and of those in an experiment, each read whole. The copy forgets the others."""
    wanted, tested = copy.head().model, copy.versions.in_experiments()
    current, sound = None, set()
    for version in sorted(filter(None, {wanted, *tested})):
        try:
            opened = store.versions.open(version, fall_back=version == wanted, thorough=True)
        except StudypathError as error:
            notes.append(f"{error} The backup is without it.")
            continue
        if opened.version != version:
            notes.append(f"Version {version} of the model is damaged or missing. Version {opened.version} stands in.")
        current = opened.version if version == wanted else current
        sound.add(opened.version)
    published = store.versions.published() | copy.versions.published()
    with copy.database.transaction(write=True) as connection:
        connection.rows("DELETE FROM models")
        connection.insert("models", ("seq", "published"), [(one, published.get(one, time.time())) for one in sound])
        connection.rows("UPDATE head SET model = ?", (current,))
    return [store.versions.folder(version) / name for version in sorted(sound) for name in (ARRAYS_FILE, INDEX_FILE)]


def _lectures(folder: Path, connection: Connection, notes: list[str]) -> list[Path]:
    """Those that lie in the workspace."""
    paths = [Path(json.loads(path)) for (path,) in connection.rows("SELECT DISTINCT path FROM locations")]
    inside = [folder / path for path in paths if not path.is_absolute()]
    found = list(filter(_is_plain_file, inside))
    if outside := len(paths) - len(inside):
        notes.append(f"Lecture files outside the workspace are not in the backup: {outside:,}. Their text is.")
    if missing := len(inside) - len(found):
        notes.append(f"Lecture files that are missing from the workspace: {missing:,}.")
    return found


def _files_in(folder: Path) -> Iterator[Path]:
    """Without hidden ones: the draft of a lecture that an ingest is copying will be gone in a moment."""
    for name in _IRREPLACEABLE:
        yield from filter(_is_plain_file, (folder / name).rglob("[!.]*"))


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()
