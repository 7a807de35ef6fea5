"""Numbered model folders, the switch from one to the next, and the way back from a damaged one."""

import json
import logging
import shutil
import time
import uuid
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from studypath.errors import StudypathError, Unavailable
from studypath.store.database import Database
from studypath.store.durable import sync_folder
from studypath.store.model_folder import ARRAYS_FILE, INDEX_FILE, Arrays, Stamp, read_model, stamp_of, write_model

KEPT_VERSIONS = 3
"""The latest ones. So is the one that a build replaces, and any that a running experiment serves."""

_DRAFT_PREFIX = "draft-"
_ABANDONED_AFTER_SECONDS = 3600
_IN_EXPERIMENTS = """
    SELECT model FROM arms JOIN experiments ON experiments.seq = experiment WHERE stopped IS NULL AND model IS NOT NULL
"""
_PRUNE = f"""
    DELETE FROM models WHERE seq NOT IN (SELECT seq FROM models ORDER BY seq DESC LIMIT ?)
    AND seq NOT IN (SELECT coalesce(model, 0) FROM head) AND seq NOT IN ({_IN_EXPERIMENTS})
"""


@dataclass(frozen=True)
class Opened:
    wanted: int
    version: int
    """Another than the one `wanted`, if that is damaged or missing."""
    arrays: Arrays
    manifest: dict[str, Any]
    _stamps: dict[str, Stamp | None]

    def disturbed(self) -> bool:
        """Whether a file has been written to, which damages a memory map, or repaired. A deletion harms no map."""
        return any(stamp_of(path) not in (stamp, None) for path, stamp in self._stamps.items())


class StoredVersions:
    def __init__(self, database: Database, root: Path) -> None:
        self._database, self._root = database, root

    def published(self) -> dict[int, float]:
        """When each version that is kept was made, the latest first."""
        with self._database.connection() as connection:
            return dict(connection.rows("SELECT seq, published FROM models ORDER BY seq DESC"))

    def in_experiments(self) -> set[int]:
        with self._database.connection() as connection:
            return {version for (version,) in connection.rows(_IN_EXPERIMENTS)}

    def manifest(self, version: int | None) -> dict[str, Any]:
        """Empty if there is no such version, or it cannot be read."""
        try:
            return dict(json.loads((self.folder(version) / INDEX_FILE).read_bytes())["manifest"])
        except (OSError, ValueError, TypeError, KeyError):
            return {}

    def folder(self, version: int | None) -> Path:
        return self._root / str(version)

    def open(self, wanted: int, *, fall_back: bool, thorough: bool = False) -> Opened:
        """With `fall_back`, the newest sound version that is kept stands in for a damaged one, and the log says so."""
        try:
            return self._opened(wanted, wanted, thorough)
        except StudypathError as fault:
            for version in sorted(self.published().keys() - {wanted}, reverse=True) if fall_back else ():
                with suppress(StudypathError):
                    opened = self._opened(wanted, version, thorough)
                    logging.getLogger("studypath").warning("%s Version %d stands in until then.", fault, version)
                    return opened
            raise

    def _opened(self, wanted: int, version: int, thorough: bool) -> Opened:
        watched = [self.folder(version) / ARRAYS_FILE]
        if version != wanted:
            watched += [self.folder(wanted) / name for name in (ARRAYS_FILE, INDEX_FILE)]
        stamps = {str(path): stamp_of(path) for path in watched}
        return Opened(wanted, version, *open_version(self._root, version, thorough=thorough), stamps)

    def use(self, version: int) -> bool:
        """Make it current, unless it is no longer kept."""
        sql = "UPDATE head SET model = ? WHERE EXISTS (SELECT 1 FROM models WHERE seq = ?) RETURNING model"
        with self._database.transaction(write=True) as connection:
            return bool(connection.rows(sql, (version, version)))


def publish(database: Database, root: Path, arrays: Arrays, manifest: dict[str, Any], replacing: int | None) -> int:
    # The slow part happens before the write lock is taken, so that events can be recorded meanwhile.
    draft = root / f"{_DRAFT_PREFIX}{uuid.uuid4().hex}"
    try:
        draft.mkdir(parents=True)
        sync_folder(root.parent)
        write_model(draft, arrays, manifest)
        version, kept = _make_current(database, root, draft, replacing)
    except OSError as error:
        raise StudypathError(f"The model cannot be saved in {root}: {error.strerror or error}.") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    _tidy(root, version, kept)
    return version


def open_version(root: Path, version: int, *, thorough: bool = False) -> tuple[Arrays, dict[str, Any]]:
    folder = root / str(version)
    try:
        return read_model(folder, thorough=thorough)
    except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
        state = "damaged" if folder.exists() else "missing"
        raise Unavailable(f"The model in {folder} is {state}. Run `studypath build` to make a new one.") from error


def _make_current(database: Database, root: Path, draft: Path, replacing: int | None) -> tuple[int, list[int]]:
    with database.transaction(write=True) as connection:
        if replacing and (chosen := connection.value("SELECT model FROM head")) != replacing:
            raise StudypathError(f"Model {chosen} was put in use while {replacing} was being updated, so it stays.")
        # An interrupted publish can leave a numbered folder that the database never heard of.
        version = max(connection.next_number("models"), max(_versions(root), default=0) + 1)
        draft.rename(root / str(version))
        sync_folder(root)
        connection.insert("models", ("seq", "published"), [(version, time.time())])
        # Before the switch: a server may be opening the version that is current until then.
        connection.rows(_PRUNE, (KEPT_VERSIONS,))
        connection.rows("UPDATE head SET model = ?", (version,))
        kept = [seq for (seq,) in connection.rows("SELECT seq FROM models")]
    return version, kept


def _tidy(root: Path, published: int, kept: Collection[int]) -> None:
    """Remove old versions and litter. Higher numbers and recent drafts may belong to a build that is running."""
    for version in _versions(root):
        if version < published and version not in kept:
            shutil.rmtree(root / str(version), ignore_errors=True)
    for draft in root.glob(f"{_DRAFT_PREFIX}*"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                shutil.rmtree(draft)


def _versions(root: Path) -> list[int]:
    return [int(folder.name) for folder in root.iterdir() if folder.name.isdecimal()]
