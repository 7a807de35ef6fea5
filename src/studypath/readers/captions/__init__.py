"""SRT, WebVTT and Open edX captions, as timed sentences."""

from pathlib import Path

from studypath.data.segments import Content, UnreadableLecture

__all__ = ["CAPTION_SUFFIXES", "read_captions"]

CAPTION_SUFFIXES = frozenset({".srt", ".vtt", ".sjson"})


def read_captions(path: Path, encoding: str | None = None) -> Content:
    """The format is told from the content, since platforms export one under the suffix of another."""
    from studypath.readers.captions.cues import parse_cues
    from studypath.readers.captions.sentences import sentences
    from studypath.readers.captions.speech import spoken
    from studypath.readers.lecture_files import opening, read_text

    with opening(path):
        text, notes = read_text(path, encoding)
    cues = parse_cues(text, notes)
    if not cues:
        raise UnreadableLecture("The file holds no captions.")
    segments = sentences(spoken(cues))
    if not segments:
        raise UnreadableLecture("The captions hold no speech, only sounds or blanks.")
    return Content(segments, duration=max(cue.end for cue in cues), notes=notes)
