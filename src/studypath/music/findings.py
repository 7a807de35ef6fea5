"""What a reader of music concludes about a file, in the form in which the graph takes it up."""

from typing import NamedTuple

FINDINGS = "findings"
"""The trait that holds a file's findings."""

TEACHES, NEEDS = "teaches", "needs"
"""The relations whose `name` is a concept's term in the music ontology, such as `syncopation`."""

COMPOSED_BY, WORDS_BY, IN_KEY, IN_METRE, SCORED_FOR = "composed_by", "words_by", "in_key", "in_metre", "scored_for"
PERFORMED_BY, AT_TEMPO = "performed_by", "at_tempo"
PERSON, KEY, METRE, INSTRUMENT, CONCEPT = "person", "key", "metre", "instrument", "concept"

_PACES = ((76, "slow"), (120, "moderate"), (float("inf"), "fast"))


class Finding(NamedTuple):
    relation: str
    kind: str
    """What the thing at the other end is. Things of one kind and name are one node."""
    name: str
    confidence: float
    modality: str
    text: str
    """A sentence that states what was read or counted."""
    bar: int | None = None
    start: float | None = None


def tempo_finding(beats_a_minute: float, confidence: float, modality: str, text: str) -> Finding:
    pace = next(name for limit, name in _PACES if beats_a_minute < limit)
    return Finding(AT_TEMPO, "tempo", f"{pace} tempo", confidence, modality, text)
