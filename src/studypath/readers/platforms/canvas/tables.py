"""Which of Canvas's tables a file holds. The parts of a download have no telling name, so their columns decide."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from studypath.errors import StudypathError
from studypath.readers.base import InputFile
from studypath.readers.columns import Recogniser
from studypath.readers.platforms.headers import ENVELOPE, name_of, names_in

PERSONAL, UNUSED, UNKNOWN = "personal", "unused", "unknown"


class _Signs(NamedTuple):
    always: str
    telling: str
    """One of these is enough, since JSON Lines leaves out what is null."""


SIGNS = {
    "courses": _Signs("name workflow_state", "course_code syllabus_body"),
    "course_sections": _Signs("course_id name workflow_state",
                              "default_section accepting_enrollments nonxlist_course_id"),
    "context_modules": _Signs("name context_id workflow_state",
                              "require_sequential_progress prerequisites completion_requirements"),
    "content_tags": _Signs("context_id content_type workflow_state", "context_module_id tag_type"),
    "assignments": _Signs("title context_id workflow_state", "submission_types grading_type"),
    "quizzes": _Signs("title context_id workflow_state", "quiz_type"),
    "wiki_pages": _Signs("title context_id workflow_state", "editing_roles wiki_id"),
    "discussion_topics": _Signs("title context_id workflow_state", "discussion_type"),
    "attachments": _Signs("context_id file_state", "file_state"),
    "assignment_overrides": _Signs("set_type workflow_state", "due_at_overridden unassign_item context_module_id"),
    "enrollments": _Signs("user_id type workflow_state", "course_section_id course_id"),
    "quiz_submissions": _Signs("user_id quiz_id workflow_state", "kept_score quiz_points_possible finished_at"),
    "submissions": _Signs("user_id assignment_id workflow_state",
                          "submitted_at submission_type graded_at cached_due_date"),
    "context_module_progressions": _Signs("user_id context_module_id workflow_state", "context_module_id"),
    "web_logs": _Signs("url timestamp", "web_application_controller real_user_id interaction_micros"),
}  # fmt: skip
"""In the order of storing: the catalogue, then who is enrolled, then what they did."""

_PERSONAL_SIGNS = {"sortablename", "cryptedpassword", "pathtype", "sisuserid"}
_DATABASE_SIGNS = {"workflowstate", "contextid", "rootaccountid", "sissourceid", "updatedat"}
_DELETION = {ENVELOPE, "id", "metats", "metaaction"}
_NAMES = {table: [set(map(name_of, part.split())) for part in signs] for table, signs in SIGNS.items()}
_SUFFIX = re.compile(r"[^.].*\.(csv|tsv|jsonl?|ndjson|parquet)(\.gz)?", re.I)


def table_of(file: InputFile) -> str | None:
    """One of `SIGNS`, or why the file is Canvas's but cannot be used. None for any other file."""
    names = names_in(file)
    if {"assignmentoverrideid", "workflowstate"} <= names:
        # The students of an override, whose other columns are those of a progression.
        return UNUSED
    if table := _by_columns(names):
        return table
    if ENVELOPE not in names and "workflowstate" not in names and "httpmethod" not in names:
        return None
    named = _by_name(file.path)
    if ENVELOPE in names and names <= _DELETION:
        fellows = _files_in(file.path.parent) if file.path.parent.name.startswith("job_") else []
        return named or next(filter(None, (_by_columns(names_in(fellow)) for fellow in fellows)), UNKNOWN)
    if named and _NAMES[named][0] <= names:
        return named
    return PERSONAL if names & _PERSONAL_SIGNS else UNUSED if ENVELOPE in names else None


def _by_columns(names: frozenset[str]) -> str | None:
    return next((table for table, (always, telling) in _NAMES.items() if always <= names and telling & names), None)


def _by_name(path: Path) -> str | None:
    for name in (path.name, path.parent.name, path.parent.parent.name):
        if found := re.fullmatch(rf"(?:\w+(?:\.|__))?({'|'.join(SIGNS)})(?:\W.*|_\d.*)?", name.lower()):
            return found[1]
    return None


def _files_in(folder: Path) -> list[InputFile]:
    paths = sorted(path for path in folder.iterdir() if _SUFFIX.fullmatch(path.name) and path.is_file())
    return [InputFile(path, path.name) for path in paths]


def other_tables(folder: Path) -> Collection[Path]:
    """The rest of a flat dump, which would be refused or mistaken for plain tables."""
    tables = {file: table_of(file) for file in _files_in(folder)}
    if SIGNS.keys().isdisjoint(tables.values()):
        return ()
    return [file.path for file, table in tables.items() if not table and _is_of_the_dump(file)]


def _is_of_the_dump(file: InputFile) -> bool:
    names = names_in(file)
    if "id" in names and names & (_DATABASE_SIGNS | _PERSONAL_SIGNS):
        return True
    try:
        return ".json" not in file.name and not Recogniser(file.name, {}).recognise(sorted(names))
    except StudypathError:
        return False
