"""Files that users ask for."""

import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from studypath.errors import StudypathError

if TYPE_CHECKING:
    import polars as pl

_FORMULA = r"(?s)^(\s*=|\s*[-+@].*[(|!])"
"""What a spreadsheet would run. An id that merely starts with a dash, as YouTube's may, is left exact."""


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Makes the file's folder, and says why if the file cannot be written."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise StudypathError(f"{path} cannot be written: {error.strerror or error}.") from None


def check_writable(*paths: Path | None) -> None:
    """Refuses a mistyped path before the long work whose result it is for."""
    for path in filter(None, paths):
        with writing(path):
            if not path.exists():
                tempfile.TemporaryFile(dir=path.parent).close()
            elif path.is_file() or path.is_dir():
                path.open("ab").close()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Where to write, so that a failure or Ctrl-C leaves the former file whole. Links and pipes are written to."""
    with writing(path):
        if path.is_symlink() or (path.exists() and not (path.is_file() and os.access(path.parent, os.W_OK))):
            yield path
            return
        draft = path.with_name(f".draft-{uuid.uuid4().hex}")
        try:
            draft.touch()
            if path.exists():
                draft.chmod(path.stat().st_mode)
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def without_formulas(table: "pl.DataFrame") -> "pl.DataFrame":
    import polars as pl

    return table.with_columns(pl.col(pl.String).str.replace(_FORMULA, "'${1}"))


def write_csv(table: "pl.DataFrame", path: Path) -> None:
    with replacing(path) as draft:
        without_formulas(table).write_csv(draft, compression="gzip" if path.suffix == ".gz" else "uncompressed")
