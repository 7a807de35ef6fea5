"""Stores what the readers of Canvas Data and OneRoster yield, and works out the plain tables from it."""

import json
import time
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from studypath.data.records import LEARNER_ROLE
from studypath.ingest.report import FileReport
from studypath.readers.base import PROBLEM, Batch
from studypath.readers.platforms import ids, oneroster
from studypath.readers.platforms.base import batch_of
from studypath.readers.platforms.canvas import catalogue, overrides
from studypath.readers.platforms.dumps import reject, sift
from studypath.readers.platforms.mirrored import (
    BULK,
    COURSE_EVENTS,
    ENROLMENTS,
    MIRROR,
    OBSERVER,
    PEOPLE,
    TESTER,
    Mirrored,
    Outline,
)  # fmt: skip
from studypath.store import Writer
from studypath.store.merge import Added

KEPT = (MIRROR, ENROLMENTS, PEOPLE, BULK)
"""The tables that `store` takes."""

_CANVAS = ids.canvas("course", "")
_OVERRIDDEN = tuple(ids.canvas(kind, "") for kind in overrides.TARGETS)
_ROWS_A_BATCH = 50_000
_ROLES = pl.Schema({"learner": pl.String(), "course": pl.String(), "role": pl.String(), "gone": pl.Int64()})


class RosterLoader:
    """For one ingest."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._mirror = writer, writer.mirror()
        self._roles: _Roles | None = None
        self._seen: set[str] = set()
        self.unsettled = False

    def store(self, batch: Batch, report: FileReport) -> tuple[pl.DataFrame, Added]:
        rows = self._with_courses(batch.rows) if batch.table == ENROLMENTS else batch.rows
        sound = rows.filter(pl.col(PROBLEM).is_null()).to_dicts()
        if not sound:
            return rows, Added(0, 0, 0)
        self.unsettled, self._roles = True, None
        if batch.table == MIRROR:
            return rows, self._mirror.add_rows(sound)
        if batch.table == ENROLMENTS:
            return rows, self._mirror.add_enrolments(sound)
        if batch.table == PEOPLE:
            changed = self._mirror.bar({row["learner"]: row["barred"] for row in sound})
            report.ignore("only whether a user is disabled is kept", len(sound) - changed)
            return rows, Added(changed, 0, 0)
        if absent := self._mirror.keep_only(sound[0]["kind"], sound[0]["schools"], sound[0]["ids"]):
            report.notes.append(f"Rows of an earlier export that this complete file lacks were removed: {absent:,}.")
        return rows, Added(0, 0, 0)

    def _with_courses(self, rows: pl.DataFrame) -> pl.DataFrame:
        courses = {id: course for id, course, _ in self._mirror.find(rows["via"].drop_nulls().unique())}
        of_class = pl.col("via").replace_strict(courses, default=None, return_dtype=pl.String)
        rows = rows.with_columns(pl.coalesce("course", of_class))
        return reject(rows, pl.col("course").is_null() & ~pl.col("gone"), "no export has listed its class or section")

    def settle(self) -> Iterator[Batch]:
        """The plain tables for the courses that have changed."""
        self.unsettled = False
        mirror, settlement = self._mirror, self._writer.settlement(time.time(), (OBSERVER, TESTER))
        changes = _Changes()
        for course in self._changed_courses():
            rows = list(map(Mirrored._make, mirror.of_course(course)))
            outline = (catalogue if course.startswith(_CANVAS) else oneroster).outline(course, rows)
            changes.add(outline, mirror.swap_outline(course, {"resources": outline.resources, "links": outline.links}))
        own = self._writer.own_ids([end for link in changes.unlinked for end in link[::2]])
        for source, relation, target in changes.unlinked:
            self._writer.remove_link(own.get(source, source), relation, own.get(target, target))
        yield from changes.batches(self._writer.own_ids(list(changes.aliases)))
        for course in mirror.rosters | dict.fromkeys(settlement.lapsed()):
            settlement.settle(course)
        yield from _in_batches("members", [member._asdict() for member in settlement.members])
        yield from _in_batches("events", [event._asdict() for event in settlement.events], derived=True)
        mirror.catalogues, mirror.rosters = {}, {}

    def _changed_courses(self) -> dict[str, None]:
        """Canvas's overrides name a part of a course. One whose part is unknown takes effect when that arrives."""
        changed = self._mirror.catalogues
        parts = [id for id in changed if id.startswith(_OVERRIDDEN)]
        courses = dict.fromkeys(id for id in changed if not id.startswith(_OVERRIDDEN))
        return courses | dict.fromkeys(course for _, course, _ in self._mirror.find(parts) if course)

    def plain(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """The same batches, with Canvas's activity as learners' plain events."""
        for batch in batches:
            if batch.table != COURSE_EVENTS:
                yield batch
                continue
            self._roles = self._roles or _Roles(self._mirror.roles(_CANVAS))
            rows, ignored = self._roles.of_learners(self._with_catalogue(batch.rows))
            reasons = {**batch.reasons, **({} if batch.derived else ignored)}
            yield from self._hide_strays(rows, self._roles.known)
            yield replace(batch_of("events", rows), reasons=reasons, done=batch.done, derived=batch.derived)

    def _with_catalogue(self, events: pl.DataFrame) -> pl.DataFrame:
        """Fills in missing courses, and makes points a share of those possible."""
        asked = events.filter(pl.col("course").is_null() | pl.col("in_points"))["resource"].drop_nulls().unique()
        found = [
            (id, course, json.loads(fields or "{}").get("points")) for id, course, fields in self._mirror.find(asked)
        ]
        known = pl.DataFrame(found, {"resource": pl.String, "its": pl.String, "points": pl.Float64}, orient="row")
        score, points = pl.col("score"), pl.when("in_points").then("points")
        return events.join(known, on="resource", how="left", maintain_order="left").with_columns(
            pl.coalesce("course", "its"),
            score=pl.when(points.is_null()).then(score).when(points > 0).then((score / points).clip(0, 1)),
        )

    def _hide_strays(self, events: pl.DataFrame, has_rosters: bool) -> Iterator[Batch]:
        """What a known course's modules do not hold is in no course here, so nothing would keep it from outsiders."""
        pairs = events.filter(pl.col(PROBLEM).is_null()).select("resource", "course").unique(maintain_order=True)
        new = {resource: course for resource, course in pairs.iter_rows() if resource not in self._seen}
        self._seen.update(new)
        known = {row[0] for row in self._mirror.find(filter(None, set(new.values())))}
        inside = [id for id, course in new.items() if course in known or (course is None and has_rosters)]
        own = self._writer.own_ids(inside)
        strays = [{"id": id, "visible": False} for id in inside if id not in own]
        yield from _in_batches("resources", strays, derived=True)


class _Roles:
    def __init__(self, enrolments: list[Any]) -> None:
        rows = pl.DataFrame(enrolments, _ROLES, orient="row")
        studies, tests = pl.col("role") == LEARNER_ROLE, (pl.col("role") == TESTER).any()
        staff = ~studies.any() | (~studies & (pl.col("role") != OBSERVER) & (pl.col("gone") == 0)).any()
        self._places = rows.group_by("learner", "course").agg(staff_here=staff)
        self._people = rows.group_by("learner").agg(tests=tests, only_staff=~studies.any())
        self.known = bool(enrolments)
        self._courses = rows["course"].unique().implode()

    def of_learners(self, events: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, int]]:
        rows = events.join(self._people, on="learner", how="left", maintain_order="left")
        rows = rows.join(self._places, on=["learner", "course"], how="left", maintain_order="left")
        return sift(rows, {
            "the test student": pl.col("tests"),
            "staff or observer activity": pl.coalesce("staff_here", "only_staff"),
            "not enrolled in the course": pl.col("staff_here").is_null() & pl.col("course").is_in(self._courses),
        })  # fmt: skip


