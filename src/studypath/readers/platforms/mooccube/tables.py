"""From the rows of each kind of file to a plain table. Where a line lists several things, each becomes a row."""

from collections.abc import Callable
from functools import partial

import polars as pl

from studypath.readers.base import LINE, PROBLEM, Batch
from studypath.readers.platforms.base import batch_of
from studypath.readers.platforms.courses.pages import plain
from studypath.readers.platforms.dumps import reject, sift
from studypath.readers.platforms.mooccube.files import Release, seconds_of_video

Converter = Callable[[pl.DataFrame, Release], Batch]

ZONE = "Asia/Shanghai"
_CAPTION_CHARS = 2000
_NEEDED = {"events": ("learner", "resource"), "links": ("source", "target")}
_LEFT, _RIGHT = pl.col("left"), pl.col("right")


def _batch(table: str, rows: pl.DataFrame, unused: dict[str, pl.Expr] | None = None, /, **columns: pl.Expr) -> Batch:
    rows, ignored = sift(rows, unused) if unused else (rows, {})
    rows = rows.select(LINE, PROBLEM, **columns)
    if table not in _NEEDED:  # PostgreSQL cannot store a NUL.
        rows = rows.with_columns(pl.col(pl.String).str.replace_all("\0", "", literal=True))
    for column in _NEEDED.get(table, ("id",)):
        rows = reject(rows, pl.col(column).fill_null("") == "", f"the {column} is missing")
    return batch_of(table, rows, reasons=ignored)


def _each(rows: pl.DataFrame, first: str, *parallel: str) -> pl.DataFrame:
    """A row for each entry of the lists. A line without any, or whose lists differ in length, stays one row."""
    for column in parallel:
        lengths = pl.col(first).list.len().fill_null(0), pl.col(column).list.len().fill_null(0)
        rows = reject(rows, lengths[0] != lengths[1], f"{first} and {column} differ in length")
    lists = [first, *parallel]
    sound = pl.col(PROBLEM).is_null() & (pl.col(first).list.len() > 0)
    rows = rows.with_columns(pl.when(sound).then(pl.col(lists)))
    return rows.explode(lists, keep_nulls=True)


def _timed(rows: pl.DataFrame, text: pl.Expr) -> pl.DataFrame:
    shown = text.str.to_datetime("%Y-%m-%d %H:%M:%S", time_unit="us", strict=False, cache=False)
    time = shown.dt.replace_time_zone(ZONE, ambiguous="earliest", non_existent="null").dt.epoch("s")
    rows = rows.with_columns(time=time)
    return reject(rows, (text != "") & pl.col("time").is_null(), "the time is not a valid date and time")


def _courses(rows: pl.DataFrame, _: Release) -> Batch:
    rows = rows.with_columns(about=pl.Series([plain(page) for page in rows["about"]], dtype=pl.String))
    needs = pl.when(pl.col("prerequisites") != "").then("prerequisites")
    described = {"title": pl.col("name"), "description": pl.col("about"), "requirements": needs}
    return _batch("resources", rows, id=pl.col("id"), kind=pl.lit("course"), tags=pl.col("field"), **described)


def _lessons_in(courses: pl.DataFrame) -> pl.DataFrame:
    entry = pl.element().struct
    titles = pl.col("resource").list.eval(entry.field("titles").list.drop_nulls().list.last())
    rows = courses.filter(pl.col(PROBLEM).is_null(), pl.col("id").is_not_null()).with_columns(
        lessons=pl.coalesce("video_order", pl.col("resource").list.eval(entry.field("resource_id"))),
        titles=pl.coalesce("display_name", titles),
    )
    # Titles that do not line up with the videos must not cost the videos.
    count = pl.col("lessons").list.len()
    untitled = pl.lit(None, pl.String).repeat_by(count)
    rows = rows.with_columns(titles=pl.when(pl.col("titles").list.len() == count).then("titles").otherwise(untitled))
    rows = _each(rows, "lessons", "titles").drop_nulls("lessons")
    return rows.with_columns(position=pl.int_range(1, pl.len() + 1).over(LINE))


