"""From a few words to the concept, field or resource that they name. Nothing hidden is ever found."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from studypath.advisor.language.phrases import table
from studypath.advisor.moves import Trait
from studypath.advisor.traits import fields_of
from studypath.data.arrays import Ints
from studypath.engine.standing import Standing
from studypath.graph.concepts.lexicon import commonness, is_chinese
from studypath.search.names import MISTYPED, STATED, WITHIN, mentioned, name_of, nameable, nearest
from studypath.search.spellings import ALIAS, key_of, spellings_of

_LEAST_LIKENESS = 85
_SHORTEST_SLIP = 5
_MOST_GUESSED = 5


class Topic(NamedTuple):
    """With neither a node nor a field, the catalogue lacks it."""

    name: str
    node: int | None = None
    field: Trait | None = None
    instead_of: str | None = None
    """What was asked for, if this is only the nearest thing."""
    chinese: str | None = None
    """What the learner called it, if that was Chinese and its name is not."""

    @property
    def qualified(self) -> bool:
        """Its name was typed, with other words."""
        return self.instead_of is not None and key_of(self.called) in key_of(self.instead_of)

    @property
    def certain(self) -> bool:
        """It is a name, here or elsewhere, and no guess."""
        return (self.found and self.instead_of is None) or self.qualified or is_subject(self.name)

    @property
    def called(self) -> str:
        return self.chinese or self.name

    @property
    def found(self) -> bool:
        return self.node is not None or self.field is not None


def named(standing: Standing, text: str) -> Topic | None:
    """The concept or field with this name, or with another everyday name of the same subject."""
    spellings, key = spellings_of(standing), key_of(text)
    for one in (key, *_synonyms().get(key, ())):
        concepts = (int(spellings.nodes[entry]) for entry in spellings.by_key[one] if spellings.roles[entry] <= ALIAS)
        node = next((node for node in concepts if nameable(standing, node)), None)
        trait, name, holders = _fields(standing).get(one, (None, "", None))
        field = trait if holders is not None and standing.visible[holders].any() else None
        if node is not None or field:
            name = name if node is None else name_of(standing, node)
            return Topic(name, node, field, chinese=text if is_chinese(text) and not is_chinese(name) else None)
    return None


def titles_in(standing: Standing, text: str) -> Iterator[tuple[Topic, int, int]]:
    """The names and titles in a sentence, each with its start and end."""
    for node, start, end in mentioned(standing, text):
        yield named(standing, text[start:end]) or Topic(name_of(standing, node), node), start, end


def respelt_topic(standing: Standing, text: str) -> Topic | None:
    """A name with a slip in it, even one that makes another word, as "gradient decent" does."""
    from rapidfuzz import fuzz, process

    if len(key := key_of(text)) < _SHORTEST_SLIP:
        return None
    # A common word may be another form of a name, as "economic" is, but "match" is no slip for "maths".
    lead = key[: _SHORTEST_SLIP if commonness(key) else 1]
    for keys in (spellings_of(standing).keys_near(key), [*_fields(standing), *_synonyms()]):
        for other, *_ in process.extract(key, keys, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS):
            if other.startswith(lead) and abs(len(other) - len(key)) <= 2 and (topic := named(standing, other)):
                return topic
    return None


def guessed(standing: Standing, text: str) -> Topic | None:
    """A mistyped name, or one that holds all the words, as "Bayes' theorem" holds "bayes"."""
    found = [(node, score) for node, score in nearest(standing, text, _MOST_GUESSED) if STATED != score >= WITHIN]
    if not found:
        return None
    # An alias that holds the words is a poor guess beside a title that does: "graph data structure".
    node, score = max(found, key=lambda one: (one[1] >= MISTYPED, key_of(text) in key_of(name_of(standing, one[0]))))
    topic = named(standing, name := name_of(standing, node)) or Topic(name, node)
    return topic if score >= MISTYPED else topic._replace(instead_of=text)


def is_subject(text: str) -> bool:
    """Whether it is a school subject, here or elsewhere."""
    return key_of(text) in _synonyms()


def _fields(standing: Standing) -> dict[str, tuple[Trait, str, Ints]]:
    derived = standing.catalogue.derived
    if __name__ not in derived:
        derived[__name__] = {key_of(name): (one, name, held) for one, name, held, _ in fields_of(standing.catalogue)}
    return derived[__name__]


@cache
def _synonyms() -> dict[str, list[str]]:
    synonyms: dict[str, list[str]] = {}
    for group in table("subjects")["groups"]:
        keys = list(map(key_of, group.split("|")))
        for key in keys:
            synonyms.setdefault(key, keys)
    return synonyms
