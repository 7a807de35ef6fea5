"""Answers to the learner's own questions: why this, where is that explained, and in what order."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from studypath.advisor.dialogue import Dialogue
from studypath.advisor.language.remarks import Remarks
from studypath.advisor.language.steps import mentioning
from studypath.advisor.language.topics import Topic
from studypath.advisor.moves import KIND, WISH, YES, Move
from studypath.advisor.traits import LIKELY
from studypath.advisor.turns import Citation
from studypath.advisor.wording import wording_in
from studypath.data.segments import clock
from studypath.engine.standing import Standing
from studypath.errors import StudypathError
from studypath.explanations.explainer import reasons_for
from studypath.explanations.subjects import Subjects
from studypath.paths.materials import described
from studypath.paths.options import NEARBY, Options
from studypath.paths.planning import path_to
from studypath.paths.results import LearningPath, Material, Step
from studypath.paths.wording import address, one_line
from studypath.search.names import id_of, name_of, nameable

_MOST_NAMED, _MOST_REASONS, _MOST_STEPS = 4, 2, 20


@dataclass
class Aside:
    """Each method adds lines, and the material that they cite."""

    standing: Standing
    remarks: Remarks
    kinds: tuple[str, ...] = ()
    """Those that the learner has asked for."""
    lines: list[str] = field(default_factory=list)
    cited: list[Citation] = field(default_factory=list)

    def say(self, remark: str, *slots: object, indent: str = "") -> None:
        self.lines.append(indent + self.remarks.say(remark, *slots))

    def why(self, id: str, dialogue: Dialogue, moves: list[Move]) -> None:
        """The wishes that a resource meets, what it covers, and the engine's reasons."""
        remarks, resource, traits = self.remarks, self.standing.catalogue.index[id], dialogue.traits
        self.say("why", remarks.quoted(self.standing.catalogue.name(resource)))
        wishes = (move.trait for move in moves if move.act in (WISH, YES) and move.trait and move.trait.facet != KIND)
        numbers = [number for number in map(traits.number, wishes) if number is not None]
        chances, count = traits.chances.row(resource), len(traits.breadth)
        # A level that is only presumed is no reason.
        if met := [one for one in numbers if chances.get(one, 0) >= (LIKELY if one < count else 1)]:
            terms = (wording_in(remarks.language).term(traits.name(number)) for number in met)
            self.say("fits", remarks.listed({term.casefold(): term for term in terms}.values()), indent="  ")
        taught = sorted(traits.taught.row(resource), key=lambda one: (-chances[one], -traits.breadth[one]))
        if covered := [one for one in taught if one not in met][:_MOST_NAMED]:
            self.say("covers", remarks.listed(map(traits.name, covered)), indent="  ")
        told = [remarks.quoted(traits.name(number)) for number in met]
        reasons = (one for one in reasons_for(self.standing, id, remarks.language) if one.cause != "filler" or not met)
        news = [reason.text for reason in reasons if not any(name in reason.text for name in told)]
        self.lines += (f"  {one_line(text)}" for text in news[:_MOST_REASONS])

    def why_ask(self, question: Move) -> None:
        self.say("why ask")
        concept = self.standing.curriculum.index.get(question.trait.value) if question.trait else None
        if concept is not None and (place := self._place(Options(self.standing, True), concept)):
            self.say("taught in", self.remarks.quoted(name_of(self.standing, concept)), place)

    def unstick(self, topic: Topic) -> None:
        """Where the topic is explained, and the nearest prerequisites that the learner has not mastered."""
        standing, options, name = self.standing, Options(self.standing, True), self.remarks.quoted(topic.called)
        if topic.node is None:
            if topic.field:
                self.say("which part", name)
            elif (resource := mentioning(standing, topic.name)) is not None:
                self.say("study", name, self._place(options, resource))
            return
        place = self._place(options, topic.node)
        if place and self.kinds and self.cited[-1].kind not in self.kinds and topic.node < options.count:
            self.say("other kind", self.remarks.listed(map(wording_in(self.remarks.language).term, self.kinds)), name)
        self.say(*(("study", name, place) if place else ("untaught", name)))
        if missing := list(islice(_missing(options, topic.node), _MOST_NAMED)):
            self.say("missing")
        for node in missing:
            place = self._place(options, node)
            if node >= options.count:
                self.lines.append(f"  {place}")
            elif place:
                self.say("entry", self.remarks.listed([name_of(standing, node)]), place, indent="  ")
            else:
                self.say("untaught", self.remarks.quoted(name_of(standing, node)), indent="  ")

    def plan(self, goal: int, hours: float | None) -> None:
        path = path_to(self.standing, id_of(self.standing, goal))
        name = self.remarks.quoted(*(path.names[id] for id in path.goals))
        if path.steps:
            self.say("plan", name, self.remarks.duration(path.seconds))
            self._schedule(path, hours)
        elif not (path.gaps or path.withheld):
            self.say("no steps", name)
        if path.gaps:
            self.say("gaps", self.remarks.quoted(*(path.names[id] for id in path.gaps[:_MOST_STEPS])))
        if path.withheld:
            self.say("withheld")

    def _schedule(self, path: LearningPath, hours: float | None) -> None:
        try:
            modules = [] if hours is None else path.schedule(hours).modules
        except StudypathError:
            self._steps(path.steps, {})
            return self.say("bad pace", hours)
        weeks, place, week = {}, 0, 0
        for module in modules:
            weeks[place] = f"{week + 1}" + f"–{week + module.weeks}" * (module.weeks > 1)
            place, week = place + len(module.steps), week + module.weeks
        self._steps(path.steps, weeks)
        return self.say("paced", hours, week) if modules else self.say("pace hint")

    def _steps(self, steps: list[Step], weeks: dict[int, str]) -> None:
        """They have no numbers, which are for picking from an offer."""
        for place, step in enumerate(steps[:_MOST_STEPS]):
            if place in weeks:
                self.say("week", weeks[place])
            self.lines.append(f"  - {self._cite(step, step.start, bar=step.bar)}")
        if len(steps) > _MOST_STEPS:
            self.say("more", len(steps) - _MOST_STEPS, indent="  ")

    def _place(self, options: Options, node: int) -> str | None:
        """A resource itself, or the shortest lesson on a concept with the second, page or bar at which it comes up."""
        if node >= options.count:
            return self._cite(Material(*described(options, node)))
        if not (teachers := self._teachers(options, node)):
            return None
        option, subjects = min(teachers, key=options.cost), Subjects(self.standing)
        material = Material(*described(options, option))
        tie = subjects.taught(options.resource(option) - options.count).get(node)
        fact = None if tie is None else subjects.teaching(tie)
        if fact is None or material.start is not None:
            return self._cite(material, material.start)
        return self._cite(material, fact.start, fact.page, fact.bar)

    def _teachers(self, options: Options, concept: int) -> list[int]:
        """Those of a kind that was asked for, even if a path would pass them over, or else all."""
        fittest, kinds = options.teachers(concept), self.standing.catalogue.kinds
        every = (row[0] for row in options.layout.teachers.rows(concept) if options.visible[row[0]])
        for teachers in (fittest, every):
            if wanted := [one for one in teachers if kinds[options.resource(one) - options.count] in self.kinds]:
                return wanted
        return fittest

    def _cite(
        self, material: Material, start: float | None = None, page: int | None = None, bar: int | None = None
    ) -> str:
        """A recording's slides have numbers, but only its minute can be gone to."""
        remarks, url = self.remarks, address(replace(material, start=start))
        page = page if start is None else None
        entry = material.resource, material.title, material.kind, url
        self.cited.append(Citation(*entry, start, material.end, page, bar))
        details = [
            wording_in(remarks.language).term(material.kind),
            remarks.duration(material.seconds) if material.seconds else None,
            None if start is None else remarks.say("minute", clock(start)),
            remarks.say("page", page) if page else None,
            remarks.say("bar", bar) if bar else None,
            url,
        ]
        return remarks.say("aside", remarks.quoted(material.title), remarks.listed(filter(None, details)))


def _missing(options: Options, node: int) -> Iterator[int]:
    """The nearest first. What is mastered hides its own prerequisites, and one of a group stands for them all."""
    queue = [node]
    for one in islice(queue, NEARBY):
        for need, *_ in options.unmet(one):
            if need not in queue and nameable(options.standing, need):
                queue.append(need)
                yield need
