"""From the paths that a user gives to the files and exports in them."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from studypath.errors import StudypathError
from studypath.readers.base import InputFile, Skipped
from studypath.readers.failures import reading
from studypath.readers.scratch import ARCHIVE_SUFFIXES, Scratch, check_folder_depth, is_archive

MAX_ARCHIVE_DEPTH = 3


def find_files(
    paths: Iterable[Path],
    scratch: Scratch,
    is_workspace: Callable[[Path], bool] = lambda folder: False,
    failures: dict[InputFile, StudypathError] | None = None,
    claim: Callable[[InputFile], Collection[Path]] = lambda folder: (),
) -> list[InputFile | Skipped]:
    """Files in the order given; within a folder or archive by name, with numbers in numeric order.

    With `failures`, an inner folder or archive that cannot be opened goes there, and the caller decides. `claim` is
    shown each folder, and returns the entries that it takes for itself.
    """
    finder = _Finder(scratch, is_workspace, failures, claim)
    given = (InputFile(Path(path), printable(path), place=(printable(_own_name(path)),)) for path in paths)
    return [found for entry in given for found in finder.visit(entry, 0)]


@dataclass
class _Finder:
    scratch: Scratch
    is_workspace: Callable[[Path], bool]
    failures: dict[InputFile, StudypathError] | None
    claim: Callable[[InputFile], Collection[Path]]
    claims: int = 0
    seen: set[Path] = field(default_factory=set)

    def visit(self, entry: InputFile, depth: int) -> Iterator[InputFile | Skipped]:
        with reading(entry.name):
            if entry.path.is_dir():
                yield from self._folder(entry, depth)
            elif not entry.path.is_file():
                if entry.named:
                    cause = "is not a regular file; save it first" if entry.path.exists() else "does not exist"
                    raise StudypathError(f"{entry.name} {cause}.")
                yield Skipped(entry.name, "not a regular file")
            elif entry.name.lower().endswith(ARCHIVE_SUFFIXES):
                yield from self._archive(entry, depth)
            elif is_archive(entry.path):
                # Many programs' own files are archives. Unless asked for, one is opened only for the export in it.
                before = self.claims
                inside = list(self._archive(entry, depth))
                yield from inside if entry.named or self.claims > before else [entry]
            else:
                yield entry

    def _archive(self, entry: InputFile, depth: int) -> Iterator[InputFile | Skipped]:
        if depth >= MAX_ARCHIVE_DEPTH:
            raise StudypathError(f"{entry.name} is refused: archives are nested more than {depth} deep.")
        return self._folder(replace(entry, path=self.scratch.unpack(entry)), depth + 1)

    def _folder(self, folder: InputFile, depth: int) -> Iterator[InputFile | Skipped]:
        check_folder_depth(folder.name, len(folder.place) - 1)
        # A symbolic link can lead back to a folder above it.
        if folder.path.resolve() in self.seen:
            return
        self.seen.add(folder.path.resolve())
        claimed = set(self.claim(folder))
        self.claims += bool(claimed)
        for path in sorted(set(folder.path.iterdir()) - claimed, key=lambda path: natural_order(path.name)):
            name, place = printable(Path(folder.name, path.name)), (*folder.place, printable(path.name))
            child = InputFile(path, name, False, place)
            if path.name.startswith((".", "~$")) or path.name == "__MACOSX":
                continue
            if path.is_dir() and self.is_workspace(path):
                yield Skipped(child.name, "a studypath workspace")
                continue
            try:
                yield from self.visit(child, depth)
            except StudypathError as error:
                if self.failures is None:
                    raise
                self.failures[child] = error


def _own_name(path: Path) -> str:
    """A folder has one name, whether it is typed as `.` or reached through a link."""
    return Path(os.path.realpath(path) if os.path.isdir(path) else path).name  # noqa: PTH112


def natural_order(name: str) -> tuple[list[str | int], str]:
    parts = re.split(r"([0-9]+)", name.lower())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], name


def printable(path: Path | str) -> str:
    """A name in a foreign encoding must not break the report."""
    return str(path).encode(errors="surrogateescape").decode(errors="replace")
