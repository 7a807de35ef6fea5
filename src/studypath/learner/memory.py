"""How study, answers, statements and time move a learner's mastery. Lists, paths and reasons all use this model."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from studypath.data.arrays import Flags, Floats, Ints, kernel, scratch
from studypath.data.histories import Histories
from studypath.data.records import KNOWS, LACKS
from studypath.data.rollup import FINISHED, ROUNDING
from studypath.data.sparse import Sparse
from studypath.learner.coverage import DIRECT, Coverage

MASTERED = 0.5

_STUDIED = 0.8
"""What finishing a resource once gives. Only answers, repeats and the learner's word give more."""
_REPEAT_GAIN = 0.25
_MARK_TRUST = 0.7
"""How far a mark pulls a higher level down to itself."""
_NEVER_FORGOTTEN = 0.65
"""So what was finished stays just mastered, while what was skimmed or barely passed lapses."""
_FIRST_STABILITY = 30 * 86400.0
_SPACING_GAIN = 2.0
"""The time between two studies adds this many times itself to the stability."""


class Clues(NamedTuple):
    """Steps and statements together, by history and then in order of time. See `Steps` for the columns."""

    row: Ints
    node: Ints
    studied: Floats
    mark: Floats
    time: Floats
    spread: Floats
    stated: Flags
    """The learner said so; the mark is then 1 or 0."""


class Memory(NamedTuple):
    levels: Sparse
    """Histories by nodes."""
    after: Ints
    """For each entry of `levels`, a concept that the learner mastered just before it, or -1."""


def clues_of(coverage: Coverage, histories: Histories) -> Clues:
    steps, (row, step) = histories.steps, histories.positions
    clues = Clues(
        row, coverage.nodes[steps.resource[step]], steps.studied[step], steps.mark[step], steps.learned[step],
        steps.spread[step], np.zeros(len(row), bool),
    )  # fmt: skip
    said = [
        (row, node, 0, stance == KNOWS, time, 0, True)
        for row, own in histories.statements.items()
        for stance, node, time in own
        if stance in (KNOWS, LACKS) and node >= 0
    ]
    if not said:
        return clues
    columns = zip(clues, zip(*said, strict=True), strict=True)
    both = Clues(*(np.append(old, np.array(new, old.dtype)) for old, new in columns))
    # A step without a time follows the step before it, and a statement follows a step of the same moment.
    moment = both.time.copy()
    for own in np.split(moment[: len(row)], histories.lengths.cumsum()[:-1]):
        np.fmax.accumulate(own, out=own)
    order = np.lexsort((np.nan_to_num(moment, nan=-np.inf), both.row))
    return Clues._make(column[order] for column in both)


def remembered(coverage: Coverage, histories: Histories, now: float = np.nan) -> Memory:
    """What each history has mastered at the time `now`; by default, at the time of its latest clue."""
    clues, covers, wholes = clues_of(coverage, histories), coverage.covers, coverage.wholes
    most = len(coverage.resources)
    starts, columns, levels, after = _trace(
        clues.row.searchsorted(np.arange(len(histories) + 1)), *clues[1:], float(now), coverage.resources,
        covers.starts, covers.columns, covers.values, wholes.starts, wholes.columns, wholes.values,
        scratch("slots", most, np.int32), scratch("latest", most, np.int64),
        *(scratch(name, most, float) for name in ("peak", "seen", "stability")),
    )  # fmt: skip
    return Memory(Sparse(starts, columns, levels, covers.width), after)


@kernel
def _faded(peak: float, age: float, stability: float) -> float:
    """A power law. Nothing fades over an unknown time."""
    return peak * (_NEVER_FORGOTTEN + (1 - _NEVER_FORGOTTEN) / np.sqrt(1 + age / stability)) if age > 0 else peak


@kernel
def _moved(peak: float, level: float, studied: float, mark: float, stated: bool) -> float:
    """The new peak, or NaN where the clue is too slight to matter. `level` is what is left of the old peak."""
    if stated:
        return mark
    moved, gained = np.nan, _STUDIED * studied**2
    if gained >= MASTERED:
        higher = max(level, gained)
        level = moved = max(peak, higher + _REPEAT_GAIN * min(level, gained) * (1 - higher))
    elif gained > level:
        level = moved = max(peak, gained)
    return moved if np.isnan(mark) else max(mark, level + _MARK_TRUST * (mark - level))


@kernel
def _doubled(values: NDArray[Any]) -> NDArray[Any]:
    longer = np.empty(2 * len(values), values.dtype)
    for place in range(len(values)):
        longer[place] = values[place]
    return longer


