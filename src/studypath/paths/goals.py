"""From the words of a goal to the nodes that a path must reach."""

from collections import Counter
from typing import NamedTuple

from studypath.errors import StudypathError
from studypath.paths.options import Options
from studypath.search.names import STATED, WITHIN, UnknownName, name_of, nearest
from studypath.search.spellings import folded, spellings_of
from studypath.search.wishes import words_of

_MATCHES, _SHOWN = 20, 5
_SHARE_OF_WORDS = 2 / 3
"""Of a goal's telling words, what a resource's text must hold to be taken for the goal."""


class Goal(NamedTuple):
    nodes: list[int]
    exact: bool
    others: list[int]
    """What else the words may have meant."""


def understood(options: Options, text: str | None) -> Goal:
    """A name; else every name in the sentence; else a name that holds its words; else a resource whose text does."""
    standing = options.standing
    if text is None:
        if standing.goal is None:
            raise StudypathError("Name a goal, or a learner who has set one.")
        return Goal([_or_course(options, standing.goal)], True, [])
    found = nearest(standing, text, _MATCHES)
    nodes, top = [node for node, _ in found], found[0][1] if found else 0
    if top == STATED:
        meant = [node for node, score in found if score == STATED]
    elif top >= WITHIN:
        # Of two concepts with one name, the one that can be learned here.
        equals = [node for node, score in found if score == top and node < options.count and options.teachers(node)]
        meant = (equals if nodes[0] < options.count and equals else nodes)[:1]
    elif not (meant := _described(options, text)):
        raise UnknownName(standing, f"Nothing here is called {text!r} or teaches it.", nodes[:_SHOWN])
    others = [node for node, score in found if score >= WITHIN and node not in meant and top < STATED]
    others = others or [node for node, score in found if score == top and node not in meant]
    meant = list(dict.fromkeys(_or_course(options, node) for node in meant))
    lessons = {one for node in meant if node < options.count for one in options.layout.teachers[node]}
    return Goal(meant, top >= STATED, [node for node in others if node not in (*meant, *lessons)][:_SHOWN])


def with_narrower(options: Options, goals: list[int]) -> dict[int, int | None]:
    """Each goal and each narrower concept, with the concept above it.

    An inferred link says little more than that one name holds another, so it counts only under an untaught concept.
    """
    above: dict[int, int | None] = dict.fromkeys(goals)
    queue = [goal for goal in goals if goal < options.count]
    for concept in queue:
        for narrower, inferred in options.layout.narrower.rows(concept):
            if narrower not in above and not (inferred and options.teachers(concept)):
                above[narrower] = concept
                queue.append(narrower)
    return above


def _or_course(options: Options, node: int) -> int:
    """A concept that was only read off a course's title or description stands for that course."""
    layout, standing = options.layout, options.standing
    if node >= options.count or any(strength > 1 for _, _, strength in layout.teachers.rows(node)):
        return node
    if any(not inferred for *_, inferred in (*layout.narrower.rows(node), *layout.prerequisites.rows(node))):
        return node
    spellings, teachers = spellings_of(standing), options.teachers(node)
    for entry in spellings.by_text[folded(name_of(standing, node))]:
        if options.visible[namesake := int(spellings.nodes[entry])] and layout.is_whole[namesake]:
            return namesake
    in_passing = teachers and all(layout.is_whole[options.resource(one)] for one in teachers)
    return options.resource(min(teachers, key=options.cost)) if in_passing else node


def _described(options: Options, text: str) -> list[int]:
    """The resource whose text holds the most of the goal's words, if it holds enough of them."""
    blend, practice = options.standing.recommender.main.blend, options.layout.is_practice
    terms = {text[word.start : word.end] for word in words_of(text) if word.telling}
    held: Counter[int] = Counter()
    weight: dict[int, float] = {}
    for term in terms:
        for resource, value in (matches.row(0) if (matches := blend.search(term)) else {}).items():
            if options.visible[node := options.count + resource]:
                held[node] += 1
                weight[node] = weight.get(node, 0) + value
    best = max(held, key=lambda node: (held[node], not practice[node], round(weight[node], 6), -node), default=None)
    return [best] if best is not None and held[best] >= _SHARE_OF_WORDS * len(terms) else []
