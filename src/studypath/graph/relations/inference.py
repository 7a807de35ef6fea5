"""Scores candidate pairs for each relation, chooses among them and attaches the evidence."""

from collections.abc import Collection, Sequence

import numpy as np

from studypath.data.arrays import Floats, Ints, slices
from studypath.data.histories import Histories
from studypath.graph.corpus import Corpus, Extraction, numbered
from studypath.graph.facts import BROADER_THAN, INFERRED, KEPT, PREREQUISITE_OF, RELATED_TO, SAME_AS, Evidence, Fact
from studypath.graph.relations.evidence import Witness
from studypath.graph.relations.matrices import at, lengths, shared, unit_rows
from studypath.graph.relations.model import PAIRS_AT_ONCE, PrerequisiteModel
from studypath.graph.relations.requirements import required_resources
from studypath.graph.relations.selection import NEAR_MISS, Pair, Scored, hierarchy, neighbours
from studypath.graph.relations.signals import Signals
from studypath.graph.relations.statements import DEFINING, HEAD, KIND, NEEDED, PEER
from studypath.progress import Progress, silent

_MOST_PREREQUISITES, _MOST_BROADER, _MOST_RELATED = 4, 2, 3
_BY_HEAD, _BY_CUE = 0.75, 0.55
"""How often one concept is broader than another when its name ends the other's, and when one sentence says so."""
_BY_PEER, _BY_HOME = 0.25, 0.4
"""How often two concepts are related when one sentence pairs them, and how much more if the same lessons teach them."""
_DOUBT = 0.7
_STAGE = "Relating concepts"


def infer_relations(
    corpus: Corpus,
    extraction: Extraction,
    known: Sequence[Fact] = (),
    rejected: Collection[tuple[str, str, str]] = (),
    histories: Histories | None = None,
    progress: Progress = silent,
) -> list[Fact]:
    """New facts of at least `KEPT` confidence, and a bounded number of weaker ones for review."""
    progress(_STAGE, 0.0)
    given, refused = _by_relation(known), _by_relation(rejected)
    stated: dict[Pair, Fact] = {}
    for fact in sorted(required_resources(corpus, known), key=lambda fact: -fact.confidence):
        stated.setdefault((fact.source, fact.target), fact)
    scored = [Scored(*pair, fact.confidence) for pair, fact in stated.items()]
    chosen = hierarchy(scored, given[PREREQUISITE_OF], refused[PREREQUISITE_OF], None)
    facts = [stated[link.source, link.target] for link in chosen]

    if len(extraction.concepts) > 1 and corpus.resources:
        kept = [fact for fact in facts if fact.confidence >= KEPT]
        given[PREREQUISITE_OF] += [(fact.source, fact.target) for fact in kept]
        relating = _Relating(Signals(corpus, extraction, [*known, *kept], histories), extraction, given, refused)
        progress(_STAGE, 0.4)
        facts += relating.prerequisites(known, rejected)
        progress(_STAGE, 0.9)
        facts += relating.broader()
        facts += relating.related(facts)
    progress(_STAGE, 1.0)
    return facts


def prerequisite_model(
    signals: Signals, known: Sequence[Fact], rejected: Collection[tuple[str, str, str]], candidates: tuple[Ints, Ints]
) -> PrerequisiteModel:
    edges, refused = (
        np.unique(np.column_stack(numbered(facts, PREREQUISITE_OF, signals.concepts, signals.concepts)), axis=0)
        for facts in (known, [Fact(*triple) for triple in rejected])
    )
    return PrerequisiteModel(signals, edges, refused, np.column_stack(candidates))


