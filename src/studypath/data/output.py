"""Files that users ask for."""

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


def without_formulas(table: "pl.DataFrame") -> "pl.DataFrame":
    import polars as pl

    return table.with_columns(pl.col(pl.String).str.replace(_FORMULA, "'${1}"))


def write_csv(table: "pl.DataFrame", path: Path) -> None:
    with writing(path):
        without_formulas(table).write_csv(path, compression="gzip" if path.suffix == ".gz" else "uncompressed")
