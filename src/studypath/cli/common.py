"""What the commands share: the application, common options, and opening the workspace."""

import csv
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from studypath.errors import StudypathError
from studypath.settings import database_url, workspace_folder

if TYPE_CHECKING:
    from studypath.workspace import Workspace

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

Folder = Annotated[
    Path | None,
    typer.Option("--workspace", "-w", help="The workspace folder. Else STUDYPATH_WORKSPACE, else ./studypath-data."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
Count = Annotated[int, typer.Option("-k", help="The length of a list.")]
Kinds = Annotated[list[str] | None, typer.Option("--kind", metavar="A,B", help="Only these kinds, such as course.")]
Only = Annotated[Path | None, typer.Option(help="Rank only the resources in this table's `resource` column.")]


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("studypath"))
        raise typer.Exit


@app.callback()
def _before_any_command(
    context: typer.Context,
    workspace: Folder = None,
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Tells a learner what to learn next, and why."""
    if workspace and context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"workspace": workspace}}


def command_group(help: str) -> typer.Typer:
    """Commands under one name, which inherit a `--workspace` that was given before that name."""

    def pass_on_workspace(context: typer.Context) -> None:
        context.default_map = {context.invoked_subcommand or "": context.default_map or {}}

    return typer.Typer(no_args_is_help=True, rich_markup_mode=None, help=help, callback=pass_on_workspace)


@contextmanager
def opened(workspace: Path | None, create: bool = False) -> Iterator["Workspace"]:
    from studypath.store.sqlite import FILE_NAME
    from studypath.workspace import Workspace

    folder = workspace_folder(workspace)
    exists = os.path.exists(folder / FILE_NAME)  # noqa: PTH110 - `Path.exists` fails on a name that is too long
    if not create and not exists and not database_url(None):
        raise StudypathError(f"There is no workspace at {folder}. Run `studypath ingest` first, or give --workspace.")
    with Workspace(folder) as school:
        yield school


def split_commas(values: list[str] | None) -> list[str]:
    """The items of options such as `--exclude A,B`. An item that holds a comma goes in double quotes."""
    lines = [line for value in values or [] for line in value.splitlines()]
    return [item for row in csv.reader(lines, skipinitialspace=True) for item in row if item.strip()]


def listed_in(path: Path | None) -> list[str] | None:
    if path is None:
        return None
    from studypath.readers import ReadOptions, read_column

    return read_column(path, "resource", ReadOptions())
