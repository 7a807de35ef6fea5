"""The command that writes the stored tables for another tool."""

from pathlib import Path
from typing import Annotated

import typer

from studypath.cli.common import Folder, Json, opened
from studypath.cli.output import print_json, say


def export(
    folder: Annotated[Path, typer.Argument(help="Where to write. Its name becomes the data set's.")],
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Write the stored tables as RecBole's atomic files, with a configuration for RecBole."""
    with opened(workspace) as school:
        written = school.research.export(folder)
    if as_json:
        print_json({"files": {str(path): rows for path, rows in written.items()}})
        return
    for path, rows in written.items():
        say(f"{path}: {rows:,} rows")
    say("These files name learners. `studypath ingest` reads them back.")
