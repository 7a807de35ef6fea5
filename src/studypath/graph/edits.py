"""What a teacher's edits come to. They are kept as a log, and laid over every build's findings."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from studypath.data.records import Edit
from studypath.graph.facts import RELATED_TO, SAME_AS

CONFIRM, REJECT, MERGE, RENAME = "confirm", "reject", "merge", "rename"

SYMMETRIC = RELATED_TO, SAME_AS

Triple = tuple[str, str, str]


@dataclass
class Verdicts:
    """The last word on each concept and fact."""

    merged: dict[str, str] = field(default_factory=dict)
    """Each merged concept's survivor."""
    names: dict[str, str] = field(default_factory=dict)
    known_as: dict[str, list[str]] = field(default_factory=dict)
    """Every name of each concept that a teacher has touched, so that it outlives the text in which it was found."""
    concepts: dict[str, bool] = field(default_factory=dict)
    facts: dict[Triple, bool] = field(default_factory=dict)
    """True if confirmed, False if rejected."""

    @staticmethod
    def of(edits: Iterable[Edit]) -> "Verdicts":
        verdicts, on_facts = Verdicts(), []
        for edit in edits:
            if edit.relation is not None and edit.target is not None:
                on_facts.append(((edit.source, edit.relation, edit.target), edit.action == CONFIRM))
                continue
            concept = edit.source
            if edit.action == MERGE and edit.target is not None:
                concept = edit.target
                verdicts.merged = {old: concept if new == edit.source else new for old, new in verdicts.merged.items()}
                verdicts.merged[edit.source] = concept
                verdicts.concepts.pop(edit.source, None)
                verdicts.known_as.setdefault(concept, []).extend(verdicts.known_as.pop(edit.source, []))
            elif edit.action == RENAME and edit.name:
                verdicts.names[concept] = edit.name
            verdicts.concepts[concept] = edit.action != REJECT
            verdicts.known_as.setdefault(concept, []).extend([edit.name] if edit.name else [])
        verdicts.facts = {verdicts.spelt(*triple): confirmed for triple, confirmed in on_facts}
        return verdicts

    @cached_property
    def absorbed(self) -> dict[str, list[str]]:
        """The concepts that were merged into each survivor."""
        found: dict[str, list[str]] = {}
        for old, survivor in self.merged.items():
            found.setdefault(survivor, []).append(old)
        return found

    def spelt(self, source: str, relation: str, target: str) -> Triple:
        """The triple after merges, with the ends of a symmetric relation in one order."""
        source, target = self.merged.get(source, source), self.merged.get(target, target)
        if relation in SYMMETRIC and target < source:
            source, target = target, source
        return source, relation, target
