"""How much of a recording a learner has seen, and whether they finished, from signals that came in any order."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from math import inf

Span = tuple[float, float]


class Kind(IntEnum):
    """Stored by number. Of signals at one moment, the lower comes first."""

    LOAD = 0
    PAUSE = 1
    SEEK = 2
    PLAY = 3
    END = 4
    COMPLETE = 5
    UNCOMPLETE = 6


_Number = float | None

SIGNAL = ("seq", "microseconds", "kind", "position", "target", "length", "progress", "score", "segments")
Signal = tuple[int, int | None, int, _Number, _Number, _Number, _Number, _Number, str | None]
"""Positions are seconds. A seek goes from `position` to `target`. `progress` and `segments` are the player's own."""

Outcome = tuple[int, int | None, str, _Number, _Number]
"""An event: the `seq` of the signal that it stems from, microseconds, action, progress and score."""

_LOAD, _PAUSE, _SEEK, _PLAY, _END, _COMPLETE, _UNCOMPLETE = map(int, Kind)
_BREAK = 1800
"""So many seconds with nothing playing end a sitting."""
_SLOWEST, _FASTEST = 0.25, 2.5


def joined(spans: Iterable[Span]) -> list[Span]:
    """The same ground in order, with no overlap."""
    union: list[Span] = []
    for start, end in sorted(spans):
        if start >= end:
            continue
        if not union or start > union[-1][1]:
            union.append((start, end))
        elif end > union[-1][1]:
            union[-1] = union[-1][0], end
    return union


def outcomes(signals: Iterable[Signal], duration: float | None) -> list[Outcome]:
    """The events that follow from one learner's signals on one resource.

    Each sitting is one event, with the share seen until then. `duration` serves where no signal tells the length.
    """
    signals = sorted(signals, key=lambda signal: (signal[1] or 0, signal[2], signal[0]))
    lengths = [signal[5] for signal in signals if signal[5]]
    ends = (signal[3] or 0 for signal in signals if signal[2] == _END)
    seen = _Coverage(max(lengths) if lengths else duration or max(ends, default=0))
    undone = max([at for at, signal in enumerate(signals) if signal[2] == _UNCOMPLETE] or [-1])
    found: list[Outcome] = []
    finished = False
    for sitting in _sittings(signals, seen):
        for at in sitting.marks:
            seq, microseconds, *_, score, _ = signals[at]
            if at > undone:
                found.append((seq, microseconds, "complete", 1.0, score))
                finished = True
            elif at == undone:
                # A known progress outranks the presumption that whoever opened it has done it.
                found.append((seq, microseconds, "view", seen.share() or 0.0, None))
        if sitting.seq is None:
            continue
        if sitting.played:
            found.append((sitting.seq, sitting.last, "watch", 1.0 if finished else seen.share(), None))
        elif not found:
            found.append((sitting.seq, sitting.last, "view", 0.0, None))
    return found


class _Coverage:
    def __init__(self, length: float) -> None:
        self.length = length or inf
        self.spans: list[Span] = []
        self.reported: float | None = None
        self._pieces: set[str] = set()

    def add_segments(self, segments: str, position: float | None) -> None:
        """As the xAPI video profile writes them. A last one with no end is still playing, at `position`."""
        pieces = segments.split("[,]")
        if "[.]" not in pieces[-1] or pieces[-1].endswith("[.]"):
            playing = pieces.pop().removesuffix("[.]")
            if position:
                pieces.append(f"{playing}[.]{position}")
        # Each statement repeats the segments of those before it.
        for piece in pieces:
            if piece not in self._pieces:
                self._pieces.add(piece)
                start, _, end = piece.partition("[.]")
                try:
                    self.spans.append((float(start), float(end)))
                except ValueError:
                    continue

    def share(self) -> float | None:
        length = self.length
        if length == inf:
            return self.reported if self.spans else self.reported or 0.0
        self.spans = joined([span for span in self.spans if span[0] < span[1]])
        played = sum([max(min(end, length) - max(start, 0), 0) for start, end in self.spans])
        return round(max(played / length, self.reported or 0), 4)


class _Sitting:
    __slots__ = ("last", "marks", "played", "seq")

    def __init__(self) -> None:
        self.seq: int | None = None
        self.last: int | None = None
        self.played = False
        self.marks: list[int] = []
        """The places of the signals that complete or undo that."""


def _sittings(signals: Sequence[Signal], seen: _Coverage) -> Iterator[_Sitting]:
    """At each, `seen` holds what was played up to its end."""
    playing: float | None = None
    sitting, since, previous = _Sitting(), 0.0, None
    for at, (seq, microseconds, kind, position, target, _, progress, _, segments) in enumerate(signals):
        now = (microseconds or 0) / 1e6
        reached = None if playing is None else _reached(playing, now - since, kind, position, seen.length)
        if reached is None and previous is not None and now - previous > _BREAK:
            yield sitting
            sitting, playing = _Sitting(), None
        previous = now
        if segments:
            seen.add_segments(segments, None if kind in (_SEEK, _PLAY) else position)
        elif playing is not None and reached is not None:
            seen.spans.append((playing, reached))
        if kind >= _COMPLETE:
            sitting.marks.append(at)
            continue
        if progress is not None and (not segments or seen.length == inf):
            seen.reported = max(progress, seen.reported or 0)
        if sitting.seq is None:
            sitting.seq = seq
        sitting.last, since = microseconds, now
        sitting.played |= kind != _LOAD
        playing = (position or 0.0) if kind == _PLAY else target if kind == _SEEK and playing is not None else None
    yield sitting


def _reached(start: float, elapsed: float, kind: int, position: float | None, length: float) -> float | None:
    """How far playing from `start` had got at the next signal; None if that signal cannot tell."""
    if kind in (_LOAD, _UNCOMPLETE):
        return None
    if position is None:
        if kind == _END and length < inf:
            position = length
        else:
            return start + elapsed if kind == _PAUSE and elapsed < _BREAK else None
    played = position - start
    # Two plays in a row may hide a seek, so they must agree with the clock.
    if played < 0 or (kind == _PLAY and played > _FASTEST * elapsed) or elapsed > played / _SLOWEST + _BREAK:
        return None
    return position
