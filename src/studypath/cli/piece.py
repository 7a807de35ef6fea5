"""The command that shows what was found in a score."""

import os
from typing import Annotated

import typer

from studypath.cli.common import Folder, Json, opened
from studypath.cli.output import print_json, say


def piece(
    score: Annotated[str, typer.Argument(help="A piece's id or title, or a MusicXML, MXL, MEI or MIDI file.")],
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Show a score's key, metre, chords, rhythms and difficulty."""
    from studypath.music.scores.analysis import analyse_file
    from studypath.music.scores.report import lines_of

    if os.path.isfile(score):  # noqa: PTH113 - `Path.is_file` fails on a title that is too long for a file
        analysis = analyse_file(score)
    else:
        with opened(workspace) as school:
            analysis = school.piece(score)
    if as_json:
        print_json(analysis.to_dict())
        return
    for line in lines_of(analysis):
        say(line)
