"""What goes with a step: its description, its alternatives, and the exercises that it prepares for."""

from collections.abc import Iterator

from studypath.paths.options import Options
from studypath.paths.results import Alternative, Material

_ALTERNATIVES = 3

_Fields = tuple[str, str, str, str | None, float, bool, float | None, float | None]


def described(options: Options, option: int, counted: bool = False) -> _Fields:
    """The fields of a `Material`."""
    catalogue, node = options.layout.catalogue, options.resource(option)
    number, clip = node - options.count, options.clips.get(option)
    start, end = (round(clip.start, 1), round(clip.end, 1)) if clip else (None, None)
    seconds = 0.0 if counted else round(options.seconds(option), 1)
    entry = catalogue.ids[number], catalogue.name(number), catalogue.kinds[number], catalogue.urls[number]
    return *entry, seconds, not clip and not options.layout.is_timed[node], start, end


def first_bar(options: Options, option: int, concepts: list[int]) -> int | None:
    """Of a piece of music, where it shows one of the concepts."""
    curriculum, piece = options.standing.curriculum, options.resource(option)
    if curriculum.bars is None:
        return None
    ties = (tie for one in concepts for teacher, tie, _ in options.layout.teachers.rows(one) if teacher == piece)
    return min(filter(None, map(curriculum.bar, ties)), default=None)


def alternatives(options: Options, option: int, concepts: list[int]) -> list[Alternative]:
    layout, own, ids = options.layout, options.resource(option), options.standing.curriculum.concepts
    taught: dict[int, list[str]] = {}
    for concept in concepts:
        lessons = (one for one in layout.teachers[concept] if options.visible[one] and not layout.is_practice[one])
        for other in dict.fromkeys([*options.teachers(concept), *lessons]):
            if concept not in options.assumes(options.resource(other)):
                taught.setdefault(other, []).append(ids[concept])
    fit = {one for concept in concepts for one in options.teachers(concept)}
    related = {own, *layout.wholes[own]}
    best: dict[int, int] = {}
    for other in sorted(taught, key=lambda one: (one not in fit, -len(taught[one]), options.cost(one))):
        if options.resource(other) not in related:
            best.setdefault(options.resource(other), other)
    return [Alternative(*described(options, other), taught[other]) for other in list(best.values())[:_ALTERNATIVES]]


def practice(options: Options, sittings: list[tuple[int, list[int]]]) -> list[list[Material]]:
    """For each step, the exercises and quizzes that the learner is ready for once it is done, the shortest first."""
    layout = options.layout
    used = {options.resource(option) for option, _ in sittings}
    learned: set[int] = set()

    def is_met(node: int) -> bool:
        return node in learned or options.is_mastered(node)

    def is_ready(task: int) -> bool:
        needed, groups = options.prerequisites(task)
        return all(map(is_met, [*needed, *layout.concepts_of(task)])) and all(any(map(is_met, one)) for one in groups)

    found = []
    for option, nodes in sittings:
        resource = options.resource(option)
        learned.update(nodes, [resource])
        on_topic = (one for node in nodes if node < options.count for one in layout.teachers[node])
        tasks = [
            task for task in dict.fromkeys([*on_topic, *_following(options, resource)])
            if layout.is_practice[task] and options.visible[task] and task not in used
            and not options.is_mastered(task) and is_ready(task)
        ]  # fmt: skip
        used.update(tasks)
        found.append([Material(*described(options, task)) for task in sorted(tasks, key=options.cost)])
    return found


def _following(options: Options, lesson: int) -> Iterator[int]:
    """The exercises that come straight after a lesson in its course."""
    layout = options.layout
    if wholes := set(layout.wholes[lesson]):
        for task in layout.after(lesson):
            if not layout.is_practice[task] or wholes.isdisjoint(layout.wholes[task]):
                return
            yield task
