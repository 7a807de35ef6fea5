"""How much study each event shows, given what its platform is in the habit of logging."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.feedback import ON_ROSTER, TAKEN, Logged
from studypath.data.learning import Learning
from studypath.data.records import CONCLUDES
from studypath.data.rollup import done_share

_JOINS, _OPENS, STUDIES, _NOTHING = range(4)
"""How deep an event goes. An action that is not listed opens its resource."""
_DEPTHS = {
    **dict.fromkeys(("enrol", CONCLUDES, "purchase", "rate"), _JOINS),
    **dict.fromkeys(("watch", "complete", "answer", TAKEN), STUDIES),
    **dict.fromkeys(("save", "search", "like", "dislike", "dismiss", "share", "preview", "unenrol"), _NOTHING),
    ON_ROSTER: _NOTHING,
}
OPENED = 0.87
_PRESUMED = np.array([[1, 1, 1, 0], [0, 1, 1, 0], [0, OPENED, 1, 0]], np.float32)
"""The share that counts as studied, by the deepest that the platform logs and by the event's own depth."""
_HABITUAL = 0.02
"""A platform logs a depth if this share of its events go so deep."""

_SCALES = np.array([1.0, 5, 10, 100])
_MANY_ANSWERS, _NEAR_THE_TOP = 10, 0.75


def with_habits(catalogue: Catalogue, parts: Iterable[Logged]) -> Catalogue:
    """The catalogue, knowing from these events how deep its platform logs and on what scale each resource is marked."""
    counts, best, answers = np.zeros(_NOTHING, int), np.zeros(len(catalogue)), np.zeros(len(catalogue), int)
    for actions, _, resource, _, action, progress, score in map(Logged.on_known_resources, parts):
        counts += np.bincount(_depths(catalogue, resource, actions, action, progress), minlength=_NOTHING)[:_NOTHING]
        marked = _marked(actions, action, score)
        np.maximum.at(best, resource[marked], score[marked])
        np.add.at(answers, resource[marked], 1)
    deepest = np.flatnonzero(counts[::-1].cumsum()[::-1] >= _HABITUAL * counts.sum())[-1]
    usual = _usual_scale(best)
    # A quiz that many have taken, and none has scored near the usual top, has a scale of its own.
    own = (answers >= _MANY_ANSWERS) & (best > 1) & (best < _NEAR_THE_TOP * usual)
    return replace(catalogue, logging_depth=int(deepest), full_marks=np.where(own, best, usual))


def learning_of(
    catalogue: Catalogue, resource: Ints, actions: Sequence[str], action: Ints, progress: Floats, score: Floats
) -> Learning:
    """`action` is a place in `actions`, and `progress` is 1 for a completion."""
    depth = _depths(catalogue, resource, actions, action, progress)
    measured = (progress >= 0) & (depth != _NOTHING)
    studied = np.where(measured, done_share(progress), _PRESUMED[catalogue.logging_depth][depth])
    mark = np.full(len(resource), np.nan, np.float32)
    if (marked := _marked(actions, action, score)).any():
        given, top = score[marked], np.append(catalogue.full_marks, 1).take(resource[marked], mode="clip")
        mark[marked] = np.maximum(given, 0) / np.where(given > top, _usual_scale(given), top)
        studied[marked & ~measured] = 0
    return Learning(studied.astype(np.float32), measured, mark)


def _depths(catalogue: Catalogue, resource: Ints, actions: Sequence[str], action: Ints, progress: Floats) -> Ints:
    depth = np.array([_DEPTHS.get(name, _OPENS) for name in actions], np.int8)[action]
    # To open a course is to see its front page.
    depth[(depth == _OPENS) & catalogue.containers[resource]] = _JOINS
    depth[(progress >= 0) & (depth != _NOTHING)] = STUDIES
    return depth


def _marked(actions: Sequence[str], action: Ints, score: Floats) -> Flags:
    return np.array([name in ("answer", "complete") for name in actions], bool)[action] & ~np.isnan(score)


def _usual_scale(scores: Floats) -> Floats:
    return np.maximum(_SCALES.take(_SCALES.searchsorted(scores), mode="clip"), scores)
