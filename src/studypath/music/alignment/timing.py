"""Follows a performance through a score, whatever its key, tempo and repeats."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from studypath.music.chromagram import FRAMES_A_SECOND, Chromagram, contrasts
from studypath.music.lyrics.stanzas import Line, Stanza

_MOST_FRAMES = 2000
"""Longer pieces are followed in coarser frames."""
_STEP_COSTS = np.array([0.15, 0, 0.15, 0.4], np.float32)
"""Of moving on by none, one, two or three frames of the score."""
_JUMP = len(_STEP_COSTS)
_JUMP_COST = 5
_SHIFTS_TRIED = 2
_FOLLOWS = 0.07


class Course(NamedTuple):
    heard: NDArray[np.floating]
    written: NDArray[np.floating]
    """The second of the score that sounds at each second in `heard`."""
    lead: float
    """How much better the score fits than it does backwards, which has the same key and chords but is another piece."""

    @property
    def follows(self) -> bool:
        return self.lead >= _FOLLOWS


def follow(performance: Chromagram, score: Chromagram) -> Course:
    pooled = -(-max(len(performance), len(score)) // _MOST_FRAMES)
    heard, written = (contrasts(np.add.reduceat(one, np.arange(0, len(one), pooled))) for one in (performance, score))
    shifts = sorted(range(12), key=lambda shift: -float(heard.mean(axis=0) @ np.roll(written.mean(axis=0), shift)))
    tables = [heard @ np.roll(written, shift, axis=1).T for shift in shifts[:_SHIFTS_TRIED]]
    fit, path = max(map(_best_path, tables), key=lambda found: found[0])
    backwards = max(_best_path(table[:, ::-1])[0] for table in tables)
    seconds = pooled / FRAMES_A_SECOND
    return Course(np.arange(len(path)) * seconds, path * seconds, fit - backwards)


def carried(stanzas: Sequence[Stanza], course: Course) -> list[Stanza]:
    """A score's lyrics at the times of the performance. Each pass through the same notes sings their next verse."""
    lines = [(number, line) for number, stanza in enumerate(stanzas) for line in stanza.lines]
    starts, ends = np.array([(line.start, line.end) for _, line in lines], float).T
    sung: dict[tuple[int, int], list[Line]] = defaultdict(list)
    for at, (number, line) in enumerate(lines):
        middle = (starts[at] + ends[at]) / 2
        verses = np.flatnonzero((starts <= middle) & (middle <= ends)).tolist()
        passes = _passes(course, starts[at], ends[at])
        for turn, (start, end) in enumerate(passes[verses.index(at) :: len(verses)]):
            sung[number, turn].append(line._replace(start=start, end=end))
    timed = [Stanza(lines, stanzas[number].role) for (number, _), lines in sung.items()]
    return sorted(timed, key=lambda stanza: stanza.lines[0].start or 0)


def _passes(course: Course, start: float, end: float) -> list[tuple[float, float]]:
    """Each time that the performance goes through most of these seconds of the score."""
    inside = np.flatnonzero((course.written >= start - 0.5 / FRAMES_A_SECOND) & (course.written < end))
    runs = np.split(inside, 1 + np.flatnonzero((np.diff(inside) > 1) | (np.diff(course.written[inside]) < 0)))
    return [
        (round(float(course.heard[run[0]]), 1), round(float(course.heard[run[-1]]) + 1 / FRAMES_A_SECOND, 1))
        for run in runs
        if len(run) and np.ptp(course.written[run]) >= (end - start) / 2 - 1 / FRAMES_A_SECOND
    ]


def _best_path(likeness: Chromagram) -> tuple[float, NDArray[np.intp]]:
    """The mean likeness along the best way through the table, and its column in each row (Viterbi)."""
    rows, columns = likeness.shape
    moves, leaders = np.zeros((rows, columns), np.int8), np.zeros(rows, np.intp)
    options = np.full((_JUMP + 1, columns), -np.inf, np.float32)
    total = likeness[0]
    for row in range(1, rows):
        for step, cost in enumerate(_STEP_COSTS[:columns]):
            options[step, step:] = total[: columns - step] - cost
        leaders[row] = total.argmax()
        options[_JUMP] = total[leaders[row]] - _JUMP_COST
        moves[row] = options.argmax(axis=0)
        total = options.max(axis=0) + likeness[row]
    path = np.full(rows, total.argmax())
    for row in range(rows - 1, 0, -1):
        move = int(moves[row, path[row]])
        path[row - 1] = leaders[row] if move == _JUMP else path[row] - move
    return float(total.max()) / rows, path
