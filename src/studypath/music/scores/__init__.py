"""Scores in MusicXML, MXL, MEI and MIDI."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from studypath.music.scores.notation import Score

MIDI_SUFFIXES = frozenset({".mid", ".midi", ".kar"})
SCORE_SUFFIXES = frozenset({".musicxml", ".mxl", ".mei"}) | MIDI_SUFFIXES

_ROOT = re.compile(rb"<(score-partwise|score-timewise|mei)[\s>]")
_HEAD_BYTES = 16_384


def is_score(path: Path) -> bool:
    """By its suffix, or for `.xml` by its root element."""
    if path.suffix.lower() != ".xml":
        return path.suffix.lower() in SCORE_SUFFIXES
    try:
        with path.open("rb") as file:
            # Without its zero bytes, UTF-16 reads as ASCII.
            return bool(_ROOT.search(file.read(_HEAD_BYTES).replace(b"\0", b"")))
    except OSError:
        return False


def parse_score(path: Path) -> "Score":
    """Raises `UnreadableLecture` for a file that is damaged, too large, or without notes."""
    from studypath.music.scores.markup import read_markup
    from studypath.music.scores.mei import read_mei
    from studypath.music.scores.midi import read_midi
    from studypath.music.scores.musicxml import read_musicxml
    from studypath.readers.lecture_files import opening

    with opening(path):
        if path.suffix.lower() not in MIDI_SUFFIXES:
            root = read_markup(path)
            return read_mei(root) if root.tag == "mei" else read_musicxml(root)
    return read_midi(path)
