"""Which learners and resources a caller may reach."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from studypath.data.arrays import Flags
from studypath.data.catalogue import Catalogue
from studypath.data.feedback import TAKEN
from studypath.data.records import JOINING_OR_LEAVING, LEARNER_ROLE, LEAVING, OPTS_OUT, Member
from studypath.engine.standing import Standing
from studypath.platform.errors import Forbidden, no_such_resource
from studypath.platform.identity import Identity

_MEMBERS_ONLY = "That course is only for those on its list. Ask its teacher to add you."


class Permissions:
    """Refusals never say whether the learner or course exists."""

    def __init__(self, standing: Callable[..., Standing]) -> None:
        self._standing = standing

    def require_self(self, who: Identity, learner: str) -> None:
        """To act as a learner: they themselves, a service or an administrator."""
        if learner != who.learner and not who.acts_for_all:
            raise Forbidden("You may act only for yourself.")

    def require_learner(self, who: Identity, learner: str) -> None:
        """To read about a learner: their teachers may too."""
        if learner == who.learner or who.acts_for_all:
            return
        if who.role != "teacher":
            raise Forbidden("You may see only your own data.")
        if not _studies(self._standing(learner), who.courses):
            raise Forbidden("That learner is in none of your courses.")

    def require_course(self, who: Identity, course: str) -> None:
        if who.role != "admin" and course not in who.courses:
            raise Forbidden("That is not one of your courses.")

    def taught(self, who: Identity, catalogue: Catalogue) -> Flags:
        """The caller's courses and their parts, hidden ones included. For an administrator, everything."""
        taught = np.full(len(catalogue), who.role == "admin")
        courses = catalogue.numbers(who.courses)
        taught[courses] = taught[catalogue.parts.columns[catalogue.parts.entries(courses)[1]]] = True
        return taught

    def visible(self, who: Identity, standing: Standing) -> Flags:
        """What the caller may be told about, given their own standing. A service holds the whole catalogue anyway."""
        if who.role == "service":
            return np.ones(len(standing.catalogue), bool)
        return standing.visible | self.taught(who, standing.catalogue)

    def unseen(self, who: Identity, resources: Sequence[str]) -> list[str]:
        """Those that do not exist, or are hidden from the caller."""
        standing = self._standing(who.learner)
        visible, index = self.visible(who, standing), standing.catalogue.index
        return [resource for resource in resources if resource not in index or not visible[index[resource]]]

    def require_visible(self, who: Identity, *resources: str) -> None:
        if unseen := self.unseen(who, resources):
            raise no_such_resource(unseen[0])

    def require_joinable(self, who: Identity, courses: Sequence[str]) -> None:
        """To enrol oneself. A course that keeps a list takes only those who are on it and have never left."""
        standing = self._standing(who.learner)
        left = {event.resource for event in standing.events if event.action in LEAVING}
        own = who.courses | {member.resource for member in standing.memberships if member.resource not in left}
        if standing.catalogue.closed[standing.catalogue.numbers(set(courses) - own)].any():
            raise Forbidden(_MEMBERS_ONLY)

    def newcomer_in(self, who: Identity, course: str) -> Standing:
        """For the course's staff: somebody who has just joined it, and done nothing else."""
        self.require_course(who, course)
        return replace(self._standing(None), memberships=[Member("", course)])

    def standing_for(self, who: Identity, learner: str | None, history: Sequence[str] = ()) -> Standing:
        """A learner's standing as the caller may know it: for their teacher, from the work in that teacher's courses.

        A `history` counts as membership, so it may not open anything that is closed to the caller.
        """
        if learner is not None:
            self.require_learner(who, learner)
        standing = self._standing(learner, history)
        if who.acts_for_all:
            return standing
        if learner is None and who.courses:
            # A teacher's newcomer has just joined their courses.
            standing = replace(standing, memberships=[Member("", course) for course in sorted(who.courses)])
        if learner not in (None, who.learner):
            standing = _within(standing, self.taught(who, standing.catalogue))
        if history:
            self.require_visible(who, *history)
            if (standing.visible & ~self.visible(who, self._standing(who.learner))).any():
                raise Forbidden(_MEMBERS_ONLY)
        return standing


def _within(standing: Standing, taught: Flags) -> Standing:
    ids = {standing.catalogue.ids[number] for number in np.flatnonzero(taught).tolist()}
    events = [event for event in standing.events if event.resource in ids or event.action == TAKEN]
    memberships = [member for member in standing.memberships if member.resource in ids]
    if choice := [said for said in standing.statements if said.stance == OPTS_OUT]:
        # Their teacher gets no estimate of what they know.
        events = [event for event in events if event.action in JOINING_OR_LEAVING]
    return replace(standing, events=events, memberships=memberships, statements=choice)


def _studies(standing: Standing, courses: frozenset[str]) -> bool:
    """Whether the learner is on the list of one of the courses, or has used one that keeps no list."""
    if any(member.resource in courses and member.role == LEARNER_ROLE for member in standing.memberships):
        return True
    catalogue = standing.catalogue
    used = catalogue.numbers({event.resource for event in standing.events if event.resource is not None})
    if any(event.action == "enrol" and event.resource in courses for event in standing.events):
        return True
    own = catalogue.numbers(courses)
    reached = np.concatenate([used, catalogue.wholes.columns[catalogue.wholes.entries(used)[1]]])
    return bool(np.isin(own[~catalogue.closed[own]], reached).any())
