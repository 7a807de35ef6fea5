"""From the paths that a user gives to the files in them."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from studypath.errors import StudypathError
from studypath.readers.base import InputFile, Skipped
from studypath.readers.failures import reading
from studypath.readers.scratch import ARCHIVE_SUFFIXES, Scratch

MAX_ARCHIVE_DEPTH = 3


def find_files(
    paths: Iterable[Path],
    scratch: Scratch,
    is_workspace: Callable[[Path], bool] = lambda folder: False,
    failures: dict[InputFile, StudypathError] | None = None,
) -> list[InputFile | Skipped]:
    """Files in the order given; within a folder or archive by name, with numbers in numeric order.

    With `failures`, an inner folder or archive that cannot be opened goes there, and the caller decides.
    """
    seen: set[Path] = set()

    def visit(entry: InputFile, depth: int) -> Iterator[InputFile | Skipped]:
        with reading(entry.name):
            if entry.path.is_dir():
                yield from visit_folder(entry.path, entry, depth)
            elif not entry.path.is_file():
                if entry.named:
                    cause = "is not a regular file; save it first" if entry.path.exists() else "does not exist"
                    raise StudypathError(f"{entry.name} {cause}.")
                yield Skipped(entry.name, "not a regular file")
            elif not entry.name.lower().endswith(ARCHIVE_SUFFIXES):
                yield entry
            elif depth < MAX_ARCHIVE_DEPTH:
                yield from visit_folder(scratch.unpack(entry), entry, depth + 1)
            else:
                raise StudypathError(f"{entry.name} is refused: archives are nested more than {depth} deep.")

    def visit_folder(folder: Path, entry: InputFile, depth: int) -> Iterator[InputFile | Skipped]:
        # A symbolic link can lead back to a folder above it.
        if folder.resolve() in seen:
            return
        seen.add(folder.resolve())
        for path in sorted(folder.iterdir(), key=lambda path: natural_order(path.name)):
            child = InputFile(path, printable(Path(entry.name, path.name)), False, (*entry.place, printable(path.name)))
            if path.name.startswith((".", "~$")) or path.name == "__MACOSX":
                continue
            if path.is_dir() and is_workspace(path):
                yield Skipped(child.name, "a studypath workspace")
                continue
            try:
                yield from visit(child, depth)
            except StudypathError as error:
                if failures is None:
                    raise
                failures[child] = error

    given = (InputFile(Path(path), printable(path), place=(printable(_own_name(path)),)) for path in paths)
    return [found for entry in given for found in visit(entry, 0)]


def _own_name(path: Path) -> str:
    """A folder has one name, whether it is typed as `.` or reached through a link."""
    return Path(os.path.realpath(path) if os.path.isdir(path) else path).name  # noqa: PTH112


def natural_order(name: str) -> tuple[list[str | int], str]:
    parts = re.split(r"([0-9]+)", name.lower())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], name


def printable(path: Path | str) -> str:
    """A name in a foreign encoding must not break the report."""
    return str(path).encode(errors="surrogateescape").decode(errors="replace")
