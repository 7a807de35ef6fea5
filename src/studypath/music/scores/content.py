"""A score as the content of a resource: a summary in words, and the traits that the graph and search read."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from studypath.data.segments import LEVEL, SCORE, Content, Segment
from studypath.music.chromagram import CHROMAGRAM, chromagram_of, packed
from studypath.music.findings import (
    COMPOSED_BY,
    CONCEPT,
    FINDINGS,
    IN_KEY,
    IN_METRE,
    INSTRUMENT,
    KEY,
    METRE,
    NEEDS,
    PERSON,
    SCORED_FOR,
    TEACHES,
    WORDS_BY,
    Finding,
    tempo_finding,
)
from studypath.music.lyrics.content import with_lyrics
from studypath.music.lyrics.sung import stanzas_of
from studypath.music.melody import MELODY
from studypath.music.melody.tunes import as_trait
from studypath.music.scores import parse_score
from studypath.music.scores.analysis import ANALYSIS, Analysis, analyse
from studypath.music.scores.difficulty import LEVELS
from studypath.music.scores.instruments import VOICE
from studypath.music.scores.lines import sung_words, top_lines
from studypath.music.scores.notation import Metre
from studypath.music.scores.pitches import chroma_of

WORDS, CHROMA = "words", "chroma"

_PRACTISED = 0.25
"""A piece teaches what fills this share of its bars. What it has less of, the player must bring along."""
_ONCE_IS_ENOUGH = ("upbeat", "repeat-signs")
_KEYBOARDS = frozenset({"piano", "harpsichord", "organ"})
_MOST_RUNS = 6


def read_score(path: Path) -> Content:
    score = parse_score(path)
    lines = top_lines(score)
    analysis = analyse(score, lines)
    traits = {
        ANALYSIS: analysis.to_dict(),
        LEVEL: analysis.difficulty["level"],
        FINDINGS: [
            list(finding)
            for finding in (*_descriptions(analysis), *_concepts(analysis), *_skills(analysis, len(lines)))
        ],
        CHROMA: chroma_of(score.notes),
        CHROMAGRAM: packed(chromagram_of(score)),
        MELODY: as_trait(score, lines),
    }
    if words := sung_words(score):
        traits[WORDS] = list(map(list, words))
    content = Content([Segment(SCORE, summary_of(analysis))], analysis.title, analysis.seconds, traits=traits)
    return with_lyrics(content, stanzas_of(words))


def summary_of(analysis: Analysis) -> str:
    parts = (
        analysis.composer and f"by {analysis.composer}",
        analysis.instruments and f"for {', '.join(analysis.instruments)}",
        f"in {analysis.key['name']}",
        analysis.metres and f"in {', '.join(analysis.metres)}",
    )
    return f"{analysis.title or 'A piece'}, {', '.join(part for part in parts if isinstance(part, str))}."


def bars_in_words(bars: Sequence[int]) -> str:
    """As in `bars 1–4, 7`."""
    runs = [[bar for _, bar in run] for _, run in groupby(enumerate(bars), lambda pair: pair[1] - pair[0])]
    shown = [f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:_MOST_RUNS]]
    return f"bar{'s' * (len(bars) > 1)} {', '.join(shown)}{' and others' * (len(runs) > _MOST_RUNS)}"


def _descriptions(analysis: Analysis) -> Iterator[Finding]:
    for relation, name in (COMPOSED_BY, analysis.composer), (WORDS_BY, analysis.lyricist):
        if name:
            yield Finding(relation, PERSON, name, 1.0, SCORE, f"The score credits {name}.")
    for name in analysis.instruments:
        yield Finding(SCORED_FOR, INSTRUMENT, name, 0.9, SCORE, f"The score has a part for {name}.")
    for metre, bar in analysis.metres.items():
        yield Finding(IN_METRE, METRE, metre, 1.0, SCORE, f"The time signature is {metre}.", bar)
    if analysis.tempo["stated"]:
        crotchets = analysis.tempo["bpm"]
        beats = crotchets / Metre(*map(int, next(iter(analysis.metres), "4/4").split("/"))).beat
        yield tempo_finding(beats, 0.8, SCORE, f"The score gives {crotchets} crotchets a minute.")
    key, first = analysis.key, min((bars[0] for bars in analysis.features.values()), default=1)
    basis = "the notes" if key["signature"] is None else "the notes and the signature"
    for relation in IN_KEY, TEACHES:
        yield Finding(relation, KEY, key["name"], key["confidence"], SCORE, f"Estimated from {basis}.", first)


def _skills(analysis: Analysis, staves: int) -> Iterator[Finding]:
    keyboard = bool(_KEYBOARDS.intersection(analysis.instruments))
    for term, holds, text in (
        ("sight-reading", analysis.difficulty["level"] == LEVELS[0], "It is estimated to be easy."),
        ("singing-a-melody", VOICE in analysis.instruments, "It has a part for voice."),
        ("hands-together", keyboard and staves > 1, "It has several staves, and a keyboard part."),
        ("ensemble-playing", len(analysis.instruments) > 1 or staves > 3, "It has parts for several performers."),
    ):
        if holds:
            yield Finding(TEACHES, CONCEPT, term, 0.6, SCORE, text)


def _concepts(analysis: Analysis) -> Iterator[Finding]:
    for term, bars in analysis.features.items():
        share, text = len(bars) / analysis.bars, f"Found in {bars_in_words(bars)}, of {analysis.bars}."
        if term in _ONCE_IS_ENOUGH or (share >= _PRACTISED and len(bars) > 1):
            yield Finding(TEACHES, CONCEPT, term, round(min(0.6 + share / 2, 0.95), 2), SCORE, text, bars[0])
        elif len(bars) > 1:
            yield Finding(NEEDS, CONCEPT, term, round(0.6 + share, 2), SCORE, text, bars[0])
