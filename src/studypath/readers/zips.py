"""The one way in which a ZIP file from outside is opened, be it an archive, a document, a workbook or a score."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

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
    # Of the other methods, zipfile unpacks a whole block at once, which may be gigabytes.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise RefusedZip("it is compressed by a method other than Deflate. Unpack it yourself, or save it again")
    with _as_damage():
        return archive.open(member)


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, size: int | None = None) -> bytes:
    with open_member(archive, member) as stream:
        return stream.read(member.file_size if size is None else size)


@contextmanager
def _as_damage() -> Iterator[None]:
    """zipfile has no error of its own for a name that does not decode, or an offset outside the file."""
    try:
        yield
    except (ValueError, OverflowError, NotImplementedError) as error:
        raise zipfile.BadZipFile(str(error)) from error
