"""Who is enrolled in Canvas's courses, and what they did there."""

from collections.abc import Callable, Iterator

import polars as pl

from studypath.data.records import LEARNER_ROLE
from studypath.readers.base import LINE, PROBLEM, Batch
from studypath.readers.platforms import ids
from studypath.readers.platforms.base import batch_of
from studypath.readers.platforms.canvas.cells import (
    DELETED,
    EVERY_TABLE,
    decimal,
    flag,
    id_of,
    listed_ids,
    with_numbers,
)
from studypath.readers.platforms.dumps import Columns, reject, sift
from studypath.readers.platforms.mirrored import COURSE_EVENTS, ENROLMENTS, OBSERVER, TESTER

_ROLES = {
    "StudentEnrollment": LEARNER_ROLE,
    "TeacherEnrollment": "teacher",
    "TaEnrollment": "assistant",
    "DesignerEnrollment": "designer",
    "StudentViewEnrollment": TESTER,
}
_CONTENT = {"assignments": "assignment", "quizzes": "quiz", "discussion_topics": "discussion", "files": "file"}
_STATE, _TIME = pl.col("state"), pl.col("time")
_WITHDRAWN = {"deleted": DELETED | (_STATE == "deleted")}


def _enrolments(cells: pl.DataFrame, _: frozenset[str]) -> Iterator[Batch]:
    rows = with_numbers(cells, "id", "user", "course", "section")
    rows = reject(rows, pl.col("id").is_null(), "the id is missing")
    rows = reject(rows, ~DELETED & pl.any_horizontal(pl.col("user", "type").is_null()), "the user or type is missing")
    gone = DELETED | _STATE.is_in(["deleted", "rejected", "inactive"]).fill_null(False)
    course = id_of("course", "course")
    yield Batch(ENROLMENTS, rows.select(
        LINE, PROBLEM, "changed", id=id_of("enrollment", "id"), learner=id_of("user", "user"), course=course,
        via=id_of("section", "section"), school=pl.lit(None, pl.String), starts="opens", gone=gone,
        role=pl.when(~DELETED).then(pl.col("type").replace_strict(_ROLES, default=OBSERVER)),
        ends=pl.when(gone).then(pl.coalesce("time", "changed")),
    ))  # fmt: skip


def _events(rows: pl.DataFrame, ignored: dict[str, int], derived: bool = False, **values: pl.Expr) -> Batch:
    rows = rows.with_columns(learner=id_of("user", "user"), course=id_of("course", "course"), **values)
    for column in ("learner", "resource"):
        rows = reject(rows, pl.col(column).is_null(), f"the {column} is missing")
    events = batch_of("events", rows.select(LINE, PROBLEM, "learner", "time", *values)).rows
    in_points = rows["in_points"] if "in_points" in rows else pl.lit(False)
    return Batch(COURSE_EVENTS, events.with_columns(rows["course"], in_points=in_points), 0, 1, ignored, derived)


def _submissions(cells: pl.DataFrame, names: frozenset[str]) -> Iterator[Batch]:
    rows = with_numbers(cells, "user", "course", "assignment")
    # Mastery would give away a grade that the teacher still holds back.
    score = pl.when(pl.col("posted").is_not_null()).then(decimal("score")) if "postedat" in names else decimal("score")
    rows = rows.with_columns(score=score, time=pl.coalesce("time", pl.when(score.is_not_null()).then("closes")))
    reasons = {"excused": flag("excused"), "not submitted": _TIME.is_null()}
    rows, ignored = sift(rows, _WITHDRAWN | reasons)
    action = pl.when(pl.col("score").is_null()).then(pl.lit("submit")).otherwise(pl.lit("answer"))
    resource = id_of("assignment", "assignment")
    yield _events(rows, ignored, resource=resource, action=action, score=pl.col("score"), in_points=pl.lit(True))


def _quiz_submissions(cells: pl.DataFrame, _: frozenset[str]) -> Iterator[Batch]:
    reasons = {"a teacher's preview": flag("preview") | (_STATE == "preview"), "not submitted": _TIME.is_null()}
    rows, ignored = sift(with_numbers(cells, "user", "course", "quiz"), _WITHDRAWN | reasons)
    marked = (decimal("points") > 0) & _STATE.ne_missing("pending_review")
    score = pl.when(marked).then((decimal("score") / decimal("points")).clip(0, 1))
    action = pl.when(score.is_null()).then(pl.lit("submit")).otherwise(pl.lit("answer"))
    yield _events(rows, ignored, resource=id_of("quiz", "quiz"), action=action, score=score)


