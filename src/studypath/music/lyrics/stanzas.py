"""Lines and stanzas, and which of them are the chorus."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from studypath.readers.prose import gist

VERSE, CHORUS = "verse", "chorus"

_MOSTLY = 0.6


class Line(NamedTuple):
    text: str
    start: float | None = None
    end: float | None = None
    bar: int | None = None


class Stanza(NamedTuple):
    lines: list[Line]
    role: str | None = None
    """`verse`, `chorus`, `bridge` or `other`."""


def with_roles(stanzas: Sequence[Stanza]) -> list[Stanza]:
    """Without headings, the chorus is what comes back: a whole stanza, or a run of lines within stanzas."""
    if any(stanza.role == CHORUS for stanza in stanzas):
        return [stanza._replace(role=stanza.role or VERSE) for stanza in stanzas]
    lines = [gist(line.text) for stanza in stanzas for line in stanza.lines]
    pairs = list(zip(lines, [*lines[1:], ""], strict=True))
    counts = Counter(pair for pair in pairs if pair[0] != pair[1])
    opens = [counts[pair] > 1 for pair in pairs]
    returning = iter([this or before for this, before in zip(opens, [False, *opens], strict=False)])
    parted = []
    for stanza in stanzas:
        marks = [next(returning) for _ in stanza.lines]
        if stanza.role or sum(marks) < 2 or (len(stanzas) > 1 and sum(marks) > _MOSTLY * len(marks)):
            parted.append(stanza._replace(role=stanza.role or (CHORUS if sum(marks) > _MOSTLY * len(marks) else VERSE)))
            continue
        for again, run in groupby(zip(marks, stanza.lines, strict=True), lambda pair: pair[0]):
            parted.append(Stanza([line for _, line in run], CHORUS if again else VERSE))
    return parted
