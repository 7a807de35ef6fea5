"""What a search, a question or an example gives."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True)
class Hit:
    resource: str | None
    """For a concept, a resource that teaches it, if there is one."""
    title: str
    kind: str
    """The resource's kind, or `concept` or `skill`."""
    score: float
    """It orders the hits of one answer."""
    concept: str | None = None
    why: str | None = None
    """What the graph says of it, such as "Teaches recursion"."""
    text: str | None = None
    """The words that matched."""
    modality: str | None = None
    start: float | None = None
    """Seconds into the recording."""
    page: int | None = None
    bar: int | None = None
    url: str | None = None


@dataclass(frozen=True)
class Answer:
    form: str
    """`search`, `filter`, `before`, `after`, `teaches`, `covers`, `maker`, `document`, `melody`, `sound`, `speech`."""
    interpretation: str
    """How the query was read, in its own language."""
    hits: list[Hit]
    conditions: list[tuple[str, str]] = field(default_factory=list)
    """The same for programs, such as ("kind", "video") or ("composed_by", "person:franz-schubert")."""
    corrections: dict[str, str] = field(default_factory=dict)
    """What each word that is found nowhere was taken for."""

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def __len__(self) -> int:
        return len(self.hits)

    def __getitem__(self, rank: int) -> Hit:
        return self.hits[rank]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
