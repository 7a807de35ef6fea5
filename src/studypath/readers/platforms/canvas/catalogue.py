"""Canvas's courses, modules, items and content: as rows of the mirror, and as the plain tables that follow."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import polars as pl

from studypath.readers.base import LINE, PROBLEM, Batch
from studypath.readers.platforms import ids
from studypath.readers.platforms.canvas import overrides
from studypath.readers.platforms.canvas.cells import (
    DELETED,
    EVERY_TABLE,
    decimal,
    flag,
    id_of,
    listed_ids,
    with_numbers,
)
from studypath.readers.platforms.courses.pages import plain, web_address
from studypath.readers.platforms.dumps import Columns, packed, reject, sift
from studypath.readers.platforms.mirrored import MIRROR, Mirrored, Outline

KINDS = {
    "courses": "course",
    "course_sections": "section",
    "context_modules": "module",
    "content_tags": "item",
    "assignments": "assignment",
    "quizzes": "quiz",
    "wiki_pages": "page",
    "discussion_topics": "discussion",
    "attachments": "file",
}

_COLUMNS = EVERY_TABLE | {
    "changed": "meta.ts updated_at",
    "course": "context_id course_id",
    "context": "context_type",
    "title": "name title display_name",
    "description": "syllabus_body description body message",
    "position": "position",
    "opens": "unlock_at delayed_post_at",
    "closes": "lock_at",
    "restricted": "only_visible_to_overrides",
    "points": "points_possible",
    "assignment": "assignment_id",
    "migration": "migration_id",
    "requirements": "prerequisites",
    "sequential": "require_sequential_progress",
    "module": "context_module_id",
    "content": "content_id",
    "type": "content_type",
    "url": "url",
}
_DIFFERENCES = {
    "course": {"opens": "start_at"},
    "file": {"state": "file_state", "locked": "locked"},
}
_SHOWN = ["available", "completed", "active", "published", "locked", "post_delayed"]
_RESOURCE_KINDS = {"assignment": "exercise", "quiz": "quiz", "discussion": "discussion"}
_FIELDS = ("title", "position", "opens", "closes", "shown", "points", "assignment", "requirements",
           "sequential", "module", "content", "url", "migration")  # fmt: skip


def columns(table: str) -> Columns:
    return _COLUMNS | _DIFFERENCES.get(KINDS[table], {})


def mirror(table: str, cells: pl.DataFrame, done: float) -> Batch:
    kind = KINDS[table]
    reasons = {"not part of a course": pl.col("context") != "Course"}
    if kind == "item":
        reasons["not in a module"] = ~DELETED & pl.col("module").is_null()
        reasons["a heading"] = pl.col("type") == "ContextModuleSubHeader"
    rows, ignored = sift(cells, reasons)
    restricted = flag("restricted") | flag("locked") if kind == "file" else flag("restricted")
    rows = with_numbers(rows.with_columns(given="id"), "id", "course", "module", "content", "assignment")
    clash = pl.col("given") != pl.col("given").first().over("id")
    rows = reject(rows, clash, "the id differs from an earlier row's only in its shard")
    prefixes = {type: ids.canvas(type, "") for type in rows["type"].drop_nulls().unique()}
    content = pl.col("type").replace(prefixes) + pl.col("content").cast(pl.String)
    rows = rows.with_columns(content=pl.when(pl.col("content") > 0).then(content)).with_columns(
        id=pl.coalesce(id_of(kind, "id"), "content"),
        course=id_of("course", "id" if kind == "course" else "course"),
        module=id_of("module", "module"),
        assignment=id_of("assignment", "assignment"),
        kind=pl.lit(kind),
        school=pl.lit(None, pl.String),
        gone=DELETED | pl.col("state").eq_missing("deleted"),
        shown=pl.col("state").is_in(_SHOWN).fill_null(False) & ~restricted,
        position=decimal("position"),
        points=decimal("points"),
        requirements=listed_ids("module", "requirements"),
        sequential=flag("sequential"),
    )
    rows = reject(rows, pl.col("id").is_null(), "the id is missing")
    rows = reject(rows, ~DELETED & pl.col("course").is_null(), "the course is missing")
    fields = [
        None
        if deleted
        else packed({**dict(zip(_FIELDS, values, strict=True)), "description": description and plain(description)})
        for deleted, description, *values in rows.select(DELETED, "description", *_FIELDS).iter_rows()
    ]
    kept = rows.select(LINE, PROBLEM, "id", "kind", "course", "school", "changed", "gone")
    return Batch(MIRROR, kept.with_columns(fields=pl.Series(fields, dtype=pl.String)), done=done, reasons=ignored)


def outline(course: str, rows: Sequence[Mirrored]) -> Outline:
    rows = overrides.applied(rows)
    known = {row.id: row for row in rows}
    found = Outline()
    # Of several items with one content, the first that exists takes its activity.
    items = sorted((row for row in rows if row.kind == "item"), key=lambda row: row.gone)
    holders = {item.fields.get("content"): item.id for item in reversed(items)}
    graded = {row.fields.get("assignment") for row in rows}
    for row in rows:
        if row.kind == "course":
            found.resources[row.id] = _resource("course", row)
        elif row.kind == "module":
            _add_module(found, course, row, known)
        elif row.kind == "item":
            _add_item(found, course, row, known)
        elif row.kind in ("assignment", "quiz") and row.id not in holders and row.id not in graded:
            found.resources[row.id] = _resource(_RESOURCE_KINDS[row.kind], row)
            found.links.append((row.id, "part_of", course))
    for content, item in holders.items():
        # Items that launch one external tool are different things.
        if content and content != item and content.split(":")[1] in KINDS.values():
            found.aliases.append((item, content))
    found.aliases += [
        (holders.get(row.id, row.id), alias) for row in rows for alias in _other_ids(course, row, holders)
    ]
    found.links += _sequences(items, known)
    return found


def _other_ids(course: str, row: Mirrored, holders: dict[Any, str]) -> list[str]:
    if row.kind in ("module", "item") and "migration" in row.fields and not row.gone:
        return [ids.canvas("migration", "") + row.fields["migration"]]
    if row.kind == "page" and row.id in holders and "url" in row.fields:
        return [ids.canvas("page", f"{course.rpartition(':')[2]}/{row.fields['url']}")]
    return [row.fields["assignment"]] if "assignment" in row.fields and not row.gone else []


def _resource(kind: str, *rows: Mirrored) -> dict[str, Any]:
    """From an item and its content, either of which can hold it back."""

    def given(name: str) -> list[Any]:
        return [row.fields[name] for row in rows if name in row.fields]

    return {
        "kind": kind,
        **{name: next(iter(given(name)), None) for name in ("title", "description", "position")},
        "visible": all(map(_is_published, rows)),
        "opens": max(given("opens"), default=None),
        "closes": min(given("closes"), default=None),
    }


def _add_module(found: Outline, course: str, module: Mirrored, known: dict[str, Mirrored]) -> None:
    found.resources[module.id] = _resource("module", module)
    found.links.append((module.id, "part_of", course))
    for before in module.fields.get("requirements", ()):
        # Canvas does not hold learners to a module that they cannot see.
        if before in known and _is_published(known[before]) and not module.gone:
            found.links.append((before, "prerequisite_of", module.id))


def _add_item(found: Outline, course: str, item: Mirrored, known: dict[str, Mirrored]) -> None:
    content, module = item.fields.get("content", ""), item.fields.get("module")
    rows = [item, *([known[content]] if content in known else [])]
    if (assignment := rows[-1].fields.get("assignment")) in known and not known[assignment].gone:
        rows.append(known[assignment])
    resource = _resource(_RESOURCE_KINDS.get(content.split(":")[1] if content else "", "document"), *rows)
    # Nothing says that a module which the export lacks is published.
    resource["visible"] &= module in known
    found.resources[item.id] = resource | {"url": web_address(item.fields.get("url"))}
    found.links.append((item.id, "part_of", module if module in known else course))


def _is_published(row: Mirrored) -> bool:
    return bool(row.fields.get("shown")) and not row.gone


def _sequences(items: Sequence[Mirrored], known: dict[str, Mirrored]) -> list[tuple[str, str, str]]:
    ordered: dict[str, list[str]] = {}
    for item in sorted(filter(_is_published, items), key=lambda item: item.fields.get("position", 0)):
        if (module := known.get(item.fields.get("module", ""))) and module.fields.get("sequential"):
            ordered.setdefault(module.id, []).append(item.id)
    return [(first, "prerequisite_of", second) for steps in ordered.values() for first, second in pairwise(steps)]
