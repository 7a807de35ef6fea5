"""The command that compares courses, within a school or between two."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from studypath.cli.common import Folder, Json, opened, split_commas
from studypath.cli.output import print_json, print_table, say, showing_progress
from studypath.errors import StudypathError
from studypath.settings import database_url

if TYPE_CHECKING:
    from studypath.learner.matching.results import Counterparts, CourseMatch, Named
    from studypath.workspace import Workspace

_MOST_LISTED = 15


def match(
    course: Annotated[str | None, typer.Argument(help="A course, by id or title. Else every course.")] = None,
    against: Annotated[list[str] | None, typer.Option(metavar="A,B", help="Compare with these courses only.")] = None,
    other: Annotated[Path | None, typer.Option(help="Compare with the courses of this other workspace.")] = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many matches for each course.")] = 3,
    encoder: Annotated[str | None, typer.Option(help="Compare names by meaning, with this transformer.")] = None,
    hidden: Annotated[bool, typer.Option("--hidden", help="Include hidden and members-only resources.")] = False,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Find the courses most like one, and pair their concepts even where the names differ."""
    with opened(workspace) as school, _second(other) as second, showing_progress() as progress:
        matches = school.match(
            course, split_commas(against), other=second, k=k, encoder=encoder, hidden=hidden, progress=progress
        )
    if as_json:
        print_json([one.to_dict() for one in matches])
    elif not matches:
        say("No other course shares a concept.")
    elif course is None:
        rows = [
            (f"{one.ours.name} ~ {one.theirs.name}", f"{one.similarity:.2f}", str(len(one.pairs))) for one in matches
        ]
        print_table(("Courses", "Similarity", "Concepts in common"), rows)
    else:
        for one in matches:
            _show(one)


def _second(folder: Path | None) -> "AbstractContextManager[Workspace | None]":
    if folder is None:
        return nullcontext()
    if database_url(None):
        raise StudypathError(
            "With STUDYPATH_DATABASE set, both workspaces would read that one database. "
            "In Python, open each with its own and call `match(other=...)`."
        )
    return opened(folder)


def _show(found: "CourseMatch") -> None:
    say(f"{_title(found.ours)} ~ {_title(found.theirs)}: similarity {found.similarity:.2f}, {found.distance:.1f} edits")
    _list("In both", [pair.ours for pair in found.pairs if pair.ours.name == pair.theirs.name])
    for pair in found.pairs:
        if pair.ours.name != pair.theirs.name:
            say(f"  {pair.ours.name} ~ {pair.theirs.name} ({_why(pair)})")
    _list("Only in the first", found.only_ours)
    _list("Only in the second", found.only_theirs)
    if found.left_out:
        say(f"  The {found.left_out:,} least taught concepts were not compared.")
    say()


def _why(pair: "Counterparts") -> str:
    if pair.by == "place":
        return "a guess from their links"
    return "the same name or alias" if pair.likeness == 1 else f"names {pair.likeness:.0%} alike"


def _title(course: "Named") -> str:
    return course.id if course.name == course.id else f"{course.name} ({course.id})"


def _list(heading: str, concepts: Sequence["Named"]) -> None:
    if concepts:
        more = f" and {len(concepts) - _MOST_LISTED} more" if len(concepts) > _MOST_LISTED else ""
        say(f"  {heading}: {', '.join(concept.name for concept in concepts[:_MOST_LISTED])}{more}")
