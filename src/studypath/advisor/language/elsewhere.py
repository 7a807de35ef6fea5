"""Telling a remark on something else, such as "the garden needs rain", from a reply with a strange word."""

import re
from functools import cache
from itertools import zip_longest

from studypath.advisor.language.examples import examples
from studypath.advisor.language.phrases import senses, table
from studypath.advisor.language.pieces import LEFT_OVER, PAUSES, TOPIC, Piece, is_name, parts_of, words_in
from studypath.graph.concepts.lexicon import is_chinese, is_word, normal_form, part_of_speech
from studypath.search.text.words import stems_of

_STUDY = re.compile(
    r"\b(?:learn|stud[iy]|teach|taught|course|class|lesson|lecture|video|tutorial|exercise|beginner|intro|interest"
    r"|curious|underst|explain|recommend|suggest|revis|practi[cs]|master|(?:some|any)thing|confus|about"
    r"|(?:stuck|help|trouble|struggl\w+) (?:on|with)|what (?:is|are) an? "
    r"|(?:do (?:you|u)|have you) (?:have|got|cover|offer))"
    r"|[学课教懂讲]|视频|兴趣|了解|入门|推荐|复习|卡在|什么是|是什么|有没有|来点",
    re.IGNORECASE,
)
_ABOUT_A_THING = re.compile(r"\W*(?:the|my|our|his|her|their|he|she|they|there)\b", re.IGNORECASE)
_ARTICLE = re.compile(r"\b(?:an?|the|my|our|your|his|her|this|that|these|those|some|new|to|for)\s+$", re.IGNORECASE)
_NOUNS, _VERBS = "NULWVns", "vGD"
"""Parts of speech, as in `graph.concepts.lexicon` or as the first letters of the tags of rjieba."""
_OPENERS = "yes", "no", "bye", "thanks", "hello", "undo", "oops"
_LIKE_AN_EXAMPLE = 0.5
"""A reply that scores this for some meaning is an idiom, whatever things it names."""


def is_elsewhere(text: str, pieces: list[Piece]) -> bool:
    """It speaks of things that no phrase or example does, and no part of it is for the advisor."""
    if _STUDY.search(text) or any(
        is_name(one) or one.cue == "hours" or (one.topic and one.topic.found) for one in pieces
    ):
        return False
    strange = {piece for piece in pieces if _is_strange(text, piece)}
    if not strange or any(_is_for_the_advisor(text, part, strange) for part in parts_of(pieces)):
        return False
    scores = examples("alone").scores(text)
    best = max(scores, key=scores.__getitem__)
    return not best or scores[best] < _LIKE_AN_EXAMPLE


def _is_for_the_advisor(text: str, part: list[Piece], strange: set[Piece]) -> bool:
    telling = [piece for piece in part if piece.cue not in ("filler", "subject", *PAUSES)]
    if strange.isdisjoint(telling):
        return any(piece.cue not in (LEFT_OVER, TOPIC) for piece in telling)
    # "The second one" points into the offer, and "the second bedroom" does not.
    if any(one.cue == "place" and after not in strange for one, after in zip_longest(part, part[1:])):
        return True
    if _ABOUT_A_THING.match(text, part[0].start):
        return False
    if part[0].cue in _OPENERS and (part[0].value != "negating" or part[1] not in strange):
        return True
    return all(_may_be_studied(text, piece, telling) for piece in strange.intersection(telling))


def _may_be_studied(text: str, piece: Piece, telling: list[Piece]) -> bool:
    """A subject takes no article: "I need welding", but "I need a haircut". In Chinese it is bare nouns."""
    if piece.cue != TOPIC:
        return False
    if not is_chinese(own := text[piece.start : piece.end]):
        return not _ARTICLE.search(text, 0, piece.start)
    import rjieba

    return len(telling) == 1 or (piece is telling[-1] and all("n" in tag for _, tag in rjieba.tag(own)))


def _is_strange(text: str, piece: Piece) -> bool:
    """It has a noun that the advisor has never met. Idioms abound in verbs, so those count only as a topic."""
    if piece.cue not in (LEFT_OVER, TOPIC):
        return False
    (stems, examples_text), own = _familiar(), text[piece.start : piece.end]
    tags = _NOUNS + _VERBS * (piece.cue == TOPIC)
    if any(map(is_chinese, own)):
        import rjieba

        return any(tag[0] in tags and word not in examples_text for word, tag in rjieba.tag(own))
    words = (word.value for word in words_in(own) if is_word(word.value))
    return not stems.issuperset(stems_of([word for word in words if part_of_speech(word, normal_form(word)) in tags]))


@cache
def _familiar() -> tuple[frozenset[str], str]:
    """The stems of the phrases and of the examples that mean something, and the text of those examples."""
    text = " ".join(texts for meaning, texts in table("examples")["alone"].items() if meaning)
    words = [*(piece.value for piece in words_in(text)), *(word for phrase in senses() for word in phrase)]
    return frozenset(stems_of(list(set(words)))), text
