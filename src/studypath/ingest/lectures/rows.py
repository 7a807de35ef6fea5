"""Gives the rows of resources tables the content of the files that they name."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from studypath.data.segments import SPEECH, Content, Segment
from studypath.ingest.lectures.grouping import Lecture
from studypath.ingest.lectures.reading import Result
from studypath.ingest.report import Change
from studypath.readers.base import PROBLEM, InputFile, Reading
from studypath.store import Writer


def named_files(table: InputFile, reading: Reading, roots: Sequence[Path]) -> Iterator[tuple[str, Path]]:
    """Each row's id and the real path of its file, if that is within one of `roots`."""
    for batch in reading.batches:
        if "file" not in batch.rows:
            return
        for id, file in batch.rows.filter(batch.rows[PROBLEM].is_null()).select("id", "file").drop_nulls().iter_rows():
            path = real(table.path.parent / PureWindowsPath(file).as_posix())
            if any(path.is_relative_to(root) for root in roots):
                yield id, path


def real(path: Path) -> Path:
    """Unlike `Path.resolve`, this takes a loop of links calmly."""
    return Path(os.path.realpath(path))


def forget_former_files(writer: Writer, files: Mapping[str, str | None]) -> None:
    """A row that now names another file, or none, must not keep the old one's content."""
    for id, resource in writer.resources(list(files)).items():
        if resource.file and resource.file != files[id]:
            writer.replace_content(id, Content([]))


def store_rows(writer: Writer, rows: Mapping[str, Lecture], results: Mapping[Lecture, Result]) -> dict[Lecture, Change]:
    """Call it once the tables are stored. Returns what became of each lecture that could be read."""
    changes: dict[Lecture, Change] = {}
    for id, resource in writer.resources(list(rows)).items():
        if content := results[rows[id]].content:
            change = Change.UPDATED if writer.has_content(id) else Change.NEW
            clipped = replace(content, segments=clip(content.segments, resource.start, resource.end))
            differs = writer.replace_content(id, clipped)
            changes[rows[id]] = max(changes.get(rows[id], Change.NONE), change if differs else Change.NONE)
    return changes


def clip(segments: Sequence[Segment], start: float | None, end: float | None) -> list[Segment]:
    """A sentence goes to the clip that has its middle, a slide to every clip that shows it. Times stay the file's."""
    low, high = start or 0.0, float("inf") if end is None else end
    kept = []
    for segment in segments:
        if segment.start is None:
            kept.append(segment)
            continue
        first, last = segment.start, segment.end or segment.start
        whole = segment.modality == SPEECH or first == last
        if low <= (first + last) / 2 < high if whole else first < high and last > low:
            kept.append(segment._replace(start=max(first, low), end=segment.end and min(segment.end, high)))
    return kept
