"""The index of resources and that of concepts, each as it was kept on disk and then brought up to date."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from studypath.data.arrays import Flags, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.collector import collector_paused
from studypath.data.curriculum import Curriculum
from studypath.data.records import Resource
from studypath.progress import Progress
from studypath.search import keeping
from studypath.search.fingerprints import Prints, fingerprints, once, places_of
from studypath.search.text.amended import Amended
from studypath.search.text.documents import Document, concept_document, resource_document
from studypath.search.text.index import Index
from studypath.search.text.texts import Texts
from studypath.search.text.topics import Topics
from studypath.store import Store

MOST_AMENDED, AMENDED_SHARE = 2000, 1 / 50
"""With more changes than either, the index is made and saved again."""


class Shelf:
    """An index, and which of its documents is which resource of the catalogue or concept of the curriculum."""

    def __init__(self, base: Index, added: Texts | None, documents: Ints) -> None:
        self.index = Amended(base, added) if added else base
        self.documents = documents
        self._numbers = np.full(len(self.index), -1)
        """-1 for a document that another has replaced."""
        self._numbers[documents] = np.arange(len(documents))
        parts = [base.texts, added] if added else [base.texts]
        self.withheld: Flags = np.concatenate([texts.withheld for texts in parts])[documents]
        self.checksum = int(np.concatenate([texts.checksums for texts in parts])[documents].sum())

    def shown(self, visible: Flags) -> Flags:
        """For each document."""
        return np.append(visible[: len(self.documents)], False)[self._numbers]

    def numbered(self, documents: Ints) -> Ints:
        numbers = self._numbers[documents]
        return numbers[numbers >= 0]

    def holding(self, stems: Sequence[str]) -> Ints:
        """The resources or concepts that have this phrase."""
        return self.numbered(self.index.document_of[self.index.piece_of[self.index.phrase(stems)]])


@dataclass(frozen=True)
class Kept:
    index: Index
    revision: int
    stamps: Prints
    """For each document. The database may have been replaced by another, whose revisions say nothing of this index."""


class _Source(NamedTuple):
    name: str
    ids: Prints
    stamps: Prints
    read: Callable[[int, Ints], list[Document]]
    """At least the documents that changed after a revision, and those with the given numbers."""


@collector_paused()
def resource_shelf(store: Store, revision: int, catalogue: Catalogue, progress: Progress) -> Shelf:
    def read(since: int, stale: Ints) -> list[Document]:
        wanted = {catalogue.ids[number] for number in stale.tolist()} if since else set(catalogue.ids)
        contents = store.contents(since)
        if since and not wanted <= {one.id for one, _ in contents}:
            contents = store.contents(0)
        # The model may know a resource that the database no longer does.
        contents += [(Resource(id), []) for id in sorted(wanted - {one.id for one, _ in contents})]
        return [resource_document(*content) for content in contents if content[0].id in catalogue.index]

    source = _Source("resources", once(fingerprints, catalogue.ids), catalogue.wording.astype(np.uint64), read)
    return _shelf(store, revision, source, progress)


@collector_paused()
def concept_shelf(store: Store, revision: int, curriculum: Curriculum, progress: Progress) -> Shelf:
    ids, names, aliases = curriculum.concepts, curriculum.names, curriculum.aliases

    def read(since: int, stale: Ints) -> list[Document]:
        with store.database.connection() as connection:
            changed = "SELECT id, description FROM concepts WHERE revision > ?"
            described: dict[str, str | None] = dict(connection.rows(changed, (since,))) if since < revision else {}
            numbers = {*stale.tolist(), *(curriculum.index[id] for id in described if id in curriculum.index)}
            others = [(ids[number],) for number in numbers if since and ids[number] not in described]
            described |= dict(connection.find("concepts", ("id", "description"), ("id",), others))
        return [concept_document(ids[n], names[n], aliases[n], described.get(ids[n])) for n in sorted(numbers)]

    stamps = once(fingerprints, names) + np.uint64(2) * once(_joined_prints, aliases)
    return _shelf(store, revision, _Source("concepts", once(fingerprints, ids), stamps, read), progress)


def _joined_prints(aliases: Sequence[list[str]]) -> Prints:
    return fingerprints(list(map("\0".join, aliases)))


def _shelf(store: Store, revision: int, source: _Source, progress: Progress) -> Shelf:
    folder = store.folder / keeping.FOLDER
    kept = keeping.load(folder, source.name, Kept, Index, Texts, Topics)
    old = kept.index.texts if kept else Texts.of([])
    documents = places_of(source.ids, old.ids)
    if kept and kept.revision <= revision and len(old.ids):
        read = source.read(kept.revision, np.flatnonzero((documents < 0) | (kept.stamps[documents] != source.stamps)))
    else:
        if len(documents):
            progress("Reading the text", 0)
        read = source.read(0, np.arange(len(documents)))
    removed = len(old.ids) - np.count_nonzero(documents >= 0)
    added = Texts.of(old.differing(read), progress)
    documents[places_of(added.ids, source.ids)] = len(old.ids) + np.arange(len(added.ids))
    if kept and len(read) + removed <= min(MOST_AMENDED, AMENDED_SHARE * len(old.ids)):
        return Shelf(kept.index, added if len(added.ids) else None, documents)
    staying = np.bincount(documents, minlength=len(old.ids))[: len(old.ids)] > 0
    if kept and staying.all() and not len(added.ids):
        index = kept.index
    else:
        index = Index.of(old.joined(staying, added), topics=source.name == "resources")
    keeping.save(folder, source.name, Kept(index, revision, source.stamps[places_of(index.texts.ids, source.ids)]))
    return Shelf(index, None, places_of(source.ids, index.texts.ids))
