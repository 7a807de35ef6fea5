"""The five plain tables as data frames: what readers yield and what the store gives back."""

from dataclasses import dataclass, field, replace

import polars as pl

from studypath.data.records import LEARNER_ROLE, OPTS_OUT

_TEXT, _NUMBER, _TEXTS = pl.String(), pl.Float64(), pl.List(pl.String)

SCHEMAS: dict[str, pl.Schema] = {
    "resources": pl.Schema(
        {
            "id": _TEXT,
            "kind": _TEXT,
            "title": _TEXT,
            "description": _TEXT,
            "requirements": _TEXT,
            "url": _TEXT,
            "file": _TEXT,
            "duration": _NUMBER,
            "level": _TEXT,
            "position": _NUMBER,
            "visible": pl.Boolean(),
            "opens": _NUMBER,
            "closes": _NUMBER,
            "tags": _TEXTS,
            "start": _NUMBER,
            "end": _NUMBER,
        }
    ),
    "concepts": pl.Schema({"id": _TEXT, "name": _TEXT, "description": _TEXT, "aliases": _TEXTS}),
    "links": pl.Schema({"source": _TEXT, "relation": _TEXT, "target": _TEXT, "weight": _NUMBER, "group": _TEXT}),
    "members": pl.Schema({"learner": _TEXT, "resource": _TEXT, "role": _TEXT}),
    "events": pl.Schema(
        {
            "learner": _TEXT,
            "resource": _TEXT,
            "time": _NUMBER,
            "action": _TEXT,
            "progress": _NUMBER,
            "score": _NUMBER,
            "query": _TEXT,
            "id": _TEXT,
        }
    ),
}
"""Columns in the order of the records in `records.py`. Times are seconds since 1970 in UTC."""

ALIASES = {f"{owner}_aliases": pl.Schema({owner: _TEXT, "alias": _TEXT}) for owner in ("resource", "learner")}
"""Other ids of one resource or learner. The store applies them, so nothing that it gives back holds one."""

SEGMENTS = pl.Schema(
    {
        "resource": _TEXT,
        "modality": _TEXT,
        "text": _TEXT,
        "start": _NUMBER,
        "end": _NUMBER,
        "page": pl.Int64(),
        "role": _TEXT,
        "emphasis": _NUMBER,
        "thumbnail": _TEXT,
    }
)
"""A resource's id, then the fields of `Segment`. Segments come from lectures, never from a table."""

TRAITS = pl.Schema({"resource": _TEXT, "name": _TEXT, "value": _TEXT})
"""What files hold besides text. Each value is JSON."""

STATEMENTS = pl.Schema({"learner": _TEXT, "stance": _TEXT, "subject": _TEXT, "time": _NUMBER})
"""The fields of `Statement`. Statements come from learners, never from a table."""


def empty(table: str) -> pl.DataFrame:
    return pl.DataFrame(schema=SCHEMAS[table])


@dataclass(frozen=True)
class Tables:
    """Everything known of a platform. Rows are in the order in which they first arrived."""

    resources: pl.DataFrame = field(default_factory=lambda: empty("resources"))
    concepts: pl.DataFrame = field(default_factory=lambda: empty("concepts"))
    links: pl.DataFrame = field(default_factory=lambda: empty("links"))
    members: pl.DataFrame = field(default_factory=lambda: empty("members"))
    events: pl.DataFrame = field(default_factory=lambda: empty("events"))
    segments: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=SEGMENTS))
    statements: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=STATEMENTS))
    traits: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=TRAITS))

    def without_opted_out(self) -> "Tables":
        """A course whose whole list has opted out keeps one nameless member, or it would become open to all."""
        out = self.statements.filter(stance=OPTS_OUT)["learner"]
        if out.is_empty():
            return self
        theirs = pl.col("learner").is_in(out.implode())
        members, listed = self.members.remove(theirs), self.members.filter(role=LEARNER_ROLE)
        emptied = listed.filter(theirs.all().over("resource")).unique("resource", maintain_order=True)
        members = pl.concat([members, emptied.with_columns(learner="a member of " + pl.col("resource"))])
        return replace(
            self, members=members, events=self.events.remove(theirs), statements=self.statements.remove(theirs)
        )

    def staff(self) -> pl.Series:
        """Members who teach or assist and study nowhere."""
        roles = self.members.group_by("learner").agg((pl.col("role") != LEARNER_ROLE).all())
        return roles.filter("role")["learner"]
