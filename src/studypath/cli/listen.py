"""The command that shows a recording's measures, and a work's lyrics in time."""

from typing import Annotated, Any

import typer

from studypath.cli.common import Folder, Json, opened
from studypath.cli.output import print_json, say
from studypath.data.segments import clock


def listen(
    resource: Annotated[str, typer.Argument(help="A recording, score or lyrics file, by id or title.")],
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Show a recording's tempo, key, sound and sections, and the lyrics of its work in time."""
    with opened(workspace) as school:
        found = school.listen(resource)
    if as_json:
        print_json(found.to_dict())
        return
    say(f"{found.title} ({found.resource})")
    if found.versions:
        say(f"Same work: {', '.join(found.versions)}")
    if found.sound:
        _show_sound(found.sound)
    if found.lyrics:
        _show_lyrics(found.lyrics)


def _show_sound(sound: dict[str, Any]) -> None:
    say(f"Tempo: {sound['tempo']['bpm']:.0f} beats a minute")
    say(f"Key: {sound['key']['name']}")
    say(f"Loudness: {sound['loudness']['level']} dB, with a range of {sound['loudness']['range']} dB")
    say(f"Timbre: {sound['timbre']['colour']}")
    say("Sections: " + ", ".join(f"{one['label']} {clock(one['start'])}" for one in sound["sections"]))
    for doubt in sound["doubts"]:
        say(doubt)


def _show_lyrics(lyrics: dict[str, Any]) -> None:
    say(f"Lyrics from {lyrics['source']}: {' / '.join(lyrics['summary'])}")
    if lyrics["themes"]:
        say(f"Themes: {', '.join(lyrics['themes'])}")
    if emotion := lyrics["emotion"]:
        say(f"Emotion: {emotion['name']}, with confidence {emotion['confidence']:.2f}")
    for stanza in lyrics["stanzas"]:
        say()
        say(stanza["role"].capitalize())
        for line in stanza["lines"]:
            say(f"{'' if line['start'] is None else clock(line['start']):>6}  {line['text']}")
