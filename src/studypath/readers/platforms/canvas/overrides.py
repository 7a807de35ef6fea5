"""What Canvas assigns to some of a course's students only."""

from collections.abc import Iterator, Sequence

import polars as pl

from studypath.readers.base import LINE, PROBLEM, Batch
from studypath.readers.platforms.canvas.cells import DELETED, EVERY_TABLE, flag, id_of, with_numbers
from studypath.readers.platforms.dumps import reject
from studypath.readers.platforms.mirrored import MIRROR, OVERRIDE, Mirrored

TARGETS = {
    "module": "context_module_id",
    "quiz": "quiz_id",
    "page": "wiki_page_id",
    "discussion": "discussion_topic_id",
    "file": "attachment_id",
    "assignment": "assignment_id",
}
COLUMNS = EVERY_TABLE | TARGETS | {"changed": "meta.ts updated_at", "unassigned": "unassign_item"}


def mirror(cells: pl.DataFrame, _: frozenset[str]) -> Iterator[Batch]:
    """Any override restricts a module. Content has a flag for that, and its overrides mostly just move dates."""
    rows = reject(with_numbers(cells, "id", *TARGETS), pl.col("id").is_null(), "the id is missing")
    target = pl.coalesce(id_of(kind, kind) for kind in TARGETS)
    restricts = pl.col("module").is_not_null() | flag("unassigned")
    yield Batch(MIRROR, rows.select(
        LINE, PROBLEM, "changed", id=id_of(OVERRIDE, "id"), kind=pl.lit(OVERRIDE), course=target,
        school=pl.lit(None, pl.String), gone=DELETED | pl.col("state").eq_missing("deleted") | ~restricts,
        fields=pl.when(target.is_not_null()).then(pl.struct(target=target).struct.json_encode()),
    ))  # fmt: skip


def applied(rows: Sequence[Mirrored]) -> list[Mirrored]:
    """The other rows, with those that an override restricts no longer shown."""
    hidden = {row.fields["target"] for row in rows if row.kind == OVERRIDE and not row.gone}
    others = (row for row in rows if row.kind != OVERRIDE)
    return [row._replace(fields=row.fields | {"shown": False}) if row.id in hidden else row for row in others]
