"""The commands that work on all the data: ingest and build."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from studypath.cli.common import Folder, Json, opened
from studypath.cli.output import print_counts, print_json, print_table, say, showing_progress
from studypath.errors import StudypathError

if TYPE_CHECKING:
    from studypath.engine.trials import Trial
    from studypath.ingest import IngestReport
    from studypath.ingest.report import Matching
    from studypath.serving.build_report import BuildReport

_COUNTS = ("read", "accepted", "duplicate", "ignored", "rejected")
_REJECTIONS_SHOWN = 20
_FILES_NAMED = 3

Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on this Dask cluster. Else STUDYPATH_SCHEDULER, else here.")
]


def ingest(
    paths: Annotated[list[Path], typer.Argument(help="Files, folders or archives of tables and lectures.")],
    column: Annotated[list[str] | None, typer.Option(metavar="OURS=YOURS", help="Name a column: learner=uid.")] = None,
    timezone: Annotated[str, typer.Option(help="The zone of times that name none, such as Europe/Paris.")] = "UTC",
    encoding: Annotated[str | None, typer.Option(help="The encoding of text files. Else it is detected.")] = None,
    date_order: Annotated[Literal["dmy", "mdy"] | None, typer.Option(help="How to read 01/02/2020.")] = None,
    decimal: Annotated[Literal["point", "comma"] | None, typer.Option(help="How to read 1,234.")] = None,
    speech_model: Annotated[
        str | None, typer.Option(metavar="NAME_OR_FOLDER", help="Transcribes recordings that have no captions.")
    ] = None,
    scheduler: Scheduler = None,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Read lectures, and tables of resources, concepts, links, members and events."""
    if any("=" not in pair for pair in column or []):
        raise StudypathError("--column takes our name and the file's header, as in --column learner=uid.")
    columns = {ours: yours for ours, _, yours in (pair.partition("=") for pair in column or [])}
    with opened(workspace, create=True) as school, showing_progress() as progress:
        report = school.ingest(
            paths, columns=columns, timezone=timezone, encoding=encoding, date_order=date_order, decimal=decimal,
            speech_model=speech_model, scheduler=scheduler, progress=progress,
        )  # fmt: skip
    if as_json:
        print_json(report.to_dict())
    else:
        _print_ingest(report)


def _print_matching(matching: "Matching") -> None:
    # Rounded down, so that 100% means all.
    share = 1000 * matching.matched // matching.events / 10
    say(f"{matching.matched:,} of {matching.events:,} events ({share:g}%) are about resources in the catalogue.")
    for id, count in list(matching.unmatched.items())[:_REJECTIONS_SHOWN]:
        say(f"Unmatched {id}: {count:,}")
    if matching.unmatched_resources > _REJECTIONS_SHOWN:
        say(f"{matching.unmatched_resources - _REJECTIONS_SHOWN:,} more ids are unmatched. --json lists them.")


def _print_ingest(report: "IngestReport") -> None:
    rows = [(f"{file.file} ({file.format or file.table})", file) for file in report.files]
    counted = [*rows, ("Total", report)] if len(rows) != 1 else rows
    print_table(("", *_COUNTS), [(name, *(f"{getattr(row, key):,}" for key in _COUNTS)) for name, row in counted])
    if report.updated:
        say(f"{report.updated:,} of the accepted rows changed what was stored.")
    for reason, count in sum((Counter(file.reasons) for file in report.files), Counter[str]()).most_common():
        say(f"Ignored {count:,}: {reason}")
    if (matching := report.matching) and (matching.matched or any(file.format for file in report.files)):
        _print_matching(matching)
    whole_files = [rejection for rejection in report.rejections if rejection.line is None]
    shown = whole_files + [rejection for rejection in report.rejections if rejection.line][:_REJECTIONS_SHOWN]
    for rejection in shown:
        say(f"Rejected {rejection}")
    if report.rejected > len(shown):
        say(f"{report.rejected - len(shown):,} more rows were rejected. Run it again with --json to list them.")
    for skipped in report.skipped:
        say(f"Skipped {skipped.name}: {skipped.reason}")
    for note in (*_file_notes(report), *report.catalogue_notes):
        say(f"Note: {note}")


def _file_notes(report: "IngestReport") -> list[str]:
    """What holds for many files, such as a year's daily logs, is said once."""
    names: dict[str, list[str]] = {}
    for file in report.files:
        for note in file.notes:
            names.setdefault(note, []).append(file.file)
    notes = []
    for note, files in names.items():
        subjects = files if len(files) <= _FILES_NAMED else [f"{files[0]} and {len(files) - 1:,} other files"]
        notes += [f"{subject}: {note}" for subject in subjects]
    return notes


def build(
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME[:SETTING=VALUE,...]", help="Serve one scorer alone: linear, or updsr:width=64."),
    ] = None,
    effort: Annotated[
        Literal["normal", "high"],
        typer.Option(help="High takes minutes, to train the networks and add those that help."),
    ] = "normal",
    neural: Annotated[bool, typer.Option("--neural", help="Add the neural pass to the graph.")] = False,
    encoder: Annotated[str | None, typer.Option(help="Add the neural pass with this transformer or folder.")] = None,
    scheduler: Scheduler = None,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Build the graph, train on everything stored, and serve the result."""
    with opened(workspace) as school, showing_progress() as progress:
        report = school.build(
            model, effort=effort, neural=neural, encoder=encoder, scheduler=scheduler, progress=progress
        )
    if as_json:
        print_json(asdict(report))
        return
    _print_build(report)
    if effort == "high":
        _print_trials(report.networks)


def update(scheduler: Scheduler = None, workspace: Folder = None, as_json: Json = False) -> None:
    """Learn from the latest events, in a fraction of a build's time. It builds when a build is due."""
    with opened(workspace) as school, showing_progress() as progress:
        report = school.update(scheduler=scheduler, progress=progress)
    if as_json:
        print_json(asdict(report))
    elif report.why_built:
        say(f"A whole build was due, because {report.why_built}.")
        _print_build(report)
    elif report.new_events:
        say(f"Model {report.version} has learned from {report.new_events:,} new events, in {report.seconds:.1f} s.")
    else:
        say(f"Model {report.version} is up to date.")


def _print_build(report: "BuildReport") -> None:
    say(
        f"Built model {report.version} in {report.seconds:.1f} s, from {report.resources:,} resources "
        f"and {report.steps:,} steps by {report.learners:,} learners."
    )
    if report.graph:
        print_counts(report.graph)
    if report.model:
        say(f"It serves {report.model} alone.")
    elif report.trees:
        say(f"A ranker of {report.trees} trees orders what the scorers propose.")
    else:
        say("It serves a blend of the scorers. A ranker is added once there is enough activity for one to help.")
    if checked := report.validation:
        say(
            f"On {checked.steps:,} held-out steps, the next one was among its ten suggestions "
            f"{checked.model.hit_rate.value:.1%} of the time, against {checked.popularity.hit_rate.value:.1%} "
            "for popularity."
        )


def _print_trials(trials: "list[Trial]") -> None:
    if not trials:
        say("No network was tried: there is too little activity to tell whether one helps.")
        return
    say("What each network added on held-out steps, on top of those kept before it:")
    print_table(
        ("Network", "Measured in", "Chance of the right step", "NDCG@10 without", "with", "Kept"),
        [
            (
                t.name,
                t.stage,
                f"{t.gain:+.1%}",
                f"{t.ndcg_before:.4f}",
                f"{t.ndcg_after:.4f}",
                "yes" if t.kept else "no",
            )
            for t in trials
        ],
    )
