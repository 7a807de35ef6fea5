"""Reads MEI's common music notation, of version 3 and later."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from lxml import etree

from studypath.data.segments import UnreadableLecture
from studypath.music.scores.draft import DraftBar, check_size, laid_out, metre_of
from studypath.music.scores.markup import STEPS, Element, damaged, number, numbers_in, words_of
from studypath.music.scores.notation import (
    ARTICULATION,
    COMMON_TIME,
    DYNAMICS,
    ORNAMENTS,
    REPEAT_END,
    REPEAT_START,
    Heading,
    Metre,
    Note,
    Score,
    Syllable,
)

_ID = "{http://www.w3.org/XML/1998/namespace}id"
_MARKS = {
    **dict.fromkeys(("trill", "mordent", "turn", "graceGrp"), ORNAMENTS),
    **dict.fromkeys(("dynam", "hairpin"), DYNAMICS),
    **dict.fromkeys(("artic", "slur"), ARTICULATION),
}
_ACCIDENTALS = {"s": 1, "f": -1, "ss": 2, "x": 2, "ff": -2, "ns": 1, "nf": -1}
_LONG_VALUES = {"breve": 0.5, "long": 0.25, "maxima": 0.125}
_SYMBOLS = {"common": COMMON_TIME, "cut": Metre(2, 2)}
_SHARPS = "FCGDAEB"


@dataclass
class _Staff:
    part: int
    fifths: int
    transposition: int = 0


class _Event(NamedTuple):
    onset: float
    length: float
    element: Element


def read_mei(root: Element) -> Score:
    music = root.find("music")
    if music is None or music.find(".//measure") is None:
        raise UnreadableLecture("The MEI file has no bars. Only common music notation is read, not mensural or neumes.")
    for choice in list(music.iter("app", "choice")):
        choice[:] = ([one for one in choice if one.tag in ("lem", "corr", "reg")] or list(choice))[:1]
    etree.strip_elements(root, "titlePart", with_tail=False)
    heading = Heading(
        title=words_of(root.find("meiHead//title")),
        composer=_person(root, "composer", "creator"),
        lyricist=_person(root, "lyricist"),
    )
    reader = _Reader(heading, music)
    for element in music.iter("scoreDef", "staffDef", "measure"):
        reader.read(element)
    # Unlabelled staves leave the header to say who plays.
    if not any(heading.parts):
        heading.parts += filter(None, map(words_of, root.iterfind("meiHead//perfRes")))
    return laid_out(heading, reader.bars)


def _person(root: Element, *roles: str) -> str | None:
    paths = f"{roles[0]}/persName", roles[0], *(f"persName[@role='{role}']" for role in roles)
    return next(filter(None, (words_of(root.find(f"meiHead//{path}")) for path in paths)), None)


class _Reader:
    def __init__(self, heading: Heading, music: Element) -> None:
        self.bars: list[DraftBar] = []
        self._heading = heading
        self._staves: dict[str | None, _Staff] = {}
        self._metre: Metre | None = None
        self._fifths, self._tempo, self._barline = 0, 0.0, ""
        self._tied = {tie.get("endid", "").lstrip("#") for tie in music.iter("tie")}
        self._spans = {span.get("startid", "").lstrip("#"): span for span in music.iter("tupletSpan")}
        self._last_pitch: dict[tuple[int, str, float], int] = {}

    def read(self, element: Element) -> None:
        if element.tag == "measure":
            self._measure(element)
            return
        self._metre = _metre(element) or self._metre
        self._tempo = _tempo(element) or self._tempo
        fifths = _fifths(element)
        if element.tag == "staffDef":
            staff = self._staff(element)
            staff.fifths = staff.fifths if fifths is None else fifths
            staff.transposition = round(number(element.get("trans.semi"), element, staff.transposition))
        elif fifths is not None:
            self._fifths = fifths
            for staff in self._staves.values():
                staff.fifths = fifths
        if self._heading.signature is None and not element.get("trans.semi"):
            self._heading.signature = fifths

    def _staff(self, element: Element) -> _Staff:
        if element.get("n") not in self._staves:
            self._staves[element.get("n")] = _Staff(len(self._heading.parts), self._fifths)
            owners = element, *element.iterancestors("staffGrp")
            labels = (one.get("label") or words_of(one.find("label")) for one in owners)
            self._heading.parts.append(next(filter(None, labels), ""))
        return self._staves[element.get("n")]

    def _measure(self, measure: Element) -> None:
        check_size(bars=len(self.bars))
        following = self.bars[-1].number + 1 if self.bars else 1
        bar = DraftBar(next(iter(numbers_in(measure.get("n"))), following), self._metre)
        bar.marks.update(_MARKS[str(sign.tag)] for sign in measure.iter(*_MARKS))
        if {measure.get("left"), self._barline} & {"rptstart", "rptboth"}:
            bar.marks.add(REPEAT_START)
        self._barline = measure.get("right", "")
        if self._barline in ("rptend", "rptboth"):
            bar.marks.add(REPEAT_END)
        for mark in measure.iter("tempo"):
            self._tempo = _tempo(mark) or self._tempo
            self._heading.marking = self._heading.marking or words_of(mark)
        bar.tempi[0], self._tempo = self._tempo, 0
        for staff in measure.iter("staff"):
            events = [event for layer in staff.iter("layer") for event in self._events(layer, bar)]
            self._notes(sorted(events, key=lambda event: event.onset), self._staff(staff), bar)
        self.bars.append(bar)

    def _events(self, layer: Element, bar: DraftBar) -> Iterator[_Event]:
        time, span = 0.0, None
        for element, scale in _timed(layer, None):
            if element.tag == "space" and not element.get("dur"):
                continue
            if element.get("grace"):
                bar.marks.add(ORNAMENTS)
                continue
            notes = list(element.iter("note"))
            ids = [one.get(_ID) for one in (element, *notes)]
            span = next((self._spans[id] for id in ids if id in self._spans), span)
            if scale is None:
                flagged = any(one.get("tuplet") for one in (element, *notes))
                scale = _ratio(span) if span is not None else 2 / 3 if flagged else 1
            if span is not None and span.get("endid", "").lstrip("#") in ids:
                span = None
            length = scale * _length(element if element.get("dur") or not notes else notes[0])
            yield _Event(time, length, element)
            time += length
        bar.length = max(bar.length, time)

    def _notes(self, events: list[_Event], staff: _Staff, bar: DraftBar) -> None:
        """Files need not repeat what the signature or an earlier accidental in the bar implies."""
        altered: dict[tuple[str, float], int] = {}
        signed = _SHARPS[: staff.fifths] if staff.fifths >= 0 else _SHARPS[staff.fifths :]
        for onset, length, element in events:
            for note in (note for note in element.iter("note") if note.get("pname")):
                step, octave = note.get("pname", "").upper(), number(note.get("oct.ges") or note.get("oct"), note, 4)
                if step not in STEPS:
                    raise damaged(note, "names no step from A to G")
                written, sounding = _accidental(note, "accid"), _accidental(note, "accid.ges")
                if written is not None:
                    altered[step, octave] = written
                implied = altered.get((step, octave), (step in signed) * (1 if staff.fifths > 0 else -1))
                pitch = round(STEPS[step] + 12 * (octave + 1)) + (implied if sounding is None else sounding)
                tied = note.get(_ID) in self._tied or bool({"m", "t"} & set(note.get("tie") or element.get("tie", "")))
                if tied:
                    pitch = self._last_pitch.get((staff.part, step, octave), pitch)
                self._last_pitch[staff.part, step, octave] = pitch
                bar.notes.append((Note(onset, length, pitch + staff.transposition, staff.part), tied))
            for syllable in element.iter("syl"):
                verse = next((one.get("n", "1") for one in syllable.iterancestors("verse")), "1")
                continues = syllable.get("wordpos") in ("i", "m") or syllable.get("con") == "d"
                if text := words_of(syllable):
                    bar.syllables.append(Syllable(onset, length, staff.part, verse, text, continues))


def _timed(parent: Element, scale: float | None) -> Iterator[tuple[Element, float | None]]:
    """The notes, chords and rests, each with what the tuplets around it make of its length."""
    for element in parent:
        if element.tag in ("note", "chord", "rest", "space"):
            yield element, scale
        elif element.tag in ("tuplet", "fTrem"):
            yield from _timed(element, (scale or 1) * (_ratio(element) if element.tag == "tuplet" else 0.5))
        elif element.tag != "graceGrp":
            yield from _timed(element, scale)


def _ratio(tuplet: Element) -> float:
    return max(number(tuplet.get("numbase"), tuplet, 2), 1) / max(number(tuplet.get("num"), tuplet, 3), 1)


def _length(element: Element) -> float:
    value = _LONG_VALUES.get(element.get("dur", "")) or number(element.get("dur"), element, 4)
    if value < 0.125:
        raise damaged(element, "has no length")
    dots = min(max(number(element.get("dots"), element, len(element.findall("dot"))), 0), 4)
    return 4 / value * (2 - 0.5**dots)


def _accidental(note: Element, attribute: str) -> int | None:
    sign = next(filter(None, (one.get(attribute) for one in note.iter("note", "accid"))), None)
    return None if sign is None else _ACCIDENTALS.get(sign, 0)


def _setting(definition: Element, tag: str, name: str, *attributes: str) -> str | None:
    """It may be an attribute of the definition, or of a child."""
    values = *(child.get(name) for child in definition.iterchildren(tag)), *map(definition.get, attributes)
    return next(filter(None, values), None)


def _metre(definition: Element) -> Metre | None:
    count, unit, symbol = (_setting(definition, "meterSig", name, f"meter.{name}") for name in ("count", "unit", "sym"))
    return metre_of(sum(numbers_in(count)), sum(numbers_in(unit))) or _SYMBOLS.get(symbol or "")


def _fifths(definition: Element) -> int | None:
    signature = _setting(definition, "keySig", "sig", "keysig", "key.sig") or ""
    counts = numbers_in(signature)
    return min(counts[0], 7) * (-1 if signature.endswith("f") else 1) if counts else None


def _tempo(element: Element) -> float:
    beat = 4 / max(number(element.get("mm.unit"), element, 4), 1) * (1.5 if element.get("mm.dots") == "1" else 1)
    return number(element.get("mm"), element) * beat or number(element.get("midi.bpm"), element)
