"""Cutting a sentence into known phrases, amounts, names, and the words that are left over."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from studypath.advisor.language.amounts import amounts_in
from studypath.advisor.language.phrases import TOKEN, openings, plain, respelt, senses
from studypath.advisor.language.topics import Topic, guessed, is_subject, named, respelt_topic, titles_in
from studypath.engine.standing import Standing
from studypath.graph.concepts.lexicon import HAN, is_chinese
from studypath.search.wishes import words_of

TOPIC, LEFT_OVER = "topic", "left over"
PAUSES = "break", "comma"
_PAUSE = re.compile(rf"(?<=[{HAN}])\s+(?=[{HAN}])|\s+-+\s+|\n")
_LONGEST_FIELD = 6
"""In words, or Chinese characters."""
_LONGEST_TOPIC, _MOST_GUESSES = 60, 4


class Piece(NamedTuple):
    cue: str
    value: str
    start: int
    end: int
    language: str = ""
    topic: Topic | None = None


def pieces_of(standing: Standing, text: str) -> list[Piece]:
    text = _PAUSE.sub(",", text)
    words = words_in(text)
    amounts = [Piece(*amount) for amount in amounts_in(text)]
    pieces = _best(words, [*_phrases(words), *amounts])
    if all(piece.cue != LEFT_OVER for piece in pieces):
        return pieces
    names = list(_names(standing, text, words, pieces))
    inside = {place for name in names for place in range(name.start, name.end)}
    words = [word if word.start in inside else word._replace(value=respelt(word.value)) for word in words]
    pieces = _with_whole_words(text, _best(words, [*_phrases(words), *amounts, *names]))
    return list(_with_topics(standing, text, list(_with_kinds_of_learning(text, pieces))))


def words_in(text: str) -> list[Piece]:
    return [Piece(LEFT_OVER, plain(word[0]), *word.span()) for word in TOKEN.finditer(text)]


def phrases_in(text: str) -> list[Piece]:
    """The cut without amounts, names or slips."""
    return _best(words := words_in(text), _phrases(words))


def parts_of(pieces: list[Piece]) -> Iterator[list[Piece]]:
    """Each runs from one pause to the next."""
    starts = [0, *(place for place, piece in enumerate(pieces) if place and piece.cue in PAUSES), len(pieces)]
    return (pieces[start:end] for start, end in pairwise(starts))


def is_name(piece: Piece) -> bool:
    return piece.topic is not None and piece.topic.certain


def _phrases(words: list[Piece]) -> Iterator[Piece]:
    values = tuple(word.value for word in words)
    for first, word in enumerate(words):
        for last in range(first, len(words)):
            if (phrase := values[first : last + 1]) not in openings():
                break
            if sense := senses().get(phrase):
                yield Piece(sense.cue, sense.value, word.start, words[last].end, sense.language)
        if word.value.isdecimal() and len(word.value) <= 2:
            yield word._replace(cue="place")
        elif not word.value[:1].isalnum():
            yield word._replace(cue="filler")


def _names(standing: Standing, text: str, words: list[Piece], pieces: list[Piece]) -> Iterator[Piece]:
    """Fields and everyday names are sought only around words that no phrase explains."""
    for topic, start, end in titles_in(standing, text):
        yield Piece(TOPIC, "", start, end, topic=topic)
    unexplained = {piece.start for piece in pieces if piece.cue == LEFT_OVER}
    for first, word in enumerate(words):
        open_ended = False
        for last in words[first : first + _LONGEST_FIELD]:
            if not last.value[:1].isalnum():
                break
            open_ended |= last.start in unexplained
            if open_ended and (found := named(standing, text[word.start : last.end])):
                yield Piece(TOPIC, "", word.start, last.end, topic=found)
            elif open_ended and last is not word and is_subject(text[word.start : last.end]):
                # Kept whole, so that "linear programming" is not taken for "programming".
                yield Piece(LEFT_OVER, "", word.start, last.end)


def _best(words: list[Piece], candidates: Iterable[Piece]) -> list[Piece]:
    """The cut whose pieces have the greatest sum of squared lengths in words. Earlier candidates win ties."""
    firsts = {word.start: place for place, word in enumerate(words)}
    lasts = {word.end: place for place, word in enumerate(words, 1)}
    ending: dict[int, list[tuple[int, Piece]]] = {}
    for piece in candidates:
        if piece.start in firsts and piece.end in lasts:
            ending.setdefault(lasts[piece.end], []).append((firsts[piece.start], piece))
    scores, chosen = [0], []
    for place, word in enumerate(words, 1):
        ways = [(scores[first] + (place - first) ** 2, first, piece) for first, piece in ending.get(place, ())]
        score, first, piece = max([*ways, (scores[-1], place - 1, word)], key=lambda way: way[0])
        scores.append(score)
        chosen.append((first, piece))
    pieces, place = [], len(words)
    while place:
        place, piece = chosen[place - 1]
        pieces.append(piece)
    return pieces[::-1]


def _with_whole_words(text: str, pieces: list[Piece]) -> list[Piece]:
    """A character is no cue inside a word that is otherwise unexplained, as 学 is none in 力学."""
    unexplained = {piece.start for piece in pieces if piece.cue == LEFT_OVER and is_chinese(piece.value)}
    if not unexplained:
        return pieces
    import rjieba

    bounds = accumulate(map(len, rjieba.cut(text, False)), initial=0)
    spans = (range(start, end) for start, end in pairwise(bounds))
    inside = {place for span in spans if not unexplained.isdisjoint(span) for place in span}
    return [
        Piece(LEFT_OVER, "", one.start, one.end) if one.start in inside and _is_fragile(one) else one for one in pieces
    ]


def _with_kinds_of_learning(text: str, pieces: list[Piece]) -> Iterator[Piece]:
    """In "federated learning" the verb is part of a name."""
    cues = ["break", *(piece.cue for piece in pieces), "break"]
    for place, piece in enumerate(pieces):
        closes_name = cues[place] == LEFT_OVER and cues[place + 2] not in (LEFT_OVER, TOPIC, "about", "level")
        is_noun = closes_name and text[piece.start : piece.end].casefold() == "learning"
        yield piece._replace(cue=LEFT_OVER, value="") if is_noun else piece


def _is_fragile(piece: Piece) -> bool:
    """课 means a course even as the end of a word."""
    return piece.end - piece.start == 1 and piece.value != "course"


def _with_topics(standing: Standing, text: str, pieces: list[Piece]) -> Iterator[Piece]:
    """Words that are left over may be a mistyped name, qualify their neighbour, or name what the catalogue lacks."""
    guesses = 0
    for naming, group in groupby(pieces, lambda piece: piece.cue in (TOPIC, LEFT_OVER)):
        run = list(group)
        if naming and any(piece.cue == LEFT_OVER for piece in run):
            guesses += 1
            run = list(_settled(standing, text, run)) if guesses <= _MOST_GUESSES else run
        yield from run


def _settled(standing: Standing, text: str, run: list[Piece]) -> Iterator[Piece]:
    start, end = run[0].start, run[-1].end
    whole, names = Piece(TOPIC, "", start, end), [piece for piece in run if piece.topic]
    if end - start > _LONGEST_TOPIC:
        yield from run
        return
    if topic := respelt_topic(standing, typed := text[start:end]):
        yield whole._replace(topic=topic)
        return
    slips = [one._replace(cue=TOPIC, topic=respelt_topic(standing, one.value)) for one in run if not one.topic]
    if names := sorted([*names, *(one for one in slips if one.topic)], key=lambda piece: piece.start):
        head = names[-1]
        # Words after a name are a part of it only if they end the sentence, as in "cell phone repair".
        last = end if not text[end:].strip(" .?!") and _subject(text[head.end : end]) else head.end
        first = start if _subject(text[start : head.start]) else head.start
        if len(names) == 1 and head.topic and (first, last) != (head.start, head.end):
            names = [head._replace(topic=head.topic._replace(instead_of=text[first:last]))]
        yield from names
    elif subject := typed if is_subject(typed) else _subject(typed):
        yield whole._replace(topic=guessed(standing, subject) or Topic(subject))
    else:
        yield whole._replace(cue=LEFT_OVER)


def _subject(text: str) -> str:
    """From the first word that may be part of a subject to the last."""
    words = [word for word in words_of(text) if word.naming] if text.strip() else []
    end = None if not words or text.casefold().endswith(" learning") else words[-1].end
    subject = text[words[0].start : end] if words else ""
    return subject if len(subject) > 1 else ""
