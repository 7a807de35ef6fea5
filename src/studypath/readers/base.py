"""What passes between finding files, reading them and storing their rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from studypath.errors import StudypathError

if TYPE_CHECKING:
    import polars as pl

LINE = "line"
"""The column with each row's line in a text file, row in a sheet or number in a Parquet file, from 1."""

PROBLEM = "problem"
"""The column with the reason why a row is rejected; null for a sound row."""

ID_COLUMNS = ("id", "learner", "resource", "source", "target", "group", "alias")
MAX_ID_BYTES = 512
"""PostgreSQL must fit several ids into one entry of an index."""


class NotATable(StudypathError):
    """The input is nothing that a reader knows. Whoever came across it by chance may skip it."""


class IncompleteTable(NotATable):
    """The input is plainly meant as a table, but lacks a required column."""


@dataclass(frozen=True)
class InputFile:
    path: Path
    name: str
    """What the user knows the file as. For a member of an archive it differs from `path`."""
    named: bool = True
    """Whether the user asked for this very file, rather than for a folder or archive that holds it."""
    place: tuple[str, ...] = ()
    """The names from the folder, archive or file that the user gave down to this file, however that was typed."""


@dataclass(frozen=True)
class Batch:
    """Consecutive rows of one plain table."""

    table: str
    rows: "pl.DataFrame"
    """Columns typed as in `SCHEMAS`, with `LINE` and `PROBLEM`. Resources and concepts have only those of the file."""
    ignored: int = 0
    """Further rows that hold no data, such as a repeated header."""
    done: float = 1.0
    """The share of the file that has been read."""
    reasons: Mapping[str, int] = field(default_factory=dict)
    """Yet more rows that are ignored, by the reason why."""
    derived: bool = False
    """Whether the rows only follow from others, as a log's aliases do. They are stored but not counted.

    Derived resources merely describe those that the catalogue lacks.
    """


@dataclass
class Remarks:
    """What a reader has to say besides the rows. Complete once the last batch has been read."""

    columns: dict[str, str] = field(default_factory=dict)
    """Our name to the file's header."""
    unknown_columns: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


@dataclass(frozen=True)
class Reading:
    """One table of a file, as any reader yields it."""

    name: str
    table: str
    batches: Iterator[Batch]
    remarks: Remarks


@dataclass(frozen=True)
class Skipped:
    name: str
    reason: str
