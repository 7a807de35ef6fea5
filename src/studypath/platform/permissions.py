"""Which learners and resources a caller may reach."""

from collections.abc import Callable

import numpy as np

from studypath.data.arrays import Flags
from studypath.data.catalogue import Catalogue
from studypath.data.records import LEARNER_ROLE
from studypath.engine.standing import Standing
from studypath.platform.errors import Forbidden, NotFound
from studypath.platform.identity import Identity


class Permissions:
    """Refusals never say whether the learner or course exists."""

    def __init__(self, standing: Callable[[str | None], Standing]) -> None:
        self._standing = standing

    def require_self(self, who: Identity, learner: str) -> None:
        """To act as a learner: they themselves, a service or an administrator."""
        if learner != who.learner and who.role not in ("service", "admin"):
            raise Forbidden("You may act only for yourself.")

    def require_learner(self, who: Identity, learner: str) -> None:
        """To read about a learner: their teachers may too."""
        if learner == who.learner or who.role in ("service", "admin"):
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

    def require_taught(self, who: Identity, resource: str) -> None:
        """To change a resource, or see what learners may not."""
        catalogue = self._standing(None).catalogue
        if who.role != "admin" and not self.taught(who, catalogue)[catalogue.numbers([resource])].any():
            raise Forbidden("That resource is in none of your courses.")

    def visible(self, who: Identity, standing: Standing) -> Flags:
        """What the caller may be told about, given their own standing. A service holds the whole catalogue anyway."""
        if who.role == "service":
            return np.ones(len(standing.catalogue), bool)
        return standing.visible | self.taught(who, standing.catalogue)

    def require_visible(self, who: Identity, *resources: str) -> None:
        standing = self._standing(who.learner)
        visible, index = self.visible(who, standing), standing.catalogue.index
        for resource in resources:
            if resource not in index or not visible[index[resource]]:
                raise NotFound(f"There is no resource with the id {resource!r}.")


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
