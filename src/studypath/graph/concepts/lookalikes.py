"""Pairs of concepts that may be one, for a teacher to judge."""

from collections.abc import Iterator, Sequence

from studypath.graph.concepts import words
from studypath.graph.concepts.linking import is_acronym
from studypath.graph.concepts.tokens import Tokens
from studypath.graph.facts import INFERRED, SAME_AS, Concept, Evidence, Fact

_MOST_EXPANSIONS = 3


def doubtful_merges(concepts: Sequence[Concept], discovered: int) -> list[Fact]:
    """Each fact leads from one of the last `discovered` concepts to the one that it would be merged into."""
    tokens = Tokens.of([concept.name.replace("_", " ") for concept in concepts])
    parts: list[list[str]] = [[] for _ in concepts]
    for number, normal in zip(tokens.passage.tolist(), tokens.normals, strict=True):
        parts[number] += normal.split("-") if normal.strip("-\n") else ()
    by_key = {"".join(name): number for number, name in reversed(list(enumerate(parts)))}
    by_initials: dict[str, list[int]] = {}
    for number, name in enumerate(parts):
        if len(name) > 2:
            by_initials.setdefault("".join(word[:1] for word in name if word != "of"), []).append(number)

    def suspects(number: int) -> Iterator[tuple[int | None, float, str]]:
        name, key = parts[number], "".join(parts[number])
        if len(name) > 1 and name[-1] in words.CLASS_NOUNS and (len(name) > 2 or name[-1] in ("algorithm", "算法")):
            yield by_key.get("".join(name[:-1])), 0.4, "the names differ only in a general last word"
        if len(name) > 1 and key.endswith("ing"):
            yield by_key.get(key[:-3], by_key.get(key[:-3] + "e")), 0.35, "the names are forms of the same words"
        if is_acronym(concepts[number].name) and len(by_initials.get(key, ())) <= _MOST_EXPANSIONS:
            for other in by_initials.get(key, ()):
                yield other, 0.45 / len(by_initials[key]), "one name is the initials of the other"

    facts = []
    for number in range(len(concepts)):
        for other, confidence, reason in suspects(number):
            if other is not None and max(number, other) >= len(concepts) - discovered:
                pair = (number, other) if number >= len(concepts) - discovered else (other, number)
                source, target = concepts[pair[0]], concepts[pair[1]]
                evidence = Evidence(None, "name", f"“{source.name}” and “{target.name}”: {reason}.")
                facts.append(Fact(source.id, SAME_AS, target.id, confidence, INFERRED, (evidence,)))
    return facts
