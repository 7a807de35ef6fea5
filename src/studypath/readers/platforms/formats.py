"""The platform formats. The first that recognises an input takes it, and exports are stored in this order."""

from collections.abc import Collection
from pathlib import Path

from studypath.readers.base import InputFile
from studypath.readers.platforms import oneroster
from studypath.readers.platforms.activity import caliper, edx, moodle_files, xapi
from studypath.readers.platforms.base import BundleFormat, FileFormat, Head
from studypath.readers.platforms.canvas import reader as canvas
from studypath.readers.platforms.case import CASE
from studypath.readers.platforms.mooccube import reader as mooccube

BUNDLES: list[BundleFormat] = [
    oneroster.BUNDLE,
    mooccube.BUNDLE,
    canvas.REST,
]  # fmt: skip

FILES: list[FileFormat] = [
    CASE,
    oneroster.FILE,
    *canvas.FORMATS,
    mooccube.FILE,
    edx.FORMAT,
    caliper.FORMAT,
    xapi.FORMAT,
    moodle_files.FORMAT,
]  # fmt: skip


def bundle_in(folder: Path) -> tuple[BundleFormat, Collection[Path]] | None:
    """The format of the export that lies directly in the folder, and the entries that belong to it."""
    return next(((format, claimed) for format in BUNDLES if (claimed := format.claims(folder))), None)


def format_of(file: InputFile) -> FileFormat | None:
    head = Head(file)
    return next((format for format in FILES if format.recognises(head)), None)
