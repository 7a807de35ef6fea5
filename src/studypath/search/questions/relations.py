"""What comes before or after something, what teaches it, what it covers, and who made it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from studypath.data.arrays import Ints
from studypath.search.finding import Finder
from studypath.search.lookups import lookups_of, top
from studypath.search.names import WITHIN, id_of, name_of, nearest
from studypath.search.questions.wording import Wording
from studypath.search.results import Answer, Hit
from studypath.search.spellings import normal_words

_CALLED_A_COURSE = re.compile(r"^(?:the )?(?:course|lesson) | (?:course|lesson)$|课程$", re.IGNORECASE)
_OF_RESOURCES = ("covers", "maker")
_CUT_BY_GRAMMAR = ("学", "学习", "在")
"""These may have been the start of a name, as in 学习率."""


def related(finder: Finder, form: str, subject: str, k: int, wording: Wording) -> Answer | None:
    """None if the graph has nothing by that name, or nothing that teaches or made it."""
    node = _subject(finder, subject, form)
    if node is None:
        return None
    if form == "teaches":
        hits = _teachers(finder, node, k, wording)
    elif form == "maker":
        hits = list(islice(_makers(finder, node, wording), k))
    else:
        found = _covered(finder, node, wording) if form == "covers" else _ordered(finder, node, form, wording)
        hits = list(islice(found, k))
    if not hits and form in ("teaches", "maker"):
        return None
    standing = finder.standing
    return Answer(form, wording(form, name_of(standing, node)), hits, [(form, id_of(standing, node))])


def _subject(finder: Finder, text: str, form: str) -> int | None:
    if form not in _OF_RESOURCES and (concept := finder.concept_named(text)) is not None:
        return concept
    count = len(finder.library.curriculum.concepts)
    spellings = [text, _CALLED_A_COURSE.sub("", text), *(lead + text for lead in _CUT_BY_GRAMMAR if not text.isascii())]
    graded = [pair for spelling in dict.fromkeys(spellings) for pair in nearest(finder.standing, spelling)]
    graded += [(concept, 0.92) for concept in finder.abbreviated(text)]
    nodes = [
        node for node, score in sorted(graded, key=lambda pair: -pair[1]) if score >= WITHIN and finder.nameable[node]
    ]
    if form in _OF_RESOURCES:
        return next(chain((node for node in nodes if node >= count), _titled(finder, text)), None)
    return next((node for node in nodes if form != "teaches" or node < count), None)


def _titled(finder: Finder, text: str) -> Iterator[int]:
    """A concept's name hides a resource with the same one from `nearest`."""
    words, library = set(normal_words(_CALLED_A_COURSE.sub("", text))), finder.library
    named = (
        one for one in top(finder.find(text).scores, 20) if words <= set(normal_words(library.catalogue.name(one)))
    )
    yield from (len(library.curriculum.concepts) + resource for resource in named)


def _teachers(finder: Finder, concept: int, k: int, wording: Wording) -> list[Hit]:
    curriculum = finder.library.curriculum
    ties = curriculum.teaches.where((curriculum.teaches.target == concept) & finder.nameable[curriculum.teaches.source])
    found, teachers = finder.find(curriculum.names[concept]), ties.source - len(curriculum.concepts)
    scores, why = (
        ties.confidence + ~ties.inferred + found.scores[teachers] / 4,
        wording("taught", curriculum.names[concept]),
    )
    return [
        finder.hit(teachers[row], scores[row], found, why=wording("inferred", why) if ties.inferred[row] else why)
        for row in top(scores, k)
    ]


def _makers(finder: Finder, node: int, wording: Wording) -> Iterator[Hit]:
    """The resource, with its links such as `composed_by`. One to another resource names no maker."""
    catalogue, resource = finder.library.catalogue, node - len(finder.library.curriculum.concepts)
    graph = catalogue.graph
    rows = np.flatnonzero(graph.source == catalogue.nodes[resource])
    credits = [
        wording("link", relation.replace("_", " "), graph.label(target))
        for number, target in zip(graph.relation[rows].tolist(), graph.target[rows].tolist(), strict=True)
        if (relation := graph.relations[number]).endswith("_by") and graph.nodes[target] not in catalogue.index
    ]
    if credits:
        yield finder.hit(resource, 1, why=wording("and").join(credits))


def _taught_within(finder: Finder, node: int) -> tuple[Ints, Ints]:
    """The node with its visible parts, and the rows of `teaches` for those."""
    curriculum, parts = finder.library.curriculum, finder.library.catalogue.parts
    count = len(curriculum.concepts)
    inside = np.array([node, *(count + part for part in (parts.row(node - count) if node >= count else ()))])
    inside = inside[finder.nameable[inside]]
    return inside, lookups_of(curriculum).teaching.of_all(inside)


def _covered(finder: Finder, node: int, wording: Wording) -> Iterator[Hit]:
    """Stated concepts in the order of their lessons, then inferred ones, the surest first."""
    curriculum, catalogue = finder.library.curriculum, finder.library.catalogue
    ties = curriculum.teaches.where(_taught_within(finder, node)[1])
    lessons = ties.source - len(curriculum.concepts)
    order = np.lexsort((lessons, catalogue.position[lessons], -ties.confidence, ties.inferred))
    for row in order[np.sort(np.unique(ties.target[order], return_index=True)[1])].tolist():
        why = wording("taught in", catalogue.name(lessons[row]))
        why = wording("inferred", why) if ties.inferred[row] else why
        yield _node_hit(finder, ties.target[row], ties.confidence[row], why, int(lessons[row]))


def _ordered(finder: Finder, node: int, form: str, wording: Wording) -> Iterator[Hit]:
    """Outward over prerequisites, from the node and all that it holds and teaches. Stated links go first."""
    curriculum = finder.library.curriculum
    ties, phrase = curriculum.prerequisites, "needed" if form == "before" else "needs"
    near, far = (ties.target, ties.source) if form == "before" else (ties.source, ties.target)
    ends = lookups_of(curriculum).needing if form == "before" else lookups_of(curriculum).needed_by
    inside, taught = _taught_within(finder, node)
    frontier, open_nodes, steps = np.union1d(inside, curriculum.teaches.target[taught]), finder.nameable.copy(), 0
    while len(frontier):
        open_nodes[frontier], steps = False, steps + 1
        rows = ends.of_all(frontier)
        rows = rows[open_nodes[far[rows]]]
        rows = rows[np.lexsort((-ties.confidence[rows], ties.inferred[rows]))]
        frontier, firsts = np.unique(far[rows], return_index=True)
        for row in rows[np.sort(firsts)].tolist():
            why = wording(phrase, name_of(finder.standing, near[row]))
            yield _node_hit(finder, far[row], 1 / steps, wording("inferred", why) if ties.inferred[row] else why)


def _node_hit(finder: Finder, node: int, score: float, why: str, teacher: int | None = None) -> Hit:
    curriculum = finder.library.curriculum
    ties, count = curriculum.teaches, len(curriculum.concepts)
    if node >= count:
        return finder.hit(node - count, score, why=why)
    if teacher is None:
        rows = lookups_of(curriculum).taught_by.unsorted(node)
        rows = rows[finder.nameable[ties.source[rows]]]
        if len(rows):
            teacher = int(ties.source[rows[(ties.confidence[rows] + ~ties.inferred[rows]).argmax()]]) - count
    hit = Hit(None, "", "", round(float(score), 4)) if teacher is None else finder.hit(teacher, score)
    kind = "skill" if curriculum.skills[node] else "concept"
    return replace(hit, title=curriculum.names[node], kind=kind, concept=curriculum.concepts[node], why=why)
