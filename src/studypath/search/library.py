"""The indexes of one state of the workspace. Each is opened, or brought up to date, when it is first needed."""

import threading
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from studypath.data.arrays import Flags, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.curriculum import Curriculum
from studypath.progress import Progress, silent
from studypath.search.keeping import FOLDER, Kept, load_index, save_index
from studypath.search.text.documents import concept_document, resource_document
from studypath.search.text.index import Index
from studypath.search.text.texts import Texts
from studypath.search.text.words import stems_of, words_in
from studypath.store import Head, Store

if TYPE_CHECKING:
    from studypath.music.melody import MelodyIndex
    from studypath.music.recordings.likeness import SoundIndex


class Shelf:
    """An index, and which of its documents is which resource of the catalogue or concept of the curriculum."""

    def __init__(self, index: Index, numbers: dict[str, int]) -> None:
        self.index = index
        self.numbers: Ints = np.array([numbers[id] for id in index.texts.ids], int)
        self.documents: Ints = np.argsort(self.numbers)
        self.checksum = int(index.texts.checksums.sum())


class Library:
    resources: Shelf
    concepts: Shelf

    def __init__(self, store: Store, head: Head, catalogue: Catalogue, curriculum: Callable[[], Curriculum]) -> None:
        self.store, self.head, self.catalogue, self._curriculum = store, head, catalogue, curriculum
        self.folder = store.folder / FOLDER
        self._lock, self._opened = threading.Lock(), False

    def opened(self, progress: Progress = silent) -> "Library":
        with self._lock:
            if not self._opened:
                self.resources = Shelf(self._resource_index(progress), self.catalogue.index)
                self.concepts = Shelf(self._concept_index(progress), self._curriculum().index)
                self._opened = True
        return self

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
        curriculum, index = self._curriculum(), self.resources.index
        ties = curriculum.teaches
        documents = self.resources.documents[ties.source - len(curriculum.concepts)]
        unspoken = ties.inferred & index.texts.withheld[documents]
        doubted: dict[int, list[int]] = {}
        for row in np.flatnonzero(unspoken).tolist():
            doubted.setdefault(int(ties.target[row]), []).append(row)
        for concept, rows in doubted.items():
            names = curriculum.names[concept], *curriculum.aliases[concept]
            found = np.concatenate([index.phrase(stems_of(words_in(name))) for name in names])
            unspoken[rows] = ~np.isin(documents[rows], index.document_of[index.piece_of[found]])
        return unspoken

    @cached_property
    def curriculum(self) -> Curriculum:
        """Without the `unspoken` facts."""
        whole = self._curriculum()
        return replace(whole, teaches=whole.teaches.where(~self.unspoken), clips=None)

    def nameable(self, visible: Flags) -> Flags:
        """The nodes that may be named to someone who sees these resources."""
        ties, count = self.curriculum.teaches, len(self.curriculum.concepts)
        concepts = self._untaught.copy()
        concepts[ties.target[visible[ties.source - count]]] = True
        return np.concatenate([concepts, visible])

    @cached_property
    def _untaught(self) -> Flags:
        whole = self._curriculum()
        return np.bincount(whole.teaches.target, minlength=len(whole.concepts)) == 0

    def _resource_index(self, progress: Progress) -> Index:
        catalogue, kept = self.catalogue, load_index(self.folder, "resources")
        contents = None
        if kept and kept.revision <= self.head.revision:
            contents = self.store.contents(kept.revision)
            # The database may have been replaced by another, whose revisions say nothing about this index.
            before = dict(zip(kept.index.texts.ids, kept.stamp.tolist(), strict=True))
            now = zip(catalogue.ids, catalogue.wording.tolist(), strict=True)
            if {id for id, wording in now if before.get(id) != wording} - {one.id for one, _ in contents}:
                contents = None
        whole = contents is None
        if contents is None:
            progress("Reading the text", 0)
            contents = self.store.contents(0)
        documents = (resource_document(*content) for content in contents if content[0].id in catalogue.index)
        texts = (kept.index.texts if kept else Texts.of([])).updated(documents, catalogue.ids, progress)
        index = kept.index if kept and texts is kept.index.texts else Index.of(texts)
        if whole or not kept or index is not kept.index:
            wording = catalogue.wording[catalogue.numbers(texts.ids)]
            save_index(self.folder, "resources", Kept(index, self.head.revision, wording))
        return index

    def _concept_index(self, progress: Progress) -> Index:
        curriculum, kept = self._curriculum(), load_index(self.folder, "concepts")
        spelt = "\0".join([*curriculum.concepts, *curriculum.names, *map("\1".join, curriculum.aliases)])
        stamp = np.array([zlib.crc32(spelt.encode()), len(self.store.edits())])
        same = kept and kept.revision <= self.head.revision and np.array_equal(kept.stamp, stamp)
        if kept and same and not self.store.graph_changed(kept.revision, int(stamp[1])):
            return kept.index
        described = {id: description for id, _, description, _ in self.store.concepts()}
        named = zip(curriculum.concepts, curriculum.names, curriculum.aliases, strict=True)
        documents = (concept_document(id, name, aliases, described.get(id)) for id, name, aliases in named)
        texts = (kept.index.texts if kept else Texts.of([])).updated(documents, curriculum.concepts, progress)
        index = kept.index if kept and texts is kept.index.texts else Index.of(texts, topics=False)
        save_index(self.folder, "concepts", Kept(index, self.head.revision, stamp))
        return index
