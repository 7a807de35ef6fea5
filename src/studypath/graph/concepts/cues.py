"""What the words around a mention say about it."""

import re

import numpy as np

from studypath.data.arrays import Flags, Ints
from studypath.graph.concepts.tokens import Spans, Tokens

_NAMED_NEXT = re.compile(
    r"(?:\b(?:called|known as|termed|we define|definition of|definition:|what is|what are|referred to as)"
    r"(?: (?:an?|the|its|their))?|称为|称之为|称作|叫做|叫作|所谓|什么是)[ \"“「]*",
    re.IGNORECASE,
)
_DEFINED_HERE = re.compile(
    r"(?: ?[(（][^()（）\n]{1,30}[)）])?"
    r"(?:(?: of (?:\w+ ){0,2}\w+)? (?:(?:is|are) (?:an?|the|defined|found by|when|one|any)|means|refers? to|measures"
    r"|describes|denotes|says|states that|consists of)\b|是指|指的是|是一[种个类门]|是研究|就是|定义为)"
)
_ARTICLES = frozenset(("a", "an", "the"))


def after_naming(texts: list[str]) -> Ints:
    """Where each cue such as "is called" ends: the passage in the upper 32 bits, and the character in the lower."""
    ends = (passage << 32 | match.end() for passage, text in enumerate(texts) for match in _NAMED_NEXT.finditer(text))
    return np.fromiter(ends, np.int64)


def defined(tokens: Tokens, spans: Spans, named: Ints) -> Flags:
    """Whether each mention is the term that its sentence defines: "X is a …", or "… is called X"."""
    passage = tokens.passage[spans.first]
    flags = np.isin(passage << 32 | tokens.begin[spans.first], named)
    boundary = tokens.tagged(".,")
    opening = np.flatnonzero(boundary[spans.first - 1] | boundary[np.maximum(spans.first - 2, -1)])
    for mention, (_, first, stop) in zip(opening.tolist(), spans.take(opening).rows(), strict=True):
        if tokens.tags[first - 1] in ".," or tokens.normals[first - 1] in _ARTICLES:
            flags[mention] |= bool(_DEFINED_HERE.match(tokens.texts[passage[mention]], int(tokens.end[stop - 1])))
    return flags
