"""Where one learner stands at one moment: what paths, reasons, the advisor and search all start from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from studypath.data.arrays import Flags, Floats
from studypath.data.catalogue import Catalogue
from studypath.data.curriculum import Curriculum
from studypath.data.dataset import history_of
from studypath.data.histories import Histories
from studypath.data.records import OPTS_OUT, Event, Member, Statement, current_goal
from studypath.engine.recommender import Recommender
from studypath.learner.state import mastery, node_of


@dataclass(frozen=True)
class Standing:
    recommender: Recommender
    built: bool
    """False while popularity stands in for a model."""
    load_curriculum: Callable[[], Curriculum]
    """Called on first use, since a plain list needs none. It gives the same object until the graph changes."""
    now: float
    learner: str | None = None
    events: Sequence[Event] = ()
    memberships: Sequence[Member] = ()
    statements: Sequence[Statement] = ()

    @property
    def catalogue(self) -> Catalogue:
        return self.recommender.catalogue

    @property
    def personalised(self) -> bool:
        """False for a learner who has opted out."""
        return all(said.stance != OPTS_OUT for said in self.statements)

    @cached_property
    def curriculum(self) -> Curriculum:
        return self.load_curriculum()

    @cached_property
    def history(self) -> Histories:
        return history_of(self.events, self.memberships, self.catalogue, self.recommender.top_rating, self.statements)

    @cached_property
    def visible(self) -> Flags:
        """The resources that this learner may be told about."""
        eligibility = self.recommender.eligibility
        return eligibility.accessible(self.history, eligibility.released(self.now))[0] == 0

    @cached_property
    def mastery(self) -> Floats:
        """From 0 to 1 for each node of the curriculum."""
        return mastery(self.curriculum, self.catalogue, self.events, self.statements, self.now)

    @cached_property
    def goal(self) -> int | None:
        """The node of the learner's current goal, unless it has since been removed or hidden."""
        subject = current_goal((statement.stance, statement.subject) for statement in self.statements)
        node = -1 if subject is None else node_of(self.curriculum, self.catalogue, subject)
        return node if node >= 0 and self.nameable[node] else None

    @cached_property
    def nameable(self) -> Flags:
        """The nodes of the curriculum that this learner may be told about."""
        return np.concatenate([self.curriculum.known_from(self.visible), self.visible])
