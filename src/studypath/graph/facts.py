"""What the knowledge graph is made of."""

from typing import NamedTuple

AUTHORED, CONFIRMED, INFERRED = "authored", "confirmed", "inferred"
"""From an ingested table; added or confirmed by a teacher; found by a build."""

TEACHES, MENTIONS = "teaches", "mentions"
PREREQUISITE_OF, BROADER_THAN, RELATED_TO = "prerequisite_of", "broader_than", "related_to"
SAME_AS = "same_as"
"""Two concepts that may be one. Such a fact only ever waits for review."""

LEARNABLE = ("concept", "skill")

KEPT = 0.5
"""An inferred fact of at least this confidence is in the graph. A weaker one waits in the review queue."""


class Evidence(NamedTuple):
    resource: str | None
    modality: str
    """A segment's modality, or `order`, `sequences`, `name`, `graph` or `teacher` where no passage says it."""
    text: str
    """A short quotation, or a sentence that states what was counted."""
    start: float | None = None
    page: int | None = None
    bar: int | None = None


class Concept(NamedTuple):
    id: str
    name: str
    aliases: tuple[str, ...] = ()
    kind: str = "concept"
    """`concept`, or `skill` for something that a learner can do. Any other kind, such as `person`, makes it an entity:
    something that resources are linked to, but that nobody learns."""
    description: str | None = None
    confidence: float = 1.0
    origin: str = AUTHORED


class Fact(NamedTuple):
    source: str
    relation: str
    target: str
    confidence: float = 1.0
    origin: str = AUTHORED
    evidence: tuple[Evidence, ...] = ()

    @property
    def triple(self) -> tuple[str, str, str]:
        return self.source, self.relation, self.target
