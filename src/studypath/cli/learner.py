"""The commands about one learner."""

from typing import TYPE_CHECKING, Annotated

import typer

from studypath.cli.common import Folder, Json, command_group, opened
from studypath.cli.output import print_json, say
from studypath.errors import StudypathError

if TYPE_CHECKING:
    from pathlib import Path

    from studypath.serving.learners import Knowledge, Mastery

commands = command_group("Show what a learner knows, record what they say, and export or erase their data.")

Learner = Annotated[str, typer.Argument(help="The learner's id.")]
Name = Annotated[str, typer.Argument(help="A concept, skill, lesson or course, by id or name.")]
_EVIDENCE_SHOWN = 3


@commands.command()
def show(
    learner: Learner,
    k: Annotated[int, typer.Option("-k", min=1, help="How many to show of each sort. --json gives all.")] = 15,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Show the learner's mastery of each concept, with its evidence."""
    with opened(workspace) as school:
        found = school.knowledge(learner)
    if as_json:
        print_json(found.to_dict())
        return
    if found.goal:
        say(f"Goal: {found.goal.name}")
    if not (subjects := found.concepts or found.resources):
        say(f"Nothing shows yet what {learner} knows.")
    _print_levels("Mastered", [one for one in subjects if one.mastered], k)
    _print_levels("Not yet mastered, or forgotten", [one for one in subjects if not one.mastered], k)
    _print_edges(found, k)


@commands.command()
def knows(learner: Learner, name: Name, workspace: Folder = None, as_json: Json = False) -> None:
    """Record that the learner says "I know this"."""
    _mark(learner, name, True, workspace, as_json)


@commands.command()
def lacks(learner: Learner, name: Name, workspace: Folder = None, as_json: Json = False) -> None:
    """Record that the learner says "I don't know this"."""
    _mark(learner, name, False, workspace, as_json)


@commands.command()
def goal(
    learner: Learner,
    name: Annotated[str | None, typer.Argument(help="A concept, skill or course, by id or name.")] = None,
    drop: Annotated[bool, typer.Option("--drop", help="Leave the learner with no goal.")] = False,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Set the goal that the learner's lists and path lead towards, or with no name show it."""
    if drop and name is not None:
        raise StudypathError("Give a goal or --drop, not both.")
    with opened(workspace) as school:
        if drop or name is not None:
            school.set_goal(learner, name)
        found = school.knowledge(learner).goal
    if as_json:
        print_json({"learner": learner, "goal": found and vars(found)})
    else:
        say(f"The goal of {learner} is {found.name} ({found.id})." if found else f"{learner} has no goal.")


def _mark(learner: str, name: str, known: bool, workspace: "Path | None", as_json: bool) -> None:
    with opened(workspace) as school:
        subject = school.mark(learner, name, known)
    if as_json:
        print_json({"learner": learner, "subject": subject.id, "known": known})
    else:
        say(f"Recorded that {learner} {'knows' if known else 'does not know'} {subject.name}.")


def _print_levels(heading: str, subjects: "list[Mastery]", most: int) -> None:
    if subjects:
        say(f"{heading}: {len(subjects):,}")
    for one in subjects[:most]:
        say(f"{one.level:>6.0%} {one.name}")
        for evidence in one.evidence[:_EVIDENCE_SHOWN]:
            say(f"         {evidence.text}")
        _print_rest(len(one.evidence) - _EVIDENCE_SHOWN, "         ")
    _print_rest(len(subjects) - most, "  ")


def _print_edges(found: "Knowledge", most: int) -> None:
    names = {concept.id: concept.name for concept in found.concepts}
    if found.edges:
        say(f"Links between mastered concepts: {len(found.edges):,}")
    for edge in sorted(found.edges, key=lambda edge: (not edge.structure, not edge.order))[:most]:
        origins = ["a prerequisite"] * edge.structure + ["learned in this order"] * edge.order
        say(f"  {names[edge.source]} -> {names[edge.target]} ({', '.join(origins)})")
    _print_rest(len(found.edges) - most, "  ")


def _print_rest(count: int, indent: str) -> None:
    if count > 0:
        say(f"{indent}and {count:,} more")
