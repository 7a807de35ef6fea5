"""What learners did, in order: the only thing that a scorer knows about a learner."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from studypath.data.arrays import Flags, Floats, Ints, expand, kernel, scratch
from studypath.data.feedback import NORMAL, Feedback
from studypath.data.learning import Learning, by_step
from studypath.data.records import OPTS_OUT
from studypath.data.sparse import Sparse

_CALLS = itertools.count(1)
_Value = TypeVar("_Value")


class Steps(NamedTuple):
    """Consecutive events on one resource make one step. Unknown times and progress are NaN."""

    resource: Ints
    time: Floats
    strength: Floats
    progress: Floats
    """The furthest that the learner had come in this resource so far."""
    first: Flags
    """The learner had not touched the resource before."""
    membership: Ints
    """1 if the learner joined the resource in this step, -1 if they left it, else 0."""
    studied: Floats
    """The share of the resource that was studied in this step."""
    mark: Floats
    """The score of its answers, from 0 to 1."""
    learned: Floats
    """The time of its latest study or answer."""
    spread: Floats
    """The seconds from its first study or answer to its latest."""


class Said(NamedTuple):
    """A statement about a node of the catalogue's graph, or with -1 about something that it lacks."""

    stance: str
    node: int
    time: float


@dataclass(frozen=True, eq=False)
class Recency:
    """How much each of a learner's latest distinct resources counts, the latest first."""

    lags: Floats
    norm: float = 1.0
    """The weights are scaled to length one in this norm."""
    patience: float = 0.0
    """How sharply a weight falls with the time between its step and the learner's latest."""


LAST = Recency(np.ones(1))
BEFORE_LAST = Recency(np.array([0.0, 1.0]))
LATEST = Recency(0.5 ** np.arange(6.0), patience=0.2)
RECENT = Recency(np.arange(1.0, 21) ** -0.7, patience=0.1)
WHOLE = Recency(np.ones(100))