class _Relating:
    def __init__(
        self, signals: Signals, extraction: Extraction, given: dict[str, list[Pair]], refused: dict[str, list[Pair]]
    ) -> None:
        self._signals, self._given, self._refused = signals, given, refused
        self._witness = Witness(signals, extraction.mentions)
        self._candidates = signals.candidates()
        self._ids = [concept.id for concept in signals.concepts]
        self._sure = np.array([concept.confidence for concept in signals.concepts])
        self._numbers = {id: number for number, id in enumerate(self._ids)}
        # Two names that may be one concept are for a merge to settle.
        self._doubles = [(fact.source, fact.target) for fact in extraction.facts if fact.relation == SAME_AS]
        self._doubles += [pair[::-1] for pair in self._doubles]

    def prerequisites(self, known: Sequence[Fact], rejected: Collection[tuple[str, str, str]]) -> list[Fact]:
        first, second = self._candidates
        model = prerequisite_model(self._signals, known, rejected, self._candidates)
        chances = model.chances(first, second)
        skill = np.array([concept.kind == "skill" for concept in self._signals.concepts])
        # A skill applies concepts, however often the text names it first.
        forward, backward = chances * (skill[np.stack([first, second])] <= skill[np.stack([second, first])])
        ahead = forward >= backward
        chance = np.maximum(forward, backward) * self._support(first, second)
        scored = self._scored(np.where(ahead, first, second), np.where(ahead, second, first), chance)
        refused = self._refused[PREREQUISITE_OF] + self._doubles
        links = hierarchy(scored, self._given[PREREQUISITE_OF], refused, _MOST_PREREQUISITES)
        return _facts(PREREQUISITE_OF, links, self._witness.for_prerequisites(*self._ends(links), model.trained))

    def broader(self) -> list[Fact]:
        statements = self._signals.statements
        heads, cues = statements.counts[HEAD], statements.counts[KIND]
        broad, narrow = (heads + cues).nonzero()
        said = np.maximum(at(cues, broad, narrow) - at(cues + heads, narrow, broad), 0)
        chance = 1 - (1 - _BY_HEAD) ** np.minimum(at(heads, broad, narrow), 1) * (1 - _BY_CUE) ** np.minimum(said, 3)
        refused = self._refused[BROADER_THAN] + self._doubles
        links = hierarchy(self._scored(broad, narrow, chance), self._given[BROADER_THAN], refused, _MOST_BROADER)
        evidence = list(map(tuple, statements.evidence((KIND, HEAD), *self._ends(links))))
        return _facts(BROADER_THAN, links, evidence)

    def related(self, found: Sequence[Fact]) -> list[Fact]:
        """Concepts that mostly come up together or are named side by side, and have no other relation."""
        signals, (first, second) = self._signals, self._candidates
        places = signals.usage.paragraphs, signals.present @ signals.usage.by_resource
        homes, peers = unit_rows(signals.usage.homes), signals.statements.counts[PEER]
        apart = np.ones(len(first))
        for part in slices(len(first), PAIRS_AT_ONCE):
            one, other = first[part], second[part]
            for present in places:
                together = shared(present, one, other).total()
                either = lengths(present, one) + lengths(present, other) - together
                apart[part] *= 1 - np.maximum(together - 1, 0) / (either + 4)
            paired = np.minimum(at(peers, one, other) + at(peers, other, one), 4)
            apart[part] *= (1 - _BY_PEER - _BY_HOME * shared(homes, one, other).dot()) ** paired
        barred = {(fact.source, fact.target) for fact in found if fact.confidence >= KEPT}
        barred.update(self._doubles, self._refused[RELATED_TO], *self._given.values())
        links = neighbours(
            self._scored(first, second, (1 - apart) * self._support(first, second)), barred, _MOST_RELATED
        )
        return _facts(RELATED_TO, links, self._witness.for_relatives(*self._ends(links)))

    def _support(self, first: Ints, second: Ints) -> Floats:
        """The weights were fitted on given concepts. A discovered phrase with few mentions is weaker ground."""
        signals = self._signals
        uses = signals.usage.sections.sum(1)
        given = np.array([concept.origin != INFERRED for concept in signals.concepts])
        support = np.where(given, 1, uses / (uses + _DOUBT))
        said = signals.statements.counts[NEEDED] + signals.statements.counts[DEFINING]
        return np.where(at(said + said.T, first, second) > 0, 1, np.minimum(support[first], support[second]))

    def _scored(self, source: Ints, target: Ints, chance: Floats) -> list[Scored]:
        """A link is no surer than its ends are."""
        chance = np.minimum(chance, np.minimum(self._sure[source], self._sure[target]))
        columns = (column[chance >= NEAR_MISS].tolist() for column in (source, target, chance.astype(float).round(4)))
        return [Scored(self._ids[one], self._ids[other], value) for one, other, value in zip(*columns, strict=True)]

    def _ends(self, links: Sequence[Scored]) -> tuple[Ints, Ints]:
        ends = np.array([(self._numbers[link.source], self._numbers[link.target]) for link in links], int)
        return ends.reshape(-1, 2)[:, 0], ends.reshape(-1, 2)[:, 1]


def _by_relation(facts: Collection[Fact] | Collection[tuple[str, str, str]]) -> dict[str, list[Pair]]:
    return {
        wanted: [(fact[0], fact[2]) for fact in facts if fact[1] == wanted]
        for wanted in (PREREQUISITE_OF, BROADER_THAN, RELATED_TO)
    }


def _facts(relation: str, links: Sequence[Scored], evidence: Sequence[tuple[Evidence, ...]]) -> list[Fact]:
    return [
        Fact(link.source, relation, link.target, link.confidence, INFERRED, reasons)
        for link, reasons in zip(links, evidence, strict=True)
        if reasons
    ]
