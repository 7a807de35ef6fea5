"""Reads MusicXML, by part or by time."""

import re
from collections.abc import Iterator

from studypath.music.scores.draft import DraftBar, check_size, laid_out, metre_of
from studypath.music.scores.markup import STEPS, Element, damaged, number, numbers_in, words_of
from studypath.music.scores.notation import (
    ARTICULATION,
    DYNAMICS,
    ORNAMENTS,
    REPEAT_END,
    REPEAT_START,
    Heading,
    Note,
    Score,
    Syllable,
)

_MARKS = {
    "grace": ORNAMENTS,
    "trill-mark": ORNAMENTS,
    "mordent": ORNAMENTS,
    "inverted-mordent": ORNAMENTS,
    "turn": ORNAMENTS,
    "dynamics": DYNAMICS,
    "wedge": DYNAMICS,
    "staccato": ARTICULATION,
    "accent": ARTICULATION,
    "slur": ARTICULATION,
}
_BEAT_UNITS = {"whole": 4, "half": 2, "quarter": 1, "eighth": 0.5, "16th": 0.25}
_QUOTED = re.compile(r'^"([^"]*)"$')
_PLACEHOLDER = re.compile(
    r"(?i)(untitled( score)?|title|composer( / arranger)?|music21( fragment)?|.*\.(xml|mxl|mid|mus))"
)


def read_musicxml(root: Element) -> Score:
    heading = Heading(
        title=_credit(root, "title", "work/work-title", "movement-title"),
        composer=_credit(root, "composer", "identification/creator[@type='composer']"),
        lyricist=_credit(
            root, "lyricist", *(f"identification/creator[@type='{role}']" for role in ("lyricist", "poet"))
        ),
    )
    names = {
        part.get("id"): " ".join(filter(None, map(words_of, part.iter("part-name", "instrument-name"))))
        for part in root.iterfind("part-list/score-part")
    }
    bars: list[DraftBar] = []
    parts: dict[str | None, _Part] = {}
    for id, place, printed, content in _measures(root):
        while place >= len(bars):
            check_size(bars=place)
            bars.append(DraftBar(next(iter(numbers_in(printed)), bars[-1].number if bars else 0)))
        if id not in parts:
            parts[id] = _Part(heading, names.get(id, ""))
        parts[id].read(content, bars[place])
    return laid_out(heading, bars)


def _credit(root: Element, role: str, *paths: str) -> str | None:
    found = (words_of(root.find(path)) for path in (*paths, f"credit[credit-type='{role}']/credit-words"))
    return next((_QUOTED.sub(r"\1", text) for text in found if text and not _PLACEHOLDER.fullmatch(text)), None)


def _measures(root: Element) -> Iterator[tuple[str | None, int, str | None, Element]]:
    """The part's id, the bar's place and printed number, and what the part has in that bar."""
    for place, measure in enumerate(root.iterfind("measure")):
        yield from ((part.get("id"), place, measure.get("number"), part) for part in measure.iterfind("part"))
    for part in root.iterfind("part"):
        for place, measure in enumerate(part.iterfind("measure")):
            yield part.get("id"), place, measure.get("number"), measure


class _Part:
    def __init__(self, heading: Heading, name: str) -> None:
        self._heading, self._name = heading, name
        self._staves: dict[str | None, int] = {}
        self._divisions, self._transposition = 1.0, 0
        self._time = self._onset = 0.0

    def read(self, measure: Element, bar: DraftBar) -> None:
        self._time = self._onset = 0.0
        for element in measure:
            if element.tag == "note":
                self._note(element, bar)
            elif element.tag in ("backup", "forward"):
                step = self._length(element.find("duration"))
                self._time = max(self._time + (step if element.tag == "forward" else -step), 0)
            elif element.tag == "attributes":
                self._attributes(element, bar)
            elif element.tag in ("direction", "sound"):
                self._direction(element, bar)
            elif element.tag == "barline" and (repeat := element.find("repeat")) is not None:
                bar.marks.add(REPEAT_START if repeat.get("direction") == "forward" else REPEAT_END)
            bar.length = max(bar.length, self._time)
        bar.marks.update(_MARKS[str(sign.tag)] for sign in measure.iter(*_MARKS))

    def _length(self, duration: Element | None) -> float:
        return 0 if duration is None else max(number(duration.text, duration), 0) / self._divisions

    def _note(self, note: Element, bar: DraftBar) -> None:
        children = {child.tag: child for child in note}
        if "grace" in children:
            return
        length = self._length(children.get("duration"))
        if "chord" not in children:
            self._onset, self._time = self._time, self._time + length
        if "pitch" not in children or "cue" in children:
            return
        part = self._staff(children["staff"].text if "staff" in children else "1")
        tied = "tie" in children and any(tie.get("type") == "stop" for tie in note.iterchildren("tie"))
        bar.notes.append((Note(self._onset, length, _pitch(children["pitch"]) + self._transposition, part), tied))
        for lyric in note.iterchildren("lyric") if "lyric" in children else ():
            if text := " ".join(filter(None, map(words_of, lyric.iterchildren("text")))):
                continues = [words_of(one) for one in lyric.iterchildren("syllabic")][-1:] in (["begin"], ["middle"])
                bar.syllables.append(Syllable(self._onset, length, part, lyric.get("number", "1"), text, continues))

    def _staff(self, name: str | None) -> int:
        if name not in self._staves:
            self._staves[name] = len(self._heading.parts)
            self._heading.parts.append(self._name)
        return self._staves[name]

    def _attributes(self, attributes: Element, bar: DraftBar) -> None:
        self._divisions = number(attributes.findtext("divisions"), attributes, self._divisions)
        if self._divisions < 0.001:
            raise damaged(attributes, "divides the quarter note into no parts")
        if (shift := attributes.find("transpose")) is not None:
            octaves = number(shift.findtext("octave-change"), shift)
            self._transposition = round(number(shift.findtext("chromatic"), shift) + 12 * octaves)
        if (time := attributes.find("time")) is not None and not bar.metre:
            bar.metre = metre_of(sum(numbers_in(time.findtext("beats"))), sum(numbers_in(time.findtext("beat-type"))))
        if self._heading.signature is None and (fifths := attributes.findtext("key/fifths")):
            written = round(number(fifths, attributes))
            plain = abs(written) <= 7 and not self._transposition % 12
            self._heading.signature = written if plain else (written + 7 * self._transposition + 6) % 12 - 6

    def _direction(self, direction: Element, bar: DraftBar) -> None:
        if self._heading.marking is None and bar.number <= 1:
            self._heading.marking = words_of(direction.find("direction-type/words"))
        for mark in direction.iter("metronome"):
            beat = _BEAT_UNITS.get(mark.findtext("beat-unit", ""), 1) * (1 + len(mark.findall("beat-unit-dot")) / 2)
            for count in numbers_in(mark.findtext("per-minute"))[:1]:
                bar.tempi[self._time] = count * beat
        for sound in direction.iter("sound"):
            if tempo := number(sound.get("tempo"), sound):
                bar.tempi[self._time] = tempo


def _pitch(pitch: Element) -> int:
    given = {child.tag: child.text for child in pitch}
    if (step := STEPS.get((given.get("step") or "").strip())) is None:
        raise damaged(pitch, "names no step from A to G")
    return round(step + number(given.get("alter"), pitch) + 12 * (number(given.get("octave"), pitch, 4) + 1))