@dataclass(frozen=True)
class Histories:
    """History i is steps[begin[i]:end[i]]. Histories share steps, so a prefix or a batch copies nothing."""

    steps: Steps
    begin: Ints
    end: Ints
    resource_count: int
    searches: dict[int, str] = field(default_factory=dict)
    """What a learner has lately searched for, by history."""
    statements: dict[int, Sequence[Said]] = field(default_factory=dict)
    """What a learner has said, oldest first, by history. Prefixes hold none, so nothing is trained on them."""
    _derived: dict[int, tuple[object, Any]] = field(default_factory=dict, init=False, repr=False, compare=False)
    _weights: dict[Recency, Sparse] = field(default_factory=dict, init=False, repr=False, compare=False)

    @staticmethod
    def from_events(
        learner: Ints, resource: Ints, time: Floats, feedback: Feedback, learner_count: int, resource_count: int,
        learning: Learning | None = None,
    ) -> "Histories":  # fmt: skip
        """The events are given in order of arrival. Without `learning`, each finishes its resource."""
        order = event_order(learner, time)
        size = len(order)
        kinds = np.int32, float, np.float32, np.float32, bool, np.int8
        columns: list[NDArray[Any]] = [np.empty(size, kind) for kind in kinds]
        lengths = np.zeros(learner_count, np.int64)
        previous, step, time = np.full(resource_count, -1), np.empty(size, np.int32), time.astype(float)
        size = _merge_into_steps(
            order, learner.astype(np.int32), resource.astype(np.int32), time, *feedback,
            previous, np.empty(size, bool), lengths, step, *columns,
        )  # fmt: skip
        end = lengths.cumsum()
        columns = [column[:size] for column in columns]
        columns += by_step(learning or Learning.of_finished(len(order)), order, step, time, columns[3])
        return Histories(Steps(*columns), end - lengths, end, resource_count)

    @staticmethod
    def joined(parts: Iterable["Histories"]) -> "Histories":
        """One or more, one after another. Only one part is held at a time."""
        columns: list[NDArray[Any]] = []
        searches, statements = dict[int, str](), dict[int, Sequence[Said]]()
        begins, ends, rows = [], [], 0
        for part in parts:
            columns = columns or [np.empty(0, column.dtype) for column in part.steps]
            size = len(columns[0])
            for column, more in zip(columns, part.steps, strict=True):
                # A large array grows where it lies, whereas concatenating would need twice the room.
                column.resize(size + len(more), refcheck=False)
                column[size:] = more
            begins.append(part.begin + size)
            ends.append(part.end + size)
            searches |= {rows + row: text for row, text in part.searches.items()}
            statements |= {rows + row: said for row, said in part.statements.items()}
            rows += len(part)
        begin, end = np.concatenate(begins), np.concatenate(ends)
        return Histories(Steps(*columns), begin, end, part.resource_count, searches, statements)

    @staticmethod
    def of_one_resource(resources: Ints, resource_count: int) -> "Histories":
        """A history for each resource, holding that resource alone."""
        count = len(resources)
        unknown, yes = np.full(count, np.nan, np.float32), np.ones(count, bool)
        strength = np.full(count, NORMAL, np.float32)
        untimed = unknown.astype(float)
        steps = Steps(
            resources.astype(np.int32), untimed, strength, unknown, yes, np.zeros(count, np.int8),
            np.ones(count, np.float32), unknown, untimed, np.zeros(count, np.float32),
        )  # fmt: skip
        return Histories(steps, np.arange(count), np.arange(1, count + 1), resource_count)

    def __len__(self) -> int:
        return len(self.begin)

    @cached_property
    def lengths(self) -> Ints:
        return self.end - self.begin

    @cached_property
    def positions(self) -> tuple[Ints, Ints]:
        """Every step of every history, as (history, step)."""
        return expand(self.begin, self.end)

    def at_lag(self, column: Floats | Ints | Flags, lag: int, missing: float) -> Floats:
        """A column of the steps, read `lag` steps before each history's last."""
        if not len(column):
            return np.full(len(self), missing)
        if len(self.begin) == 1 and (end := int(self.end[0]) - lag) > self.begin[0] and column.dtype.kind == "f":
            return np.array(column[end - 1 : end], column.dtype.str)
        return np.where(self.lengths > lag, column.take(self.end - (lag + 1), mode="clip"), missing)

    @cached_property
    def last(self) -> Ints:
        """Each history's last resource, or -1."""
        return self.at_lag(self.steps.resource, 0, -1).astype(np.int32)

    @cached_property
    def latest_time(self) -> Floats:
        """Of each history's last step, or NaN."""
        return self.at_lag(self.steps.time, 0, np.nan)

    def take(self, rows: Ints | slice) -> "Histories":
        def taken(by_row: dict[int, _Value]) -> dict[int, _Value]:
            if not by_row:
                return {}
            numbers = range(len(self))[rows] if isinstance(rows, slice) else rows.tolist()
            return {row: by_row[old] for row, old in enumerate(numbers) if old in by_row}

        begin, end = self.begin[rows], self.end[rows]
        return Histories(self.steps, begin, end, self.resource_count, taken(self.searches), taken(self.statements))

    def for_scoring(self) -> "Histories":
        """The same, except that those of learners who have opted out are empty."""
        out = {row for row, own in self.statements.items() if any(said.stance == OPTS_OUT for said in own)}
        if not out:
            return self
        end = self.end.copy()
        end[list(out)] = self.begin[list(out)]
        searches = {row: text for row, text in self.searches.items() if row not in out}
        statements = {row: own for row, own in self.statements.items() if row not in out}
        return Histories(self.steps, self.begin, end, self.resource_count, searches, statements)

    def derived(self, owner: object, make: Callable[[], _Value]) -> _Value:
        """What `make` gives, worked out once for these histories and this owner."""
        if id(owner) not in self._derived:
            self._derived[id(owner)] = owner, make()
        value: _Value = self._derived[id(owner)][1]
        return value

    def prefixes(self, rows: Ints, end: Ints) -> "Histories":
        """The given histories as they stood before the steps `end`."""
        return Histories(self.steps, self.begin[rows], end, self.resource_count)

    def partitions(self, steps: int) -> Iterator["Histories"]:
        """Runs of whole histories with about this many steps each. There is always at least one."""
        cuts = np.flatnonzero(np.diff(self.lengths.cumsum() // steps)) + 1
        for start, stop in zip([0, *cuts], [*cuts, len(self)], strict=True):
            yield self.take(slice(start, stop))

    def weights(self, recency: Recency) -> Sparse:
        """Histories by resources: how much each resource counts. Entries run from the latest backwards."""
        if recency not in self._weights:
            most = len(recency.lags)
            room = most if len(self.begin) == 1 else int(np.minimum(self.lengths, most).sum())
            starts, columns, values = np.zeros(len(self) + 1, int), np.empty(room, np.int32), np.empty(room, np.float32)
            _weigh(
                self.begin, self.end, self.steps.resource, self.steps.time, self.steps.strength,
                recency.lags, recency.norm, recency.patience, next(_CALLS) % 2**31 << 32,
                scratch("weigh", self.resource_count, np.int64), starts, columns, values,
            )  # fmt: skip
            size = int(starts[-1])
            self._weights[recency] = Sparse(starts, columns[:size], values[:size], self.resource_count)
        return self._weights[recency]


def event_order(learner: Ints, time: Floats) -> Ints:
    """By learner, time and arrival. An event without a time follows the learner's event that arrived before it."""
    order = np.argsort(learner, kind="stable")
    learner, time = learner[order], time[order]
    if (untimed := np.isnan(time)).any():
        latest = np.maximum.accumulate(np.where(untimed, 0, np.arange(len(order))))
        time = np.where(untimed[latest] | (learner[latest] != learner), -np.inf, time[latest])
    # Most events arrive in order, so only the learners who have a late one are sorted.
    if (late := (time[1:] < time[:-1]) & (learner[1:] == learner[:-1])).any():
        theirs = np.isin(learner, learner[1:][late])
        order[theirs] = order[theirs][np.lexsort((time[theirs], learner[theirs]))]
    return order


@kernel
def _merge_into_steps(
    order: Ints, learner: Ints, resource: Ints, time: Floats,
    strength: Floats, stated: Flags, progress: Floats, membership: Ints,
    previous: Ints, step_stated: Flags, lengths: Ints, steps: Ints,
    step_resource: Ints, step_time: Floats, step_strength: Floats, step_progress: Floats, first: Flags,
    step_membership: Ints,
) -> int:  # fmt: skip
    """A step inherits from the learner's previous step on its resource, and never from a later one."""
    size, begin, current = 0, 0, -1
    for place, event in enumerate(order):
        if learner[event] != current:
            current, begin = learner[event], size
        earlier = previous[resource[event]]
        step = size - 1
        if earlier < begin or earlier != step:
            step, size = size, size + 1
            lengths[current] += 1
            previous[resource[event]] = step
            step_resource[step], step_time[step], first[step] = resource[event], np.nan, earlier < begin
            step_membership[step] = 0
        steps[place] = step
        if not np.isnan(time[event]):
            step_time[step] = time[event]
        if membership[event]:
            step_membership[step] = membership[event]
        power, opinion, reached = strength[event], stated[event], progress[event]
        if earlier >= begin:
            if not opinion:
                opinion = step_stated[earlier]
                if opinion or step_strength[earlier] > power:
                    power = step_strength[earlier]
            if np.isnan(reached) or step_progress[earlier] > reached:
                reached = step_progress[earlier]
        step_strength[step], step_stated[step], step_progress[step] = power, opinion, reached
    return size


@kernel
def _weigh(
    begin: Ints, end: Ints, resource: Ints, time: Floats, strength: Floats,
    lags: Floats, norm: float, patience: float, call: int, marks: Ints, starts: Ints, columns: Ints, values: Floats,
) -> None:  # fmt: skip
    """A resource is marked with the call and row that last met it, so the marks are never cleared."""
    size = 0
    for row in range(len(begin)):
        lag, total = 0, 1e-12
        # The walk is bounded, so that endless revisits of a few resources stay cheap.
        for step in range(end[row] - 1, max(begin[row], end[row] - 8 * len(lags)) - 1, -1):
            if marks[resource[step]] == call + row:
                continue
            marks[resource[step]] = call + row
            weight = lags[lag] * strength[step]
            hours = (time[end[row] - 1] - time[step]) / 3600
            if patience and hours > 0:
                weight *= (1 + hours) ** -patience
            if weight:
                columns[size], values[size] = resource[step], weight
                size += 1
                total += abs(weight) if norm == 1 else weight * weight
            lag += 1
            if lag == len(lags):
                break
        scale = 1 / (total if norm == 1 else np.sqrt(total))
        for entry in range(starts[row], size):
            values[entry] *= scale
        starts[row + 1] = size
