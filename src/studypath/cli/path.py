"""The command that plans a path to a goal."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from studypath.cli.common import Folder, Json, opened, split_commas
from studypath.cli.output import print_json, say
from studypath.errors import StudypathError

if TYPE_CHECKING:
    from studypath.paths.results import LearningPath, Material, Step
    from studypath.paths.schedule import Schedule


def path(
    goal: Annotated[
        list[str] | None, typer.Argument(help="A concept, skill, course or sentence. Else the learner's goal.")
    ] = None,
    learner: Annotated[str | None, typer.Option(help="Leave out what this learner has mastered.")] = None,
    history: Annotated[list[str] | None, typer.Option(metavar="A,B", help="Resources taken, oldest first.")] = None,
    hours: Annotated[float | None, typer.Option(help="Make a schedule, at this many hours a week.")] = None,
    start: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="The schedule's first day. Else today.")
    ] = None,
    inferred: Annotated[
        bool, typer.Option("--inferred/--no-inferred", help="Use inferred links as well as authored ones.")
    ] = True,
    output: Annotated[list[Path] | None, typer.Option(help="Write a .md, .ics or .svg file. May be repeated.")] = None,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Say what to study to reach a goal, in what order, and why."""
    if start is not None and hours is None:
        raise StudypathError("--start needs --hours, the hours of study in a week.")
    with opened(workspace) as school:
        planned = school.path(
            " ".join(goal) if goal else None, learner, history=split_commas(history), inferred=inferred
        )
    schedule = None if hours is None else planned.schedule(hours, start)
    for file in output or ():
        (schedule or planned).save(file)
    if as_json:
        print_json((schedule or planned).to_dict())
    else:
        _print(planned, schedule, output or [])


def _print(planned: "LearningPath", schedule: "Schedule | None", written: list[Path]) -> None:
    from studypath.paths.wording import notes, summary

    say(f"{planned.title}{'' if planned.exact else ' (the closest match)'}: {summary(planned)}")
    if written:
        say(f"Wrote {', '.join(map(str, written))}.")
    elif schedule:
        _print_modules(schedule)
    else:
        _print_steps(planned, planned.steps, 1)
    for note in notes(planned):
        say(note)


def _print_modules(schedule: "Schedule") -> None:
    from studypath.paths.wording import dates

    first = 1
    for module in schedule.modules:
        say()
        say(f"Module {module.number}: {dates(module)}")
        say(f"  Objectives: {', '.join(module.objectives)}")
        _print_steps(schedule.path, module.steps, first)
        for task in module.practice:
            say(f"  Practice: {_named(task)}")
        if module.check:
            say(f"  Check: {_named(module.check)}")
        first += len(module.steps)


def _print_steps(planned: "LearningPath", steps: list["Step"], first: int) -> None:
    for number, step in enumerate(steps, first):
        say(f"{number:>3}. {_named(step)}")
        learned = f"Teaches {planned.named(step.concepts)}. " * (len(step.concepts) > 1 or step.reason[0] != "“")
        say(f"     {learned if step.concepts else ''}{step.reason}")
        if step.alternatives:
            say(f"     Or: {'; '.join(map(_named, step.alternatives[:2]))}")


def _named(material: "Material") -> str:
    from studypath.paths.wording import extent

    identity = material.kind if material.title == material.resource else f"{material.kind} {material.resource}"
    return f"{material.title} ({identity}, {extent(material)})"
