"""Published modules, as a course's learners see them."""

from dataclasses import dataclass

from studypath.graph.edits import Verdicts
from studypath.platform.learning.outlook import Listing, Outlook, Topic
from studypath.platform.modules.designs import Design, Modules, concepts_now


@dataclass(frozen=True)
class PublishedModule:
    title: str
    objectives: list[str]
    hours: float | None
    cases: list[str]
    tasks: list[str]
    assessment: str
    resources: list[Listing]
    concepts: list[Topic]


@dataclass(frozen=True)
class CourseModules:
    course: str
    title: str
    modules: list[PublishedModule]


def published(outlook: Outlook, course: str | None, staff_of: frozenset[str] = frozenset()) -> list[CourseModules]:
    """Of one course, or of all that the learner has begun. A course with a list shows them only to its members."""
    catalogue, steps, store = outlook.standing.catalogue, outlook.standing.history.steps, outlook.library.store
    stated = steps.membership != 0
    latest = dict(zip(steps.resource[stated].tolist(), steps.membership[stated].tolist(), strict=True))
    joined = {number for number, sign in latest.items() if sign > 0} | set(catalogue.numbers(staff_of).tolist())
    begun = {*joined, *catalogue.wholes.take(steps.resource).columns.tolist()}
    modules, merged, found = Modules(store.database), Verdicts.of(store.edits()).merged, []
    chosen = (
        [outlook.number(course)] if course else [n for n in catalogue.numbers(modules.courses()).tolist() if n in begun]
    )
    for number in chosen:
        if outlook.visible[number] and (number in joined or not catalogue.closed[number]):
            own = modules.of(catalogue.ids[number])
            shown = [_shown(outlook, module.design, merged) for module in own if module.design.published]
            found += [CourseModules(catalogue.ids[number], catalogue.name(number), shown)] if shown else []
    return found


def _shown(outlook: Outlook, design: Design, merged: dict[str, str]) -> PublishedModule:
    index = outlook.standing.curriculum.index
    numbers = outlook.standing.catalogue.numbers(design.resources)
    nodes = (index[concept] for concept in concepts_now(design, merged) if concept in index)
    return PublishedModule(
        design.title, design.objectives, design.hours, design.cases, design.tasks, design.assessment,
        [outlook.listing(number) for number in numbers[outlook.visible[numbers]].tolist()],
        outlook.topics(node for node in nodes if outlook.nameable[node]),
    )  # fmt: skip
