"""Remembers what each file held, by its content, in the workspace."""

import hashlib
import json
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path

from studypath.data.segments import Content, Segment
from studypath.errors import StudypathError

LARGE_BYTES = 4_000_000
"""A smaller file is hashed on each ingest, which costs little and trusts no file times."""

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

    def _load(self, key: str) -> object:
        """An entry that a power cut has damaged is as good as absent."""
        try:
            return json.loads((self.workspace / "cache" / f"{key}.json").read_bytes())
        except (OSError, ValueError):
            return None

    def _save(self, key: str, entry: object) -> None:
        folder = self.workspace / "cache"
        draft = folder / f"draft-{uuid.uuid4().hex}"
        try:
            folder.mkdir(exist_ok=True)
            draft.write_text(json.dumps(entry, ensure_ascii=False), encoding="utf-8", errors="replace")
            draft.replace(folder / f"{key}.json")
        except OSError as error:
            raise StudypathError(f"{folder} cannot be written to: {error.strerror}.") from None
