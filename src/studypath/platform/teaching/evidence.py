"""Facts with the evidence that a teacher may be shown."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from studypath.data.withholding import public_description, readable
from studypath.graph.facts import Evidence, Fact
from studypath.platform.teaching.scope import Scope, Thing

_COUNTED = ("order", "sequences")
"""Evidence of these sorts is a sentence that may name a second resource by its title."""


@dataclass(frozen=True)
class Ground:
    modality: str
    text: str | None
    """A quotation, or what was counted. Null for a passage of another course that its learners cannot read."""
    quoted: bool
    resource: str | None
    title: str | None
    start: float | None
    page: int | None
    bar: int | None


@dataclass(frozen=True)
class Link:
    source: Thing
    relation: str
    target: Thing
    confidence: float
    origin: str
    evidence: list[Ground]
    withheld: int
    """How much further evidence lies in other courses' hidden material."""


def with_evidence(scope: Scope, facts: Iterable[Fact]) -> list[Link]:
    public: dict[str, str] = {}

    def ground(one: Evidence) -> Ground:
        quoted, text = one.resource is not None and one.modality not in _COUNTED, one.text
        if one.resource is not None and quoted and not scope.teaches(one.resource):
            if one.resource not in public:
                public[one.resource] = _public_text(scope, one.resource)
            text = text if _spaced(text.strip("… ")) in public[one.resource] else ""
        title = one.resource and scope.atlas.graph.name(one.resource)
        return Ground(one.modality, text or None, quoted, one.resource, title, one.start, one.page, one.bar)

    def link(fact: Fact) -> Link:
        shown = [ground(one) for one in fact.evidence if _may_show(scope, fact, one)]
        ends, confidence = (scope.thing(fact.source), scope.thing(fact.target)), round(fact.confidence, 3)
        return Link(ends[0], fact.relation, ends[1], confidence, fact.origin, shown, len(fact.evidence) - len(shown))

    return list(map(link, facts))


def _may_show(scope: Scope, fact: Fact, one: Evidence) -> bool:
    if one.resource is None:
        return True
    if one.modality not in _COUNTED or scope.visible.all():
        return scope.sees(one.resource)
    names = (scope.atlas.named(name) for name in re.findall("“(.*?)”", one.text, re.DOTALL))
    known = (any(scope.sees(node) or node in (fact.source, fact.target) for node in nodes) for nodes in names)
    return scope.sees(one.resource) and all(known)


def _public_text(scope: Scope, id: str) -> str:
    """Without speaker notes and answers."""
    resource = scope.atlas.graph.resources[id]
    passages = (segment.text for segment in readable(resource, scope.atlas.store.segments(id)))
    return _spaced(
        " ".join([resource.title or "", public_description(resource), resource.requirements or "", *passages])
    )


def _spaced(text: str) -> str:
    return " ".join(text.split())
