"""Resources scored for a text: by their own words, and by the concepts that they teach."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from studypath.data.arrays import Flags, Floats
from studypath.data.segments import Segment
from studypath.engine.standing import Standing
from studypath.search.library import Library
from studypath.search.lookups import lookups_of, top
from studypath.search.results import Hit
from studypath.search.text.clues import MOST_WORDS, Alias, Reading
from studypath.search.text.documents import INITIALS, INITIALS_MARK, NAME, TAGS
from studypath.search.text.ranking import Ranking
from studypath.search.text.words import initials, stems_of, words_in

_CONCEPTS = 12
_LEAST_CONCEPT_SCORE = 0.35
_TAUGHT, _INFERRED = 0.3, 0.5
"""The weight of a concept that a resource is stated to teach, and the share of it for one that was inferred."""


@dataclass(frozen=True)
class Found:
    scores: Floats
    """For each resource of the catalogue."""
    ranking: Ranking
    concepts: dict[int, int] = field(default_factory=dict)
    """For resources that teach a concept which the text speaks of, the best such concept."""
    corrections: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Finder:
    """Search on behalf of one learner."""

    library: Library
    standing: Standing

    @cached_property
    def nameable(self) -> Flags:
        return self.library.nameable(self.standing.visible)

    def find(self, text: str) -> Found:
        shelves, words = (self.library.concepts, self.library.resources), words_in(text)
        if len(words) > MOST_WORDS:
            return self.find_like(text)
        certain: set[str] = set()
        concepts, resources = (
            Reading(shelf.index, shelf.shown(visible), certain)
            for shelf, visible in zip(shelves, (self.nameable, self.standing.visible), strict=True)
        )
        certain.update(word for word in words if resources.holds(word) or concepts.holds(word))
        meant = Ranking.of(concepts.add_query(text)).scores[shelves[0].documents]
        best = [concept for concept in top(meant, _CONCEPTS) if meant[concept] >= _LEAST_CONCEPT_SCORE]
        stems = stems_of([concepts.corrections.get(word, word) for word in words])
        ranking = Ranking.of(
            resources.add_query(text, [one for concept in best for one in self._aliases(concept, stems)])
        )
        taught, through = self._taught(best, meant)
        scores = ranking.scores[shelves[1].documents] + taught
        return Found(scores, ranking, through, (concepts.corrections if best else {}) | resources.corrections)

    def find_like(self, text: str) -> Found:
        shelf = self.library.resources
        ranking = Ranking.of(Reading(shelf.index, shelf.shown(self.standing.visible)).add_example(text))
        return Found(ranking.scores[shelf.documents], ranking)

    def place(self, resource: int, found: Found) -> Segment | None:
        return found.ranking.place(int(self.library.resources.documents[resource]))

    def hit(self, resource: int, score: float, found: Found | None = None, **details: Any) -> Hit:
        catalogue = self.library.catalogue
        place = found and self.place(resource, found)
        if place and place.modality not in (NAME, TAGS):
            details |= {"text": place.text, "modality": place.modality, "start": place.start, "page": place.page}
        name, kind, url = catalogue.name(resource), catalogue.kinds[resource], catalogue.urls[resource]
        return Hit(catalogue.ids[resource], name, kind, round(float(score), 4), url=url, **details)

    def concept_named(self, text: str) -> int | None:
        """A concept with these very words as its name or an alias."""
        stems = stems_of(words_in(text))
        return next(iter(self._concepts_spelt(stems, NAME)), None)

    def linked_to(self, concept: int, needing: bool = False) -> Flags:
        """The resources that teach the concept, and if asked those that need it."""
        curriculum = self.library.curriculum
        teaches, before = curriculum.teaches, curriculum.prerequisites
        nodes = np.zeros(len(self.nameable), bool)
        nodes[teaches.source[teaches.target == concept]] = True
        nodes[before.target[before.source == concept]] |= needing
        return nodes[len(curriculum.concepts) :]

    def speaking_of(self, text: str) -> Flags:
        """The resources that hold these very words, or teach the concept that they name."""
        shelf, concept = self.library.resources, self.concept_named(text)
        found = np.zeros(len(shelf.documents), bool) if concept is None else self.linked_to(concept)
        if stems := stems_of(words_in(text)):
            found[shelf.holding(stems)] = True
        return found

    def abbreviated(self, letters: str) -> list[int]:
        """The concepts whose names have these initials."""
        return self._concepts_spelt(stems_of([INITIALS_MARK + letters.lower()]), INITIALS)

    def _concepts_spelt(self, stems: list[str], modality: str) -> list[int]:
        shelf = self.library.concepts
        concepts = shelf.numbered(shelf.index.spelt(stems, modality))
        return np.sort(concepts[self.nameable[concepts]]).tolist()

    def _aliases(self, concept: int, stems: list[str]) -> Iterator[Alias]:
        """The concept's other names, if the query holds one of them or its initials."""
        name, aliases = self.library.curriculum.names[concept], self.library.curriculum.aliases[concept]
        spelt = [(stems_of(words_in(spelling)), spelling) for spelling in (name, *aliases)]
        short = [stems_of([letters]) for letters in [initials(name)] if len(letters) > 2]
        for typed in sorted([own for own, _ in spelt if own] + short, key=len, reverse=True):
            for first in range(len(stems)):
                if stems[first : first + len(typed)] == typed:
                    yield from (Alias(first, first + len(typed), other) for own, other in spelt if own != typed)
                    return

    def _taught(self, concepts: list[int], meant: Floats) -> tuple[Floats, dict[int, int]]:
        curriculum, visible = self.library.curriculum, self.standing.visible
        ties = curriculum.teaches.where(lookups_of(curriculum).taught_by.of_all(np.array(concepts, int)))
        teachers = ties.source - len(curriculum.concepts)
        worth = _TAUGHT * meant[ties.target] ** 2 * ties.confidence * np.where(ties.inferred, _INFERRED, 1)
        scores, order = np.zeros(len(visible), np.float32), np.argsort(worth, kind="stable")
        np.maximum.at(scores, teachers, worth * visible[teachers])
        return scores, dict(zip(teachers[order].tolist(), ties.target[order].tolist(), strict=True))
