"""What the steps that join people and works share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from studypath.graph.edits import Verdicts
from studypath.graph.facts import INFERRED, SAME_AS, Evidence, Fact
from studypath.graph.music.nodes import MusicGraph
from studypath.music.alignment import EXACT_MATCH, VERSION_OF


@dataclass(frozen=True)
class Rulings:
    named: frozenset[str]
    """The ids that an edit or an outside link relies on. They must stay in use when more files arrive."""
    parted: frozenset[str]
    """The files that a teacher has taken out of a work."""

    @staticmethod
    def of(graph: MusicGraph, verdicts: Verdicts) -> "Rulings":
        ends = (end for source, _, target in verdicts.facts for end in (source, target))
        linked = graph.tables.links.filter(relation=EXACT_MATCH)["source"]
        parted = (
            triple[0] for triple, confirmed in verdicts.facts.items() if triple[1] == VERSION_OF and not confirmed
        )
        return Rulings(frozenset({*verdicts.concepts, *verdicts.merged, *ends, *linked}), frozenset(parted))

    def groups(self, ids: Sequence[str], pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
        """The ids that the pairs join, in their given order, under the id that stands for them.

        Two groups that a teacher has ruled on stay two: only the teacher joins them.
        """
        groups = {id: [id] for id in ids}
        for one, other in pairs:
            ours, theirs = groups[one], groups[other]
            if ours is not theirs and (self.named.isdisjoint(ours) or self.named.isdisjoint(theirs)):
                ours += theirs
                groups |= dict.fromkeys(theirs, ours)
        rank = {id: at for at, id in enumerate(ids)}
        ordered = (sorted(group, key=rank.__getitem__) for id, group in groups.items() if id == group[0])
        return {next((id for id in group if id in self.named), group[0]): group for group in ordered}


def doubt(one: str, other: str, confidence: float, reason: str) -> Fact:
    """A question for the review queue."""
    return Fact(min(one, other), SAME_AS, max(one, other), confidence, INFERRED, (Evidence(None, "name", reason),))
