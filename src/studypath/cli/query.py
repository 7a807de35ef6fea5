"""The command that searches, answers questions and runs SPARQL."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from studypath.cli.common import Count, Folder, Json, opened
from studypath.cli.output import print_json, say, showing_progress
from studypath.data.segments import clock

if TYPE_CHECKING:
    from studypath.search.results import Answer, Hit
    from studypath.search.sparql.results import Solutions

_WIDEST_COLUMN = 50


def query(
    text: Annotated[list[str] | None, typer.Argument(help='Words, or a question: "what comes before PCA?"')] = None,
    sparql: Annotated[str | None, typer.Option(metavar="QUERY", help="A SPARQL query, or - to read one.")] = None,
    like: Annotated[Path | None, typer.Option(metavar="FILE", help="A document, score or recording to match.")] = None,
    k: Count = 10,
    learner: Annotated[str | None, typer.Option(help="See what this learner may see. Else what anyone may.")] = None,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Search by words or by example, ask a plain question, or run SPARQL."""
    from studypath.search.results import Answer

    words, sparql = " ".join(text) if text else None, sys.stdin.read() if sparql == "-" else sparql
    with opened(workspace) as school, showing_progress() as progress:
        result = school.query(words, sparql=sparql, like=like, k=k, learner=learner, progress=progress)
    if as_json:
        print_json(result.to_dict())
    elif isinstance(result, Answer):
        _print_answer(result)
    else:
        _print_solutions(result)


def _print_answer(answer: "Answer") -> None:
    say(answer.interpretation)
    for rank, hit in enumerate(answer, 1):
        say(f"{rank:>3}. {_heading(hit)}")
        for line in filter(None, (hit.why, hit.text and f"“{hit.text}”")):
            say(f"     {line}")
    if not answer:
        say("Nothing was found.")


def _heading(hit: "Hit") -> str:
    identity = hit.concept or hit.resource
    parts = [
        f"{hit.title} ({hit.kind}{f' {identity}' * (identity != hit.title)})",
        hit.concept and hit.resource and f"see {hit.resource}",
        hit.start is not None and f"at {clock(hit.start)}",
        hit.page and f"page {hit.page}",
        hit.bar is not None and f"bar {hit.bar}",
    ]
    return ", ".join(part for part in parts if isinstance(part, str))


def _print_solutions(solutions: "Solutions") -> None:
    from rich.cells import cell_len

    if solutions.boolean is not None:
        say("yes" if solutions.boolean else "no")
        return
    lines = [solutions.columns, *(["" if value is None else str(value) for value in row.values()] for row in solutions)]
    widths = [min(max(map(cell_len, column)), _WIDEST_COLUMN) for column in zip(*lines, strict=True)]
    for line in lines:
        say("  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)).rstrip())
    say(f"Rows: {len(solutions):,}." + " The rest went past the limit; use LIMIT and OFFSET." * solutions.truncated)
