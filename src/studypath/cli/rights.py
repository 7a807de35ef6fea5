"""The commands for learners' data rights, and for retention periods."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from studypath.cli.common import Folder, Json, opened
from studypath.cli.learner import Learner, commands
from studypath.cli.output import print_data, print_json, say, showing_progress
from studypath.cli.serve import person_present
from studypath.errors import StudypathError

if TYPE_CHECKING:
    from studypath.platform.erasure import Erasure

Learners = Annotated[list[str] | None, typer.Argument(help="Ids or aliases.", show_default=False)]
Table = Annotated[Path | None, typer.Option("--from", help="Also those in this table's `learner` column.")]
Days = Annotated[int | None, typer.Option(min=0, metavar="DAYS", help="0 keeps them for good.")]


@commands.command()
def export(
    learners: Learners = None,
    table: Table = None,
    output: Annotated[Path | None, typer.Option(help="Write to this file.")] = None,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Print everything that is held on a learner, as JSON. Several learners, or --from, give one line each."""
    from studypath.data.output import replacing

    ids = _named(learners, table)
    indent = None if table or len(ids) > 1 else 1
    with opened(workspace) as school:
        texts = (json.dumps(school.rights.export(id).to_dict(), ensure_ascii=False, indent=indent) + "\n" for id in ids)
        if output is None:
            for text in texts:
                print_data(text)
            return
        with replacing(output) as draft, draft.open("w", encoding="utf-8") as file:
            file.writelines(texts)
    if as_json:
        print_json({"learners": len(ids), "output": str(output)})
    else:
        say(f"Wrote the data of {_learners(len(ids))} to {output}.")


@commands.command()
def erase(
    learners: Learners = None,
    table: Table = None,
    unknown_too: Annotated[bool, typer.Option("--unknown-too", help="Keep out ids that are not here yet.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first, even at a terminal.")] = False,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Erase learners for good, and keep later imports from restoring them."""
    ids = _named(learners, table)
    if not yes and person_present():
        typer.confirm(f"Erase {_learners(len(ids))}? This cannot be undone.", abort=True, err=True)
    with opened(workspace) as school, showing_progress() as progress:
        erasure = school.rights.erase(ids, unknown_too=unknown_too, progress=progress)
    if as_json:
        print_json(erasure.to_dict())
    else:
        _print_erasure(erasure)


@commands.command()
def readmit(learner: Learner, workspace: Folder = None, as_json: Json = False) -> None:
    """Let an erased learner come back by choice."""
    with opened(workspace) as school:
        school.rights.readmit(learner)
    if as_json:
        print_json({"learner": learner, "readmitted": True})
    else:
        say(f"{learner} can come back. Events from before the erasure stay out.")


@commands.command()
def hold(
    learner: Learner,
    release: Annotated[bool, typer.Option("--release", help="End the hold.")] = False,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Keep a learner's data from being erased or expiring, while a request to see it is pending."""
    with opened(workspace) as school:
        choices = school.rights.hold(learner, not release)
    if as_json:
        print_json({"learner": learner} | choices.to_dict())
    else:
        say(f"There is {'a' if choices.held else 'no'} hold on the data of {learner}.")


@commands.command("opt-out")
def opt_out(
    learner: Learner,
    undo: Annotated[bool, typer.Option("--undo", help="Make their lists personal again.")] = False,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Give a learner lists that are not personal, and learn nothing from their activity."""
    with opened(workspace) as school:
        choices = school.rights.personalise(learner, undo)
    if as_json:
        print_json({"learner": learner} | choices.to_dict())
    else:
        say(f"The lists of {learner} are {'personal' if choices.personalised else 'not personal'}.")


def retention(
    events: Days = None,
    conversations: Days = None,
    impressions: Days = None,
    uploads: Days = None,
    audit: Days = None,
    apply: Annotated[bool, typer.Option("--apply", help="Delete what has expired. A server does so nightly.")] = False,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Show or set how long data is kept."""
    given = {"events": events, "conversations": conversations, "impressions": impressions, "uploads": uploads}
    days = {kind: period or None for kind, period in (given | {"audit": audit}).items() if period is not None}
    with opened(workspace) as school, showing_progress() as progress:
        kept = school.rights.retention
        periods = (kept.set(**days) if days else kept.get()).to_dict()
        deleted = kept.apply(progress) if apply else None
    if as_json:
        print_json({"periods": periods, "deleted": deleted})
        return
    for kind, period in periods.items():
        say(f"{kind:<15}{f'{period:,} days' if period else 'kept for good'}")
    if deleted is not None:
        say(f"Deleted: {_counts(deleted)}." if deleted else "Nothing has expired.")
    elif any(days.values()):
        say("Nothing has been deleted yet. A server does that each night, and --apply does it now.")


def _named(learners: list[str] | None, table: Path | None) -> list[str]:
    ids = list(learners or ())
    if table:
        from studypath.readers import ReadOptions, read_column

        ids += read_column(table, "learner", ReadOptions())
    if not ids:
        raise StudypathError("Name a learner, or give a table of them with --from.")
    return list(dict.fromkeys(ids))


def _print_erasure(erasure: "Erasure") -> None:
    if erasure.erased:
        say(f"Erased {_learners(erasure.erased)}. Rows deleted: {_counts(erasure.rows)}.")
    if erasure.already:
        say(f"Erased before, and checked again: {_learners(erasure.already)}.")
    if erasure.unknown:
        say(f"Never here, and now kept out: {_learners(erasure.unknown)}.")
    if erasure.files:
        say(f"Files cleaned: {', '.join(erasure.files)}.")
    for place in erasure.remains:
        say(f"Warning: an id is still mentioned in {place}. Edit or remove that, and erase again.")
    for note in erasure.notes:
        say(f"Note: {note}")


def _learners(count: int) -> str:
    return f"{count:,} learner{'s' * (count != 1)}"


def _counts(rows: dict[str, int]) -> str:
    return ", ".join(f"{table} {count:,}" for table, count in rows.items())
