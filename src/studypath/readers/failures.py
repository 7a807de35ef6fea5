"""Turns the many ways in which a file can be unreadable into one error that names it."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import fastexcel

from studypath.errors import StudypathError
from studypath.readers.zips import RefusedZip

_DAMAGE = (
    EOFError,
    NotImplementedError,  # How zipfile refuses a version or method that it does not know.
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
    fastexcel.FastExcelError,
)


@contextmanager
def reading(name: str, *damage: type[BaseException]) -> Iterator[None]:
    """`damage` adds errors that elsewhere would mean a fault of ours."""
    damage = (*_DAMAGE, *damage)
    try:
        yield
    except RefusedZip as refusal:
        raise StudypathError(f"{name} is refused: {refusal}.") from None
    except OSError as error:
        raise StudypathError(f"{name} cannot be read: {error.strerror or error}.") from error
    except damage as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise StudypathError(f"{name} cannot be read; it may be damaged or cut short: {cause}.") from error