class _Changes:
    """Only what has changed at the source is written, so that teachers' edits outlast the next export."""

    def __init__(self) -> None:
        self._resources: dict[tuple[str, ...], list[dict[str, Any]]] = defaultdict(list)
        self._links: list[dict[str, str]] = []
        self.aliases: dict[str, str] = {}
        """Copies of a course share some, so the first to claim one keeps it."""
        self.unlinked: list[tuple[str, str, str]] = []

    def add(self, outline: Outline, before: Mapping[str, Any]) -> None:
        for id, fields in outline.resources.items():
            old = before.get("resources", {}).get(id, {})
            if changed := {name: value for name, value in fields.items() if value != old.get(name)}:
                changed |= {"visible": True} if changed.get("visible", True) is None else {}
                self._resources[tuple(changed)].append({"id": id, **changed})
        links = {tuple(link) for link in before.get("links", ())}
        self.unlinked += sorted(links.difference(outline.links))
        names = ("source", "relation", "target")
        self._links += [dict(zip(names, link, strict=True)) for link in outline.links if link not in links]
        for id, alias in outline.aliases:
            self.aliases.setdefault(alias, id)

    def batches(self, taken: Container[str]) -> Iterator[Batch]:
        for rows in self._resources.values():
            yield from _in_batches("resources", rows)
        free = [{"resource": id, "alias": alias} for alias, id in self.aliases.items() if alias not in taken]
        yield from _in_batches("resource_aliases", free, derived=True)
        yield from _in_batches("links", self._links, derived=True)


def _in_batches(table: str, rows: list[dict[str, Any]], derived: bool = False) -> Iterator[Batch]:
    for start in range(0, len(rows), _ROWS_A_BATCH):
        yield batch_of(table, rows[start : start + _ROWS_A_BATCH], derived=derived)