def _lessons(rows: pl.DataFrame, _: Release) -> Batch:
    kind = pl.when(pl.col("lessons").str.starts_with("Ex_")).then(pl.lit("exercise")).otherwise(pl.lit("video"))
    columns = {"id": pl.col("lessons"), "title": pl.col("titles"), "position": pl.col("position")}
    return _batch("resources", _lessons_in(rows), kind=kind, **columns)


def _structure(rows: pl.DataFrame, _: Release) -> Batch:
    return _links(pl.col("lessons"), "part_of", pl.col("id"), _lessons_in(rows), _)


def _videos(rows: pl.DataFrame, release: Release) -> Batch:
    text = pl.col("text").list.join(" ").str.head(_CAPTION_CHARS)
    rows = rows.with_columns(duration=seconds_of_video(), text=text)
    rows = rows.join(release.videos, on="ccid", how="left", maintain_order="left_right")
    id = pl.coalesce("id", "video")
    columns = {"kind": pl.lit("video"), "description": pl.col("text"), "duration": pl.col("duration")}
    # A course's own title for a video stands, so that the two files do not overwrite each other at every import.
    columns |= {} if "courses" in release.kinds else {"title": pl.col("name")}
    return _batch("resources", rows, {"no course is known to hold the video": id.is_null()}, id=id, **columns)


def _concepts(rows: pl.DataFrame, _: Release) -> Batch:
    aliases = pl.when(pl.col("en") != "").then(pl.concat_list("en"))
    columns = {"id": pl.col("id"), "name": pl.col("name"), "description": pl.col("explanation"), "aliases": aliases}
    return _batch("concepts", reject(rows, pl.col("name").is_null(), "the name is missing"), **columns)


def _links(source: pl.Expr, relation: str, target: pl.Expr, rows: pl.DataFrame, _: Release) -> Batch:
    unused = {"a link to itself": source == target, "names what the release does not list": (source + target).is_null()}
    return _batch("links", rows, unused, source=source, relation=pl.lit(relation), target=target)


def _labels(rows: pl.DataFrame, release: Release) -> Batch:
    """Pairs of names, which are matched to two concepts of one field. Predicted labels are not facts."""
    rows, ignored = sift(
        rows, {"not labelled a prerequisite": ~pl.coalesce("ground_truth", "label", pl.lit("")).is_in(["1", "1.0"])}
    )
    concepts = release.concepts
    pairs = rows.join(concepts.rename({"id": "left"}), left_on="c1", right_on="name", maintain_order="left_right")
    pairs = pairs.join(
        concepts.rename({"id": "right"}),
        left_on=["c2", "field"],
        right_on=["name", "field"],
        maintain_order="left_right",
    )
    rows = rows.join(pairs.select(LINE, "left", "right"), on=LINE, how="left", maintain_order="left_right")
    batch = _links(_LEFT, "prerequisite_of", _RIGHT, rows, release)
    return batch_of("links", batch.rows, reasons={**ignored, **batch.reasons})


def _concept_videos(rows: pl.DataFrame, release: Release) -> Batch:
    rows = rows.join(release.videos, left_on="right", right_on="ccid", how="left", maintain_order="left_right")
    video = pl.when(_RIGHT.str.starts_with("V_")).then(_RIGHT).otherwise("video")
    return _links(video, "teaches", _LEFT, rows, release)


def _concept_problems(rows: pl.DataFrame, release: Release) -> Batch:
    rows = rows.join(release.exercises, left_on="right", right_on="problem_id", how="left", maintain_order="left")
    return _links(pl.col("exercise"), "teaches", _LEFT, rows, release)


def _enrolments(rows: pl.DataFrame, _: Release) -> Batch:
    rows, course = _timed(_each(rows, "course_order", "enroll_time"), pl.col("enroll_time")), pl.col("course_order")
    columns = {"learner": pl.col("id"), "resource": "C_" + course.str.strip_prefix("C_"), "time": pl.col("time")}
    return _batch("events", rows, {"no enrolments": course.is_null()}, action=pl.lit("enrol"), **columns)


