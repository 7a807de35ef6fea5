"""What the text says outright about two concepts: in a cue phrase, in a definition or in a name."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from studypath.data.arrays import Ints
from studypath.data.segments import REQUIREMENTS, TEXT
from studypath.graph.corpus import Corpus, Mentions
from studypath.graph.facts import INFERRED, Concept, Evidence
from studypath.graph.relations.matrices import Matrix, counted, entries
from studypath.graph.relations.names import Names, has_name

NEEDED, USED, DEFINING, IN_NAME, HEAD, KIND, PEER = KINDS = (
    "needed", "used", "defining", "in_name", "head", "kind", "peer",
)  # fmt: skip
"""The first concept is needed for the second; is used by it; is in its definition; is in its name; ends its name;
has it as a kind; or is named alongside it."""

_THE = r"(?:(?:an?|the|some|this|its|of|basic|ideas? of|concepts? of|notion of) )*"
_ALSO = r"(?:,? ?(?:which|that|is|are|also|just|simply|really|all|will|can|be|often) )*"
_UNDERSTAND = (
    r"(?:understand(?:ing)?|know(?:ing)?|learn(?:ing)?(?: about)?|study(?:ing)?|(?:knowledge|understanding) of)"
)
_CUES = [
    (kind, forward, re.compile(f"{_ALSO}(?:{english}) {_THE}|{chinese}"))
    for kind, forward, english, chinese in (
        (
            NEEDED, False,
            rf"(?:requires?|assumes?|presupposes?|(?:builds?|built|based|rel(?:y|ies)|rests?) (?:up)?on|extends?"
            rf"|generali[sz]es?|(?:derived|follows?) from|defined in terms of|an? (?:extension|generali[sz]ation) of"
            rf"|,? ?(?:you|we) (?:first )?(?:need to|must|should)(?: first)?(?= {_UNDERSTAND}))"
            rf"(?: {_THE}{_UNDERSTAND})?",
            r"[，也都是]*(?:基于|依赖于?|建立在|源于|需要用到|的(?:基础|前提)是)"
            r"|之?前，?(?:需要|必须|应该?|要)?先(?:掌握|学习|了解|学)",
        ),
        (
            NEEDED, True,
            rf"(?:(?:needed|required|necessary|essential) (?:for|to(?= {_UNDERSTAND})|before)|underl(?:ies|ie)"
            rf"|(?:an? |the )?(?:prerequisites?|basis|foundations?) (?:for|of|to))(?: {_UNDERSTAND})?",
            r"的基础上，?(?:学习|介绍|讨论|讲解|引入)?",
        ),
        (USED, False, r"(?:implemented |computed |solved )?(?:uses?|using|by means of)|consists? of|made (?:up )?of",
         r"[，也都是]*(?:使用|利用|采用|用到|借助)了?"),
        (USED, True, r"used (?:in|by|for|to \w+)", r"可?以?被?(?:应用于|用于|用来)"),
        (KIND, False, r"(?:an?|one|another) (?:\w+ )?(?:kind|type|form|sort|case|variant|example) of|(?:and|or) other",
         r"[，也都就]*(?:是一[种类]|属于|等)"),
        (KIND, True, r",? ?\(?(?:such as|for example,?|e\.g\.,?)", r"[，（]?(?:可以?)?(?:分为|例如|比如|如)：?"),
        (PEER, True, r",? ?(?:and|or|versus|vs\.?|similar to|related to|rather than|instead of)",
         r"[和与及或、]|以及|类似于"),
    )
]  # fmt: skip
_BASIS = re.compile(r"的(?:重要|理论)?(?:基础|前提|先修)")
_IS = re.compile(r"[也都]?是(?:学习|理解)?")
_LONGEST_CUE = 45
_DEFINES = re.compile(r" (?:(?:is|are) (?:an?|the|defined)|means|refers to|measures) |:|是指|指的是|定义为|就?是|：")
_OPENS = re.compile(r"(?:^|[.!?。！？；\n])\W*(?:(?:so|now|and|an?|the)\W+|所谓)*$", re.IGNORECASE)
_CALLED = re.compile(r"(?:(?:is|are) (?:called|known as) (?:an? |the )?|称为|叫做|称作)$")
_STOP = re.compile(r"[.!?](?:\s|$)|[。！？；\n]")
_LONGEST_DEFINITION = 200
_QUALIFIED = re.compile(r" (?:of|for|in|on|to|by|with|and|or) |^(?:non|anti|inverse)\b|[与和及非不]")
"""The height of a tree is no kind of tree, nor is a non-linear model a linear model."""

_MOST_NAMESAKES = 8
"""A name that many concepts bear says little about each, and would pair them all with all that contain it."""
_BY_NAME, _BY_DESCRIPTION = -1, -2

_Statement = tuple[int, int, int, int, int, int]
"""Its kind's number and its two concepts; then its passage or one of the two codes above, and its characters."""

_NUMBER = {kind: number for number, kind in enumerate(KINDS)}


