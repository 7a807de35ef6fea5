"""Brings what is stored of a course in line with its export, and keeps what teachers have changed since."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import blake2b
from typing import Any

import polars as pl

from studypath.data.records import Resource
from studypath.data.segments import Content
from studypath.data.tables import SCHEMAS
from studypath.ingest.cycles import AcyclicLinks, Describe, describe
from studypath.ingest.exports.placing import Export, Placed
from studypath.ingest.lectures.courses import duration_of
from studypath.ingest.lectures.grouping import Lecture
from studypath.ingest.lectures.reading import Result
from studypath.ingest.lectures.rows import clip
from studypath.ingest.report import FileReport, Rejection
from studypath.ingest.unlisted import count_and_examples
from studypath.readers.base import MAX_ID_BYTES
from studypath.readers.prose import tidy
from studypath.store import Writer

_Link = tuple[str, str, str, str | None]
_WITHDRAWN = {"visible": False, "description": None, "file": None}


def store_exports(
    writer: Writer, exports: Sequence[Export], results: Mapping[Lecture, Result], describe_cycle: Describe = describe
) -> tuple[list[FileReport], dict[str, Lecture]]:
    """Each part counts as a row. Also returns the lecture of each resource that has a file."""
    reports = []
    lectures: dict[str, Lecture] = {}
    acyclic: dict[str, AcyclicLinks] = {}
    for export in exports:
        storing = _Storing(writer, export, results, describe_cycle)
        storing.run(acyclic)
        reports.append(storing.report)
        lectures |= {id: one.lecture for id, (one, *_) in storing.places.items() if one.lecture and one.file}
    return reports, lectures


def reach_of(writer: Writer, export: Export) -> tuple[str, set[str]]:
    """The id of the course, and of all that storing its export would name or withdraw."""
    ids = _marked(writer, export)
    own = writer.own_ids(list(ids.values()))
    stored = {id: own.get(marked, marked) for id, marked in ids.items()}
    course = stored[export.course.root.id]
    return course, {*stored.values(), *writer.exported(course, [])}


def _marked(writer: Writer, export: Export) -> dict[str, str]:
    """An id that another site or package has taken gets a mark of its own source."""
    named = list({id: None for one in export.placed for id in (one.part.id, *one.part.aliases, *_needed(one))})
    taken = {id for id, last in writer.exported(None, named).items() if last["source"] != export.course.source}
    mark = _mark(export)
    return {id: _fitting(f"{id}@{mark}" if id in taken else id) for id in named}


def _fitting(id: str) -> str:
    """An id may hold a whole address. The end of one that is too long gives way to a digest."""
    if len(whole := id.encode()) <= MAX_ID_BYTES:
        return id
    return f"{whole[: MAX_ID_BYTES - 17].decode(errors='ignore')}~{blake2b(whole, digest_size=8).hexdigest()}"


def _mark(export: Export) -> str:
    return blake2b(export.course.source.encode(), digest_size=3).hexdigest()


class _Storing:
    def __init__(
        self, writer: Writer, export: Export, results: Mapping[Lecture, Result], describe_cycle: Describe
    ) -> None:
        self._describe_cycle = describe_cycle
        self._writer, self._export, self._results = writer, export, results
        self.report = FileReport(file=export.name, table="resources", format=export.format.name)
        self._id = self._identify()
        self._course = self._id(export.course.root.id)
        self.places: dict[str, list[Placed]] = defaultdict(list)
        """One resource may stand in several places. The most open comes first, and speaks for it."""
        for one in export.placed:
            self.places[self._id(one.part.id)].append(one)
        for id, places in self.places.items():
            places.sort(key=lambda one: (bool(one.gate.withheld), one.part.id != id, one.gate.opens or 0))
        self._last = writer.exported(self._course, list(self.places))

    def run(self, acyclic: dict[str, AcyclicLinks]) -> None:
        stored = self._writer.resources([*self.places, *self._last])
        contents = {
            id: self._content(one) for id, (one, *_) in self.places.items() if not (one.part.stub and id in stored)
        }
        given = {id: self._given(id, content) for id, content in contents.items()}
        gone = self._gone(stored)
        given |= {id: self._last[id] | _WITHDRAWN for id in gone}
        rows = {id: self._merged(stored.get(id), id, fields) for id, fields in given.items()}
        self._writer.add("resources", pl.DataFrame([row._asdict() for row in rows.values()], SCHEMAS["resources"]))
        self._write_links(given, acyclic)
        changed = {id for id, content in contents.items() if self._writer.replace_content(id, content)}
        changed |= {id for id in contents if given[id] != self._last.get(id)}
        for id in gone:
            self._writer.replace_content(id, Content([]))
        self._writer.set_exported(self._course, given)
        self.report.accepted, self.report.updated = len(changed), len(changed & set(self._last))
        self.report.duplicate = len(self._export.placed) - len(changed)
        self._explain(gone)

    def _identify(self) -> Callable[[str], str]:
        """The stored id of each part."""
        export, writer = self._export, self._writer
        ids, mark = _marked(writer, export), _mark(export)
        if taken := {id for id, marked in ids.items() if marked != _fitting(id)}:
            note = f"Ids that another site or package has already, and that end in @{mark} here: {len(taken):,}."
            self.report.notes.append(note)
        pairs = [(ids[one.part.id], alias) for one in export.placed for alias in one.part.aliases]
        writer.add_aliases("resources", [(id, _fitting(alias)) for id, alias in pairs if alias not in taken])
        own = writer.own_ids(list(ids.values()))
        return lambda id: own.get(ids[id], ids[id])

    def _content(self, one: Placed) -> Content:
        content = (self._results[one.lecture].content if one.lecture else None) or Content([])
        return replace(content, segments=[*one.text, *clip(content.segments, one.part.start, one.part.end)])

    def _given(self, id: str, content: Content) -> dict[str, Any]:
        one = self.places[id][0]
        part, gate, last = one.part, one.gate, self._last.get(id)
        kept = last and not self._export.course.complete
        resource = Resource(
            id, part.kind, tidy(part.title or "") or None, part.description, None, part.url, one.file,
            part.duration or (duration_of(part.kind, content) if content.segments else None), None,
            last["position"] if last and kept else one.position,
            not gate.withheld, gate.opens, gate.closes, (), part.start, part.end,
        )  # fmt: skip
        fields = {name: value for name, value in resource._asdict().items() if name not in ("level", "requirements")}
        links = [list(link) for link in dict.fromkeys(self._links(id))]
        return fields | {"tags": part.tags, "links": links, "source": self._export.course.source}

    def _links(self, id: str) -> Iterator[_Link]:
        first, *others = self.places[id]
        for one in (first, *(other for other in others if not other.gate.withheld)):
            if one.whole and self._id(one.whole) != id:
                yield id, "part_of", self._id(one.whole), None
        for number, group in enumerate(first.gate.needs, 1):
            for earlier in group:
                yield self._id(earlier), "prerequisite_of", id, f"{id}#{number}" if len(group) > 1 else None

    def _gone(self, stored: Mapping[str, Resource]) -> list[str]:
        absent = (id for id in self._last if id not in self.places and self._export.course.complete)
        return [id for id in absent if stored[id].visible or self._last[id]["visible"]]

    def _merged(self, stored: Resource | None, id: str, given: Mapping[str, Any]) -> Resource:
        """Only what has changed at the source is written, so a teacher's edit lasts until then."""
        last = self._last.get(id, {})
        news = {name: given[name] for name in Resource._fields if name in given and given[name] != last.get(name)}
        return (stored or Resource(id))._replace(**news)

    def _write_links(self, given: Mapping[str, Any], acyclic: dict[str, AcyclicLinks]) -> None:
        """`acyclic` is kept from course to course, since it takes all stored links to make."""
        new: list[_Link] = []
        for id, fields in given.items():
            former = self._last[id]["links"] if id in self._last else []
            for source, relation, target, _ in (link for link in former if link not in fields["links"]):
                self._writer.remove_link(source, relation, target)
                acyclic.pop(relation, None)
            new += [link for link in fields["links"] if link not in former]
        for relation in {link[1] for link in new} - set(acyclic):
            acyclic[relation] = AcyclicLinks(self._writer.links(relation))
        sound = []
        for source, relation, target, group in new:
            if cycle := acyclic[relation].add(source, target):
                self.report.notes.append(f"A link was left out: {self._describe_cycle(relation, cycle)}.")
            else:
                sound.append((source, relation, target, None, group))
        self._writer.add("links", pl.DataFrame(sound, SCHEMAS["links"], orient="row"))

    def _explain(self, gone: Sequence[str]) -> None:
        report, remainder = self.report, self._export.course.remainder
        for reason, count in remainder.ignored.items():
            report.ignore(reason, count)
        report.rejections = [Rejection(report.file, None, fault) for fault in remainder.faults]
        report.rejected = len(report.rejections)
        firsts = [one for one, *_ in self.places.values()]
        kinds = Counter(one.part.kind for one in firsts[1:])
        counted = ", ".join(f"{kind} {count:,}" for kind, count in kinds.most_common()) or "none"
        report.notes[:0] = [f"The course is {self._course}. Its parts: {counted}."]
        report.notes += [*_part_notes(firsts), *remainder.notes]
        if gone:
            report.notes.append(f"No longer in the course, and withdrawn: {count_and_examples(gone)}.")
        lectures = dict.fromkeys(one.lecture for one in firsts if one.lecture)
        for file, fault in (entry for lecture in lectures for entry in self._results[lecture].faults.items()):
            report.notes.append(f"{file.place[-1]} is offered without its content. {fault}")


def _needed(one: Placed) -> list[str]:
    return [id for group in one.gate.needs for id in group]


def _part_notes(placed: Sequence[Placed]) -> Iterator[str]:
    titles, now = defaultdict(list), time.time()
    for one in placed:
        gate = one.gate
        remarks = {
            f"Kept from learners ({gate.withheld})": gate.withheld,
            "Not offered before their opening date": not gate.withheld and (gate.opens or 0) > now,
            "Closed, and no longer offered": not gate.withheld and (gate.closes or now) < now,
            "Conditions that something is not done, or is failed, were left out of": gate.negated,
            "Prerequisites too intricate to keep became a choice of any one for": gate.loosened,
        }
        for remark in (remark for remark, holds in remarks.items() if holds):
            titles[remark].append(tidy(one.part.title or one.part.id))
    return (f"{remark}: {count_and_examples(names)}." for remark, names in titles.items())
