"""Pairs of concepts that may be one, for a teacher to judge."""

from collections.abc import Iterator, Sequence

from studypath.graph.concepts import words
from studypath.graph.concepts.linking import is_acronym
from studypath.graph.facts import INFERRED, SAME_AS, Concept, Evidence, Fact

_MOST_EXPANSIONS = 3


def doubtful_merges(concepts: Sequence[Concept], normals: Sequence[tuple[str, ...]], discovered: int) -> list[Fact]:
    """Each fact leads from one of the last `discovered` concepts to the one that it would be merged into.

    `normals` are the words of their names.
    """
    parts = [_unhyphenated(name) if "-" in "".join(name) else name for name in normals]
    by_key = dict(zip(map("".join, reversed(parts)), reversed(range(len(parts))), strict=True))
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


def _unhyphenated(normals: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(part for normal in normals if normal.strip("-") for part in normal.split("-"))
