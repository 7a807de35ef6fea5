"""Putting a turn of speech into plain words, where the examples outweigh what its phrases add up to."""

from collections.abc import Callable, Iterator
from itertools import chain, groupby

from studypath.advisor.language.examples import BLANK, examples
from studypath.advisor.language.pieces import LEFT_OVER, PAUSES, Piece, is_name, parts_of, phrases_in
from studypath.graph.concepts.lexicon import is_word

Gist = Callable[[list[Piece]], object]
"""Equal for pieces that say the same. None if they say several things, which no example does."""

_LEAD, _LEAD_IF_EXPLAINED, _LEAD_IF_SILENT = 0.1, 0.6, 0.3
"""By how much another meaning must beat that of the phrases. More is asked where they explain every word, and where
they find nothing, since a hint does less harm than a wrong guess."""
_DETAILS = "level", "length", "kind", "hours"
_IN_LISTS = "and", "filler", *PAUSES


def in_plain_words(text: str, pieces: list[Piece], gist: Gist) -> list[Piece]:
    if _is_gibberish(text, pieces):
        return pieces
    if any(map(is_name, pieces)):
        return [piece for passage in _passages(pieces) for piece in _about_topics(text, passage, gist)]
    places = [piece for piece in pieces if piece.cue == "place"]
    if len(places) > 1 or any(piece.cue == "hours" for piece in pieces):
        return pieces
    return _reworded("place" if places else "alone", text, pieces, places, gist) or pieces


def _about_topics(text: str, passage: list[Piece], gist: Gist) -> list[Piece]:
    plain = _reworded("topic", text, passage, list(filter(is_name, passage)), gist)
    if not plain:
        return passage
    asides = (part for part in parts_of(passage) if not any(map(is_name, part)))
    return [*plain, *(piece for part in asides if any(one.cue in _DETAILS for one in part) for piece in part)]


def _reworded(section: str, text: str, pieces: list[Piece], blanks: list[Piece], gist: Gist) -> list[Piece] | None:
    """None if the phrases stand."""
    if (said := gist(pieces)) is None or _is_list(pieces):
        return None
    scores = examples(section).scores(_blanked(text, pieces, blanks))
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    own = next((scores[meaning] for meaning in ranked if gist(_filled(meaning, blanks)) == said), 0.0)
    explained = all(piece.cue != LEFT_OVER and (piece.topic is None or piece in blanks) for piece in pieces)
    lead = _LEAD_IF_SILENT if said == gist([]) else _LEAD_IF_EXPLAINED if explained else _LEAD
    # The examples that say nothing include wishes for what the catalogue lacks, so they overrule no such wish.
    if not ranked[0] and any(piece.topic for piece in pieces):
        return None
    return _filled(ranked[0], blanks) if scores[ranked[0]] > own + lead else None


def _blanked(text: str, pieces: list[Piece], blanks: list[Piece]) -> str:
    """A list of names is one blank."""
    runs = (list(run) for _, run in groupby(pieces, lambda piece: piece in blanks or piece.cue in ("and", "comma")))
    spelt = ([BLANK] if set(run) & set(blanks) else [text[one.start : one.end] for one in run] for run in runs)
    return " ".join(chain.from_iterable(spelt))


def _filled(meaning: str, blanks: list[Piece]) -> list[Piece]:
    pause = Piece("break", "", 0, 0)
    filled = (blanks if piece.value == BLANK else [piece] for piece in phrases_in(meaning))
    return [pause, *chain.from_iterable(filled), pause]


def _passages(pieces: list[Piece]) -> Iterator[list[Piece]]:
    """Each says one thing about a topic or a list of them."""
    passage: list[Piece] = []
    for part in parts_of(pieces):
        if any(map(is_name, passage)) and any(map(is_name, part)) and not _is_list(part):
            yield passage
            passage = []
        passage += part
    yield passage


def _is_list(pieces: list[Piece]) -> bool:
    return all(is_name(piece) or piece.cue in _IN_LISTS for piece in pieces)


def _is_gibberish(text: str, pieces: list[Piece]) -> bool:
    """Then one stray word would be all that the examples go by."""
    unknown = (word for one in pieces if one.cue == LEFT_OVER for word in text[one.start : one.end].split())
    return sum(word.isascii() and not is_word(word) for word in unknown) > sum(one.cue != LEFT_OVER for one in pieces)
