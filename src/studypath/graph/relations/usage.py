"""Where each concept is used and taught, and how early."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.data.segments import REQUIREMENTS, TITLE
from studypath.graph.corpus import Corpus, Extraction, numbered
from studypath.graph.facts import TEACHES, Fact
from studypath.graph.relations.matrices import Matrix, at, counted, flags, least, shares, strongest
from studypath.graph.relations.wording import Wording

_SECTION = 16_000
"""Characters. A longer resource is cut into sections, so that a book does not tie all concepts together."""
_BOOK, _FEWEST_HEADINGS = 40_000, 4
"""A shorter text with fewer headings names its subject first, so its order says little about what is needed first."""
_PAGE, _PARAGRAPH = 2500, 500
_HOMES = 6
_LOOSE_COUNT = 0.1
_LINK_COUNT = 2
"""An authored `teaches` link counts as this many mentions."""


@dataclass(frozen=True)
class Usage:
    """Each matrix has a row for each concept."""

    sections: Matrix
    """How often each section names it."""
    paragraphs: Matrix
    wording: Wording
    loose: Matrix
    """How often each section names it or uses all the words of its name."""
    home_sections: Matrix
    """The few sections that teach it best, as shares."""
    homes: Matrix
    """The same by resource."""
    home_length: Floats
    """From 0 where its homes are a page or less, towards 1. Sharing a long section says less."""
    by_resource: Matrix
    """Sections by resources, which adds up a matrix over sections."""
    required: Matrix
    """The resources whose requirements name it."""
    introduced: Matrix
    """How far through each syllabus it first comes up, above 0 and up to 1."""
    centre: Matrix
    """How far through each syllabus its mentions lie on average."""

    @staticmethod
    def of(corpus: Corpus, extraction: Extraction, known: Sequence[Fact]) -> "Usage":
        mentions, count, resource_count = extraction.mentions, len(extraction.concepts), len(corpus.resources)
        lengths = np.array([len(passage.text) + 1 for passage in corpus.passages], int)
        sizes = np.bincount(corpus.owner, lengths, resource_count).astype(int) + 1
        starts = lengths.cumsum() - lengths
        starts -= starts[corpus.owner.searchsorted(corpus.owner)]
        asked = np.array([passage.modality == REQUIREMENTS for passage in corpus.passages], bool)[mentions.passage]
        owner = corpus.owner[mentions.passage]
        required = flags(counted(mentions.concept[asked], owner[asked], 1, (count, resource_count)))
        concept, owner = mentions.concept[~asked], owner[~asked]
        through = (starts[mentions.passage] + mentions.begin)[~asked] / sizes[owner]

        def cut(size: int) -> tuple[Ints, Ints]:
            """Each mention's piece, and each piece's resource."""
            pieces = sizes // size + 1
            piece = (pieces.cumsum() - pieces)[owner] + (through * pieces[owner]).astype(int)
            return piece, np.arange(resource_count).repeat(pieces)

        (section, section_owner), (paragraph, paragraph_owner) = cut(_SECTION), cut(_PARAGRAPH)
        shape = count, len(section_owner)
        teacher, taught = numbered(known, TEACHES, corpus.resources, extraction.concepts)
        linked = flags(counted(taught, section_owner.searchsorted(teacher), 1, shape))
        sections = counted(concept, section, 1, shape) + _LINK_COUNT * linked

        wording = Wording.of(extraction.concepts, _section_texts(corpus, sizes))
        loose = sections.maximum(wording.loose)
        cells = (sections + _LOOSE_COUNT * (loose - sections)).tocoo()
        teaching = at(extraction.teaching.scipy(), section_owner[cells.col], cells.row)
        teaching = np.maximum(teaching, at(linked, cells.row, cells.col))
        # Among equals, the section that covers fewer concepts is more about each.
        weights = cells.data * (0.2 + teaching) ** 2 * np.bincount(cells.col)[cells.col] ** -0.25
        home = shares(strongest(counted(cells.row, cells.col, weights, shape), _HOMES))
        by_resource = counted(np.arange(shape[1]), section_owner, 1, (shape[1], resource_count))

        headings = np.bincount(corpus.owner, [passage.modality == TITLE for passage in corpus.passages], resource_count)
        long = np.flatnonzero((sizes > _BOOK) | (headings >= _FEWEST_HEADINGS))
        through = np.r_[through, np.full(len(taught), 0.5)]
        places = _places(corpus, long, count, np.r_[concept, taught], np.r_[owner, teacher], through)
        return Usage(
            sections,
            flags(counted(concept, paragraph, 1, (count, len(paragraph_owner)))),
            wording,
            loose,
            home,
            home @ by_resource,
            home @ np.tanh(np.log(np.clip(sizes[section_owner], _PAGE, _SECTION) / _PAGE)),
            by_resource,
            required,
            *places,
        )


def _section_texts(corpus: Corpus, sizes: Ints) -> list[str]:
    passages: list[list[str]] = [[] for _ in corpus.resources]
    for owner, passage in zip(corpus.owner.tolist(), corpus.passages, strict=True):
        passages[owner].append(" " * len(passage.text) if passage.modality == REQUIREMENTS else passage.text)
    return [
        text[piece * size // pieces : (piece + 1) * size // pieces]
        for text, size in zip(map(" ".join, passages), sizes.tolist(), strict=True)
        for pieces in [size // _SECTION + 1]
        for piece in range(pieces)
    ]


def _places(
    corpus: Corpus, long: Ints, count: int, concept: Ints, owner: Ints, through: Floats
) -> tuple[Matrix, Matrix]:
    """A resource outside every syllabus is its own, if it is long enough to have an order of presentation."""
    total = len(corpus.resources)
    syllabus, (rank, length) = np.full(total, -1), np.array([np.zeros(total), np.ones(total)])
    syllabus[long] = len(corpus.syllabuses) + np.arange(len(long))
    for number, lessons in enumerate(map(list, corpus.syllabuses)):
        syllabus[lessons], rank[lessons], length[lessons] = number, np.arange(len(lessons)), len(lessons)
    kept = syllabus[owner] >= 0
    concept, owner, shape = concept[kept], owner[kept], (count, len(corpus.syllabuses) + len(long))
    place = (rank[owner] + np.maximum(through[kept], 1e-3)) / length[owner]
    centre = counted(concept, syllabus[owner], place, shape)
    centre.data /= counted(concept, syllabus[owner], 1, shape).data
    return least(concept, syllabus[owner], place, shape), centre