def _viewings(rows: pl.DataFrame, _: Release) -> Batch:
    rows = _timed(_each(rows, "activity").unnest("activity"), pl.col("local_start_time"))
    # Time spent counts repeats, and the span counts what was skipped.
    seen = pl.min_horizontal("video_progress_time", pl.col("video_end_time") - pl.col("video_start_time"))
    return _watched(rows, "id", seen, pl.col("video_duration"))


def _segments(rows: pl.DataFrame, release: Release) -> Batch:
    rows = _each(rows, "seq").unnest("seq").with_row_index("viewing")
    parts = rows.select("viewing", "segment").explode("segment").unnest("segment").sort("viewing", "start_point")
    # Each viewing gets a stretch of one axis to itself, so that one running maximum serves all.
    start, end = (pl.col(name).clip(0, 1e6) + pl.col("viewing") * 2e6 for name in ("start_point", "end_point"))
    fresh = (end - pl.max_horizontal(start, end.cum_max().forward_fill().shift())).clip(0).round(3)
    viewings = (
        parts.with_columns(seen=fresh).group_by("viewing").agg(pl.col("seen").sum(), time=pl.min("local_start_time"))
    )
    rows = rows.join(viewings, on="viewing", how="left", maintain_order="left")
    rows = rows.join(release.durations, left_on="video_id", right_on="video", how="left", maintain_order="left")
    rows = reject(rows, ~pl.col("time").is_between(0, 1e11), "the time is not in seconds since 1970")
    return _watched(rows, "user_id", pl.col("seen"), pl.col("duration"))


def _watched(rows: pl.DataFrame, learner: str, seen: pl.Expr, duration: pl.Expr) -> Batch:
    progress = pl.when(duration > 0).then((seen / duration).clip(0, 1).round(4))
    columns = {"learner": pl.col(learner), "resource": pl.col("video_id"), "time": pl.col("time"), "progress": progress}
    return _batch("events", rows, {"no viewings": pl.col("video_id").is_null()}, action=pl.lit("watch"), **columns)


def _answers(rows: pl.DataFrame, release: Release) -> Batch:
    rows = _timed(rows, pl.col("submit_time")).join(
        release.exercises, on="problem_id", how="left", maintain_order="left"
    )
    score = pl.col("is_correct").replace({"true": "1", "false": "0"}).cast(pl.Float64, strict=False)
    columns = {"learner": pl.col("user_id"), "resource": pl.coalesce("exercise", "problem_id"), "time": pl.col("time")}
    return _batch("events", rows, action=pl.lit("answer"), score=score, **columns)


def _untimed(action: str, rows: pl.DataFrame, _: Release) -> Batch:
    return _batch("events", rows, learner=_LEFT, resource=_RIGHT, action=pl.lit(action))


TABLES: dict[str, list[tuple[str, Converter]]] = {
    "courses": [("resources", _courses), ("lessons", _lessons), ("links", _structure)],
    "videos": [("resources", _videos)],
    "concepts": [("concepts", _concepts)],
    "course-video": [("links", partial(_links, _RIGHT, "part_of", _LEFT))],
    "course-concept": [("links", partial(_links, _LEFT, "teaches", _RIGHT))],
    "video-concept": [("links", partial(_links, _LEFT, "teaches", _RIGHT))],
    "concept-course": [("links", partial(_links, _RIGHT, "teaches", _LEFT))],
    "concept-video": [("links", _concept_videos)],
    "concept-problem": [("links", _concept_problems)],
    "prerequisite-dependency": [("links", partial(_links, _LEFT, "prerequisite_of", _RIGHT))],
    "labels": [("links", _labels)],
    "parent-son": [("links", partial(_links, _LEFT, "broader_than", _RIGHT))],
    "concept-field": [("links", partial(_links, _RIGHT, "broader_than", _LEFT))],
    "enrolments": [("events", _enrolments)],
    "user-course": [("events", partial(_untimed, "enrol"))],
    "viewings": [("events", _viewings)],
    "segments": [("events", _segments)],
    "user-video": [("events", partial(_untimed, "watch"))],
    "answers": [("events", _answers)],
}
"""What is made of each kind of file, in the order of storing."""
