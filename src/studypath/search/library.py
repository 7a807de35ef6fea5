"""The indexes of one state of the workspace. Each is opened, or brought up to date, when it is first needed."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from studypath.data.arrays import Flags
from studypath.data.catalogue import Catalogue
from studypath.data.curriculum import Curriculum
from studypath.progress import Progress, silent
from studypath.search.keeping import FOLDER
from studypath.search.shelves import Shelf, concept_shelf, resource_shelf
from studypath.search.text.words import stems_of, words_in
from studypath.store import Head, Store

if TYPE_CHECKING:
    from studypath.music.melody import MelodyIndex
    from studypath.music.recordings.likeness import SoundIndex

_KEPT_SIGHTS = 4


class Sight(NamedTuple):
    """What follows from seeing certain resources. Most learners see the same ones."""

    visible: Flags
    nameable: Flags
    derived: dict[str, Any]


class Library:
    def __init__(self, store: Store, head: Head, catalogue: Catalogue, curriculum: Callable[[], Curriculum]) -> None:
        self.store, self.head, self.catalogue, self._curriculum = store, head, catalogue, curriculum
        self.folder = store.folder / FOLDER
        self._lock = threading.Lock()
        self._shelves: dict[object, Shelf] = {}
        self._sights: list[Sight] = []

    def open(self, progress: Progress) -> None:
        """Both indexes at once, for a caller who shows how far that has come."""
        self._shelf(resource_shelf, self.catalogue, progress)
        self._shelf(concept_shelf, self._curriculum(), progress)

    @property
    def resources(self) -> Shelf:
        return self._shelf(resource_shelf, self.catalogue)

    @property
    def concepts(self) -> Shelf:
        return self._shelf(concept_shelf, self._curriculum())

    def _shelf(self, make: Callable[..., Shelf], source: object, progress: Progress = silent) -> Shelf:
        if make not in self._shelves:
            with self._lock:
                if make not in self._shelves:
                    self._shelves[make] = make(self.store, self.head.revision, source, progress)
        return self._shelves[make]

    @cached_property
    def melodies(self) -> "MelodyIndex | None":
        from studypath.music.melody import MELODY, MelodyIndex

        return MelodyIndex.of(held) if (held := self.store.trait(MELODY)) else None

    @cached_property
    def sounds(self) -> "SoundIndex | None":
        from studypath.music.chromagram import CHROMAGRAM
        from studypath.music.recordings import SOUND_TRAIT
        from studypath.music.recordings.likeness import SoundIndex

        return SoundIndex(held, self.store.trait(CHROMAGRAM)) if (held := self.store.trait(SOUND_TRAIT)) else None

    @cached_property
    def unspoken(self) -> Flags:
        """Which of the curriculum's `teaches` were inferred from speaker notes or answers alone.

        Builds read neither, but a graph may date from a release that did, or from before a resource became a quiz.
        """
        curriculum, shelf = self._curriculum(), self.resources
        ties, count = curriculum.teaches, len(curriculum.concepts)
        if not shelf.withheld.any():
            return np.zeros(len(ties), bool)
        unspoken = ties.inferred & shelf.withheld[ties.source - count]
        doubted: dict[int, list[int]] = {}
        for row in np.flatnonzero(unspoken).tolist():
            doubted.setdefault(int(ties.target[row]), []).append(row)
        for concept, rows in doubted.items():
            names = curriculum.names[concept], *curriculum.aliases[concept]
            found = np.concatenate([shelf.holding(stems_of(words_in(name))) for name in names])
            unspoken[rows] = ~np.isin(ties.source[rows] - count, found)
        return unspoken

    @cached_property
    def curriculum(self) -> Curriculum:
        """Without the `unspoken` facts."""
        whole, spoken = self._curriculum(), ~self.unspoken
        if spoken.all():
            return whole
        clips = None if whole.clips is None else whole.clips[spoken]
        bars = None if whole.bars is None else whole.bars[spoken]
        return replace(whole, teaches=whole.teaches.where(spoken), clips=clips, bars=bars)

    def sight(self, visible: Flags) -> Sight:
        if known := next((one for one in self._sights if np.array_equal(one.visible, visible)), None):
            return known
        ties, count = self.curriculum.teaches, len(self.curriculum.concepts)
        nameable = np.append(np.ones(count, bool), visible)
        nameable[self._curriculum().teaches.target] = False
        nameable[ties.target[nameable[ties.source]]] = True
        self._sights = [sight := Sight(visible, nameable, {}), *self._sights[: _KEPT_SIGHTS - 1]]
        return sight

    def nameable(self, visible: Flags) -> Flags:
        """The nodes that may be named to someone who sees these resources."""
        return self.sight(visible).nameable
