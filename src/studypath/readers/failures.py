"""Turns the many ways in which a file can be unreadable into one error that names it."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import fastexcel
import polars as pl

from studypath.errors import StudypathError

_DAMAGE = (
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
    fastexcel.FastExcelError,
    pl.exceptions.ComputeError,
    pl.exceptions.PanicException,
)


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StudypathError(f"{name} cannot be read: {error.strerror or error}.") from error
    except _DAMAGE as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise StudypathError(f"{name} cannot be read; it may be damaged or cut short: {cause}.") from error
