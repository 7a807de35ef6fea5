"""Which rows an upload into one course may hold. The others are rejected, each with its cause."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

import polars as pl

from studypath.data.records import LEARNER_ROLE
from studypath.graph import stored
from studypath.graph.facts import TEACHES
from studypath.graph.knowledge import ORDERING, KnowledgeGraph
from studypath.ingest.cycles import describe
from studypath.ingest.lectures.grouping import Lecture
from studypath.platform.errors import NotFound
from studypath.platform.teaching.classes import roster_of
from studypath.readers.base import PROBLEM, Batch
from studypath.store import Store, aliases

PART_OF = "part_of"
_ELSEWHERE = "is outside this course, or shared with another"

_Row = dict[str, Any]


class Fence:
    """Make it while holding the write lock. Show it every table with `foresee` before asking it to `check` any."""

    def __init__(self, store: Store, course: str, uploaded: Mapping[str, Lecture]) -> None:
        self.course, self._store, self._uploaded = course, store, uploaded
        sources = stored.load(store)
        graph = KnowledgeGraph.of(sources)
        if course not in graph.resources:
            raise NotFound(f"There is no course with the id {course!r}.")
        self.resources = graph.resources
        self.own = _own_parts(
            course, [(link.source, link.target) for link in sources.links if link.relation == PART_OF]
        )
        """The course, the parts that it shares with no other, and the resources that this upload adds."""
        self.known = {*graph.resources, *graph.concepts, *graph.proposed, *graph.entities, *sources.verdicts.merged}
        self.known |= {one.id for one in sources.concepts} | {end for one in sources.links for end in (one[0], one[2])}
        teaches = [fact for fact in graph.facts if fact.relation == TEACHES]
        self._taught = {fact.target for fact in teaches if fact.source in self.own} - graph.resources.keys()
        self._concepts = self._taught - {fact.target for fact in teaches if fact.source not in self.own}
        with store.database.connection() as connection:
            self._roster = roster_of(connection, course)
            self.known.update(id for (id,) in connection.rows("SELECT id FROM resource_aliases"))
        self._listed = {learner for learner, role in self._roster.items() if role == LEARNER_ROLE}
        self.admitted: dict[str, None] = {}
        """The ids of the resources tables' sound rows."""

    def foresee(self, batch: Batch) -> None:
        """Rows may rely on the resources and members of a later file."""
        if batch.table == "resources":
            sound = self._judged(batch.rows, self._new_or_own_resource).filter(pl.col(PROBLEM).is_null())
            self.admitted |= dict.fromkeys(sound["id"])
            self.own.update(sound["id"])
        elif batch.table == "members":
            self._listed.update(self.check(batch).rows.filter(pl.col(PROBLEM).is_null())["learner"])

    def check(self, batch: Batch) -> Batch:
        if batch.table == "events":
            rows = batch.rows.with_columns(pl.col(PROBLEM).fill_null(self._event_problem(batch.rows)))
            return replace(batch, rows=self._with_event_ids(rows))
        rules = {"resources": self._resource, "concepts": self._concept, "links": self._link, "members": self._member}
        rule = rules.get(batch.table, lambda row: "only an administrator can upload rows of this sort")
        return replace(batch, rows=self._judged(batch.rows, rule))

    def may_write(self, resource: str) -> bool:
        return resource in self.own or resource not in self.known

    def describe_cycle(self, relation: str, cycle: list[str]) -> str:
        """It begins with the two ends that the upload named. The rest may run through what other courses hide."""
        shown = {*cycle[:2], *self._taught}
        return describe(relation, [id if id in shown or self.may_write(id) else "(elsewhere)" for id in cycle])

    def _judged(self, rows: pl.DataFrame, rule: Callable[[_Row], str | None]) -> pl.DataFrame:
        named = ("id", "source", "target", "resource", "learner")
        rows = rows.with_columns(self._own_ids(rows[column]) for column in named if column in rows)
        problems = [row[PROBLEM] or rule(row) for row in rows.iter_rows(named=True)]
        return rows.with_columns(pl.Series(PROBLEM, problems, pl.String))

    def _own_ids(self, ids: pl.Series) -> pl.Series:
        """An alias is judged as what it stands for."""
        table = "learners" if ids.name == "learner" else "resources"
        with self._store.database.connection() as connection:
            own = aliases.resolve(connection, table, ids.drop_nulls().unique().to_list())
        return ids.replace(own) if own else ids

    def _resource(self, row: _Row) -> str | None:
        return self._new_or_own_resource(row) or (None if row["id"] in self.own else f"id {row['id']!r} {_ELSEWHERE}")

    def _new_or_own_resource(self, row: _Row) -> str | None:
        before = self.resources.get(row["id"])
        if not self.may_write(row["id"]):
            return f"id {row['id']!r} is in use outside this course; give the row another"
        if "kind" in row and (row["kind"] == "course") != (before is not None and before.kind == "course"):
            return "only an administrator can add a course, or change its kind"
        if row.get("file") not in (None, before and before.file) and not self._came_with(row["id"], row["file"]):
            return f"file {row['file']!r} is not among the uploaded lectures"
        return None

    def _came_with(self, id: str, file: str) -> bool:
        path, lecture = PureWindowsPath(file), self._uploaded.get(id)
        return lecture is not None and not path.anchor and any(one.path.name == path.name for one in lecture.files)

    def _concept(self, row: _Row) -> str | None:
        return None if self._is_own_concept(row["id"]) else f"id {row['id']!r} {_ELSEWHERE}"

    def _is_own_concept(self, id: str) -> bool:
        return id in self._concepts or (id not in self.known and id not in self.own)

    def _link(self, row: _Row) -> str | None:
        source, relation, target = row["source"], row["relation"], row["target"]
        if (source, relation) == (self.course, PART_OF):
            return "only an administrator can put a course inside another"
        for side in "source", "target":
            must_be_own = relation == PART_OF or row[side] in self.resources or (relation, side) == (TEACHES, "source")
            if must_be_own and row[side] not in self.own:
                return f"{side} {row[side]!r} {_ELSEWHERE}"
        # A course may need any concept, but may not say what the concepts of others need.
        changed = [target] if relation in ORDERING else [source, target]
        if not any(end in self.own or self._is_own_concept(end) for end in changed):
            return f"target {target!r} {_ELSEWHERE}"
        return None

    def _member(self, row: _Row) -> str | None:
        if row["resource"] != self.course:
            return f"resource {row['resource']!r} is not this course"
        role, before = row.get("role") or LEARNER_ROLE, self._roster.get(row["learner"], LEARNER_ROLE)
        return None if role == before else "only an administrator can change a course's staff"

    def _event_problem(self, events: pl.DataFrame) -> pl.Expr:
        inside = pl.lit(self._own_ids(events["resource"])).is_in(pl.Series(list(self.own)).implode()).fill_null(False)
        members = pl.Series([*self._listed, *self._roster], dtype=pl.String).implode()
        stranger = ~pl.lit(self._own_ids(events["learner"])).is_in(members) & bool(self._listed)
        problem = pl.when(~inside).then(pl.lit(f"resource {_ELSEWHERE}"))
        return problem.when(stranger).then(pl.lit("the learner is not on this course's list"))

    def _with_event_ids(self, events: pl.DataFrame) -> pl.DataFrame:
        """An id counts once in the whole workspace, so taking one would shut out another course's event."""
        with self._store.database.connection() as connection:
            found = connection.find(
                "events", ("id", "resource"), ("id",), [(id,) for id in events["id"].drop_nulls().unique()]
            )
            numbers = {seq for (seq,) in connection.find("resources", ("seq",), ("id",), [(id,) for id in self.own])}
        here = pl.Series([id for id, resource in found if resource in numbers], dtype=pl.String).implode()
        id = pl.col("id")
        return events.with_columns(id=pl.when(id.is_in(here)).then(id).otherwise(pl.lit(f"{self.course}\x1f") + id))


def _own_parts(course: str, part_of: list[tuple[str, str]]) -> set[str]:
    parts = defaultdict(list)
    for part, whole in part_of:
        parts[whole].append(part)

    def below(tops: Iterable[str]) -> set[str]:
        reached, pending = set(), list(tops)
        while pending:
            if (node := pending.pop()) not in reached:
                reached.add(node)
                pending += parts.get(node, ())
        return reached

    inside = below([course])
    return inside - below(part for part, whole in part_of if part in inside and part != course and whole not in inside)
