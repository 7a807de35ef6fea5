"""OneRoster's CSV files, versions 1.0 to 1.2. A learner is enrolled in a class, and so is a member of its course."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

import polars as pl

from studypath.data.records import LEARNER_ROLE
from studypath.readers.base import LINE, MAX_ID_BYTES, PROBLEM, Batch, InputFile, Reading, Skipped
from studypath.readers.finding import printable
from studypath.readers.options import ReadOptions
from studypath.readers.platforms.activity.acts import without_address
from studypath.readers.platforms.base import BundleFormat, FileFormat, Head
from studypath.readers.platforms.dumps import Columns, Dump, packed, reject
from studypath.readers.platforms.headers import names_in
from studypath.readers.platforms.mirrored import BULK, ENROLMENTS, MIRROR, OBSERVER, PEOPLE, Mirrored, Outline
from studypath.readers.scratch import Scratch

NAME = "OneRoster"

_SIGNS = {
    "enrollments": {"classsourcedid", "usersourcedid"},
    "classes": {"title", "coursesourcedid"},
    "courses": {"title", "orgsourcedid"},
    "users": {"enableduser"},
}
_EVERY_TABLE = {"id": "sourcedId", "status": "status"}
_ROW = _EVERY_TABLE | {"changed": "dateLastModified", "school": "schoolSourcedId orgSourcedId"}
_COLUMNS: dict[str, Columns] = {
    "courses": _ROW | {"title": "title", "tags": "subjects"},
    "classes": _ROW | {"title": "title", "tags": "subjects", "course": "courseSourcedId"},
    "users": _EVERY_TABLE | {"enabled": "enabledUser", "role": "role"},
    "enrollments": _ROW | {"learner": "userSourcedId", "class": "classSourcedId", "role": "role",
                           "opens": "beginDate", "closes": "endDate"},
}  # fmt: skip
"""In the order of storing. No other column leaves its file."""

_ROLES = {"student": LEARNER_ROLE, "teacher": "teacher", "aide": "assistant", "administrator": "administrator"}
_PERSONAL = {"password", "givenname", "familyname", "birthdate", "email"}
_GONE = pl.col("status").str.to_lowercase().is_in(["tobedeleted", "inactive"]).fill_null(False)
_DAMAGED = "Some rows could not be read, so nothing was removed for being absent from this file."
_GUESSED = "No manifest calls this file bulk and its rows have a status, so it was read as a delta."


def _table_of(file: InputFile) -> str | None:
    names = names_in(file)
    if {"propertyname", "value"} <= names and "oneroster" in Head(file).text.lower():
        return "manifest"
    if not {"sourcedid", "usersourcedid"} & names:
        return None
    # Links from classes and courses to resources, and line items, have titles too.
    if {"resourcesourcedid", "categorysourcedid"} & names or "sourcedid" not in names:
        return "other"
    by_columns = next((table for table, signs in _SIGNS.items() if signs <= names), None)
    stem = file.path.name.partition(".")[0].lower()
    return by_columns or (stem if stem in _COLUMNS and (stem != "users" or "status" in names) else "other")


def _files_in(folder: Path) -> dict[Path, str]:
    paths = (
        path for path in sorted(folder.iterdir()) if re.fullmatch(r"[^.~].*\.(csv|tsv|xlsx)(\.gz)?", path.name, re.I)
    )
    tables = {path: _table_of(InputFile(path, path.name)) for path in paths if path.is_file()}
    found = {path: table for path, table in tables.items() if table}
    # These must not be read as anything else, even when they are empty or have lost their header.
    named = {"users", "demographics", "userprofiles", "manifest", "orgs", "roles", "academicsessions", *_COLUMNS}
    return found and {path: "other" for path in tables if path.stem.lower() in named} | found


def _claims(folder: Path) -> Collection[Path]:
    return list(_files_in(folder))


def _read(given: InputFile, options: ReadOptions, scratch: Scratch) -> Iterator[Reading | Skipped]:
    if given.path.is_dir():
        tables = _files_in(given.path)
        files = {InputFile(path, printable(str(PurePath(given.name, path.name)))): tables[path] for path in tables}
    else:
        tables, files = _files_in(given.path.parent), {given: _table_of(given) or "other"}
    modes = _modes(tables, options, scratch)
    schools: set[str] = set()
    for table in _COLUMNS:
        parts = [file for file in files if files[file] == table]
        for file in parts:
            dump = Dump(file, _COLUMNS[table], options, scratch)
            # One of several files cannot say what is absent.
            mode = modes.get(table) if list(tables.values()).count(table) < 2 else "delta"
            yield Reading(file.name, table, _batches(table, dump, mode, schools), dump.remarks)
    for file in (file for file in files if files[file] not in _COLUMNS):
        reason = "part of a OneRoster export that recommendations do not use"
        if files[file] == "manifest":
            reason = "OneRoster's manifest, which only says whether the other files are complete"
        elif names_in(file) & _PERSONAL:
            reason = "personal details from OneRoster, which are never read"
        yield Skipped(file.name, reason)


def _modes(tables: dict[Path, str], options: ReadOptions, scratch: Scratch) -> dict[str, str]:
    modes = {}
    for path in (path for path in tables if tables[path] == "manifest"):
        dump = Dump(InputFile(path, path.name), {"property": "propertyName", "value": "value"}, options, scratch)
        for cells, _ in dump.chunks():
            for name, value in cells.select("property", "value").drop_nulls().iter_rows():
                modes[name.lower().removeprefix("file.")] = value.lower()
    return modes


def _batches(table: str, dump: Dump, mode: str | None, schools: set[str]) -> Iterator[Batch]:
    """`schools` gathers those that the export is about. Other schools may have exports of their own."""
    present: list[str] = []
    damaged = stated = False
    for cells, done in dump.chunks():
        cells = _checked(cells, "id", "sourcedId")
        stated |= bool(cells["status"].count())
        if mode == "bulk" and "changed" in cells:
            # A complete file is the truth, however old its rows are.
            cells = cells.with_columns(changed=pl.when(_GONE).then("changed"))
        batch = _CONVERTERS[table](cells)
        yield replace(batch, done=done)
        if table != "users":
            damaged |= cells["id"].has_nulls()
            present.extend(batch.rows["id"].drop_nulls())
            schools.update(batch.rows["school"].drop_nulls())
    if not present or mode == "delta":
        return
    if damaged or (stated and mode != "bulk"):
        dump.remarks.note(_DAMAGED if damaged else _GUESSED)
    else:
        listing = {"kind": [table], "schools": [sorted(schools)], "ids": [present], LINE: None, PROBLEM: None}
        yield Batch(BULK, pl.DataFrame(listing), derived=True)


def _checked(cells: pl.DataFrame, column: str, header: str) -> pl.DataFrame:
    id = pl.col(column)
    cells = reject(cells, id.is_null(), f"{header} is missing")
    cells = reject(cells, id.str.contains(r"^[0-9][.,][0-9]+E\+[0-9]+$"), f"a spreadsheet has rounded the {header}")
    odd = id.str.contains(r"[\x00-\x1f]") | (id.str.len_bytes() > MAX_ID_BYTES)
    return reject(cells, odd, f"{header} is too long or holds a control character")


def _person(ids: pl.Series) -> pl.Series:
    """Some schools use addresses as ids."""
    return ids.replace({id: without_address(id) for id in ids.drop_nulls().unique() if "@" in id})


def _mirror(kind: str, cells: pl.DataFrame, course: pl.Expr) -> Batch:
    fields = [
        packed({"title": title, "tags": [tag.strip() for tag in (tags or "").split(",") if tag.strip()]})
        for title, tags in cells.select("title", "tags").iter_rows()
    ]
    return Batch(MIRROR, cells.select(
        LINE, PROBLEM, "changed", pl.col("school").fill_null(""), id=f"{kind}:" + pl.col("id"), kind=pl.lit(kind),
        course=course, gone=_GONE, fields=pl.Series(fields, dtype=pl.String),
    ))  # fmt: skip


def _users(cells: pl.DataFrame) -> Batch:
    disabled = pl.col("enabled").str.to_lowercase().is_in(["false", "0", "no", "falsch", "faux"]).fill_null(False)
    return Batch(PEOPLE, cells.select(LINE, PROBLEM, learner=_person(cells["id"]), barred=_GONE | disabled))


def _enrolments(cells: pl.DataFrame) -> Batch:
    # A deletion may give nothing but its own id.
    bare = _GONE & pl.col("learner").is_null()
    checked = _checked(_checked(cells, "learner", "userSourcedId"), "class", "classSourcedId")
    checked = reject(checked, pl.col("role").is_null() & ~_GONE, "role is missing")
    cells = cells.with_columns(pl.when(bare).then(PROBLEM).otherwise(checked[PROBLEM]))
    role = pl.col("role").str.to_lowercase().replace_strict(_ROLES, default=OBSERVER)
    return Batch(ENROLMENTS, cells.select(
        LINE, PROBLEM, "changed", pl.col("school").fill_null(""), "id",
        learner=_person(cells["learner"]), course=pl.lit(None, pl.String), via="classes:" + pl.col("class"),
        starts="opens", role=pl.when(pl.col("role").is_not_null()).then(role), gone=_GONE,
        ends=pl.when(_GONE).then(pl.min_horizontal("changed", "closes")).otherwise("closes"),
    ))  # fmt: skip


_CONVERTERS: dict[str, Callable[[pl.DataFrame], Batch]] = {
    "courses": lambda cells: _mirror("courses", cells, pl.col("id")),
    "classes": lambda cells: _mirror("classes", cells, pl.coalesce("course", "id")),
    "users": _users,
    "enrollments": _enrolments,
}


def outline(course: str, rows: Sequence[Mirrored]) -> Outline:
    """A course that `courses.csv` lacks is described by its classes."""
    own = [row for row in rows if row.kind == "courses"] or sorted(rows, key=lambda row: row.gone)
    if not own:
        return Outline()
    # A roster can withdraw a course, but does not publish one that was hidden here.
    return Outline({course: {"kind": "course", **own[0].fields, "visible": False if own[0].gone else None}})


BUNDLE = BundleFormat(NAME, _claims, _read)
FILE = FileFormat(NAME, lambda head: _table_of(head.file) is not None, _read)
