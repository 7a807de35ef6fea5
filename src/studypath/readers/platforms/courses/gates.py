"""Who may open a part of a course, when, and after what."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

HIDDEN, UNPUBLISHED, STAFF_ONLY = "hidden", "unpublished", "for staff only"
SOME_ONLY = "for some learners only"

_Group = tuple[str, ...]


@dataclass(frozen=True)
class Gate:
    needs: tuple[_Group, ...] = ()
    """One of each group comes first. No id is in two groups, since a link has only one."""
    opens: float | None = None
    closes: float | None = None
    withheld: str | None = None
    """Why learners may not see it."""
    negated: bool = False
    """Whether a condition was left out that asks for something not to be done."""
    loosened: bool = False
    """Whether `needs` asks for less than the author did."""


def after(id: str) -> Gate:
    return Gate(((id,),))


def withheld_if(condition: object, reason: str) -> Gate:
    return Gate(withheld=reason if condition else None)


def all_of(*gates: Gate) -> Gate:
    groups = list(dict.fromkeys(group for gate in gates for group in gate.needs))
    required = {group[0] for group in groups if len(group) == 1}
    choices: list[_Group] = []
    loosened = any(gate.loosened for gate in gates)
    for group in (group for group in groups if required.isdisjoint(group)):
        overlapping = [other for other in choices if not set(other).isdisjoint(group)]
        loosened |= any(set(other) != set(group) for other in overlapping)
        choices = [*(other for other in choices if other not in overlapping), _union([*overlapping, group])]
    return Gate(
        (*(group for group in groups if len(group) == 1), *choices),
        max((gate.opens for gate in gates if gate.opens), default=None),
        min((gate.closes for gate in gates if gate.closes), default=None),
        next((gate.withheld for gate in gates if gate.withheld), None),
        any(gate.negated for gate in gates),
        loosened,
    )


def any_of(gates: Sequence[Gate]) -> Gate:
    """A date among the alternatives holds for everyone, so that nothing is offered early."""
    ways = [gate for gate in gates if not gate.withheld]
    if not ways:
        return gates[0] if gates else Gate()
    ordering = [gate.needs for gate in ways if gate.needs]
    common = [group for group in ordering[0] if all(group in needs for needs in ordering)] if ordering else []
    rests = [[group for group in needs if group not in common] for needs in ordering]
    choice = [_union(group for rest in rests for group in rest)] if rests and all(rests) else []
    opens = min((gate.opens for gate in ways if gate.opens), default=None)
    closes = max((gate.closes for gate in ways if gate.closes), default=None)
    loosened = any(gate.loosened for gate in ways) or bool(choice and max(map(len, rests)) > 1)
    reopens = opens and closes and closes <= opens
    return Gate((*common, *choice), opens, None if reopens else closes, None, any(g.negated for g in ways), loosened)


def _union(groups: Iterable[_Group]) -> _Group:
    return tuple(dict.fromkeys(id for group in groups for id in group))
