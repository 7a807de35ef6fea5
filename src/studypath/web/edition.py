"""The workspace as a server answers from it: one model, and all that is worked out from that model."""

from typing import Any

from studypath.serving.live import LiveModel
from studypath.serving.searching import Searcher
from studypath.workspace import Workspace


class Edition(Workspace):
    """It shares the store of `whole`, and no model or index, so dropping it frees those.

    With a `version` it keeps to that build, whichever is current. Events, edits and erasures count at once either way.
    """

    def __init__(self, whole: Workspace, version: int | None = None) -> None:
        vars(self).update(vars(whole))
        self.version, self.store = version, self._store
        self.live = self._live = LiveModel(self.store, version, fall_back=True)
        self.searcher = self._searcher = Searcher(self.store)
        self.parts: dict[object, Any] = {}

    standing = Workspace._standing

    def close(self) -> None:
        self.searcher.close()