def _progressions(cells: pl.DataFrame, names: frozenset[str]) -> Iterator[Batch]:
    rows = with_numbers(cells, "id", "user", "course", "module")
    met, module = listed_ids("item", "requirements").fill_null([]), id_of("module", "module")
    # Canvas calls a module without requirements completed before the learner has opened it.
    earned = (_STATE == "completed") & ((met.list.len() > 0) | ("requirementsmet" not in names))
    rows = rows.with_columns(
        resource=pl.concat_list(pl.when(earned).then(module), met).list.drop_nulls(), time=pl.coalesce("time", "closes")
    )
    rows, ignored = sift(rows, _WITHDRAWN | {"no requirement met": pl.col("resource").list.len() == 0})
    # A row is sent again with a later time whenever it grows, so its events need ids.
    resource = pl.col("resource")
    values = {"id": id_of("progression", "id") + ":" + resource, "resource": resource, "action": pl.lit("complete")}
    yield _events(rows.with_columns(resource.list.first()), ignored, False, **values)
    more = rows.filter(pl.col(PROBLEM).is_null(), resource.list.len() > 1).with_columns(resource.list.slice(1))
    yield _events(more.explode("resource"), {}, True, **values)


def _web_logs(cells: pl.DataFrame, _: frozenset[str]) -> Iterator[Batch]:
    url, posted = pl.col("url"), pl.col("method").str.to_uppercase() != "GET"
    rows, ignored = sift(cells, {
        "deleted": DELETED,
        "nobody signed in": pl.col("user").is_null(),
        "staff acting as a learner": pl.col("real_user") != pl.col("user"),
        "not a view of content": posted | url.is_null() | url.str.contains("/api/v1/"),
        "redirected or refused": pl.col("status").str.contains("^(?:[145]|30[^4])"),
    })  # fmt: skip
    urls = rows.select(url.unique()).with_columns(resource=_viewed(url), in_url=url.str.extract(r"/courses/([0-9]+)/"))
    rows = rows.join(urls, on="url", how="left", maintain_order="left")
    rows, more = sift(rows, {"not a view of content": pl.col("resource").is_null()})
    rows = with_numbers(rows.with_columns(course=pl.coalesce("course", "in_url")), "user", "course")
    ignored |= {reason: count + ignored.get(reason, 0) for reason, count in more.items()}
    yield _events(rows, ignored, resource=pl.col("resource"), action=pl.lit("view"))


def _viewed(url: pl.Expr) -> pl.Expr:
    def number(pattern: str) -> pl.Expr:
        return url.str.extract(pattern).cast(pl.Int64, strict=False) % ids.CANVAS_SHARD

    one = r"/(?:[0-9]+~)?([0-9]+)/?(?:[?#]|$)"
    page = number("/courses/([0-9]+)/").cast(pl.String) + "/" + url.str.extract(r"/pages/([^/?#]{1,300})/?(?:[?#]|$)")
    return pl.coalesce(
        id_of("item", pl.coalesce(number(r"[?&]module_item_id=([0-9]+)"), number(f"/modules/items{one}"))),
        *(id_of(kind, number(f"/courses/[0-9~]+/{path}{one}")) for path, kind in _CONTENT.items()),
        id_of("page", page),
    )


_WHO = EVERY_TABLE | {"user": "user_id", "course": "course_id"}

READERS: dict[str, tuple[Columns, Callable[[pl.DataFrame, frozenset[str]], Iterator[Batch]]]] = {
    "enrollments": (_WHO | {"section": "course_section_id", "type": "type", "opens": "created_at", "time": "updated_at",
                            "changed": "meta.ts updated_at"}, _enrolments),
    "submissions": (_WHO | {"assignment": "assignment_id", "time": "submitted_at", "closes": "graded_at",
                            "score": "score", "posted": "posted_at", "excused": "excused"}, _submissions),
    "quiz_submissions": (_WHO | {"quiz": "quiz_id", "time": "finished_at", "score": "score kept_score",
                                 "points": "quiz_points_possible", "preview": "was_preview"}, _quiz_submissions),
    "context_module_progressions": (_WHO | {"module": "context_module_id", "time": "completed_at",
                                            "closes": "updated_at", "requirements": "requirements_met"}, _progressions),
    "web_logs": ({"id": "id", "change": "meta.action", "user": "user_id", "real_user": "real_user_id",
                  "course": "course_id", "time": "timestamp", "url": "url", "method": "http_method",
                  "status": "http_status"}, _web_logs),
}  # fmt: skip
"""For each table, its columns and what makes batches of them and of the file's column names."""
