"""Which courses are most alike, and which concept of one stands for which of the other."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.errors import StudypathError, missing_extra
from studypath.learner.matching.graphs import Graph, Graphs
from studypath.learner.matching.names import ALIKE, Reader, by_meaning, by_spelling, plain
from studypath.learner.matching.results import Counterparts, CourseMatch, Named
from studypath.learner.matching.syllabus import School, Syllabuses
from studypath.progress import Progress, part_of, silent

if TYPE_CHECKING:
    from studypath.learner.matching.network import Matcher

MOST_PAIRS = 5000
_SPARE_CANDIDATES, _TRAINING_COURSES = 5, 32
_FEWEST_ANCHORS = 2


class _Course(NamedTuple):
    school: Syllabuses
    number: int

    @property
    def concepts(self) -> Ints:
        return self.school.concepts(self.number)

    @property
    def named(self) -> Named:
        return Named(self.school.catalogue.ids[self.number], self.school.catalogue.name(self.number))

    def graph(self, read: Reader) -> Graph:
        return self.school.graph(self.number, read)

    def named_concepts(self) -> list[Named]:
        curriculum = self.school.curriculum
        return [Named(curriculum.concepts[concept], curriculum.names[concept]) for concept in self.concepts]

    def spellings(self) -> list[list[str]]:
        """Each concept's name, and then its aliases."""
        curriculum = self.school.curriculum
        return [[*map(plain, (curriculum.names[concept], *curriculum.aliases[concept]))] for concept in self.concepts]


def match_courses(
    school: School, courses: Sequence[str] = (), against: Sequence[str] = (), other: School | None = None,
    k: int = 3, encoder: str | None = None, hidden: bool = False, progress: Progress = silent,
) -> list[CourseMatch]:  # fmt: skip
    """For each of `courses`, the `k` most like it of the `other` school's, or of this one's. None named means all.

    Those that share no concept are left out, unless they are named in `against`: then each gets an answer.
    """
    if not find_spec("torch"):
        raise missing_extra("neural", "Matching courses")
    if not isinstance(k, int) or k < 1:
        raise StudypathError(f"k must be a whole number of at least 1, not {k!r}.")
    here = Syllabuses(school, hidden)
    ours, theirs = _chosen(here, courses), _chosen(here if other is None else Syllabuses(other, hidden), against)
    each = len(theirs) if against else min(k + _SPARE_CANDIDATES, len(theirs))
    if len(ours) * each > MOST_PAIRS:
        raise StudypathError(
            f"That makes {len(ours) * each:,} pairs of courses, and the limit is {MOST_PAIRS:,}. Name fewer courses."
        )
    from studypath.learner.matching.training import trained_on_copies

    read = by_spelling if encoder is None else by_meaning(encoder, progress)
    shortlists = _shortlists(ours, theirs, each, read, part_of(progress, 0, 0.1))
    involved = list(dict.fromkeys([*ours, *(course for shortlist in shortlists for course in shortlist)]))
    sample = involved[:: len(involved) // _TRAINING_COURSES + 1]
    matcher = trained_on_copies([course.graph(read) for course in sample], progress=part_of(progress, 0.1, 0.6))
    matches: list[CourseMatch] = []
    for done, (course, shortlist) in enumerate(zip(ours, shortlists, strict=True)):
        progress("Matching concepts", 0.6 + 0.4 * done / len(ours))
        found = sorted((_match(matcher, course, one, read) for one in shortlist), key=lambda match: -match.similarity)
        matches += found if against else [match for match in found[:k] if match.pairs]
    return matches


def _chosen(school: Syllabuses, names: Sequence[str]) -> list[_Course]:
    return [_Course(school, number) for number in dict.fromkeys(map(school.find, names)) or school.courses()]


def _shortlists(
    ours: list[_Course], theirs: list[_Course], count: int, read: Reader, progress: Progress
) -> list[list[_Course]]:
    """By the sum of the concepts' names, which costs far less than an alignment."""
    sums: dict[_Course, Floats] = {}
    for course in (everyone := dict.fromkeys([*ours, *theirs])):
        progress("Reading concepts' names", len(sums) / len(everyone))
        total = read(course.school.names(course.concepts)).sum(0)
        sums[course] = total / np.linalg.norm(total)
    # What all courses have in common would otherwise put the largest ones first.
    table = np.array([sums[course] for course in theirs])
    table -= table.mean(0)
    table /= np.linalg.norm(table, axis=1, keepdims=True) + 1e-9
    nearest = (np.argsort(-(table @ sums[course]), kind="stable")[: count + 1] for course in ours)
    return [
        [theirs[at] for at in order if theirs[at] != course][:count]
        for course, order in zip(ours, nearest, strict=True)
    ]


def _match(matcher: "Matcher", ours: _Course, theirs: _Course, read: Reader) -> CourseMatch:
    left, right = ours.graph(read), theirs.graph(read)
    _share_aliases(ours, theirs, left.labels, right.labels)
    pair = np.array([0]), np.array([1])
    here, there = supported(left, right, matcher.compare(Graphs.of([left, right]), *pair).partners[0])
    kept = left.part(here), right.part(there)
    whole, inside = left.bulk + right.bulk, Graphs.of(kept)
    edits = float(inside.edit_costs(*pair, np.arange(inside.links.shape[1])[None])[0])
    distance = max(whole - kept[0].bulk - kept[1].bulk + edits, 0)
    our_names, their_names = ours.named_concepts(), theirs.named_concepts()
    pairs = [
        Counterparts(our_names[one], their_names[other], round(alike, 3), "name" if alike >= ALIKE else "place")
        for one, other, alike in zip(here, there, _likeness(*kept).tolist(), strict=True)
    ]
    return CourseMatch(
        ours.named,
        theirs.named,
        round(1 - distance / whole, 4),
        round(distance, 3),
        sorted(pairs, key=lambda pair: -pair.likeness),
        [name for node, name in enumerate(our_names) if node not in here],
        [name for node, name in enumerate(their_names) if node not in there],
        sum(course.school.count(course.number) - len(course.concepts) for course in (ours, theirs)),
    )


def _share_aliases(ours: _Course, theirs: _Course, our_labels: Floats, their_labels: Floats) -> None:
    """A concept of theirs takes the label of one of ours that has a name or alias in common with it."""
    spellings = ours.spellings()
    known = {spelling: node for node, own in enumerate(spellings) for spelling in own}
    known |= {own[0]: node for node, own in enumerate(spellings)}
    for node, own in enumerate(theirs.spellings()):
        if same := [known[spelling] for spelling in own if spelling in known]:
            their_labels[node] = our_labels[same[0]]


def supported(ours: Graph, theirs: Graph, partners: Ints) -> tuple[Ints, Ints]:
    """The pairs of nodes that have like names, or whose links mostly lead to such pairs.

    The cheapest edits also relabel concepts that have nothing to do with each other, as that costs less than deleting.
    """
    here = np.flatnonzero(partners[: len(ours.labels)] < len(theirs.labels))
    there = partners[here]
    left, right = ours.part(here), theirs.part(there)
    named = _likeness(left, right) >= ALIKE
    our_anchors, their_anchors = left.links[:, named] > 0, right.links[:, named] > 0
    common, either = (our_anchors & their_anchors).sum(1), (our_anchors | their_anchors).sum(1)
    kept = named | ((common >= _FEWEST_ANCHORS) & (2 * common > either))
    return here[kept], there[kept]


def _likeness(ours: Graph, theirs: Graph) -> Floats:
    return (ours.labels * theirs.labels).sum(1).clip(0, 1)
