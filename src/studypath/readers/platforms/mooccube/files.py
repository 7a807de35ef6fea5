"""The files of a release: what each holds, its rows, and what one needs to look up in another."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from studypath.readers.base import LINE, PROBLEM, InputFile
from studypath.readers.platforms.base import Head
from studypath.readers.platforms.dumps import json_rows, lines_of, reject
from studypath.readers.text import TextFile

FOLDERS = ("entities", "relations", "additional_information", "prerequisites")
UNUSED = "unused"

_TEXT, _NUMBER = pl.String(), pl.Float64()
_TEXTS = pl.List(_TEXT)
_CCID = "[0-9A-F]{32}"


def _entries(**fields: pl.DataType) -> pl.List:
    return pl.List(pl.Struct(fields))


FIELDS: dict[str, dict[str, Any]] = {
    "courses": {"id": _TEXT, "name": _TEXT, "about": _TEXT, "prerequisites": _TEXT, "field": _TEXTS,
                "video_order": _TEXTS, "display_name": _TEXTS, "resource": _entries(resource_id=_TEXT, titles=_TEXTS)},
    "videos": {"id": _TEXT, "ccid": _TEXT, "name": _TEXT, "end": pl.List(_NUMBER), "text": _TEXTS},
    "concepts": {"id": _TEXT, "name": _TEXT, "en": _TEXT, "explanation": _TEXT},
    "labels": dict.fromkeys(("c1", "c2", "label", "ground_truth"), _TEXT),
    "enrolments": {"id": _TEXT, "course_order": _TEXTS, "enroll_time": _TEXTS},
    "viewings": {"id": _TEXT, "activity": _entries(
        video_id=_TEXT, local_start_time=_TEXT, video_duration=_NUMBER, video_progress_time=_NUMBER,
        video_start_time=_NUMBER, video_end_time=_NUMBER)},
    "segments": {"user_id": _TEXT, "seq": _entries(
        video_id=_TEXT, segment=_entries(start_point=_NUMBER, end_point=_NUMBER, local_start_time=_NUMBER))},
    "answers": dict.fromkeys(("user_id", "problem_id", "is_correct", "submit_time"), _TEXT),
}  # fmt: skip
"""What is decoded of each kind of JSON Lines. Learners' names, schools and birth years are not."""

_OBJECTS = {
    "courses": (r'"id"\s*:\s*"C_', '"(video_order|resource|core_id)"'),
    "videos": (rf'"id"\s*:\s*"V_|"ccid"\s*:\s*"{_CCID}', r'"start"\s*:\s*\['),
    "concepts": (r'"id"\s*:\s*"K_', '"name"'),
    "labels": ('"c1"', '"c2"', '"(label|ground_truth)"'),
    "enrolments": (r'"id"\s*:\s*"U_', '"course_order"'),
    "viewings": (r'"id"\s*:\s*"U_|^\{\s*"activity"', r'"video_id"\s*:\s*"V_', '"video_duration"'),
    "segments": (r'"seq"\s*:\s*\[', r'"video_id"\s*:\s*"V_', '"segment"'),
    "answers": (r'"user_id"\s*:\s*"U_', '"problem_id"', '"is_correct"'),
}
_PAIRS = {
    "course-video": r"C_[^\t]+\tV_\w+",
    "course-concept": r"C_[^\t]+\tK_[^\t]+",
    "video-concept": r"V_\w+\tK_[^\t]+",
    "concept-course": r"K_[^\t]+\tC_[^\t]+",
    "concept-video": rf"K_[^\t]+\t({_CCID}|V_\w+)",
    "concept-problem": r"K_[^\t]+\tPm_\d+",
    "concept-concept": r"K_[^\t]+\tK_[^\t]+",
    "user-course": r"U_\d+\tC_[^\t]+",
    "user-video": r"U_\d+\tV_\w+",
    "video-ccid": rf"V_\d+\t{_CCID}",
    "exercise-problem": r"Ex_\d+\tPm_\d+",
    UNUSED: r"(?:[CKSTU]|Cm|Rp)_[^\t]+\t(?:[CKSTP]_|Cm_|Rp_|\d+$|[0-9a-f]{24}$)[^\t]*",
}
_BY_NAME = {"prerequisite": "prerequisite-dependency", "parent": "parent-son", "field": "concept-field"}


