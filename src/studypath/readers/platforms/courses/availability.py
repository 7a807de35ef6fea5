"""Moodle's restrictions on access to a section or activity."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from studypath.readers.platforms import ids
from studypath.readers.platforms.courses.files import MAX_DEPTH, Element, decoded, number, text_of
from studypath.readers.platforms.courses.gates import HIDDEN, SOME_ONLY, Gate, after, all_of, any_of, withheld_if

_PREVIOUS = "-1"
_INCOMPLETE, _COMPLETE, _PASSED = "0", "1", "2"
_RESTRICTED = Gate(withheld=SOME_ONLY)


@dataclass
class Availability:
    graded: Mapping[str, str]
    """The course module that each grade item belongs to."""
    previous: str | None = None
    """The latest course module so far whose completion is tracked."""

    def gate(self, element: Element) -> Gate:
        """Of a section.xml or module.xml."""
        tree = text_of(element, "availabilityjson") or text_of(element, "availability")
        unseen = "0" in (text_of(element, "visible"), text_of(element, "visibleoncoursepage"))
        return all_of(
            withheld_if(unseen, HIDDEN), self._tree(decoded(tree)) if tree else Gate(), *self._before_2_7(element)
        )

    def _before_2_7(self, element: Element) -> list[Gate]:
        grouped = text_of(element, "groupmembersonly" if element.tag == "module" else "groupingid")
        gates = [
            Gate(opens=number(text_of(element, "availablefrom")), closes=number(text_of(element, "availableuntil"))),
            withheld_if(number(grouped) or element.find(".//availability_field") is not None, SOME_ONLY),
        ]
        for old in element.iter("availability"):
            if module := text_of(old, "sourcecmid"):
                gates.append(self._tree({"type": "completion", "cm": module, "e": text_of(old, "requiredcompletion")}))
            elif item := text_of(old, "gradeitemid"):
                gates.append(self._tree({"type": "grade", "id": item, "max": text_of(old, "grademax")}))
        return gates

    def _tree(self, node: Any, negated: bool = False, depth: int = 0) -> Gate:
        """Whatever is not understood restricts, since it may be meant to keep learners out."""
        if not isinstance(node, dict) or depth > MAX_DEPTH:
            return _RESTRICTED
        if not isinstance(node.get("c"), list):
            return self._condition(node, negated)
        operator = str(node.get("op"))
        negated ^= operator.startswith("!")
        gates = [self._tree(child, negated, depth + 1) for child in node["c"]]
        return all_of(*gates) if operator.endswith("&") != negated else any_of(gates)

    def _condition(self, node: Mapping[str, Any], negated: bool) -> Gate:
        if node.get("type") == "date" and (time := number(node.get("t"))):
            return Gate(opens=time) if (node.get("d") == ">=") != negated else Gate(closes=time)
        if node.get("type") == "completion":
            module = self.previous if str(node.get("cm")) == _PREVIOUS else str(node.get("cm"))
            done = str(node.get("e")) in ((_INCOMPLETE,) if negated else (_COMPLETE, _PASSED))
        elif node.get("type") == "grade" and str(node.get("id")) in self.graded:
            module = self.graded[str(node["id"])]
            done = not negated and (node.get("max") is None or node.get("min") is not None)
        else:
            return _RESTRICTED
        if not done:
            return Gate(negated=True)
        return after(ids.moodle("cm", module)) if module else _RESTRICTED
