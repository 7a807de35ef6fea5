"""From a goal to a learning path. Nothing is stored: each call plans from where the learner now stands."""

from functools import partial
from itertools import groupby

from studypath.data.collector import collector_paused
from studypath.engine.standing import Standing
from studypath.paths.goals import understood, with_narrower
from studypath.paths.materials import alternatives, described, first_bar, practice
from studypath.paths.options import Options
from studypath.paths.ordering import in_order, predecessors
from studypath.paths.results import LearningPath, Step
from studypath.paths.selection import Selection, select
from studypath.search.names import id_of, name_of, nameable

_Sitting = tuple[int, list[int]]
"""An option, and the nodes that it serves at one place in the path."""


@collector_paused()
def path_to(standing: Standing, goal: str | None, inferred: bool = True) -> LearningPath:
    options = Options(standing, inferred)
    meant = understood(options, goal)
    above = with_narrower(options, meant.nodes)
    selection = select(options, [node for node in above if nameable(standing, node)])
    before = predecessors(selection)
    order = in_order(selection, before)

    missing = {node for node in selection.untaught if nameable(standing, node)}
    mastered = {node for node in selection.known if nameable(standing, node)}
    gaps, known = [node for node in order if node in missing], [node for node in order if node in mastered]
    shown = {*selection.chosen, *missing, *mastered}
    ids = {node: id_of(standing, node) for node in (*meant.nodes, *meant.others, *order)}
    sittings = _sittings(selection, order)
    return LearningPath(
        goals=[ids[node] for node in meant.nodes],
        exact=meant.exact,
        nearest=[ids[node] for node in meant.others],
        learner=standing.learner,
        steps=_steps(selection, sittings, above),
        gaps=[ids[node] for node in gaps],
        known=[ids[node] for node in known],
        withheld=len(selection.untaught) - len(gaps),
        links=[(ids[source], ids[target]) for source, target in _links(order, before, shown)],
        names={ids[node]: name_of(standing, node) for node in (*meant.nodes, *meant.others, *sorted(shown))},
        _practice=partial(practice, options, sittings),
    )


def _sittings(selection: Selection, order: list[int]) -> list[_Sitting]:
    chosen, count = selection.chosen, selection.options.count
    sittings, opened = [], set()
    for option, run in groupby(filter(chosen.__contains__, order), chosen.__getitem__):
        nodes = list(run)
        if option not in opened or min(nodes) < count:
            sittings.append((option, nodes))
        opened.add(option)
    return sittings


def _steps(selection: Selection, sittings: list[_Sitting], above: dict[int, int | None]) -> list[Step]:
    options = selection.options
    concept_ids, taken = options.standing.curriculum.concepts, set(selection.chosen.values())
    steps, opened = [], set()
    for option, nodes in sittings:
        concepts = [node for node in nodes if node < options.count]
        counted = option in opened or not taken.isdisjoint(options.layout.wholes[options.resource(option)])
        steps.append(
            Step(
                *described(options, option, counted),
                [concept_ids[concept] for concept in concepts],
                _reason(selection, option if option in selection.chosen else nodes[-1], option, above),
                option in opened,
                partial(alternatives, options, option, concepts),
                first_bar(options, option, concepts),
            )
        )
        opened.add(option)
    return steps


def _reason(selection: Selection, node: int, option: int, above: dict[int, int | None]) -> str:
    """The link by which the goal first reached the step."""
    layout, standing = selection.layout, selection.options.standing
    is_concept = node < layout.concept_count
    subject = f"“{name_of(standing, node)}”" if is_concept else "This"
    cause = above[node] if node in above else selection.cause[node]
    if cause is None:
        text = f"{subject} is your goal."
    elif cause not in selection.chosen and not nameable(standing, cause):
        text = f"{subject} leads towards your goal."
    elif node in above or node not in selection.prerequisites.get(cause, ()):
        text = f"{subject} is part of “{name_of(standing, cause)}”."
    else:
        guessed = layout.has_guesses[cause] and any(
            source == node and inferred for source, _, inferred in layout.prerequisites.rows(cause)
        )
        text = f"{subject} is {'probably ' * guessed}needed for “{name_of(standing, cause)}”."
    only_practised = is_concept and layout.is_practice[selection.options.resource(option)]
    return f"{text} Only an exercise covers it." if only_practised else text


def _links(order: list[int], before: dict[int, list[int]], shown: set[int]) -> list[tuple[int, int]]:
    """A node that is not shown, such as a course, hands its own links on."""
    links: list[tuple[int, int]] = []
    stands_for: dict[int, list[int]] = {}
    for node in order:
        sources = list(dict.fromkeys([source for one in before[node] for source in stands_for.get(one, ())]))
        if node in shown:
            links += [(source, node) for source in sources]
        stands_for[node] = [node] if node in shown else sources
    return links
