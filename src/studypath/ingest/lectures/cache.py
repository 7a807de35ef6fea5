"""Remembers what each file held, by its content, in the workspace."""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from studypath.data.output import replacing
from studypath.data.segments import Content, Segment

LARGE_BYTES = 4_000_000
"""A smaller file is hashed on each ingest, which costs little and trusts no file times."""

KEPT_BYTES, KEPT_DAYS = 200_000_000, 30
"""An entry goes once it has not been used for this long, and those used since take this much room."""
_DAY, _BLOCK = 86_400, 4096

Outcome = Content | str
"""What a file holds, or why it cannot be read."""


def key_of(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Cache:
    workspace: Path

    @property
    def thumbnails(self) -> Path:
        return self.workspace / "thumbnails"

    @property
    def _folder(self) -> Path:
        return self.workspace / "cache"

    def digest(self, path: Path) -> str:
        status = path.stat()
        # The change time moves with every write, even one that puts the modification time back.
        stamp = key_of(status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if isinstance(known := self._load(stamp), str):
            return known
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        if status.st_size >= LARGE_BYTES:
            self._save(stamp, digest)
        return digest

    def get(self, key: str) -> Outcome | None:
        entry = self._load(key)
        if not isinstance(entry, dict):
            return entry if isinstance(entry, str) else None
        content = Content(list(map(Segment._make, entry.pop("segments"))), **entry)
        pictures = {segment.thumbnail for segment in content.segments}
        return content if all((self.thumbnails / name).exists() for name in pictures if name) else None

    def put(self, key: str, outcome: Outcome) -> None:
        self._save(key, outcome if isinstance(outcome, str) else asdict(outcome))

    def prune(self) -> None:
        """At most once a day. It is only housekeeping, so it never fails an ingest."""
        now, mark = time.time(), self._folder / "pruned"
        with suppress(OSError):
            if mark.exists() and now - mark.stat().st_mtime < _DAY:
                return
            mark.touch()
            room = KEPT_BYTES
            for used, size, path in sorted(self._files(), reverse=True):
                room -= max(size, _BLOCK)
                abandoned = path.suffix != ".json" and now - used > _DAY
                if abandoned or (room < 0 and now - used > KEPT_DAYS * _DAY):
                    path.unlink(missing_ok=True)

    def _files(self) -> Iterator[tuple[float, int, Path]]:
        for path in (*self._folder.glob("*.json"), *self._folder.glob("*draft-*")):
            with suppress(FileNotFoundError):
                status = path.stat()
                yield status.st_mtime, status.st_size, path

    def _load(self, key: str) -> object:
        """An entry that a power cut has damaged is as good as absent. Its time says when it was last used."""
        path = self._folder / f"{key}.json"
        with suppress(OSError):
            os.utime(path)
        try:
            return json.loads(path.read_bytes())
        except (OSError, ValueError):
            return None

    def _save(self, key: str, entry: object) -> None:
        with replacing(self._folder / f"{key}.json") as draft:
            draft.write_text(json.dumps(entry, ensure_ascii=False), encoding="utf-8", errors="replace")
