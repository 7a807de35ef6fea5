"""The file itself: a ZIP archive of a workspace's files, with a list of their checksums and the tables' row counts."""

import hashlib
import json
import os
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

import msgspec

from studypath.errors import StudypathError
from studypath.progress import Progress, part_of
from studypath.store.sqlite import FILE_NAME

FORMAT = 1
CONTENTS = "backup.json"

_BLOCK_BYTES = 2**20


@dataclass(frozen=True)
class Backup:
    made: float
    """The moment that it holds, in seconds since 1970."""
    workspace: str
    """The folder that it was made from."""
    model: int | None
    rows: dict[str, int]
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class _Member:
    size: int
    sha256: str


@dataclass(frozen=True)
class _Contents:
    backup: Backup
    members: dict[str, _Member]


def write_archive(path: Path, backup: Backup, files: Mapping[str, Path], progress: Progress) -> None:
    """`files` are by their names in a workspace. It returns once the archive is on disk."""
    members = {}
    path.touch(0o600, exist_ok=False)
    with path.open("wb") as file:
        with zipfile.ZipFile(file, "w", compresslevel=1) as archive:
            for name, report in _in_turn({name: source.stat().st_size for name, source in files.items()}, progress):
                # Lectures and models hardly shrink.
                archive.compression = zipfile.ZIP_DEFLATED if name == FILE_NAME else zipfile.ZIP_STORED
                with files[name].open("rb") as source, archive.open(_entry(name), "w", force_zip64=True) as target:
                    members[name] = _copy(_blocks(source), target, "Writing the backup", report)
            archive.writestr(CONTENTS, json.dumps({"format": FORMAT, **asdict(_Contents(backup, members))}, indent=1))
        file.flush()
        os.fsync(file.fileno())


class Archive:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._zip = zipfile.ZipFile(path)
        except OSError as error:
            raise StudypathError(f"{path} cannot be read: {error.strerror}.") from None
        except Exception:
            raise self.damaged("it is cut short, or is no ZIP file") from None
        with self._reading(CONTENTS):
            stored = json.loads(self._zip.read(CONTENTS))
            contents = msgspec.convert(stored, _Contents) if stored["format"] <= FORMAT else None
        if contents is None:
            raise StudypathError(f"{path} was made by a newer release. Run: pip install --upgrade studypath")
        self.backup, self._members = contents.backup, contents.members
        if FILE_NAME not in self._members or not all(map(_stays_inside, self._members)):
            raise self.damaged("its list of files is not that of a workspace")

    def close(self) -> None:
        self._zip.close()

    def damaged(self, cause: str) -> StudypathError:
        return StudypathError(f"{self._path} is damaged or is not a backup of a workspace: {cause}.")

    def read(self, name: str) -> bytes:
        with self._reading(name):
            return self._zip.read(name)

    def unpack(self, folder: Path | None, progress: Progress, only: str | None = None) -> None:
        """Every checksum is verified, whether its file is written to `folder` or not."""
        stage = "Unpacking" if folder and not only else "Verifying checksums"
        for name, report in _in_turn({name: member.size for name, member in self._members.items()}, progress):
            with _created(folder / name) if folder and only in (None, name) else nullcontext() as target:
                if _copy(self._blocks(name), target, stage, report) != self._members[name]:
                    raise self.damaged(f"{_entry(name)} has the wrong checksum")

    def _blocks(self, name: str) -> Iterator[bytes]:
        with self._reading(name), self._zip.open(_entry(name)) as source:
            yield from _blocks(source)

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception:
            # Damage can make `zipfile` and its decompressors raise nearly anything.
            raise self.damaged(f"{_entry(name)} is missing or not as it was written") from None


@contextmanager
def _created(path: Path) -> Iterator[IO[bytes]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def _in_turn(sizes: Mapping[str, int], progress: Progress) -> Iterator[tuple[str, Progress]]:
    """Each name, with a callback that takes the bytes done of that file."""
    done, total = 0, sum(sizes.values()) or 1
    for name, size in sizes.items():
        yield name, part_of(progress, done / total, (done + 1) / total)
        done += size


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, _BLOCK_BYTES), b"")


def _copy(blocks: Iterable[bytes], target: IO[bytes] | None, stage: str, progress: Progress) -> _Member:
    digest, size = hashlib.sha256(), 0
    for block in blocks:
        digest.update(block)
        if target:
            target.write(block)
        progress(stage, size := size + len(block))
    return _Member(size, digest.hexdigest())


def _entry(name: str) -> str:
    """A file's name may hold bytes that are not text, which ZIP cannot."""
    return name.encode(errors="backslashreplace").decode()


def _stays_inside(name: str) -> bool:
    path = Path(name)
    return bool(path.parts) and not path.anchor and ".." not in path.parts
