"""Where a candidate lies among the lessons that the learner has already taken in its course."""

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, kernel
from studypath.data.histories import Histories

_FAR = 10_000.0
_STEPS_BACK = 200
_NAMES = ("offset", "lag", "after", "after_lag", "before", "skipped")


def place_features(histories: Histories, candidates: Ints, course: Ints, place: Floats) -> dict[str, Floats]:
    """`offset` is the distance from the learner's latest lesson in that course, taken `lag` steps ago, with `skipped`
    lessons not taken in between. `after` and `before` are the distances to the nearest taken lessons on each side."""
    out = np.full((len(_NAMES), *candidates.shape), _FAR, np.float32)
    steps = histories.steps
    _measure(histories.begin, histories.end, steps.resource, steps.first, candidates, course, place, out)
    return dict(zip(_NAMES, out, strict=True))


@kernel
def _measure(
    begin: Ints, end: Ints, resource: Ints, first: Flags, candidates: Ints, course: Ints, place: Floats, out: Floats
) -> None:
    for row in range(len(candidates)):
        for column in range(candidates.shape[1]):
            candidate = candidates[row, column]
            if course[candidate] < 0:
                continue
            offset, taken = _FAR, 0
            for lag in range(min(end[row] - begin[row], _STEPS_BACK)):
                step = end[row] - 1 - lag
                if course[resource[step]] != course[candidate]:
                    continue
                distance = place[candidate] - place[resource[step]]
                if offset == _FAR:
                    offset = out[0, row, column] = distance
                    out[1, row, column] = lag
                taken += first[step] and 0 < distance * offset < offset * offset
                if 0 < distance < out[2, row, column]:
                    out[2, row, column], out[3, row, column] = distance, lag
                elif 0 < -distance < out[4, row, column]:
                    out[4, row, column] = -distance
            out[5, row, column] = offset - taken if offset > 0 else offset + taken
