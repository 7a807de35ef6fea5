"""The commands that change one thing at once, with no build."""

from typing import Annotated, Any

import typer

from studypath.cli.common import Folder, Json, opened, split_commas
from studypath.cli.output import print_json, say
from studypath.errors import StudypathError


def record(
    learner: Annotated[str, typer.Argument(help="The learner's id.")],
    resource: Annotated[str | None, typer.Argument(help="The resource's id.")] = None,
    action: Annotated[str | None, typer.Option(help="view (the default), watch, enrol, complete, rate, ...")] = None,
    progress: Annotated[float | None, typer.Option(help="How far the learner came, from 0 to 1.")] = None,
    score: Annotated[float | None, typer.Option(help="A rating, or an answer's score.")] = None,
    query: Annotated[str | None, typer.Option(help="What the learner searched for.")] = None,
    id: Annotated[str | None, typer.Option(help="An id for the event, which makes a retry harmless.")] = None,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Store one event, timed now."""
    with opened(workspace) as school:
        new = school.record(learner, resource, action, progress=progress, score=score, query=query, id=id)
    if as_json:
        print_json({"recorded": new})
    else:
        say("Recorded." if new else "An event with that id is already stored.")


def edit(
    resource: Annotated[str, typer.Argument(help="The resource's id.")],
    visible: Annotated[bool | None, typer.Option("--show/--hide", help="Whether it may be recommended.")] = None,
    tags: Annotated[list[str] | None, typer.Option(metavar="A,B", help="Replace its tags; '' clears them.")] = None,
    title: Annotated[str | None, typer.Option(help="Replace its title.")] = None,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Hide or show a resource, or change its tags or title."""
    given: dict[str, Any] = {"visible": visible, "tags": None if tags is None else split_commas(tags), "title": title}
    fields = {name: value for name, value in given.items() if value is not None}
    if not fields:
        raise StudypathError("Say what to change: --hide, --show, --tags or --title.")
    with opened(workspace) as school:
        school.edit(resource, **fields)
    if as_json:
        print_json({"resource": resource, **fields})
    else:
        say(f"Changed {', '.join(fields)} of {resource}.")
