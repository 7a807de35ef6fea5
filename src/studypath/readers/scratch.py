"""The temporary folder into which archives are unpacked, within a size limit."""

import shutil
import stat
import tarfile
import tempfile
import zipfile
import zlib
from contextlib import ExitStack
from hashlib import sha256
from pathlib import Path, PureWindowsPath
from typing import IO, Self

from studypath.errors import StudypathError
from studypath.readers.base import InputFile
from studypath.readers.text import open_bytes
from studypath.readers.zips import RefusedZip, check_entries, open_member, open_zip

ARCHIVE_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
MAX_FOLDER_DEPTH = 100

_NAME_ENTRY_BYTES = 100_000
_DOCUMENT_PARTS = frozenset({"[Content_Types].xml", "mimetype", "META-INF/container.xml"})
_DOCUMENT_SUFFIXES = (".docx", ".pptx", ".ppsx", ".xlsx", ".xlsm", ".ods", ".mxl")
_EXPORT_SUFFIXES = (".mbz", ".imscc")
_EXPORTED = (".xml", ".csv", ".tsv", ".json", ".jsonl", ".log", ".gz", *ARCHIVE_SUFFIXES, *_EXPORT_SUFFIXES)


def without_archive_suffix(name: str) -> str:
    return next((name[: -len(suffix)] for suffix in ARCHIVE_SUFFIXES if name.lower().endswith(suffix)), name)


def is_archive(path: Path) -> bool:
    """By its content. A document or other program's file that is a ZIP file inside is none."""
    try:
        if path.suffix.lower() in _DOCUMENT_SUFFIXES:
            return False
        with open_bytes(path) as (content, raw):
            start = content.read(262)
        if content is not raw or not start.startswith(b"PK\x03\x04"):
            return start[257:] == b"ustar"
        with open_zip(path) as members:
            names = members.namelist()
        return _DOCUMENT_PARTS.isdisjoint(names) and any(name.lower().endswith(_EXPORTED) for name in names)
    except (zipfile.BadZipFile, RefusedZip):
        return path.suffix.lower() in _EXPORT_SUFFIXES
    except (OSError, EOFError, zlib.error):
        return False


def check_folder_depth(name: str, depth: int) -> None:
    if depth > MAX_FOLDER_DEPTH:
        raise StudypathError(f"{name[:200]} is refused: folders are nested more than {MAX_FOLDER_DEPTH} deep.")


class _TarEntry(tarfile.TarInfo):
    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> Self:
        """A long name comes as an entry of its own, which tarfile reads into memory whatever its size."""
        entry = super().frombuf(buf, encoding, errors)
        if entry.size < 0 or (entry.type in b"LKxgX" and entry.size > _NAME_ENTRY_BYTES):
            raise tarfile.TarError("an entry's header states an impossible size")
        return entry


class Scratch(ExitStack):
    """Everything unpacked is removed on leaving the `with` block."""

    def __init__(self, limit_gb: float) -> None:
        super().__init__()
        self._limit_gb = limit_gb
        self._bytes = 0
        self._entries = 0
        self._renamed: Path | None = None
        self.folders: list[Path] = []

    def reserve(self, name: str, size: int) -> None:
        self._bytes += size
        if self._bytes > self._limit_gb * 1e9:
            raise StudypathError(
                f"{name} unpacks to more than the limit of {self._limit_gb:g} GB. "
                "If you trust it, unpack it yourself and ingest the folder."
            )

    def unpack(self, archive: InputFile) -> Path:
        """A new folder with the archive's regular files. Links and devices are never created."""
        folder = self._new_folder()
        with open_bytes(archive.path) as (content, _):
            zipped = content.read(2) == b"PK"
        if zipped:
            self._unzip(archive, folder)
        else:
            with tarfile.open(archive.path, tarinfo=_TarEntry) as members:
                for member in members:
                    target = self._target(archive, folder, member.name, member.size)
                    if member.isfile() and (source := members.extractfile(member)):
                        _write(source, target)
        return folder

    def gunzipped(self, file: InputFile) -> Path:
        """The file itself, or an unzipped copy, for formats that cannot be read front to back."""
        with open_bytes(file.path) as (content, raw):
            if content is raw:
                return file.path
            copy = self._new_folder() / "content"
            with copy.open("wb") as target:
                while piece := content.read(1 << 20):
                    self.reserve(file.name, len(piece))
                    target.write(piece)
        return copy

    def with_suffix(self, path: Path, suffix: str) -> Path:
        """The file under a name with this suffix, by which the readers of lectures know its format."""
        if path.suffix.lower() == suffix.lower():
            return path
        self._renamed = self._renamed or self._new_folder()
        twin = self._renamed / f"{sha256(bytes(path)).hexdigest()}{suffix}"
        if not twin.exists():
            try:
                twin.hardlink_to(path)
            except OSError:
                shutil.copyfile(path, twin)
        return twin

    def _unzip(self, archive: InputFile, folder: Path) -> None:
        with open_zip(archive.path) as members:
            # zipfile reads no more than an entry's stated size, so the limit holds before anything is written.
            targets = [self._target(archive, folder, entry.filename, entry.file_size) for entry in members.infolist()]
            for entry, target in zip(members.infolist(), targets, strict=True):
                if not (entry.filename.endswith(("/", "\\")) or stat.S_ISLNK(entry.external_attr >> 16)):
                    _write(open_member(members, entry), target)

    def _target(self, archive: InputFile, folder: Path, member: str, size: int) -> Path:
        # Windows paths understand both slashes and drive letters, so they catch every way out.
        path = PureWindowsPath(member)
        target = folder.joinpath(*path.parts)
        if path.anchor or "\0" in member or ".." in path.parts or not target.is_relative_to(folder):
            raise StudypathError(f"{archive.name} is refused: its entry {member!r} points outside the archive.")
        check_folder_depth(archive.name, len(path.parts) - 1)
        self._entries += 1
        check_entries(self._entries)
        self.reserve(archive.name, size)
        return target

    def _new_folder(self) -> Path:
        self.folders.append(Path(self.enter_context(tempfile.TemporaryDirectory(prefix="studypath-"))))
        return self.folders[-1]


def _write(source: IO[bytes], target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with source, target.open("wb") as copy:
        shutil.copyfileobj(source, copy)
