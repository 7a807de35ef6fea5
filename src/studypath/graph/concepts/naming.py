"""The id, name, aliases and description of a discovered concept."""

import re
from collections import Counter
from collections.abc import Iterable

from studypath.graph.concepts.lexicon import HAN
from studypath.graph.concepts.teaching import Pairs, ranks
from studypath.graph.concepts.tokens import Tokens

_WITHIN_CHINESE = re.compile(f"(?<=[{HAN}])-|-(?=[{HAN}])")
_LONGEST_DEFINITION = 400


def new_id(kind: str, normals: Iterable[str], taken: set[str]) -> str:
    """Such as `concept:binary-search-tree`. It is added to `taken`."""
    slug = "-".join(normals).replace("#", "-sharp").replace("+", "-plus").replace("*", "-star")
    name = f"{kind}:" + _WITHIN_CHINESE.sub("", slug.replace("'", ""))
    while name in taken:
        name += "_"
    taken.add(name)
    return name


def names(pairs: Pairs, keys: dict[int, str]) -> dict[int, tuple[str, ...]]:
    """For each concept in `keys`, the usual spelling of that key and then of each other key that names it."""
    tokens = pairs.reading.tokens
    counts: dict[int, dict[str, Counter[str]]] = {concept: {key: Counter()} for concept, key in keys.items()}
    for concept, first, stop in pairs.spans.rows():
        counts[concept].setdefault(tokens.key(first, stop), Counter())[tokens.spelling(first, stop)] += 1
    return {concept: tuple(_usual(seen) for seen in forms.values() if seen) for concept, forms in counts.items()}


def _usual(spellings: Counter[str]) -> str:
    """Headings and first words add capitals, so the fewest capitals win; then the singular."""
    common = [spelling for spelling, count in spellings.most_common(6) if 5 * count >= max(spellings.values())]
    usual = min(common, key=lambda spelling: (sum(map(str.isupper, spelling)), spelling.endswith("s")))
    shouted = usual.isupper() and any(len(word) > 5 and word.isalpha() for word in usual.split())
    return usual.lower() if shouted else usual


def definitions(pairs: Pairs) -> dict[int, str]:
    """The defining sentence of each concept that has one, from the resource that uses it most."""
    spans = pairs.spans.take(pairs.defining & ~pairs.required)
    best = ranks(spans.label, pairs.count[pairs.of_span[pairs.defining & ~pairs.required]])
    found: dict[int, str] = {}
    for concept, first, _ in spans.take(best.argsort(kind="stable")).rows():
        if concept not in found and (sentence := _statement(pairs.reading.tokens, first)):
            found[concept] = sentence
    return found


def _statement(tokens: Tokens, token: int) -> str | None:
    first, mark = tokens.sentence(token)
    readable = 6 < mark - first < _LONGEST_DEFINITION and tokens.normals[mark] != "?"
    sentence = tokens.spelling(first, mark + 1) if readable else ""
    return sentence if 0 < len(sentence) <= _LONGEST_DEFINITION else None
