"""From the paths that a user gives to the files in them."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from studypath.errors import StudypathError
from studypath.readers.base import InputFile, Skipped
from studypath.readers.failures import reading
from studypath.readers.scratch import ARCHIVE_SUFFIXES, Scratch

MAX_ARCHIVE_DEPTH = 3


def find_files(
    paths: Iterable[Path], scratch: Scratch, is_workspace: Callable[[Path], bool] = lambda folder: False
) -> list[InputFile | Skipped]:
    """Files in the order given; within a folder or archive by name, with numbers in numeric order."""
    seen: set[Path] = set()

    def visit(entry: InputFile, depth: int) -> Iterator[InputFile | Skipped]:
        with reading(entry.name):
            if entry.path.is_dir():
                yield from visit_folder(entry.path, entry.name, depth)
            elif not entry.path.is_file():
                if entry.named:
                    cause = "is not a regular file; save it first" if entry.path.exists() else "does not exist"
                    raise StudypathError(f"{entry.name} {cause}.")
                yield Skipped(entry.name, "not a regular file")
            elif not entry.name.lower().endswith(ARCHIVE_SUFFIXES):
                yield entry
            elif depth < MAX_ARCHIVE_DEPTH:
                yield from visit_folder(scratch.unpack(entry), entry.name, depth + 1)
            else:
                raise StudypathError(f"{entry.name} is refused: archives are nested more than {depth} deep.")

    def visit_folder(folder: Path, name: str, depth: int) -> Iterator[InputFile | Skipped]:
        # A symbolic link can lead back to a folder above it.
        if folder.resolve() in seen:
            return
        seen.add(folder.resolve())
        for path in sorted(folder.iterdir(), key=_natural_order):
            child = InputFile(path, _printable(Path(name, path.name)), named=False)
            if path.name.startswith((".", "~$")) or path.name == "__MACOSX":
                continue
            if path.is_dir() and is_workspace(path):
                yield Skipped(child.name, "a studypath workspace")
            else:
                yield from visit(child, depth)

    return [found for path in paths for found in visit(InputFile(Path(path), _printable(path)), 0)]


def _natural_order(path: Path) -> tuple[list[str | int], str]:
    parts = re.split(r"([0-9]+)", path.name.lower())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], path.name


def _printable(path: Path) -> str:
    """A name in a foreign encoding must not break the report."""
    return str(path).encode(errors="surrogateescape").decode(errors="replace")
