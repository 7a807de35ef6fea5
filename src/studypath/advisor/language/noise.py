"""Telling a topic that the catalogue lacks from a word that the advisor merely does not know."""

import re
from collections.abc import Iterable

from studypath.advisor.language.pieces import LEFT_OVER, TOPIC, Piece
from studypath.advisor.language.topics import Topic, is_subject
from studypath.graph.concepts.lexicon import commonness, is_chinese, is_word

_COMPLAINTS = "avoid", "know", "lack", "stuck"
_BEFORE_TOPICS = *_COMPLAINTS, "want", "explain", "understand", "grasp", "plan", "level", "length", "kind"
_AFTER_TOPICS = *_COMPLAINTS, "kind", "level", "plan"
_AFTER_CHINESE_TOPICS = "want", "explain", "not"
_PASSED_OVER = "filler", "of", "something"
_ASIDE = re.compile(r"\b(?:my|our|your|can|could|it|that|this|before|after|as|by|from)\b", re.IGNORECASE)
"""After one of these, a sentence has moved on from its verb's object."""
_PRONOUNCEABLE = re.compile(r"(?:[b-df-hj-np-tv-xz]{0,3}+[aeiouy]{1,2}+){2,6}[b-df-hj-np-tv-xz]{0,3}", re.IGNORECASE)
_EVERYDAY = 60
"""Occurrences in a million words."""


def without_noise(text: str, pieces: list[Piece]) -> list[Piece]:
    """Words that are no name stay a topic only where the sentence expects one."""
    pieces = list(pieces)
    named = any(piece.topic and _is_certain(piece.topic) for piece in pieces)
    for place, piece in enumerate(pieces):
        if (topic := piece.topic) is None or is_subject(topic.name):
            continue
        everyday = commonness(text[piece.start : piece.end].casefold()) > _EVERYDAY
        if _is_certain(topic):
            # "Mean" or "table" may be a concept, and is more often just a word.
            kept = not everyday or _is_expected(text, pieces, place)
        else:
            kept = not (everyday and (named or topic.found)) and _is_expected(text, pieces, place)
            kept = kept and not (named and _is_circumstance(text, pieces, place))
        if not kept:
            pieces[place] = piece._replace(cue=LEFT_OVER, topic=None)
    return pieces


def _is_certain(topic: Topic) -> bool:
    return (topic.found and topic.instead_of is None) or topic.qualified or is_subject(topic.name)


def _is_expected(text: str, pieces: list[Piece], place: int) -> bool:
    piece, earlier = pieces[place], pieces[:place][::-1]
    before, after = _telling(earlier), _telling(pieces[place + 1 :])
    last, following = (before[0].cue if before else "break"), (after[0].cue if after else "break")
    if last in ("and", "comma") and before[1:] and before[1].cue == TOPIC:
        return following in ("and", "comma", "break") and (last == "and" or following != "break")
    if before and last not in ("break", "comma") and _ASIDE.search(text, before[0].end, piece.start):
        return False
    if last == "about":
        return not before[1:] or before[1].cue not in (LEFT_OVER, TOPIC)
    if last in _BEFORE_TOPICS or (before and before[0].value == "negating"):
        return True
    if following in _AFTER_TOPICS or (following in _AFTER_CHINESE_TOPICS and after[0].language == "zh"):
        return last in ("break", "comma", "subject", "good")
    others = {one.cue for one in pieces if one is not piece}
    words = text[piece.start : piece.end].split()
    alone = others <= {"break", "comma", "something", "hello", "of"} and len(words) <= 3
    return alone and (bool(piece.topic and piece.topic.found) or _is_wording(words))


def _is_circumstance(text: str, pieces: list[Piece], place: int) -> bool:
    """Who wants the topic, or where, or when: "on the bus", 孩子想学."""
    before, after = _telling(pieces[:place][::-1]), _telling(pieces[place + 1 :])
    if before and before[0].cue == "about":
        return text[before[0].end : pieces[place].start].strip().casefold() in ("the", "a")
    return [piece.cue for piece in after] == ["want", TOPIC] and not (before and before[0].cue in _BEFORE_TOPICS)


def _is_wording(words: list[str]) -> bool:
    """A lone word may be a new name, such as a tool's, if it can be pronounced."""
    lone = len(words) == 1 and _PRONOUNCEABLE.fullmatch(words[0]) is not None
    return lone or all(is_chinese(word) or is_word(word) for word in words)


def _telling(pieces: Iterable[Piece]) -> list[Piece]:
    return [piece for piece in pieces if piece.cue not in _PASSED_OVER][:2]
