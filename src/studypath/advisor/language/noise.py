"""Telling a topic that the catalogue lacks from a word that the advisor merely does not know."""

import re
from collections.abc import Iterable

from studypath.advisor.language.pieces import LEFT_OVER, TOPIC, Piece
from studypath.advisor.language.topics import is_subject
from studypath.graph.concepts.lexicon import commonness, is_chinese, is_word

_COMPLAINTS = "avoid", "know", "lack", "stuck"
_VERBS = *_COMPLAINTS, "want", "explain", "understand", "grasp"
_BEFORE_TOPICS = *_VERBS, "plan", "level", "length", "kind"
_AFTER_TOPICS = *_COMPLAINTS, "kind", "level", "plan"
_AFTER_CHINESE_TOPICS = "want", "explain", "not"
_PASSED_OVER = "filler", "of", "something"
_ASIDE = re.compile(r"\b(?:my|our|your|can|could|it|that|this|before|after|as|by|from)\b", re.IGNORECASE)
"""After one of these, a sentence has moved on from its verb's object."""
_PRONOUNCEABLE = re.compile(r"(?:[b-df-hj-np-tv-xz]{0,3}+[aeiouy]{1,2}+){2,6}[b-df-hj-np-tv-xz]{0,3}", re.IGNORECASE)
_NEVER_NOUNS = "acdfmpqrtuz"
"""First letters of the tags of rjieba."""
_EVERYDAY = 60
"""Occurrences in a million words."""


def without_noise(text: str, pieces: list[Piece]) -> list[Piece]:
    """Words that are no name stay a topic only where the sentence expects one."""
    pieces = list(pieces)
    named = any(piece.topic and piece.topic.certain for piece in pieces)
    occupied = named or any(piece.cue in ("place", "yes") for piece in pieces)
    for place, piece in enumerate(pieces):
        if (topic := piece.topic) is None or is_subject(topic.name):
            continue
        everyday = commonness(text[piece.start : piece.end].casefold()) > _EVERYDAY
        if topic.certain:
            # "Mean" or "table" may be a concept, and is more often just a word.
            kept = not everyday or _is_expected(text, pieces, place)
        else:
            kept = not (everyday and (named or topic.found)) and _is_expected(text, pieces, place)
            kept = kept and _may_be_noun(text, piece) and (not occupied or _is_object(pieces, place))
        if not kept:
            pieces[place] = piece._replace(cue=LEFT_OVER, topic=None)
    return pieces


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


def _is_object(pieces: list[Piece], place: int) -> bool:
    """Of a verb, or in a list. Where a sentence is about something else, other words say who, where or when."""
    before, after = _telling(pieces[:place][::-1]), _telling(pieces[place + 1 :])
    last, following = (before[0].cue if before else "break"), [piece.cue for piece in after]
    if following[:1] == [TOPIC] or (following[1:] == [TOPIC] and following[0] in ("about", *_BEFORE_TOPICS)):
        return False
    return last in (*_VERBS, "no", "and", "comma") or not set(following[:1]).isdisjoint(_COMPLAINTS)


def _may_be_noun(text: str, piece: Piece) -> bool:
    """Chinese adverbs, pronouns and words of time are in no list of phrases, and are no topics."""
    if not is_chinese(words := text[piece.start : piece.end]):
        return True
    import rjieba

    return any(tag[0] not in _NEVER_NOUNS for _, tag in rjieba.tag(words))


def _is_wording(words: list[str]) -> bool:
    """A lone word may be a new name, such as a tool's, if it can be pronounced."""
    lone = len(words) == 1 and _PRONOUNCEABLE.fullmatch(words[0]) is not None
    return lone or all(is_chinese(word) or is_word(word) for word in words)


def _telling(pieces: Iterable[Piece]) -> list[Piece]:
    return [piece for piece in pieces if piece.cue not in _PASSED_OVER][:2]
