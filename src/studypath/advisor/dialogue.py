"""A conversation in the numbers of one model, which is all that a policy sees."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from studypath.advisor.belief import Belief
from studypath.advisor.moves import CONCEPT, FIELD, LENGTH, Trait
from studypath.advisor.traits import Traits
from studypath.data.arrays import Flags, Floats, Ints
from studypath.data.histories import Histories

ACCEPTED, REFUSED, FAILED_OFFER, SKIPPED = 1, -1, -2, 0
"""The outcomes of a turn, numbered as in SCPR."""


@dataclass(frozen=True, eq=False)
class Dialogue:
    belief: Belief
    prior: Floats
    history: Histories
    offers: int
    """The number of resources in an offer."""
    askable: Flags
    """The traits that may be asked about, and have not come up."""
    accepted: tuple[int, ...] = ()
    """The concepts that the learner has wished for or said yes to, in order."""
    refused: tuple[int, ...] = ()
    outcomes: tuple[int, ...] = ()
    topic: int | None = None
    """The concept or field that was wished for last."""

    @property
    def traits(self) -> Traits:
        return self.belief.traits

    def answered(self, trait: int, yes: bool | None) -> "Dialogue":
        """None is "unsure", which only spends the question."""
        belief = self.belief if yes is None else self.belief.answered(trait, yes)
        outcome = SKIPPED if yes is None else ACCEPTED if yes else REFUSED
        return replace(self._settled(trait, yes, belief), outcomes=(*self.outcomes, outcome))

    def wished(self, trait: int, wanted: bool = True) -> "Dialogue":
        belief = self.belief.wished(trait, first=not self.accepted) if wanted else self.belief.avoided(trait)
        if self.traits[trait].facet not in (CONCEPT, FIELD):
            return self._settled(trait, wanted, self._on_topic(belief))
        return replace(self._settled(trait, wanted, belief), topic=trait if wanted else self.topic)

    def limited(self, limit: Trait) -> "Dialogue":
        """Length is then not asked about."""
        askable = self.askable & ~self.traits.of_facets((LENGTH,))
        return replace(self, belief=self._on_topic(self.belief.favouring(self.belief.fit_of(limit))), askable=askable)

    def knowing(self, concepts: Ints) -> "Dialogue":
        return self._settled(concepts, None, self.belief.knowing(concepts))

    def declined(self, resources: Ints, surely: bool = True) -> "Dialogue":
        belief = self.belief.refused(resources) if surely else self.belief.doubted(resources)
        return replace(self, belief=belief, outcomes=(*self.outcomes, FAILED_OFFER))

    def _on_topic(self, belief: Belief) -> Belief:
        """Whoever says "shorter" or "easier" still wants the same topic."""
        return belief if self.topic is None else belief.favouring(belief.fit(self.topic))

    def _settled(self, trait: int | Ints, wanted: bool | None, belief: Belief) -> "Dialogue":
        askable = self.askable.copy()
        askable[trait] = False
        concept = (int(trait),) if wanted is not None and trait < len(self.traits.breadth) else ()
        accepted, refused = self.accepted + concept * (wanted is True), self.refused + concept * (wanted is False)
        return replace(self, belief=belief, askable=askable, accepted=accepted, refused=refused)


Action = int | Ints
"""The trait to ask about, or the resources to offer."""
Policy = Callable[[Dialogue], Action]