def kind_of(head: Head) -> str | None:
    lines = head.text.lstrip()[:20_000].splitlines()[:5]
    if not lines:
        return None
    if lines[0].startswith("{"):
        text = head.text.lstrip()
        return next((kind for kind, signs in _OBJECTS.items() if all(re.search(s, text) for s in signs)), None)
    kind = next((kind for kind, pair in _PAIRS.items() if re.fullmatch(pair, lines[0].rstrip())), None)
    if kind == "concept-concept":
        # Nothing but its name tells a hierarchy from an order.
        return next((named for word, named in _BY_NAME.items() if word in head.file.path.name.lower()), kind)
    return kind


def rows_of(file: InputFile, kind: str, encoding: str | None) -> Iterator[tuple[pl.DataFrame, float]]:
    """The `FIELDS` of its kind, or `left` and `right`; with `LINE` and `PROBLEM`."""
    for block in TextFile(file, encoding).blocks():
        if kind in FIELDS:
            yield (
                json_rows(block, lambda lines: lines.str.json_decode(pl.Struct(FIELDS[kind])).struct.unnest()),
                block.done,
            )
            continue
        pair = pl.col("text").str.strip_chars().str.splitn("\t", 3).struct.rename_fields(["left", "right", "more"])
        rows = lines_of(block).select(LINE, pair, pl.lit(None, _TEXT).alias(PROBLEM)).unnest("text")
        misfit = pl.col("right").is_null() | pl.col("more").is_not_null()
        yield reject(rows, misfit, "the line is not two ids with a tab between them"), block.done


def files_in(folder: Path) -> list[Path]:
    places = [folder, *(folder / name for name in FOLDERS if (folder / name).is_dir())]
    return [path for place in places for path in sorted(place.glob("[!.]*")) if path.is_file()]


def seconds_of_video() -> pl.Expr:
    """Up to the end of its last caption. MOOCCube counts milliseconds, and MOOCCubeX seconds."""
    end = pl.col("end").list.max()
    return pl.when(end > 0).then(pl.when(pl.col("ccid").is_null() | (end > 20_000)).then(end / 1000).otherwise(end))


class Release:
    """The files around one. What is looked up in them grows with the catalogue, never with the activity."""

    def __init__(self, folder: Path, encoding: str | None) -> None:
        self._encoding = encoding
        paths = files_in(folder.parent if folder.name in FOLDERS else folder)
        files = [InputFile(path, path.name) for path in paths if re.search(r"\.(json|txt)(\.gz)?$", path.name)]
        self.kinds = {kind_of(Head(file)): file for file in files}

    def _table(self, kind: str, **columns: pl.Expr) -> pl.DataFrame | None:
        if kind not in self.kinds:
            return None
        chunks = rows_of(self.kinds[kind], kind, self._encoding)
        return pl.concat(rows.filter(pl.col(PROBLEM).is_null()).select(**columns) for rows, _ in chunks)

    def _pairs(self, kind: str, left: str, right: str) -> pl.DataFrame:
        found = self._table(kind, **{left: pl.col("left"), right: pl.col("right")})
        return pl.DataFrame(schema={left: _TEXT, right: _TEXT}) if found is None else found

    @cached_property
    def videos(self) -> pl.DataFrame:
        """`video` and `ccid`. Every run of a course gives a recording another id; only those in a course count."""
        pairs = self._pairs("video-ccid", "video", "ccid").unique("video", keep="first", maintain_order=True)
        listed = self._table("courses", video=pl.col("resource").explode().struct.field("resource_id"))
        return pairs if listed is None else pairs.join(listed, on="video", how="semi", maintain_order="left")

    @cached_property
    def durations(self) -> pl.DataFrame:
        """`video` and `duration`."""
        found = self._table("videos", ccid=pl.col("ccid"), duration=seconds_of_video())
        found = pl.DataFrame(schema={"ccid": _TEXT, "duration": _NUMBER}) if found is None else found
        return self.videos.join(found.unique("ccid", keep="first"), on="ccid").drop("ccid")

    @cached_property
    def exercises(self) -> pl.DataFrame:
        """`exercise` and `problem_id`."""
        return self._pairs("exercise-problem", "exercise", "problem_id").unique("problem_id", keep="first")

    @cached_property
    def concepts(self) -> pl.DataFrame:
        """`id`, `name`, and the `field` in which the id ends."""
        id = pl.col("id")
        found = self._table("concepts", id=id, name=pl.col("name"), field=id.str.extract("_([^_]*)$"))
        return pl.DataFrame(schema=dict.fromkeys(("id", "name", "field"), _TEXT)) if found is None else found
