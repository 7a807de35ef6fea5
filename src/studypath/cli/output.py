"""Printing for people and for programs. Users' text is never taken for markup, control codes or formulas."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from studypath.data import output
from studypath.progress import Progress

if TYPE_CHECKING:
    import polars as pl

    from studypath.explanations.absence import WhyNot
    from studypath.serving.results import Entry, Recommendations

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")


def say(text: str = "") -> None:
    """Characters that the console cannot show become question marks."""
    encoding = sys.stdout.encoding
    print(_CONTROL.sub(" ", text).encode(encoding, "replace").decode(encoding))


def print_data(text: str) -> None:
    """Always in UTF-8, since a program reads it and a replaced character would corrupt an id."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode(errors="backslashreplace"))
    sys.stdout.flush()


def print_json(value: object) -> None:
    print_data(json.dumps(value, ensure_ascii=False, indent=1) + "\n")


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The first column is aligned left and the others right."""
    from rich.cells import cell_len

    lines = [header, *rows]
    widths = [max(cell_len(line[column]) for line in lines) for column in range(len(header))]
    for line in lines:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        say("  ".join([line[0] + gaps[0], *(gap + cell for gap, cell in zip(gaps[1:], line[1:], strict=True))]))


def print_counts(counts: dict[str, int]) -> None:
    say(f"The graph: {', '.join(f'{count:,} {name}' for name, count in counts.items())}.")


def print_list(items: "Recommendations", reasons: int | None = None) -> None:
    if items.unknown:
        say(f"Not in the catalogue, and ignored: {', '.join(items.unknown[:10])}")
    if items.fallback:
        say(f"Showing {items.fallback}.")
    for entry in items.to_continue:
        say(f"Continue: {_named(entry)}, {entry.progress:.0%} done")
    for rank, item in enumerate(items, 1):
        say(f"{rank:>3}. {_named(item)}, score {item.score:.3f}")
        for reason in item.reasons[:reasons]:
            say(f"     {reason.text}")
    if not items:
        say("No resource is left that matches.")


def print_why_not(answer: "WhyNot") -> None:
    say(answer.text)
    for missing in answer.missing:
        if missing.taught_by:
            say(f"  {missing.name}: {missing.taught_by}")


def _named(entry: "Entry") -> str:
    return f"{entry.title} ({entry.kind} {entry.resource})" if entry.title else f"{entry.resource} ({entry.kind})"


def write_csv(table: "pl.DataFrame", path: Path | None) -> None:
    """To the file, or without one to standard output."""
    if path is None:
        print_data(output.without_formulas(table).write_csv())
    else:
        output.write_csv(table, path)


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """A bar on a terminal, and elsewhere a line on standard error for each stage."""
    if not sys.stderr.isatty():
        stages: set[str] = set()

        def log(stage: str, done: float) -> None:
            if stage not in stages:
                stages.add(stage)
                print(f"{done:4.0%} {_CONTROL.sub(' ', stage)}", file=sys.stderr)

        yield log
        return

    from rich import progress
    from rich.console import Console

    description = progress.TextColumn("{task.description}", markup=False)
    columns = progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn(), description
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda stage, done: bar.update(task, description=_CONTROL.sub(" ", stage), completed=done)
