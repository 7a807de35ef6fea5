"""The model in use: the latest build, with every later change to the catalogue laid over it."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from studypath.data.curriculum import Curriculum, Ties
from studypath.data.dataset import Dataset
from studypath.data.packing import unpack
from studypath.data.segments import with_text
from studypath.data.withholding import readable
from studypath.engine.recommender import Recommender
from studypath.errors import StudypathError
from studypath.store import Head, Store
from studypath.store.model_folder import Arrays
from studypath.store.model_versions import Opened

FORMAT = 3
"""Rises whenever a model holds something that an earlier release cannot read. Every earlier format still opens."""

CURRICULUM = "curriculum"

STAND_IN_EVENTS = 1_000_000
"""Before the first build, popularity is counted from the latest events alone, since a request waits for it."""


@dataclass(frozen=True)
class _Build:
    version: int
    arrays: Arrays
    manifest: dict[str, Any]
    _companions: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def recommender(self) -> Recommender:
        return Recommender.unpacked(self.arrays, self.manifest["layout"])

    @property
    def graph_marks(self) -> tuple[int, int]:
        """The revision and the number of edits at which its graph was made, which an update leaves as they are."""
        return self.manifest.get("built_revision", self.manifest["revision"]), self.manifest.get("edits", 0)

    def companion(self, name: str, classes: Iterable[type]) -> Any:
        if name not in self._companions:
            self._companions[name] = unpack(self.arrays, self.manifest.get("companions", {}).get(name), classes)
        return self._companions[name]


@dataclass(frozen=True)
class Model:
    """All that is served at one head of the store."""

    head: Head
    """Its `model` is the version that is served, which is another than the store's while that one is damaged."""
    recommender: Recommender
    _store: Store
    _build: _Build | None = None
    _graph_changed: bool = False

    @property
    def built(self) -> bool:
        """Before the first build, popularity stands in."""
        return self._build is not None

    def companion(self, name: str, classes: Iterable[type]) -> Any:
        """Something that the build stored beside the recommender, or None."""
        return self._build and self._build.companion(name, classes)

    def curriculum(self) -> Curriculum:
        return self._curriculum

    @cached_property
    def _curriculum(self) -> Curriculum:
        catalogue, stored_one = self.recommender.catalogue, self.companion(CURRICULUM, (Curriculum, Ties))
        if stored_one and not self._graph_changed:
            return replace(stored_one, resource_count=len(catalogue))
        from studypath.graph.following import curriculum_now

        return curriculum_now(self._store, catalogue, stored_one, *self._build.graph_marks if self._build else (0, 0))


def overlaid(store: Store, recommender: Recommender, revision: int, thorough: bool = False) -> Recommender:
    """With all changes to the catalogue after a revision."""
    changes = store.changes(revision)
    resources = [with_text(one, list(readable(one, store.segments(one.id)))) for one in changes.resources]
    return recommender.updated(resources, changes.links, changes.closed, thorough)


def _stand_in(store: Store) -> Recommender:
    from studypath.engine.training import train

    return train(Dataset.from_tables(store.snapshot(lean=True, most_events=STAND_IN_EVENTS).tables), "popularity")


class LiveModel:
    """With a `version`, that build stays, whichever is current.

    A sound version stands in for a damaged current one, and with `fall_back` for a damaged `version` too.
    """

    def __init__(self, store: Store, version: int | None = None, *, fall_back: bool = False) -> None:
        self._store, self._version, self._fall_back = store, version, fall_back or version is None
        self._lock = threading.Lock()
        self._build: _Build | None = None
        self._opened: Opened | None = None
        self._current: tuple[Head, Model] | None = None

    def current(self) -> Model:
        if model := self._still(self._head()):
            return model
        with self._lock:
            head = self._head()
            if not (model := self._still(head)):
                self._current = None
                self._current = head, (model := self._at(head))
            return model

    @property
    def fallback(self) -> int | None:
        """The version that stood in for a damaged one in the last answer."""
        opened = self._opened
        return opened.version if opened and opened.version != opened.wanted else None

    def _still(self, head: Head) -> Model | None:
        opened, current = self._opened, self._current
        return current[1] if current and current[0] == head and not (opened and opened.disturbed()) else None

    def _head(self) -> Head:
        head = self._store.head()
        return head if self._version is None else head._replace(model=self._version)

    def _at(self, head: Head) -> Model:
        store = self._store
        if head.model is None:
            return Model(head, _stand_in(store), store)
        if not self._build or not self._opened or self._opened.wanted != head.model or self._opened.disturbed():
            opened = store.versions.open(head.model, fall_back=self._fall_back)
            if opened.manifest["format"] > FORMAT:
                raise StudypathError("The model was built by a newer release of studypath. Run `studypath build`.")
            self._opened, self._build = opened, _Build(opened.version, opened.arrays, opened.manifest)
        recommender, manifest = self._build.recommender, self._build.manifest
        if head.revision != (revision := manifest["revision"]):
            # Always from the build, never from the last overlay, so that every process arrives at the same model.
            recommender = overlaid(store, recommender, revision)
        graph_changed = store.graph_changed(*self._build.graph_marks)
        return Model(head._replace(model=self._build.version), recommender, store, self._build, graph_changed)
