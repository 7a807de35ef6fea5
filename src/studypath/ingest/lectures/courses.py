"""Writes the courses, modules and lectures of folders, keeping what teachers have changed."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import asdict
from typing import Any

import polars as pl

from studypath.data.records import UNLISTED_KIND, Resource
from studypath.data.segments import Content
from studypath.data.tables import SCHEMAS
from studypath.ingest.cycles import AcyclicLinks
from studypath.ingest.lectures.grouping import DOCUMENT, Lecture
from studypath.ingest.lectures.identity import identify
from studypath.ingest.lectures.names import order_of, title_of
from studypath.ingest.lectures.outline import COURSE, MODULE, Branch, Node, outline
from studypath.ingest.lectures.reading import Result
from studypath.ingest.report import Change
from studypath.ingest.unlisted import count_and_examples
from studypath.store import Writer

_COLUMNS = ("kind", "title", "file", "duration", "position")
_WORDS_A_SECOND = 200 / 60
_CHARACTERS_A_WORD = 6
"""With its space. Counting bytes makes two Chinese characters a word too."""


def store_courses(writer: Writer, results: Mapping[Lecture, Result]) -> tuple[dict[Lecture, Change], list[str]]:
    """What became of each lecture that could be read, and notes on the courses."""
    origins = {id: Node(**origin) for id, origin in writer.origins().items()}
    branches = outline({lecture: result.digest for lecture, result in results.items()}, origins.values())
    for branch in branches:
        if branch.lecture:
            _describe(branch.node, results[branch.lecture])
    gone = identify(branches, origins)
    # An unreadable file holds on to its id, so that it is not taken for removed. Nothing else of it is stored.
    readable = [
        (branch, lecture, content)
        for branch in branches
        if (lecture := branch.lecture) and (content := results[lecture].content)
    ]
    needed = _with_wholes([branch for branch, _, _ in readable])
    current = {branch.node.id: branch.node for branch in branches if branch.node.id in needed}
    courses = {node.course for node in current.values()}
    nodes = {id: copy(origin) for id, origin in origins.items() if origin.course in courses} | current

    before = writer.resources(list(nodes))
    _write_resources(writer, nodes, origins, before)
    _write_links(writer, list(current.values()), origins)
    writer.set_origins({id: asdict(node) for id, node in nodes.items()})

    # Of two copies of one file in one ingest, the later wins.
    changes = {lecture: Change.NONE for _, lecture, _ in readable}
    for branch, lecture, content in {entry[0].node.id: entry for entry in readable}.values():
        node, origin = branch.node, origins.get(branch.node.id)
        differs = writer.replace_content(node.id, content)
        same = origin and not differs and (origin.file, origin.digest) == (node.file, node.digest)
        changes[lecture] = Change.NONE if same else Change.UPDATED if origin else Change.NEW
    offered = [node.id for node in gone if node.id in before and before[node.id].visible]
    return changes, _notes(list(current.values()), origins, offered)


def duration_of(kind: str, content: Content) -> float | None:
    """Seconds of playing, or of reading for a document."""
    if content.duration or kind != DOCUMENT:
        return content.duration or max((segment.end or 0 for segment in content.segments), default=0) or None
    words = sum(len(segment.text.encode()) for segment in content.segments) / _CHARACTERS_A_WORD
    return float(max(round(words / _WORDS_A_SECOND), 1))


def _describe(node: Node, result: Result) -> None:
    node.digest = result.digest
    if result.content:
        node.heading, node.duration = result.content.title, duration_of(node.kind, result.content)


def _with_wholes(branches: Sequence[Branch]) -> set[str]:
    ids = set()
    branch: Branch | None
    for branch in branches:
        while branch:
            ids.add(branch.node.id)
            branch = branch.whole
    return ids


def _write_resources(
    writer: Writer, nodes: Mapping[str, Node], origins: Mapping[str, Node], stored: Mapping[str, Resource]
) -> None:
    """Positions count the stored parts too, so a course may arrive a week at a time."""
    parts: dict[str | None, list[Node]] = defaultdict(list)
    for node in sorted(nodes.values(), key=lambda node: (order_of(node.stem), node.file)):
        parts[node.whole].append(node)
    # A heading that lectures of several names share is the course's, and tells them apart no better than none.
    headings = Counter(key[:2] for key in {(node.course, node.heading, node.stem) for node in nodes.values()})
    rows: list[dict[str, Any]] = []

    def visit(node: Node, position: float | None) -> float:
        row: dict[str, Any] = {"id": node.id}
        rows.append(row)
        duration = sum(visit(part, float(number)) for number, part in enumerate(parts[node.id], 1)) or node.duration
        title = (headings[node.course, node.heading] == 1 and node.heading) or title_of(node.stem)
        file = None if node.kind in (COURSE, MODULE) else node.file
        last = origins[node.id].given if node.id in origins else {"kind": UNLISTED_KIND}
        node.given = dict(zip(_COLUMNS, (node.kind, title, file, duration, position), strict=True))
        now = stored.get(node.id, Resource(node.id))._asdict()
        edited = {column: now[column] for column in _COLUMNS if now[column] != last.get(column)}
        row |= node.given | edited
        return duration or 0

    for node in parts[None]:
        visit(node, None)
    writer.add("resources", pl.DataFrame(rows, {name: SCHEMAS["resources"][name] for name in ("id", *_COLUMNS)}))


def _write_links(writer: Writer, nodes: Sequence[Node], origins: Mapping[str, Node]) -> None:
    moved = [node for node in nodes if node.whole != (origins[node.id].whole if node.id in origins else None)]
    for node in moved:
        if node.id in origins and (former := origins[node.id].whole):
            writer.remove_link(node.id, "part_of", former)
    acyclic = AcyclicLinks(writer.links("part_of") if moved else [])
    links = [(node.id, "part_of", node.whole) for node in moved if node.whole and not acyclic.add(node.id, node.whole)]
    writer.add("links", pl.DataFrame(links, dict.fromkeys(("source", "relation", "target"), pl.String), orient="row"))


def _notes(nodes: Sequence[Node], origins: Mapping[str, Node], gone: Sequence[str]) -> list[str]:
    courses = [node.id for node in nodes if node.kind == COURSE and node.id not in origins]
    renamed = [node.id for node in nodes if node.id in origins and origins[node.id].file != node.file]
    notes = [
        ("New courses, made from folders: {}.", courses),
        ("Resources that keep their ids though their files were renamed or moved: {}.", renamed),
        ("Resources whose files are gone: {}. They are still offered; `studypath edit ID --hide` withdraws one.", gone),
    ]
    return [note.format(count_and_examples(ids)) for note, ids in notes if ids]
