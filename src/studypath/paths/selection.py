"""What a goal needs, and the resource that will teach each concept."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from studypath.paths.cover import cheapest_cover
from studypath.paths.options import NEARBY, Options

_UNTAUGHT_SECONDS = 1e7
"""Among alternatives, a route with a gap loses to any route without."""
_MOST_TRIALS, _NODES_IN_TRIALS = 16, 1000


class Selection:
    """One way to the goals. Options in `barred` are avoided wherever there is another."""

    def __init__(self, options: Options, goals: Sequence[int], barred: frozenset[int] = frozenset()) -> None:
        self.options, self.layout, self.barred, self.goals = options, options.layout, barred, goals
        self.cause: dict[int, int | None] = {}
        """Every node that the goals reach, and the node that first called for it."""
        self.prerequisites: dict[int, list[int]] = {}
        """With one pick from each group. They hold no cycle."""
        self.follows: dict[int, list[int]] = {}
        """What should also come first: the lesson before, the parts of a whole, and what a concept's resource needs."""
        self.chosen: dict[int, int] = {}
        """The option for each concept that is taught and each resource that is itself required."""
        self.untaught: list[int] = []
        self.known: list[int] = []
        self.contested: list[int] = []
        """Picks that rest on an estimate."""
        self.in_courses: set[int] = set()
        """The lessons of the courses that are taken from end to end."""
        self._open: list[int] = []
        self._queue: list[int] = []
        self._groups: list[tuple[int, list[int]]] = []
        self._require(goals, None)
        self._expand()
        while self._open:
            self._cover()
            self._expand()

    @property
    def cost(self) -> float:
        taken = set(self.chosen.values())
        apart = (option for option in taken if taken.isdisjoint(self._wholes(option)))
        return sum(map(self.options.cost, apart)) + _UNTAUGHT_SECONDS * len(self.untaught)

    def _wholes(self, option: int) -> list[int]:
        return self.layout.wholes[self.options.resource(option)]

    def _require(self, nodes: Iterable[int], cause: int | None) -> None:
        for node in nodes:
            if node not in self.cause:
                self.cause[node] = cause
                self._queue.append(node)

    def _expand(self) -> None:
        """Groups wait until all else is in, since what is needed anyway makes an alternative free."""
        while self._queue or self._groups:
            queue, self._queue = self._queue, []
            for node in queue:
                (self._add_concept if node < self.options.count else self._add_resource)(node)
            if not self._queue and self._groups:
                self._pick(*self._groups.pop())

    def _add_prerequisites(self, node: int, with_inferred: bool = True) -> None:
        if node not in self.prerequisites:
            needed, groups = self.options.prerequisites(node, with_inferred)
            self.prerequisites[node] = needed
            self._require(needed, node)
            self._groups += [(node, group) for group in groups]

    def _pick(self, node: int, group: list[int]) -> None:
        pick = min(self._allowed(group), key=lambda one: self._estimate([one]))
        if len(group) > 1 and pick not in self.cause:
            self.contested.append(pick)
        self.prerequisites[node].append(pick)
        self._require([pick], node)

    def _add_concept(self, concept: int) -> None:
        # In a course that is taken from end to end, the authors' order outranks any guess.
        self._add_prerequisites(concept, self.cause[concept] not in self.in_courses)
        if self.options.is_mastered(concept):
            self.known.append(concept)
        elif self.options.teachers(concept):
            self._open.append(concept)
        elif narrower := [one for one, inferred in self.layout.narrower.rows(concept) if not inferred]:
            self.follows[concept] = narrower
            self._require(narrower, concept)
        else:
            self.untaught.append(concept)

    def _add_resource(self, resource: int) -> None:
        options = self.options
        if not options.visible[resource]:
            self.untaught += [] if options.is_done(resource) else [resource]
        elif self.layout.is_whole[resource]:
            self._add_whole(resource)
        elif options.is_done(resource):
            self.known.append(resource)
        else:
            self.chosen[resource] = resource
            self._add_prerequisites(resource, resource not in self.in_courses)
            self._require(self.layout.concepts_of(resource), resource)

    def _add_whole(self, whole: int) -> None:
        """A course stands for its parts, in their order, after the course's own prerequisites."""
        layout, options = self.layout, self.options
        parts = [part for part in layout.parts[whole] if options.visible[part]]
        leaves = sorted((part for part in parts if not layout.is_whole[part]), key=layout.syllabus_place)
        left = [leaf for leaf in leaves if not options.is_done(leaf)]
        if (leaves and not left) or (whole not in self.goals and options.is_done(whole)):
            self.known.append(whole)
            return
        self._add_prerequisites(whole)
        self._require([*left, *(part for part in parts if layout.is_whole[part])], whole)
        self.in_courses.update(left)
        self.follows[whole] = left[-1:]
        for earlier, later in pairwise(left):
            self.follows.setdefault(later, []).append(earlier)
        if not leaves:
            self.chosen[whole] = whole

    def _allowed(self, options: list[int]) -> list[int]:
        return ([one for one in options if one not in self.barred] or options) if self.barred else options

    def _cover(self) -> None:
        options, concepts, self._open = self.options, self._open, []
        taken = set(self.chosen.values())
        needs = {}
        for concept in concepts:
            if taken and (own := self._already_teaching(concept, taken)) is not None:
                self.chosen[concept] = own
            else:
                needs[concept] = self._allowed(options.teachers(concept))
        rivals = {option for listed in needs.values() if len(listed) > 1 for option in listed}
        options.rank(rivals)
        needy = {option for option in rivals if options.needy[options.resource(option)]}
        costs = {option: options.cost(option) for option in rivals}
        for option in needy:
            costs[option] += self._estimate(self._likely_prerequisites(options.resource(option)))
        cover = self._cheapest(list(needs.values()), costs, taken)
        for concept, listed in needs.items():
            self.chosen[concept] = option = next(filter(cover.__contains__, listed))
            if len(listed) > 1 and not needy.isdisjoint(listed):
                self.contested.append(option)
            if options.needy[resource := options.resource(option)]:
                self._add_prerequisites(resource)

    def _cheapest(self, needs: list[list[int]], costs: dict[int, float], taken: set[int]) -> set[int]:
        """A course that is taken whole brings its lessons at no further cost."""
        is_whole = self.layout.is_whole.data
        offered = {option for listed in needs for option in listed}
        wholes = {option for option in offered | taken if option < len(is_whole) and is_whole[option]}
        if not wholes:
            return cheapest_cover(needs, costs)
        inside = {option: wholes.intersection(self._wholes(option)) for option in offered}
        widened = [list(dict.fromkeys([*listed, *(one for own in listed for one in inside[own])])) for listed in needs]
        costs = {
            option: 0 if option in taken else costs.get(option, self.options.cost(option))
            for option in offered | wholes
        }
        cover = cheapest_cover(widened, costs)
        return cover | {option for option in offered if not cover.isdisjoint(inside[option])}

    def _already_teaching(self, concept: int, taken: set[int]) -> int | None:
        """The earliest lesson that is in the path anyway, else any option that is."""
        layout, options = self.layout, self.options
        lessons = [
            one for one in layout.teachers[concept]
            if self.chosen.get(one) == one and not layout.is_practice[one] and concept not in options.assumes(one)
            and concept in layout.concepts_of(one)
        ]  # fmt: skip
        fit = lessons or [option for option in options.teachers(concept) if option in taken]
        if len(fit) > 1:
            fit.sort(key=lambda one: (len(options.assumes(options.resource(one))), layout.syllabus_place(one)))
        return fit[0] if fit else None

    def _likely_prerequisites(self, node: int) -> list[int]:
        needed, groups = self.options.prerequisites(node)
        return needed + [min(group, key=self._own_cost) for group in groups]

    def _estimate(self, nodes: list[int]) -> float:
        """The time that these nodes and their nearer prerequisites would add."""
        queue, total = list(nodes), 0.0
        seen: set[int] = set()
        for node in queue:
            if node not in seen and node not in self.cause and len(seen) < NEARBY:
                seen.add(node)
                total += (cost := self._own_cost(node))
                queue += self._likely_prerequisites(node) if cost or node < self.options.count else ()
        return total

    def _own_cost(self, node: int) -> float:
        options = self.options
        if node in self.cause or (options.is_mastered(node) if node < options.count else options.is_done(node)):
            return 0
        if node < options.count:
            return min(map(options.cost, options.teachers(node)), default=_UNTAUGHT_SECONDS)
        return options.cost(node) if options.visible[node] else _UNTAUGHT_SECONDS


def select(options: Options, goals: Sequence[int]) -> Selection:
    """Each pick that rested on an estimate is barred in turn, and stays barred if the path is then shorter."""
    best = Selection(options, goals)
    tried: set[int] = set()
    for _ in range(min(_MOST_TRIALS, _NODES_IN_TRIALS // len(best.cause))):
        if (pick := next((one for one in best.contested if one not in tried), None)) is None:
            break
        tried.add(pick)
        best = min(best, Selection(options, goals, best.barred | {pick}), key=lambda selection: selection.cost)
    return best
