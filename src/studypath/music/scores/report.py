"""A score's analysis in words."""

from collections.abc import Iterator, Mapping

from studypath.data.segments import clock
from studypath.music.scores.analysis import Analysis
from studypath.music.scores.content import bars_in_words

_SHOWN = 5


def lines_of(analysis: Analysis) -> Iterator[str]:
    tempo, difficulty = analysis.tempo, analysis.difficulty
    repeats = (
        "bars {first}–{last}".format(**repeat) + (f" again at {repeat['again']}" if repeat["again"] else " (signed)")
        for repeat in analysis.repeats
    )
    facts = {
        "Title": analysis.title,
        "Composer": analysis.composer,
        "Words": analysis.lyricist,
        "For": ", ".join(analysis.instruments),
        "Key": "{name} (confidence {confidence:.2f})".format(**analysis.key),
        "Metre": ", ".join(f"{metre} from bar {bar}" for metre, bar in analysis.metres.items()),
        "Tempo": ", ".join(filter(None, (tempo["marking"], tempo["stated"] and f"{tempo['bpm']} crotchets a minute"))),
        "Length": f"{analysis.bars} bars, {clock(round(analysis.seconds))} without repeats",
        "Range": "{} to {}; the tune {} to {}".format(*analysis.range, *analysis.tune_range),
        "Intervals": _commonest(analysis.intervals),
        "Note values": _commonest(analysis.note_values),
        "Chords": _commonest(analysis.chords),
        "Repeats": "; ".join(repeats),
        "Difficulty": ", ".join([difficulty["level"], *(f"for its {cause}" for cause in difficulty["causes"][:1])]),
    }
    yield from (f"{name}: {text}" for name, text in facts.items() if text)
    yield "Found:"
    yield from (f"  {term.replace('-', ' ')}: {bars_in_words(bars)}" for term, bars in analysis.features.items())
    yield from analysis.doubts


def _commonest(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} ({count})" for name, count in list(counts.items())[:_SHOWN])
