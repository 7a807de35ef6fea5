"""Tunes in a line of text each, written out as MusicXML."""

import re
from collections.abc import Sequence
from fractions import Fraction

from lxml import etree
from lxml.builder import E

_DIVISIONS = 24
_NOTE = re.compile(r"(?P<pitches>[^:~]+)(:(?P<length>[\d./]+))?(?P<tie>~)?")
_VALUES = {name: Fraction(4, 2**n) for n, name in enumerate(("whole", "half", "quarter", "eighth", "16th"))}
_PITCH = re.compile(r"([A-G])([#b]?)(\d)")


def musicxml(
    staves: Sequence[str], *, title: str = "", composer: str = "", instrument: str = "", metre: str = "4/4",
    sharps: int = 0, tempo: int | None = None, words: str = "",
) -> bytes:  # fmt: skip
    """A staff reads `C4:1 E4+G4 r:2 | F#4:1/3 ...`. A length, in quarter notes, holds until the next; `~` ties.

    `words` go under the first staff, as in `twin- kle`.
    """
    beats, unit = metre.split("/")
    ids = [f"P{number}" for number in range(1, len(staves) + 1)]
    parts = [_part(id, staff, words if id == ids[0] else "") for id, staff in zip(ids, staves, strict=True)]
    for part, staff in zip(parts, staves, strict=True):
        low = sum(octave < "4" for *_, octave in _PITCH.findall(staff)) > len(_PITCH.findall(staff)) / 2
        clef = E.clef(E.sign("F" if low else "G"), E.line("4" if low else "2"))
        time = E.time(E.beats(beats), E("beat-type", unit))
        _add_accidentals(part, sharps)
        part[0].insert(0, E.attributes(E.divisions(str(_DIVISIONS)), E.key(E.fifths(str(sharps))), time, clef))
    if tempo:
        parts[0][0].insert(1, E.sound(tempo=str(tempo)))
    if sum(int(length.text or 0) for length in parts[0][0].iter("duration")) < 4 * _DIVISIONS * int(beats) / int(unit):
        for number, bar in (pair for part in parts for pair in enumerate(part)):
            bar.set("number", str(number))
    root = E(
        "score-partwise",
        E.work(E("work-title", title)),
        E.identification(E.creator(composer, type="composer")),
        E("part-list", *(E("score-part", E("part-name", instrument), id=id) for id in ids)),
        *parts,
        version="4.0",
    )
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _part(id: str, staff: str, words: str) -> etree._Element:
    part, syllables = E.part(id=id), iter(words.split())
    length, tied, within = Fraction(1), False, False
    for number, bar in enumerate(staff.split("|"), 1):
        measure = etree.SubElement(part, "measure", number=str(number))
        for token in filter(None, map(_NOTE.fullmatch, bar.split())):
            length = Fraction(token["length"] or length)
            ties = ["stop"] * tied + ["start"] * bool(token["tie"])
            sounds = [
                E.pitch(E.step(step), E.alter({"#": "1", "b": "-1"}.get(sign, "0")), E.octave(octave))
                for step, sign, octave in _PITCH.findall(token["pitches"])
            ]
            for place, sound in enumerate(sounds or [E.rest()]):
                marks = E.duration(str(length * _DIVISIONS)), *(E.tie(type=tie) for tie in ties)
                arcs = [E.notations(*(E.tied(type=tie) for tie in ties))] * bool(ties)
                measure.append(E.note(*[E.chord()] * bool(place), sound, *marks, *_written(length), *arcs))
            if sounds and not tied and (syllable := next(syllables, None)):
                role = ("single", "begin", "end", "middle")[2 * within + (within := syllable.endswith("-"))]
                measure[-1].append(E.lyric(E.syllabic(role), E.text(syllable.rstrip("-"))))
            tied = bool(token["tie"])
    return part


def _add_accidentals(part: etree._Element, sharps: int) -> None:
    """Wherever a note departs from the signature, or from the same note earlier in its bar."""
    signature = dict.fromkeys("FCGDAEB"[:sharps], "1") if sharps >= 0 else dict.fromkeys("BEADGCF"[:-sharps], "-1")
    for bar in part:
        in_force: dict[tuple[str, str], str] = {}
        for note in bar.iterfind("note[pitch][type]"):
            step, alter, octave = (note.findtext(f"pitch/{name}", "") for name in ("step", "alter", "octave"))
            if alter != in_force.get((step, octave), signature.get(step, "0")):
                sign = E.accidental({"1": "sharp", "0": "natural", "-1": "flat"}[alter])
                [*note.iter("type", "dot")][-1].addnext(sign)
            in_force[step, octave] = alter


def _written(length: Fraction) -> list[etree._Element]:
    """How a note looks, which an engraver needs beside its duration."""
    for name, plain in _VALUES.items():
        if length in (plain, plain * Fraction(3, 2)):
            return [E.type(name), *[E.dot()] * (length != plain)]
        if length == plain * Fraction(2, 3):
            return [E.type(name), E("time-modification", E("actual-notes", "3"), E("normal-notes", "2"))]
    return []
