"""The curriculum as one learner meets it: what they know, what may teach them the rest, and at what cost."""

from collections.abc import Collection, Container, Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from studypath.data.records import KNOWS, LACKS
from studypath.data.rollup import FINISHED
from studypath.engine.query import Query
from studypath.engine.stages import SHORTLIST_CANDIDATES
from studypath.engine.standing import Standing
from studypath.learner.state import MASTERED, node_of
from studypath.paths.layout import layout_of

FIRM = 0.85
"""Mastery this high takes answers, repetition or the learner's word, and so vouches for the prerequisites too."""

PREFERENCE = 0.015
"""The engine's last choice counts as this much longer than its first, which bounds what preference adds to a path."""

NEARBY = 100
"""How many nodes a look ahead visits."""

_CONFIDENCE_BAND = 0.15
_SECONDS_TO_FIND_A_CLIP = 30
_MOST_RANKINGS = 3


class Clip(NamedTuple):
    resource: int
    start: float
    end: float


class Options:
    """An option is a resource's node, or for a clip a number past all nodes."""

    def __init__(self, standing: Standing, inferred: bool) -> None:
        self.standing = standing
        self.layout = layout = layout_of(standing.curriculum, standing.catalogue, inferred)
        self.count = layout.concept_count
        self.visible = np.append(np.zeros(self.count, bool), standing.visible).data
        self.mastery = np.asarray(standing.mastery, np.float32).data
        self.clips: dict[int, Clip] = {}
        self._clip_numbers: dict[Clip, int] = {}
        self._seconds, self._practice, self._whole = layout.seconds.data, layout.is_practice.data, layout.is_whole.data
        self.needy = layout.prerequisites.filled
        self._teachers: dict[int, list[int]] = {}
        self._assumed: dict[int, set[int]] = {}
        self._dislike: dict[int, float] = {}
        self._rankings = 0

    def is_mastered(self, node: int) -> bool:
        return self.mastery[node] >= MASTERED

    def is_firm(self, node: int) -> bool:
        level = self.mastery[node]
        return level >= FIRM or (level >= MASTERED and self._said.get(node) == KNOWS)

    def is_done(self, resource: int) -> bool:
        """Taken already, or with nothing left to teach or test."""
        concepts = self.layout.concepts_of(resource)
        if not self.lacking.isdisjoint(concepts):
            return False
        taken = self.is_mastered(resource) and resource not in self.progress
        return taken or (bool(concepts) and all(map(self.is_firm, concepts)))

    @cached_property
    def _said(self) -> dict[int, str]:
        curriculum, catalogue = self.standing.curriculum, self.standing.catalogue
        marks = (one for one in self.standing.statements if one.stance in (KNOWS, LACKS))
        return {node_of(curriculum, catalogue, mark.subject): mark.stance for mark in marks}

    @cached_property
    def lacking(self) -> set[int]:
        """What the learner last said that they do not know, and has not mastered since."""
        return {
            node for node, stance in self._said.items() if stance == LACKS and node >= 0 and not self.is_mastered(node)
        }

    @cached_property
    def progress(self) -> dict[int, float]:
        """Of the resources that were started and not finished."""
        steps = self.standing.history.steps
        latest = dict(zip(steps.resource.tolist(), steps.progress.tolist(), strict=True))
        return {self.count + resource: done for resource, done in latest.items() if 0 < done < FINISHED}

    def prerequisites(self, node: int, with_inferred: bool = True) -> tuple[list[int], Iterable[list[int]]]:
        """Those that are all needed, and the groups of which one each is."""
        if self.is_firm(node):
            return [one for one in self.ancestors(node) if one in self.lacking] if self.lacking else [], ()
        if with_inferred and not self.layout.has_groups[node]:
            return self.layout.prerequisites[node], ()
        needed: list[int] = []
        groups: dict[int, list[int]] = {}
        for source, group, inferred in self.layout.prerequisites.rows(node):
            if with_inferred or not inferred:
                (needed if group < 0 else groups.setdefault(group, [])).append(source)
        return needed, groups.values()

    def unmet(self, node: int, covered: Container[int] = ()) -> list[list[int]]:
        """What a path would put directly before it: each entry is a prerequisite, or a group of which one will do."""
        needed, groups = self.prerequisites(node)
        entries = [*([one] for one in needed), *groups]
        return [entry for entry in entries if not any(one in covered or self.is_mastered(one) for one in entry)]

    def ancestors(self, node: int) -> Iterator[int]:
        """The nearest first, leaving out alternatives."""
        seen, queue = {node}, [node]
        for one in queue:
            for source, group, _ in self.layout.prerequisites.rows(one):
                if group < 0 and source not in seen:
                    seen.add(source)
                    queue.append(source)
                    yield source

    def assumes(self, resource: int) -> Collection[int]:
        """Its nearer prerequisites, at any depth."""
        if not self.needy[resource]:
            return ()
        if resource not in self._assumed:
            self._assumed[resource] = set(islice(self.ancestors(resource), NEARBY))
        return self._assumed[resource]

    def teachers(self, concept: int) -> list[int]:
        """The options for a concept. Each rule yields where it would leave none."""
        if (known := self._teachers.get(concept)) is None:
            known = self._teachers[concept] = self._sifted(concept)
        return known

    def _sifted(self, concept: int) -> list[int]:
        layout, visible, clips = self.layout, self.visible, self.layout.clips
        if not (clips or layout.needs_sifting[concept]):
            return [one for one in layout.teachers[concept] if visible[one]]
        rows = [row for row in layout.teachers.rows(concept) if visible[row[0]]]
        if len(rows) > 1:
            rows = self._fittest(concept, rows)
        clipped = [self._number(Clip(resource, *clips[row])) for resource, row, _ in rows if row in clips]
        return [row[0] for row in rows] + clipped

    def _fittest(self, concept: int, rows: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
        practice, whole, needy = self._practice, self._whole, self.needy
        if any([practice[one] or whole[one] or needy[one] for one, _, _ in rows]):  # noqa: C419
            rows = [row for row in rows if not practice[row[0]]] or rows
            rows = [row for row in rows if concept not in self.assumes(row[0])] or rows
            above = {one for row in rows for one in self.layout.wholes[row[0]]}
            rows = [row for row in rows if row[0] not in above] or rows
        least = max([row[2] for row in rows]) - _CONFIDENCE_BAND
        return [row for row in rows if row[2] >= least]

    def _number(self, clip: Clip) -> int:
        number = self._clip_numbers.setdefault(clip, len(self.visible) + len(self.clips))
        self.clips[number] = clip
        return number

    def resource(self, option: int) -> int:
        return self.clips[option].resource if option in self.clips else option

    def seconds(self, option: int) -> float:
        """What is left of it for this learner."""
        if clip := self.clips.get(option):
            return clip.end - clip.start
        return self._seconds[option] * (1 - self.progress.get(option, 0))

    def cost(self, option: int) -> float:
        """Never zero, so that nothing is taken for no reason."""
        clip = self.clips.get(option)
        seconds = self.seconds(option) + (_SECONDS_TO_FIND_A_CLIP if clip else 0)
        return max(seconds, 1) * (1 + PREFERENCE * self._dislike.get(clip.resource if clip else option, 1))

    def rank(self, options: Iterable[int]) -> None:
        """Asks the engine which of these the learner would take. The rest, such as those taken before, come last."""
        standing = self.standing
        resources = {self.resource(option) for option in options} - self._dislike.keys()
        if len(resources) < 2 or self._rankings == _MOST_RANKINGS:
            return
        self._rankings += 1
        wanted = np.zeros(len(standing.catalogue), bool)
        wanted[np.fromiter(resources, int) - self.count] = True
        ranked, scores = standing.recommender.rank(standing.history, wanted, Query(SHORTLIST_CANDIDATES, only=()))
        best = (ranked[0][scores[0] > -np.inf] + self.count).tolist()
        self._dislike |= dict.fromkeys(resources, 1.0) | {one: place / len(best) for place, one in enumerate(best)}
