"""How well a tune fits a stretch of a melody, whatever its key and tempo, and despite a few wrong notes."""

import numpy as np

from studypath.data.arrays import Floats, Ints, kernel

_REACH = 3
"""A step may pass over two notes on either side."""
_RHYTHM = 0.4
"""The share of a matching step's worth that depends on its length."""
_SKIP, _MISS = 0.35, 0.7
_SUBSTITUTED = 0.6
"""A wrong note in place of the right one is the commonest slip."""
_IN_TUNE, _OUT_OF_TUNE = 0.3, 1.0
"""Semitones by which an interval may be off at no cost, and at which it is simply wrong."""


@kernel
def fits(pitch: Floats, onset: Floats, pitches: Floats, onsets: Floats, begin: Ints, end: Ints) -> tuple[Floats, Ints]:
    """For each stretch, the best local alignment's share of a perfect one, and the note at which it starts.

    Comparing intervals leaves out the key. Each alignment carries the tempo that its own notes imply.
    """
    shares, starts = np.zeros(len(begin), np.float32), begin.copy()
    for stretch in range(len(begin)):
        theirs, times = pitches[begin[stretch] : end[stretch]], onsets[begin[stretch] : end[stretch]]
        worth = np.zeros((len(pitch), len(theirs)), np.float32)
        origin = np.zeros((len(pitch), len(theirs), 2), np.int32)
        for i in range(len(pitch)):
            for j in range(len(theirs)):
                best, first_i, first_j = 0.0, i, j
                for a in range(max(i - _REACH, 0), i):
                    for b in range(max(j - _REACH, 0), j):
                        value = worth[a, b] + 1 - _SKIP * (max(i - a, j - b) - 1)
                        value += _SUBSTITUTED * (i - a == j - b == 2)
                        if value <= best:
                            continue
                        off = abs(pitch[i] - pitch[a] - theirs[j] + theirs[b])
                        if off >= _OUT_OF_TUNE and (i - a > 1 or j - b > 1):
                            continue
                        from_i, from_j = origin[a, b, 0], origin[a, b, 1]
                        value -= (1 + _MISS) * min(max(off - _IN_TUNE, 0) / (_OUT_OF_TUNE - _IN_TUNE), 1)
                        if from_i < a:
                            expected = (times[j] - times[b]) * (onset[a] - onset[from_i])
                            taken = (onset[i] - onset[a]) * (times[b] - times[from_j])
                            value -= _RHYTHM * min(2 * abs(taken - expected) / (max(taken, expected) + 1e-9), 1)
                        if value > best:
                            best, first_i, first_j = value, from_i, from_j
                worth[i, j], origin[i, j, 0], origin[i, j, 1] = best, first_i, first_j
                if best > shares[stretch]:
                    shares[stretch], starts[stretch] = best, begin[stretch] + max(first_j - first_i, 0)
    return shares / (len(pitch) - 1), starts
