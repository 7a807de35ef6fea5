"""The order of study: prerequisites first, one topic at a time, and each resource in one sitting where it can be."""

from collections import defaultdict
from heapq import heappop, heappush

from studypath.paths.selection import Selection

_WHOLE, _PART, _FORCED = range(3)
"""What may come next, in order of preference: all that is left of an option; some of it; or, where preferences run in
a circle, any node whose prerequisites are met."""


def predecessors(selection: Selection) -> dict[int, list[int]]:
    """For each node, its prerequisites and then all else that should come before it. A course's concepts may move."""
    layout, chosen, needed, follows = selection.layout, selection.chosen, selection.prerequisites, selection.follows
    before = {node: needed.get(node, []) + follows.get(node, []) for node in selection.cause}
    count = layout.concept_count
    for node in chosen:
        if node >= count:
            before[node] += [one for whole in layout.wholes[node] for one in needed.get(whole, ())]
    late = _fit_to_syllabus(selection, before) if selection.in_courses else set()
    for node, option in chosen.items():
        if node < count:
            resource = selection.options.resource(option)
            before[node] += [*needed.get(resource, ()), *follows.get(resource, ())]
            if resource in chosen:
                before[node] += [one for whole in layout.wholes[resource] for one in needed.get(whole, ())]
                if node in late:
                    before[node].append(resource)
                else:
                    before[resource].append(node)
    return before


def _fit_to_syllabus(selection: Selection, before: dict[int, list[int]]) -> set[int]:
    """Moves each concept of a course to the first lesson that teaches it after its prerequisites.

    Gives those that have no such lesson. The course keeps its order, and the learner comes back for them.
    """
    layout, chosen, lessons = selection.layout, selection.chosen, selection.in_courses
    count = layout.concept_count
    among_resources = {node: [one for one in own if one >= count] for node, own in before.items() if node >= count}
    turn = {node: number for number, node in enumerate(_depth_first(among_resources))}
    late = set()
    for concept in _depth_first({node: selection.prerequisites.get(node, []) for node in before}):
        if concept >= count:
            continue
        turn[concept] = earliest = max((turn[one] for one in selection.prerequisites[concept]), default=-1)
        if (lesson := chosen.get(concept)) in lessons:
            others = (one for one in selection.options.teachers(concept) if one in lessons)
            if in_time := [one for one in (lesson, *others) if turn[one] >= earliest]:
                chosen[concept] = min(in_time, key=turn.__getitem__)
                turn[concept] = turn[chosen[concept]]
            else:
                late.add(concept)
    return late


def in_order(selection: Selection, before: dict[int, list[int]]) -> list[int]:
    """Every node of the selection. A prerequisite is never passed over."""
    nodes = _depth_first(before)
    place = {node: number for number, node in enumerate(nodes)}
    # Nodes that no resource teaches are blocks of their own.
    block = [selection.chosen.get(node, -1 - node) for node in nodes]
    after: list[list[tuple[int, bool]]] = [[] for _ in nodes]
    required, waiting = [0] * len(nodes), [0] * len(nodes)
    outside: dict[int, int] = defaultdict(int)
    last = {own: number for number, own in enumerate(block)}
    for number, node in enumerate(nodes):
        required[number] = strict = len(selection.prerequisites.get(node, ()))
        waiting[number] = len(before[node])
        for position, one in enumerate(before[node]):
            earlier = place[one]
            after[earlier].append((number, position < strict))
            outside[block[number]] += block[earlier] != block[number]

    heap: list[tuple[int, int, int]] = []
    ready: dict[int, list[int]] = defaultdict(list)
    done, order = [False] * len(nodes), []

    def offer(number: int) -> None:
        own = block[number]
        if not waiting[number]:
            heappush(ready[own], number)
            heappush(heap, (_PART, number, number) if outside[own] else (_WHOLE, last[own], number))
        elif not required[number]:
            heappush(heap, (_FORCED, number, number))

    for number in range(len(nodes)):
        offer(number)
    while heap:
        if done[first := heappop(heap)[2]]:
            continue
        sitting = ready[block[first]]
        heappush(sitting, first)
        while sitting:
            if done[number := heappop(sitting)]:
                continue
            done[number] = True
            order.append(nodes[number])
            for later, is_strict in after[number]:
                waiting[later] -= 1
                required[later] -= is_strict
                if (own := block[later]) != block[number]:
                    outside[own] -= 1
                if not waiting[later] or (is_strict and not required[later]):
                    offer(later)
    return order


def _depth_first(before: dict[int, list[int]]) -> list[int]:
    """Each node after all that it leads back to, so that one topic is finished before the next begins."""
    order, seen = [], set()
    stack = [(-1, iter(before))]
    while stack:
        for node in stack[-1][1]:
            if node not in seen:
                seen.add(node)
                stack.append((node, iter(before[node])))
                break
        else:
            order.append(stack.pop()[0])
    return order[:-1]
