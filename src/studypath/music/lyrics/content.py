"""Lyrics as the content of a resource, alone or within a score or recording."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from studypath.data.segments import LYRICS, Content, Segment, UnreadableLecture
from studypath.music.findings import COMPOSED_BY, FINDINGS, PERFORMED_BY, PERSON, WORDS_BY, Finding
from studypath.music.lyrics import LYRICS_TRAIT
from studypath.music.lyrics.meaning import Sign, emotion_of, language_of, summary_of, themes_of
from studypath.music.lyrics.stanzas import Line, Stanza, with_roles
from studypath.music.lyrics.text import parse_lyrics

HAS_THEME, HAS_EMOTION = "has_theme", "has_emotion"

_CREDITS = {"composer": COMPOSED_BY, "lr": WORDS_BY, "au": WORDS_BY, "ar": PERFORMED_BY}
_LONGEST_QUOTE = 160
_SURE = 0.5


def read_lyrics(path: Path, encoding: str | None = None) -> Content:
    from studypath.readers.lecture_files import opening, read_text

    with opening(path):
        text, notes = read_text(path, encoding)
    stanzas, tags = parse_lyrics(text)
    if not stanzas:
        raise UnreadableLecture("The file holds no lyrics, only times or tags.")
    if path.suffix.lower() == ".lrc" and stanzas[0].lines[0].start is None:
        notes = [*notes, "No line has a time such as [01:02.50], so the lyrics are untimed."]
    credits = [
        list(Finding(relation, PERSON, tags[tag], 1.0, LYRICS, f"The lyrics credit {tags[tag]}."))
        for tag, relation in _CREDITS.items()
        if tag in tags
    ]
    return with_lyrics(Content([], tags.get("ti"), None, notes, {FINDINGS: credits}), stanzas)


def with_lyrics(content: Content, stanzas: Sequence[Stanza]) -> Content:
    """Adds a segment for each line, the trait, and findings of themes and emotion."""
    if not stanzas:
        return content
    stanzas = with_roles(stanzas)
    lines = [line for stanza in stanzas for line in stanza.lines]
    language = language_of(lines)
    themes, emotion = (themes_of(lines, language), emotion_of(lines, language)) if language else ([], None)
    lyrics = {
        "language": language,
        "stanzas": [{"role": stanza.role, "lines": list(map(list, stanza.lines))} for stanza in stanzas],
        "themes": [theme.name for theme in themes],
        "emotion": emotion and {"name": emotion.name, "confidence": emotion.confidence},
        "summary": summary_of(lines),
    }
    findings = [*content.traits.get(FINDINGS, ()), *map(list, _findings(themes, emotion))]
    segments = [Segment(LYRICS, line.text, line.start, line.end) for line in dict.fromkeys(lines)]
    # A song about water may never say the word.
    if names := [sign.name for sign in (*themes, emotion) if sign and sign.confidence >= _SURE]:
        segments.append(Segment(LYRICS, f"Its words are about {', '.join(names)}."))
    traits = content.traits | {LYRICS_TRAIT: lyrics, FINDINGS: findings}
    return replace(content, segments=content.segments + segments, traits=traits)


def stanzas_in(trait: dict[str, Any]) -> list[Stanza]:
    return [Stanza([Line(*line) for line in stanza["lines"]], stanza["role"]) for stanza in trait["stanzas"]]


def _findings(themes: Sequence[Sign], emotion: Sign | None) -> Iterator[Finding]:
    signs = [(HAS_THEME, "theme", theme) for theme in themes] + ([(HAS_EMOTION, "emotion", emotion)] if emotion else [])
    for relation, kind, (name, confidence, _, line) in signs:
        yield Finding(relation, kind, name, confidence, LYRICS, line.text[:_LONGEST_QUOTE], line.bar, line.start)
