"""Joins cues into sentences, or into stretches between pauses where there is no punctuation."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from studypath.data.segments import SPEECH, Segment
from studypath.readers.captions.cues import Cue
from studypath.readers.prose import tidy, unwrap

_PAUSE, _PAUSE_WITHIN_SENTENCE = 0.7, 4.0
_LONGEST_STRETCH, _LONGEST_SENTENCE = 15.0, 45.0
_MAX_PIECES = 40
_SECONDS_A_STOP = 40
"""Speech with fewer full stops than this counts as unpunctuated."""

_STOP = re.compile(r"""[.?!]["'”’)]*(?= ["'“‘¿¡(]?(\w)|$)|[。？！]+[”’」）]*""")
_ABBREVIATION = re.compile(r"(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|Fig|Eq|vs|cf|e\.g|i\.e|[A-Z]\.[A-Z])|\.)\.$")


class _Piece(NamedTuple):
    """A cue, or its part within one sentence."""

    start: float
    end: float
    text: str
    closes: bool


def sentences(cues: list[Cue]) -> list[Segment]:
    # Automatic captions stay on screen while the next is spoken.
    clipped = [
        cue._replace(end=later.start) if cue.start < later.start < cue.end else cue for cue, later in pairwise(cues)
    ]
    pieces = [piece for cue in clipped + cues[-1:] for piece in _pieces(cue)]
    punctuated = sum(piece.closes for piece in pieces) * _SECONDS_A_STOP > sum(p.end - p.start for p in pieces)
    return [_segment(run, punctuated) for run in _runs(pieces, punctuated)]


def _pieces(cue: Cue) -> Iterator[_Piece]:
    text = unwrap(cue.lines)
    stops = [
        stop.end()
        for stop in _STOP.finditer(text)
        if not (stop[1] or "").islower() and not _ABBREVIATION.search(text, max(stop.end() - 6, 0), stop.end())
    ]
    pace = (cue.end - cue.start) / len(text)
    for begin, end in pairwise([0, *stops, len(text)]):
        if begin < end:
            yield _Piece(cue.start + begin * pace, cue.start + end * pace, text[begin:end], end <= (stops or [0])[-1])


def _runs(pieces: list[_Piece], punctuated: bool) -> Iterator[list[_Piece]]:
    pause, longest = (_PAUSE_WITHIN_SENTENCE, _LONGEST_SENTENCE) if punctuated else (_PAUSE, _LONGEST_STRETCH)
    run: list[_Piece] = []
    for piece in pieces:
        if run and (run[-1].closes or piece.start - run[-1].end >= pause):
            yield run
            run = []
        run.append(piece)
        if len(run) > 1 and (piece.end - run[0].start > longest or len(run) > _MAX_PIECES):
            # Too long: cut at the widest gap in the later half.
            cut = max(range(len(run) // 2, len(run)), key=lambda at: (round(run[at].start - run[at - 1].end, 1), at))
            yield run[:cut]
            run = run[cut:]
    if run:
        yield run


def _segment(run: list[_Piece], punctuated: bool) -> Segment:
    texts = [piece.text for piece in run]
    # In unpunctuated Chinese each cue is a clause, and only the space tells where it ends.
    text = unwrap(texts) if punctuated else tidy(" ".join(texts))
    return Segment(SPEECH, text, round(run[0].start, 3), round(max(piece.end for piece in run), 3))
