"""The one way in which a ZIP file from outside is opened, be it an archive, a document, a workbook or a score."""

import bz2
import io
import lzma
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from functools import partial
from pathlib import Path
from typing import IO, Any

from studypath.errors import StudypathError

MAX_ENTRIES = 500_000

_ENTRY, _LEAST_ENTRY_BYTES = b"PK\x01\x02", 46


class RefusedZip(StudypathError):
    """The message is a clause, which `reading` completes with the file's name."""


def check_entries(count: int) -> None:
    if count > MAX_ENTRIES:
        raise RefusedZip(f"it has more than {MAX_ENTRIES:,} entries")


def open_zip(path: Path) -> zipfile.ZipFile:
    # zipfile holds the whole list of entries before it tells their number.
    if path.stat().st_size > MAX_ENTRIES * _LEAST_ENTRY_BYTES:
        with path.open("rb") as file:
            check_entries(sum(piece.count(_ENTRY) for piece in iter(partial(file.read, 1 << 24), b"")))
    with _as_damage():
        return zipfile.ZipFile(path)


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    """Each `read(size)` unpacks no more than it is asked for, and all together no more than the stated size."""
    if member.flag_bits & 1:
        raise RefusedZip("it has a password. Save it again without one")
    with _as_damage():
        if member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            return archive.open(member)
        if member.compress_type in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
            return io.BufferedReader(_Bounded(archive, member))
    raise RefusedZip("it is compressed by a method other than Deflate, bzip2 or LZMA. Unpack it yourself")


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, size: int | None = None) -> bytes:
    with open_member(archive, member) as stream:
        return stream.read(member.file_size if size is None else size)


class _Bounded(io.RawIOBase):
    """Of bzip2 and LZMA, zipfile unpacks all that it has read at once, which may be gigabytes."""

    def __init__(self, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
        stored = copy(member)
        stored.compress_type, stored.file_size = zipfile.ZIP_STORED, member.compress_size
        del stored.CRC
        packed = archive.open(stored)
        self._stream = bz2.BZ2File(packed) if member.compress_type == zipfile.ZIP_BZIP2 else _open_lzma(packed)
        self._member, self._left, self._checksum = member, member.file_size, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        piece = self._stream.read(min(len(buffer), self._left))
        buffer[: len(piece)] = piece
        self._left, self._checksum = self._left - len(piece), zlib.crc32(piece, self._checksum)
        if not (piece and self._left) and self._checksum != self._member.CRC:
            raise zipfile.BadZipFile(f"Bad CRC-32 for file {self._member.filename!r}")
        return len(piece)


def _open_lzma(packed: IO[bytes]) -> lzma.LZMAFile:
    bits, window = struct.unpack("<4xBI", packed.read(9))
    settings = {"id": lzma.FILTER_LZMA1, "lc": bits % 9, "lp": bits // 9 % 5, "pb": bits // 45}
    return lzma.LZMAFile(packed, format=lzma.FORMAT_RAW, filters=[settings | {"dict_size": min(window, 1 << 30)}])


@contextmanager
def _as_damage() -> Iterator[None]:
    """zipfile has no error of its own for a name that does not decode, or an offset outside the file."""
    try:
        yield
    except (ValueError, OverflowError, NotImplementedError, struct.error) as error:
        raise zipfile.BadZipFile(str(error)) from error
