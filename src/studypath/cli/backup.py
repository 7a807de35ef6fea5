"""`studypath backup` and `studypath restore`."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from studypath.cli.common import Folder, Json, opened
from studypath.cli.output import print_json, say, showing_progress

if TYPE_CHECKING:
    from studypath.platform.backup import Backup

File = Annotated[Path, typer.Argument(help="The backup, a ZIP file.", show_default=False)]
Verify = Annotated[bool, typer.Option("--verify", help="Only check that FILE is a whole backup.")]


def backup(file: File, verify: Verify = False, workspace: Folder = None, as_json: Json = False) -> None:
    """Save the database, the model in use and the lectures' files, while the workspace serves."""
    if verify:
        _verify(file, as_json)
        return
    with opened(workspace) as school, showing_progress() as progress:
        made = school.backup(file, progress=progress)
    if as_json:
        print_json(made.to_dict())
    else:
        _describe(f"Wrote and verified {file} ({file.stat().st_size / 1e6:,.1f} MB).", made)


def restore(
    file: File,
    erasures_from: Annotated[
        Path | None,
        typer.Option(help="Repeat the later erasures of this workspace or backup. Else those where FILE was made."),
    ] = None,
    verify: Verify = False,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Make a new workspace from a backup. Nothing is ever overwritten."""
    from studypath.workspace import Workspace

    if verify:
        _verify(file, as_json)
        return
    with showing_progress() as progress:
        restored = Workspace.restore(file, workspace, erasures_from=erasures_from, progress=progress)
    if as_json:
        print_json(restored.to_dict())
        return
    _describe(f"Restored and verified {restored.workspace}.", restored.backup)
    if restored.erasures_from:
        say(f"Learners erased again, as {restored.erasures_from} lists them: {restored.erased_again:,}.")
    for warning in restored.warnings:
        say(f"Warning: {warning}")


def _verify(file: Path, as_json: bool) -> None:
    from studypath.workspace import Workspace

    with showing_progress() as progress:
        found = Workspace.verify_backup(file, progress=progress)
    if as_json:
        print_json(found.to_dict())
    else:
        _describe(f"{file} is whole.", found)


def _describe(outcome: str, backup: "Backup") -> None:
    rows = ", ".join(f"{backup.rows.get(table, 0):,} {table}" for table in ("resources", "learners", "events"))
    model = f"model {backup.model}" if backup.model else "no model"
    say(outcome)
    say(f"It holds {rows} and {model}, as of {datetime.fromtimestamp(backup.made).astimezone():%Y-%m-%d %H:%M %Z}.")
    for note in backup.notes:
        say(f"Note: {note}")
