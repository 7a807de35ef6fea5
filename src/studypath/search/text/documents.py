"""What is searched of a resource or concept, in pieces of about a sentence."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from studypath.data.records import Resource
from studypath.data.segments import REQUIREMENTS, Segment
from studypath.data.withholding import public_description, readable
from studypath.search.text.words import initials, words_in

NAME, TAGS, DESCRIPTION, INITIALS = "name", "tags", "description", "initials"
"""Modalities of the pieces that come from a table's columns."""

INITIALS_MARK = "0"
"""Keeps the initials of "computer-aided translation" apart from the word "cat"."""

_PIECE = re.compile(r"\S.{0,280}?(?:[.!?](?=\s|[A-Z][a-z])|[。！？]|$)|\S.{0,240}(?=\s)|\S.{0,240}", re.MULTILINE)


class Document(NamedTuple):
    id: str
    pieces: list[Segment]
    """The first is its name, even if empty."""
    withheld: bool = False
    """Some of its text was left out."""


def resource_document(resource: Resource, segments: Sequence[Segment] = ()) -> Document:
    description, shown = public_description(resource), list(readable(resource, segments))
    tags = ", ".join(filter(None, [*resource.tags, " ".join(_file_words(resource))]))
    columns = (TAGS, tags), (DESCRIPTION, description), (REQUIREMENTS, resource.requirements or "")
    body = [*(Segment(*column) for column in columns), *shown]
    withheld = shown != list(segments) or description != (resource.description or "")
    return Document(resource.id, [Segment(NAME, resource.title or ""), *_pieces(body)], withheld)


def concept_document(id: str, name: str, aliases: Sequence[str], description: str | None) -> Document:
    names = [Segment(NAME, spelling) for spelling in (name, *aliases)]
    short = [Segment(INITIALS, INITIALS_MARK + letters) for letters in [initials(name)] if letters]
    return Document(id, [*names, *short, *_pieces([Segment(DESCRIPTION, description or "")])])


def _file_words(resource: Resource) -> list[str]:
    """What a file's name adds to its title, such as the composer in `brahms_dance.ogg`."""
    titled = words_in(resource.title or "")
    return [word for word in words_in(PurePath(resource.file).stem) if word not in titled] if resource.file else []


def _pieces(segments: Sequence[Segment]) -> Iterator[Segment]:
    for modality, text, start, _, page, *_ in segments:
        for piece in _PIECE.findall(text):
            yield Segment(modality, piece, start, None, page)
