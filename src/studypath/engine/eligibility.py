"""Which resources may be shown to whom. Every list, of any sort, goes through these rules before it is ranked."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.histories import Histories
from studypath.data.records import UNLISTED_KIND
from studypath.data.sparse import Sparse
from studypath.data.terms import Mask
from studypath.engine.query import Query

_NONE = np.zeros(0, int)


@dataclass
class Eligibility:
    catalogue: Catalogue
    _released: tuple[int, Flags] | None = field(default=None, init=False)
    _of_kinds: dict[tuple[str, ...], Flags] = field(default_factory=dict, init=False)

    @cached_property
    def _turning_points(self) -> Floats:
        times = np.concatenate([self.catalogue.opens, self.catalogue.closes])
        return np.sort(times[~np.isnan(times)])

    @cached_property
    def _for_members(self) -> Flags | None:
        """The parts of closed courses that no visible open course also holds."""
        catalogue = self.catalogue
        if not catalogue.closed.any():
            return None
        inside = np.bincount(self._closed_parts.columns, minlength=len(catalogue)) > 0
        return inside & ~catalogue.reachable(catalogue.visible & ~catalogue.closed)

    @cached_property
    def _closed_parts(self) -> Sparse:
        """From each closed course to its parts."""
        parts = self.catalogue.parts
        return parts.where(self.catalogue.closed[parts.rows])

    def released(self, now: float) -> Flags:
        """The resources that are visible and open, inside wholes that are too."""
        period = int(self._turning_points.searchsorted(now, "right"))
        known = self._released
        if known is None or known[0] != period:
            catalogue = self.catalogue
            own = catalogue.visible & ~(catalogue.opens > now) & ~(catalogue.closes <= now)
            known = self._released = period, own & catalogue.reachable(own)
        return known[1]

    def of_kinds(self, kinds: tuple[str, ...]) -> Flags:
        known = tuple(sorted(set(kinds).intersection(self._kinds)))
        if known not in self._of_kinds:
            self._of_kinds[known] = self.catalogue.of_kinds(known)
        return self._of_kinds[known]

    @cached_property
    def _kinds(self) -> set[str]:
        return set(self.catalogue.kinds)

    def wanted(self, query: Query, now: float, usual_kinds: tuple[str, ...] = ()) -> Flags:
        """The released resources that pass the query's filters."""
        catalogue = self.catalogue
        wanted = self.released(now).copy()
        if kinds := query.kinds or (usual_kinds if query.only is None else ()):
            wanted &= self.of_kinds(kinds)
        lists = [np.array(catalogue.tagged.get(tag.casefold(), []), np.int32) for tag in query.tags]
        if query.only is not None:
            lists.append(catalogue.numbers(query.only))
        for listed in lists:
            wanted &= np.bincount(listed, minlength=len(catalogue)) > 0
        if query.exclude:
            wanted[catalogue.numbers(query.exclude)] = False
        return wanted

    def accessible(self, histories: Histories, wanted: Flags) -> Floats:
        """Histories by resources: zero where a wanted resource is open to the learner, else minus infinity.

        A closed course's parts are open to those who have joined it, or used one of them, and not left it since.
        """
        public, opened = self._access(histories, wanted)
        mask = np.empty((len(histories), len(wanted)), np.float32)
        mask[:] = np.where(public, np.float32(0), np.float32(-np.inf))
        mask[opened] = 0
        return mask

    def sparse_mask(self, histories: Histories, wanted: Flags) -> Mask:
        """What `accessible` and then `rule_out_touched` leave."""
        public, opened = self._access(histories, wanted)
        touched = map(np.concatenate, zip(*_touched(histories, self.catalogue), strict=True))
        shape = len(histories), len(wanted)
        return Mask(public, *(Sparse.of_rows(rows, resources, 1, shape) for rows, resources in (opened, touched)))

    def _access(self, histories: Histories, wanted: Flags) -> tuple[Flags, tuple[Ints, Ints]]:
        """The wanted resources that are open to all, and each further (history, resource)."""
        if (for_members := self._for_members) is None:
            return wanted, (_NONE, _NONE)
        rows, courses = self._memberships(histories, for_members)
        course, entry = self._closed_parts.entries(courses)
        parts = self._closed_parts.columns[entry]
        return wanted & ~for_members, (rows[course][wanted[parts]], parts[wanted[parts]])

    def _memberships(self, histories: Histories, for_members: Flags) -> tuple[Ints, Ints]:
        """Each (history, course) whose latest sign of membership is not a leaving."""
        wholes, size = self.catalogue.wholes, len(self.catalogue)
        row, step = histories.positions
        resource, membership = histories.steps.resource[step], histories.steps.membership[step]
        stated = np.flatnonzero(membership)
        inside = np.flatnonzero(for_members[resource] & (histories.steps.strength[step] > 0))
        part, entry = wholes.entries(resource[inside])
        place = np.concatenate([stated, inside[part]])
        pairs = row[place] * size + np.concatenate([resource[stated], wholes.columns[entry]])
        member = np.concatenate([membership[stated] > 0, np.ones(len(part), bool)])
        backwards = np.argsort(-place)
        pairs, latest = np.unique(pairs[backwards], return_index=True)
        return np.divmod(pairs[member[backwards[latest]]], size)


def strays(catalogue: Catalogue, learners: Floats | Ints) -> Flags:
    """Resources that a catalogue omits and at most one learner has used, as a mistyped id would be."""
    unlisted = catalogue.of_kinds([UNLISTED_KIND])
    return unlisted & (learners < 2) & ~unlisted.all()


def rule_out_touched(histories: Histories, catalogue: Catalogue, mask: Floats) -> None:
    for cells in _touched(histories, catalogue):
        mask[cells] = -np.inf


def _touched(histories: Histories, catalogue: Catalogue) -> Iterator[tuple[Ints, Ints]]:
    """A learner has touched their history's resources, the wholes that hold them, and a completed whole's parts."""
    row, step = histories.positions
    resource = histories.steps.resource[step]
    yield row, resource
    if len(catalogue.wholes.columns):
        part, entry = catalogue.wholes.entries(resource)
        yield row[part], catalogue.wholes.columns[entry]
        completed = histories.steps.progress[step] == 1
        whole, entry = catalogue.parts.entries(resource[completed])
        yield row[completed][whole], catalogue.parts.columns[entry]
