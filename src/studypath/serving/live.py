"""The model in use: the latest build, with every later change to the catalogue laid over it."""

import threading
from typing import NamedTuple

from studypath.data.dataset import Dataset
from studypath.data.segments import with_text
from studypath.engine.recommender import Recommender
from studypath.errors import StudypathError
from studypath.store import Head, Store

FORMAT = 1
"""Rises whenever stored arrays change their meaning."""


class _Built(NamedTuple):
    version: int | None
    revision: int
    recommender: Recommender


class LiveModel:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._built: _Built | None = None
        self._current: tuple[Head, Recommender] | None = None

    def current(self) -> tuple[Recommender, bool]:
        """The recommender, and whether it was built. Before the first build, popularity stands in."""
        head, current = self._store.head(), self._current
        if current is None or current[0] != head:
            with self._lock:
                head = self._store.head()
                if self._current is None or self._current[0] != head:
                    self._current = head, self._at(head)
                current = self._current
        return current[1], current[0].model is not None

    def _at(self, head: Head) -> Recommender:
        if head.model is None:
            from studypath.engine.training import train

            return train(Dataset.from_tables(self._store.snapshot().tables), "popularity")
        if self._built is None or self._built.version != head.model:
            arrays, manifest = self._store.open_model(head.model)
            if manifest["format"] != FORMAT:
                raise StudypathError("The model was built by another release of studypath. Run `studypath build`.")
            self._built = _Built(head.model, manifest["revision"], Recommender.unpacked(arrays, manifest["layout"]))
        if head.revision == self._built.revision:
            return self._built.recommender
        # Always from the build, never from the last overlay, so that every process arrives at the same model.
        changes = self._store.changes(self._built.revision)
        resources = [with_text(resource, self._store.segments(resource.id)) for resource in changes.resources]
        return self._built.recommender.updated(resources, changes.links, changes.closed)