@kernel
def _trace(
    bounds: Ints, subject: Ints, studied: Floats, mark: Floats, time: Floats, spread: Floats, stated: Flags,
    now: float, resources: Ints, cover_starts: Ints, covered: Ints, how: Floats,
    whole_starts: Ints, wholes: Ints, shares: Floats,
    slots: Ints, latest: Ints, peak: Floats, seen: Floats, stability: Floats,
) -> tuple[Ints, Ints, Floats, Ints]:  # fmt: skip
    """A node's slot is its place among the nodes that the history has met, plus one."""
    most = len(resources)
    starts, nodes = np.zeros(len(bounds), np.int64), np.empty(most, np.int32)
    levels, after = np.empty(most, np.float32), np.empty(most, np.int32)
    for row in range(len(bounds) - 1):
        first, count, lead, last_time = starts[row], 0, -1, np.nan
        if first + most > len(nodes):
            nodes, levels, after = _doubled(nodes), _doubled(levels), _doubled(after)
        for clue in range(bounds[row], bounds[row + 1]):
            if not studied[clue] and np.isnan(mark[clue]):
                continue
            when, before = time[clue], lead
            last_time = last_time if np.isnan(when) else when
            all_of_it = studied[clue] == 1 or not np.isnan(mark[clue])
            for entry in range(cover_starts[subject[clue]], cover_starts[subject[clue] + 1]):
                if how[entry] != DIRECT and not all_of_it:
                    continue
                node = covered[entry]
                slot = slots[node] - 1
                if slot < 0:
                    slot, count = count, count + 1
                    slots[node], nodes[first + slot], after[first + slot] = count, node, -1
                    peak[slot], seen[slot], stability[slot], latest[slot] = 0, np.nan, _FIRST_STABILITY, -1
                age = when - seen[slot]
                level = _faded(peak[slot], age, stability[slot])
                moved = _moved(peak[slot], level, studied[clue], mark[clue], stated[clue])
                if np.isnan(moved):
                    continue
                if moved < MASTERED:
                    stability[slot] = _FIRST_STABILITY
                elif peak[slot] >= MASTERED:
                    stability[slot] += _SPACING_GAIN * (age if age > 0 else spread[clue])
                else:
                    stability[slot] += _SPACING_GAIN * spread[clue]
                    if resources[node] < 0 and not stated[clue]:
                        after[first + slot], lead = before, node if lead == before else lead
                peak[slot], seen[slot], latest[slot] = moved, when, clue
        for slot in range(count):
            age = (last_time if np.isnan(now) else now) - seen[slot]
            levels[first + slot] = _faded(peak[slot], age, stability[slot])
        if len(wholes):
            count = _add_wholes(
                count, nodes[first:], levels[first:], after[first:], slots, latest, peak, seen,
                cover_starts, covered, how, whole_starts, wholes, shares,
            )  # fmt: skip
        for slot in range(count):
            slots[nodes[first + slot]] = 0
        starts[row + 1] = first + count
    return starts, nodes[: starts[-1]], levels[: starts[-1]], after[: starts[-1]]


@kernel
def _add_wholes(
    count: int, nodes: Ints, levels: Floats, after: Ints, slots: Ints, latest: Ints, mean: Floats, done: Floats,
    cover_starts: Ints, covered: Ints, how: Floats, whole_starts: Ints, wholes: Ints, shares: Floats,
) -> int:  # fmt: skip
    """Raises wholes, and what they alone teach, to the level of their parts. Gives the new count of nodes."""
    newest: dict[Any, Any] = {}
    for slot in range(count):
        mean[slot] = done[slot] = 0
    for slot in range(count):
        for entry in range(whole_starts[nodes[slot]], whole_starts[nodes[slot] + 1]):
            whole = np.int64(wholes[entry])
            if not slots[whole]:
                nodes[count], levels[count], after[count], latest[count] = whole, 0, -1, -1
                mean[count] = done[count] = 0
                count += 1
                slots[whole] = count
            mean[slots[whole] - 1] += shares[entry] * levels[slot]
            done[slots[whole] - 1] += shares[entry] * (levels[slot] >= MASTERED)
            newest[whole] = max(newest[whole], latest[slot]) if whole in newest else latest[slot]
    for whole, clue in newest.items():
        own = slots[whole] - 1
        finished = done[own] >= FINISHED - ROUNDING
        level = max(mean[own], MASTERED) if finished else min(mean[own], MASTERED * done[own] / FINISHED)
        for entry in range(cover_starts[whole], cover_starts[whole + 1]):
            node = covered[entry]
            if how[entry] != DIRECT:
                continue
            if not slots[node]:
                nodes[count], levels[count], after[count], latest[count] = node, 0, -1, -1
                count += 1
                slots[node] = count
            if latest[slots[node] - 1] < clue:
                levels[slots[node] - 1] = min(max(levels[slots[node] - 1], level), 1)
    return count