class Statements:
    def __init__(self, corpus: Corpus, concepts: Sequence[Concept], mentions: Mentions) -> None:
        self._corpus, self._concepts = corpus, concepts
        found = chain.from_iterable(chain(_in_passages(corpus, mentions), _in_concepts(concepts)))
        table, shape = np.fromiter(found, np.int32).reshape(-1, 6), (len(concepts), len(concepts))
        table = table[table[:, 1] != table[:, 2]]
        self.counts: dict[str, Matrix] = {}
        self._places: dict[str, Ints] = {}
        """Where each entry of the counts is first stated."""
        for kind, number in _NUMBER.items():
            rows = table[table[:, 0] == number]
            self.counts[kind] = counted(rows[:, 1], rows[:, 2], 1, shape)
            self._places[kind] = rows[np.unique(rows[:, 1:3] @ [len(concepts), 1], return_index=True)[1], 1:]

    def evidence(self, kinds: Sequence[str], first: Ints, second: Ints) -> list[list[Evidence]]:
        """For each pair."""
        found: list[list[Evidence]] = [[] for _ in first]
        for kind in kinds:
            entry = entries(self.counts[kind], first, second)
            stated = np.flatnonzero(entry >= 0)
            for pair, place in zip(stated.tolist(), self._places[kind][entry[stated]].tolist(), strict=True):
                if (quoted := self._quote(*place)) not in found[pair]:
                    found[pair].append(quoted)
        return found

    def _quote(self, first: int, second: int, passage: int, begin: int, end: int) -> Evidence:
        inner, outer = self._concepts[first], self._concepts[second]
        if passage == _BY_NAME:
            return Evidence(None, "name", f"The name “{outer.name}” contains a name of “{inner.name}”.")
        if passage == _BY_DESCRIPTION:
            return Evidence(None, TEXT, f"{outer.name}: {_definition(outer)}")
        return self._corpus.evidence(passage, begin, end)


def _in_passages(corpus: Corpus, mentions: Mentions) -> Iterator[_Statement]:
    concept, passage, begin, end = (
        column.tolist() for column in (mentions.concept, mentions.passage, mentions.begin, mentions.end)
    )
    cue = lru_cache(maxsize=100_000)(_cue)

    def in_sentence(mention: int, step: int) -> Iterator[int]:
        """The mentions that follow or precede this one in its sentence."""
        other = mention + step
        while 0 <= other < len(concept) and passage[other] == passage[mention]:
            low, high = end[min(mention, other)], begin[max(mention, other)]
            if high - low > _LONGEST_DEFINITION or _STOP.search(text, low, high):
                return
            yield other
            other += step

    for this, number in enumerate(passage):
        if corpus.passages[number].modality == REQUIREMENTS:
            continue
        text, after = corpus.passages[number].text, this + 1
        if after < len(passage) and passage[after] == number and 0 < begin[after] - end[this] <= _LONGEST_CUE:
            gap = text[end[this] : begin[after]]
            found = (NEEDED, True) if _BASIS.match(text, end[after]) and _IS.fullmatch(gap) else cue(gap)
            if found:
                first, second = (this, after) if found[1] else (after, this)
                yield _NUMBER[found[0]], concept[first], concept[second], number, begin[this], end[after]
        lead = max(begin[this] - 20, 0)
        defined = _DEFINES.match(text, end[this]) and _OPENS.search(text, lead, begin[this])
        if defined or _CALLED.search(text, lead, begin[this]):
            for other in in_sentence(this, 1 if defined else -1):
                place = number, begin[min(this, other)], end[max(this, other)]
                yield _NUMBER[DEFINING], concept[other], concept[this], *place


def _cue(gap: str) -> tuple[str, bool] | None:
    """The kind of cue that lies between two names, and whether the earlier name is its first concept."""
    phrase = " ".join(gap.lower().split())
    phrase += " " * phrase.isascii()
    return next(((kind, forward) for kind, forward, pattern in _CUES if pattern.fullmatch(phrase)), None)


def _in_concepts(concepts: Sequence[Concept]) -> Iterator[_Statement]:
    named = [(number, concept) for number, concept in enumerate(concepts) if has_name(concept)]
    names = Names(((number, name) for number, one in named for name in (one.name, *one.aliases)), _MOST_NAMESAKES)
    for number, concept in named:
        inside = [found.number for bearers in names.find(concept.name, whole=False) for found in bearers]
        heads = names.heads(concept.name) if inside else []
        for other in dict.fromkeys(heads + inside):
            yield _NUMBER[IN_NAME], other, number, _BY_NAME, 0, 0
            if other in heads and concept.kind == concepts[other].kind and not _QUALIFIED.search(concept.name):
                yield _NUMBER[HEAD], other, number, _BY_NAME, 0, 0
        # A discovered concept's description is a passage, which was read already.
        if concept.description and concept.origin != INFERRED:
            for bearers in names.find(_definition(concept)):
                yield from ((_NUMBER[DEFINING], found.number, number, _BY_DESCRIPTION, 0, 0) for found in bearers)


def _definition(concept: Concept) -> str:
    return (concept.description or "")[: 2 * _LONGEST_DEFINITION]
