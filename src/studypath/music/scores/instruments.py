"""One name for each instrument, whatever a score calls it."""

import re
from collections.abc import Iterable

VOICE = "voice"

_SPELLINGS = {
    "piano": r"piano\w*|klavier|pno|pf",
    "harpsichord": r"harpsichord|cembalo|clavecin",
    "organ": r"organo?|orgel|orgue",
    "double bass": r"double ?bass|contrabass\w*|kontrabass|contrebasse",
    "bass guitar": r"(electric|acoustic) bass|bass guitar",
    "cello": r"\w*cell[oie]|vc",
    "viola": r"viol[ae]s?|bratsche|vla",
    "violin": r"violin\w*|violons?|fiddle|geige|vln?",
    "guitar": r"g[u]?itar\w*|chitarra",
    "ukulele": r"ukulele",
    "lute": r"lute|laute",
    "harp": r"harp|harfe|arpa",
    "banjo": r"banjo",
    "recorder": r"recorder|blockflöte",
    "flute": r"fl[uû]tes?|flaut[oi]|flöte|piccolo",
    "oboe": r"obo[ei]\w*|hautbois|english horn|cor anglais",
    "clarinet": r"[ck]larinet\w*",
    "bassoon": r"bassoons?|fagott\w*",
    "saxophone": r"sax\w*",
    "horn": r"horns?|corn[oi]",
    "trumpet": r"trumpets?|trompet\w+|tromb[ae]|cornet",
    "trombone": r"trombon\w+|posaune",
    "tuba": r"tuba",
    "accordion": r"accordion|akkordeon",
    "timpani": r"timpani|pauken",
    "strings": r"strings",
    VOICE: r"voices?|vocals?|voix|voce|\w*stimme|gesang|canto|cantus|choir|"
    r"(sopran\w*|mezzo|alt[ou]?s?|tenore?|baritone|bass[ou]?s?)(?! (sax|recorder|flute|clarinet|trombone|horn|drum))",
}
_PATTERNS = {name: re.compile(rf"\b({spelling})\b", re.IGNORECASE) for name, spelling in _SPELLINGS.items()}

_PROGRAMS = {
    "piano": range(6),
    "harpsichord": [6],
    "organ": range(16, 21),
    "accordion": [21, 23],
    "guitar": range(24, 32),
    "bass guitar": range(32, 38),
    "violin": [40, 110],
    "viola": [41],
    "cello": [42],
    "double bass": [43],
    "strings": [44, 45, 48, 49],
    "harp": [46],
    "timpani": [47],
    VOICE: range(52, 55),
    "trumpet": [56, 59],
    "trombone": [57],
    "tuba": [58],
    "horn": [60],
    "saxophone": range(64, 68),
    "oboe": [68, 69],
    "bassoon": [70],
    "clarinet": [71],
    "flute": [72, 73],
    "recorder": [74],
    "banjo": [105],
}


def instruments_of(parts: Iterable[str]) -> list[str]:
    """The first instrument that each part's name holds, since what follows is often only its playback sound."""
    found = []
    for part in parts:
        named = [(match.start(), name) for name, pattern in _PATTERNS.items() if (match := pattern.search(part))]
        found += [min(named, key=lambda entry: entry[0])[1]] if named else []
    return list(dict.fromkeys(found))


def general_midi_name(program: int) -> str:
    return next((name for name, programs in _PROGRAMS.items() if program in programs), "")
