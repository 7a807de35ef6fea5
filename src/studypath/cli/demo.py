"""The command that shows the product on a small school of its own."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from studypath.cli.common import Json
from studypath.cli.output import print_json, print_list, say, showing_progress
from studypath.cli.serve import person_present, show_demo
from studypath.errors import StudypathError
from studypath.progress import part_of
from studypath.settings import workspace_folder

_NEXT_COMMANDS = (
    "recommend simulated-002 --kind course",
    "recommend simulated-002 --why-not nn-neurons",
    "recommend --history sql-basics --language zh",
    "path backpropagation --learner simulated-002 --hours 1",
    "chat --learner simulated-002",
    "evaluate",
)


def demo(
    workspace: Annotated[
        Path | None,
        typer.Option("--workspace", "-w", help="A new folder. Else STUDYPATH_WORKSPACE, else ./studypath-demo."),
    ] = None,
    browser: Annotated[bool, typer.Option(help="At a terminal, end by serving the demo and opening it.")] = True,
    as_json: Json = False,
) -> None:
    """Build a small school with simulated learners, show what it recommends, and open it in the browser."""
    from studypath.demo import SHOWCASE, write_school
    from studypath.demo.people import TABLES
    from studypath.workspace import Workspace

    folder = workspace_folder(workspace, "studypath-demo")
    if folder.is_dir() and any(folder.iterdir()) and not (folder / TABLES).is_dir():
        raise StudypathError(f"{folder} is in use, and the demo would mix with its data. Give --workspace a new one.")
    with Workspace(folder, database="") as school, showing_progress() as progress:
        write_school(folder / TABLES)
        school.ingest(folder / TABLES, progress=part_of(progress, 0, 0.05))
        report = school.build(progress=part_of(progress, 0.05, 1))
        lists = {learner: school.recommend(learner, k=3) for learner in SHOWCASE}
        # Reasons are fullest while the workspace is open.
        described = {learner: items.to_dict() for learner, items in lists.items()}
    if as_json:
        print_json({"workspace": str(folder), "learners": described})
        return
    say(f"A school of {report.resources} courses and lessons, with {report.learners} simulated learners.")
    for learner, items in lists.items():
        say()
        say(f"{learner}: {SHOWCASE[learner]}")
        print_list(items, reasons=3)
    say()
    say(f"Its tables, which show the format for your own, are in {folder / TABLES}. Try next:")
    for command in _NEXT_COMMANDS:
        say(f"  studypath {command} -w {shlex.quote(str(folder))}")
    say()
    if browser and person_present():
        with Workspace(folder, database="") as school:
            show_demo(school)
    else:
        say(f"To try it in a browser: studypath serve --demo -w {shlex.quote(str(folder))}")
