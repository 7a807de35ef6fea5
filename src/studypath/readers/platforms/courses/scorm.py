"""SCORM 1.2 and 2004 packages, and their successor cmi5."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial

from studypath.readers.base import InputFile
from studypath.readers.platforms.courses.files import MAX_DEPTH, Damaged, Element, Package, moment, text_of
from studypath.readers.platforms.courses.gates import HIDDEN, Gate, after, all_of, any_of, withheld_if
from studypath.readers.platforms.courses.manifest import PAGE_SUFFIXES, Manifest
from studypath.readers.platforms.courses.outline import COURSE, DOCUMENT, MODULE, QUIZ, Course, Medium, Part, Remainder
from studypath.readers.platforms.courses.pages import add_page, web_address

_TEST = re.compile(r"\b(?:quiz|(?:pre|post)?-?test|exam|assessment|knowledge check)\b", re.I)
_TOKEN = re.compile(r'"[^"]*"|<>|[&|~(){},*=]|[^\s&|~(){},*=<>"]+')
_SPELLED = {"AND": "&", "OR": "|", "NOT": "~"}
_BARRING = ("disabled", "hiddenFromChoice")


def read(folder: InputFile) -> Course:
    return _Scorm(Manifest(Package(folder))).course()


def read_cmi5(folder: InputFile) -> Course:
    structure = Package(folder).xml("cmi5.xml")
    if (course := structure.find("course")) is None:
        raise Damaged("cmi5.xml has no course")

    def part_of(element: Element, kind: str, holder: Element) -> Part:
        if not (id := element.get("id", "").strip()):
            raise Damaged(f"cmi5.xml has an element without an id at line {element.sourceline}")
        part = Part(id, kind, text_of(element, "title/*"), text_of(element, "description/*"))
        part.url = web_address(text_of(element, "url"))
        for inner in holder.iterchildren("block", "au"):
            unit = QUIZ if inner.get("moveOn") == "Passed" else DOCUMENT
            part.parts.append(part_of(inner, MODULE if inner.tag == "block" else unit, inner))
        return part

    return Course(part_of(course, COURSE, structure), Remainder())


class _Scorm:
    def __init__(self, manifest: Manifest) -> None:
        if manifest.organisation is None:
            raise Damaged("imsmanifest.xml has no organization, so it shows learners nothing")
        self._manifest, self._top, self._remainder = manifest, manifest.organisation, Remainder()
        self._course = f"scorm:{manifest.root.get('identifier', '').strip()}"
        items = list(self._top.iter("item"))
        self._names = {item.get("identifier", "").strip() for item in items}
        launched = (manifest.resources.get(item.get("identifierref", "")) for item in items)
        self._launches = Counter(manifest.address(one).partition("?")[0] for one in launched if one is not None)
        self._shared = {one.get("ID"): one for one in manifest.root.iterfind("sequencingCollection/sequencing")}
        self._writers = defaultdict(list)
        """The items that can satisfy each global objective."""
        for item in items:
            for mapping in self._sequencing(item, ".//mapInfo"):
                if "true" in (mapping.get("writeSatisfiedStatus"), mapping.get("writeCompletionStatus")):
                    self._writers[mapping.get("targetObjectiveID")].append(item)

    def course(self) -> Course:
        described = partial(self._manifest.metadata, self._manifest.root)
        title = text_of(self._top, "title") or next(iter(described("title")), None)
        root = Part(self._course, COURSE, title, next(iter(described("description")), None), tags=described("keyword"))
        root.parts = list(self._parts(self._top))
        if self._launches.total() == 1:
            self._remainder.notes.append("It has one unit, which shows little more than its title from outside.")
        # Authoring tools give many packages the same identifier.
        return Course(root, self._remainder, title or "")

    def _id(self, name: str | None) -> str:
        return f"{self._course}/{(name or '').strip()}"

    def _parts(self, whole: Element) -> Iterator[Part]:
        for item in whole.iterfind("item"):
            with self._remainder.apart():
                part = Part(self._id(item.get("identifier")), MODULE, text_of(item, "title"), gate=self._gate(item))
                part.description = next(iter(self._manifest.metadata(item, "description")), None)
                part.parts = list(self._parts(item))
                if not part.parts:
                    self._fill(part, item)
                yield part

    def _fill(self, part: Part, item: Element) -> None:
        """A test's page may hold its answers, and a page that several items launch is only their player."""
        part.kind = QUIZ if _TEST.search(part.title or "") else DOCUMENT
        if (resource := self._manifest.resources.get(item.get("identifierref", ""))) is None:
            return
        address = self._manifest.address(resource)
        part.url = web_address(address + item.get("parameters", ""))
        file = self._manifest.attachment(address)
        if not file or part.kind == QUIZ or self._launches[address.partition("?")[0]] > 1:
            return
        if file.name.lower().endswith(PAGE_SUFFIXES):
            add_page(part, self._manifest.package.text(address), partial(self._manifest.beside, address))
        else:
            part.media.append(Medium(file))

    def _sequencing(self, item: Element, path: str) -> list[Element]:
        own = item.findall("sequencing")
        shared = [self._shared[one.get("IDRef")] for one in own if one.get("IDRef") in self._shared]
        return [found for one in (*own, *shared) for found in one.iterfind(path)]

    def _gate(self, item: Element) -> Gate:
        gates = [withheld_if(item.get("isvisible") in ("false", "0"), HIDDEN)]
        if script := text_of(item, "prerequisites"):
            gates.append(_Script(script, lambda name: after(self._id(name)) if name in self._names else Gate()).gate())
        for limits in self._sequencing(item, "limitConditions"):
            gates.append(Gate(opens=moment(limits.get("beginTimeLimit")), closes=moment(limits.get("endTimeLimit"))))
        for rule in self._sequencing(item, ".//preConditionRule"):
            if any(action.get("action") in _BARRING for action in rule.iterfind("ruleAction")):
                # The rule says when the item is barred, so the opposite opens it.
                opposites = [self._opposite(item, condition) for condition in rule.iter("ruleCondition")]
                either = rule.find("ruleConditions[@conditionCombination='any']") is not None
                gates.append(all_of(*opposites) if either else any_of(opposites))
        return all_of(*gates)

    def _opposite(self, item: Element, condition: Element) -> Gate:
        objective = condition.get("referencedObjective")
        objectives = (one for one in self._sequencing(item, "objectives/*") if one.get("objectiveID") == objective)
        targets = (mapping.get("targetObjectiveID") for one in objectives for mapping in one.iterfind("mapInfo"))
        writers = [other for target in targets for other in self._writers[target] if other is not item]
        if writers and condition.get("operator") != "not":
            return Gate(negated=True)
        return any_of([after(self._id(writer.get("identifier"))) for writer in writers])


