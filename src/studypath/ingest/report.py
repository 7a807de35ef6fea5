"""What an ingest did, row by row."""

from dataclasses import asdict, dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

from studypath.readers.base import Skipped

MAX_REJECTIONS = 1000
"""The most rejected rows that are listed for one file. All of them are counted."""

MAX_UNMATCHED = 1000


class Change(IntEnum):
    """What an ingest did to what was stored of a lecture."""

    NONE = 0
    NEW = 1
    UPDATED = 2


class Rejection(NamedTuple):
    file: str
    line: int | None
    """None where the whole file is rejected, as a lecture is."""
    cause: str

    def __str__(self) -> str:
        return f"{self.file}: {self.cause}" if self.line is None else f"{self.file}, line {self.line}: {self.cause}"


@dataclass(kw_only=True)
class Counts:
    accepted: int = 0
    """Rows that were new, or that changed what was stored."""
    updated: int = 0
    """Those of the accepted rows that changed what was stored."""
    duplicate: int = 0
    ignored: int = 0
    """Rows that hold no data, such as a repeated header or totals. Empty rows are not counted at all."""
    rejected: int = 0

    @property
    def read(self) -> int:
        return self.accepted + self.duplicate + self.ignored + self.rejected

    def add(self, other: "Counts") -> None:
        self.accepted += other.accepted
        self.updated += other.updated
        self.duplicate += other.duplicate
        self.ignored += other.ignored
        self.rejected += other.rejected

    def to_dict(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("read", "accepted", "duplicate", "ignored", "rejected", "updated")}


@dataclass(kw_only=True)
class FileReport(Counts):
    """One file, or one sheet of a workbook."""

    file: str
    table: str
    """For a lecture's file: document, captions, video or audio. It counts as one row."""
    format: str | None = None
    """The name of a platform's format."""
    reasons: dict[str, int] = field(default_factory=dict)
    """Why rows were ignored, with how many for each reason."""
    columns: dict[str, str] = field(default_factory=dict)
    """Our name to the file's header."""
    unknown_columns: list[str] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def ignore(self, reason: str, count: int = 1) -> None:
        if count:
            self.ignored += count
            self.reasons[reason] = self.reasons.get(reason, 0) + count

    def to_dict(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "table": self.table,
            **super().to_dict(),
            "format": self.format,
            "reasons": self.reasons,
            "columns": self.columns,
            "unknown_columns": self.unknown_columns,
        }


@dataclass(frozen=True)
class Matching:
    """Of the accepted and duplicate events that name a resource, how many name one in the catalogue."""

    events: int
    matched: int
    unmatched_resources: int
    unmatched: dict[str, int]
    """The number of events for each of the commonest ids that the catalogue lacks."""

    @property
    def share(self) -> float:
        return self.matched / self.events

    def to_dict(self) -> dict[str, Any]:
        unmatched = [{"resource": id, "events": count} for id, count in self.unmatched.items()]
        return {**asdict(self), "share": self.share, "unmatched": unmatched}


@dataclass(kw_only=True)
class IngestReport(Counts):
    matching: Matching | None = None
    files: list[FileReport] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    catalogue_notes: list[str] = field(default_factory=list)
    """What is true of the stored data as a whole, rather than of one file."""

    @property
    def rejections(self) -> list[Rejection]:
        return [rejection for file in self.files for rejection in file.rejections]

    @property
    def notes(self) -> list[str]:
        """Everything that the user should know, each a sentence that stands alone."""
        return [f"{file.file}: {note}" for file in self.files for note in file.notes] + self.catalogue_notes

    def to_dict(self) -> dict[str, Any]:
        return {
            **super().to_dict(),
            "files": [file.to_dict() for file in self.files],
            "skipped": [asdict(skipped) for skipped in self.skipped],
            "rejections": [rejection._asdict() for rejection in self.rejections],
            "matching": self.matching and self.matching.to_dict(),
            "notes": self.notes,
        }
