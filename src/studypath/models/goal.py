"""What leads to a learner's goal, and what they have said that they want or do not."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, kernel
from studypath.data.histories import Histories
from studypath.data.records import AVOIDS, LIKES, current_goal
from studypath.data.sparse import Sparse
from studypath.models.mastery import MasteryScorer, Push, by_columns, last_words

_ON_THE_WAY, _LIKED, _AVOIDED = 100.0, 10.0, -1000.0
"""Far above any chance, since the ranker knows nothing of wishes and would bury what nobody usually takes next."""
_PER_FAULT = 0.1
"""A resource keeps this share of its pull for each prerequisite that is missing, and if it teaches nothing new."""
_DOUBT, _LEAST_SURE = 8, 1e-3
"""A link passes on its confidence to this power, since a wrong one leads into another subject."""


@dataclass(frozen=True)
class GoalScorer(MasteryScorer):
    name = "goal"

    def pushes(self, history: Histories) -> list[Push]:
        words = last_words(history, LIKES, AVOIDS)
        pushes = []
        if LIKES in words:
            liked, fresh = words[LIKES]
            pushes.append(self.towards(liked, _LIKED * fresh))
        if AVOIDS in words:
            avoided = np.unique(self.teaching(words[AVOIDS][0])[1])
            pushes.append((avoided, np.full(len(avoided), _AVOIDED)))
        goal = current_goal((said.stance, said.node) for said in history.statements[0])
        return pushes if goal is None or goal < 0 else [*pushes, self._leading_to(history, goal)]

    def _leading_to(self, history: Histories, goal: int) -> Push:
        """The teachers of what is left to learn. Those that can be taken now come first."""
        mastered = self.mastered(history)
        resources, pulls = self.towards(*self._left_to_learn(goal, mastered))
        untaken = ~mastered[self.coverage.nodes[resources]]
        resources, place = np.unique(resources[untaken], return_inverse=True)
        if not len(resources):
            return resources, pulls[untaken]
        found = self.distances(history, resources[None])
        faults = found.missing[0] + (found.repeated_share[0] == 1)
        pulls = np.bincount(place, pulls[untaken]) * _PER_FAULT ** (faults - faults.min())
        return resources, _ON_THE_WAY * pulls / pulls.max()

    def _left_to_learn(self, goal: int, mastered: Flags) -> tuple[Ints, Floats]:
        """The goal and its unmet requirements at any depth, and how surely it needs each.

        All of a group's alternatives count until one is met.
        """
        asks, needs, options = self.graphs.asks, self.graphs.needs, self._options
        sure = _sureness(
            goal, mastered, self.coverage.resources, asks.starts, asks.columns, asks.values,
            needs.starts, needs.columns, needs.values, options.starts, options.columns,
        )  # fmt: skip
        left = np.flatnonzero(sure)
        return left, sure[left]

    @cached_property
    def _options(self) -> Sparse:
        """Requirements by the nodes that meet them."""
        return by_columns(self.graphs.meets)


@kernel
def _sureness(
    goal: int, mastered: Flags, resources: Ints, ask_starts: Ints, asked: Ints, ask_confidence: Floats,
    need_starts: Ints, needed: Ints, need_confidence: Floats, option_starts: Ints, options: Ints,
) -> Floats:  # fmt: skip
    """Breadth first. A node joins the ring of waiting ones again whenever a surer way to it is found."""
    size = len(mastered)
    sure, ring, waiting = np.zeros(size, np.float32), np.empty(size, np.int32), np.zeros(size, np.bool_)
    sure[goal], ring[0], head, tail = not mastered[goal], goal, 0, 1
    while head < tail:
        node, head = ring[head % size], head + 1
        waiting[node], resource = False, resources[node]
        first, asks = ask_starts[node], ask_starts[node + 1] - ask_starts[node]
        for place in range(asks + (need_starts[resource + 1] - need_starts[resource] if resource >= 0 else 0)):
            if place < asks:
                requirement, confidence = asked[first + place], ask_confidence[first + place]
            else:
                entry = need_starts[resource] + place - asks
                requirement, confidence = needed[entry], need_confidence[entry]
            passed = np.float32(sure[node] * confidence**_DOUBT)
            own = options[option_starts[requirement] : option_starts[requirement + 1]]
            for option in own:
                if mastered[option]:
                    passed = np.float32(0)
            for option in own:
                if passed > max(sure[option], _LEAST_SURE):
                    sure[option] = passed
                    if not waiting[option]:
                        waiting[option], ring[tail % size], tail = True, option, tail + 1
    return sure