class _Script:
    """A prerequisite in AICC's notation: `a & (b | ~c)`, `a="passed"`, `2*{a, b, c}`."""

    def __init__(self, script: str, gate_of: Callable[[str], Gate]) -> None:
        self._tokens = [_SPELLED.get(token.upper(), token) for token in reversed(_TOKEN.findall(script))]
        self._gate_of = gate_of

    def gate(self, negated: bool = False, depth: int = 0) -> Gate:
        def joined(operator: str, operand: Callable[[], Gate]) -> Gate:
            gates = [operand()]
            while self._takes(operator):
                gates.append(operand())
            return all_of(*gates) if (operator == "&") != negated else any_of(gates)

        return joined("|", lambda: joined("&", lambda: self._operand(negated, depth)))

    def _operand(self, negated: bool, depth: int) -> Gate:
        if depth > MAX_DEPTH or not self._tokens:
            raise Damaged("imsmanifest.xml has a prerequisite that cannot be read")
        token = self._tokens.pop()
        if token == "~":
            return self._operand(not negated, depth + 1)
        if token == "(":
            gate = self.gate(negated, depth + 1)
            self._takes(")")
            return gate
        if token.isdecimal() and self._takes("*") and self._takes("{"):
            return self._some_of(float(token), negated, depth)
        if (equal := self._takes("=")) or self._takes("<>"):
            done = bool(self._tokens) and self._tokens.pop().strip('"').lower() in ("passed", "completed", "p", "c")
            negated ^= done != equal
        return Gate(negated=True) if negated else self._gate_of(token)

    def _some_of(self, count: float, negated: bool, depth: int) -> Gate:
        gates = [self.gate(negated, depth + 1)]
        while self._takes(","):
            gates.append(self.gate(negated, depth + 1))
        self._takes("}")
        return all_of(*gates) if count >= len(gates) else all_of(any_of(gates), Gate(loosened=count > 1))

    def _takes(self, token: str) -> bool:
        return self._tokens[-1:] == [token] and bool(self._tokens.pop())
