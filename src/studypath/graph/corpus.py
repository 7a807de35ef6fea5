"""All of a catalogue's text as numbered passages, and the concepts found in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from studypath.data.arrays import Ints
from studypath.data.records import Resource
from studypath.data.segments import LYRICS, REQUIREMENTS, SCORE, SOUND, TEXT, TITLE, Segment
from studypath.data.sparse import Sparse
from studypath.data.withholding import public_description
from studypath.graph.facts import Concept, Evidence, Fact

_QUOTE_MARGIN = 70
_MUSICAL = (SCORE, SOUND, LYRICS)


@dataclass(frozen=True)
class Corpus:
    resources: Sequence[Resource]
    passages: list[Segment]
    """Resource by resource, each one's in reading order."""
    owner: Ints
    """The resource of each passage."""
    syllabuses: Sequence[Sequence[int]]
    """The lessons of each course, in teaching order."""

    @staticmethod
    def of(
        resources: Sequence[Resource],
        segments: Mapping[str, Sequence[Segment]] | None = None,
        syllabuses: Sequence[Sequence[int]] = (),
    ) -> "Corpus":
        """A resource's title, requirements and description come before its segments."""
        passages: list[Segment] = []
        counts = []
        for resource in resources:
            content = (segments or {}).get(resource.id, ())
            # "The Trout" teaches nothing about trout.
            title = None if any(segment.modality in _MUSICAL for segment in content) else resource.title
            columns = (TITLE, title), (REQUIREMENTS, resource.requirements), (TEXT, public_description(resource))
            own = [Segment(modality, text) for modality, text in columns if text]
            own += (segment for segment in content if segment.text and segment.modality not in _MUSICAL)
            passages += own
            counts.append(len(own))
        return Corpus(resources, passages, np.arange(len(resources)).repeat(np.array(counts, int)), syllabuses)

    def evidence(self, passage: int, begin: int = 0, end: int = 0) -> Evidence:
        """The passage's place, with the words around the characters `begin` to `end`."""
        segment = self.passages[passage]
        low, high = max(begin - _QUOTE_MARGIN, 0), end + _QUOTE_MARGIN
        quote = "…" * (low > 0) + " ".join(segment.text[low:high].split()) + "…" * (high < len(segment.text))
        return Evidence(self.resources[self.owner[passage]].id, segment.modality, quote, segment.start, segment.page)


@dataclass(frozen=True)
class Mentions:
    """Each place where a concept is named, in the order of the text. `begin` and `end` count characters."""

    concept: Ints
    passage: Ints
    begin: Ints
    end: Ints


@dataclass(frozen=True)
class Extraction:
    concepts: list[Concept]
    """The given concepts in their order, then the discovered ones."""
    mentions: Mentions
    teaching: Sparse
    """Resources by concepts, wherever there is a mention: the confidence that the resource teaches the concept."""
    facts: list[Fact]
    """`teaches` and `mentions` from resources to concepts, and `same_as` for doubtful merges."""


def numbered(
    facts: Sequence[Fact], relation: str, sources: Sequence[tuple[object, ...]], targets: Sequence[tuple[object, ...]]
) -> tuple[Ints, Ints]:
    """The facts of a relation between resources or concepts of the two lists, as places in those lists."""
    import polars as pl

    chosen = [fact for fact in facts if fact.relation == relation]

    def places(things: Sequence[tuple[object, ...]], ends: list[str]) -> Ints:
        ids = pl.DataFrame({"id": [thing[0] for thing in things] if ends else []}, {"id": pl.String}).with_row_index()
        found = pl.DataFrame({"id": ends}, ids.select("id").schema).join(ids, "id", "left", maintain_order="left")
        return found["index"].cast(pl.Int64).fill_null(-1).to_numpy()

    first, second = places(sources, [one.source for one in chosen]), places(targets, [one.target for one in chosen])
    listed = (first >= 0) & (second >= 0)
    return first[listed], second[listed]
