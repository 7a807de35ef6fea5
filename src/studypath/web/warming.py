"""Loads what requests will need before they ask for it: at the start, and after each build."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from studypath.engine.query import Query
from studypath.errors import StudypathError
from studypath.paths.planning import path_to
from studypath.platform.learning.concepts import concept_detail, knowledge_map
from studypath.platform.learning.lessons import lesson_of
from studypath.platform.learning.outlook import Outlook
from studypath.search import questions
from studypath.search.names import nearest
from studypath.serving import answers
from studypath.serving.live import Model
from studypath.web.jobs import repeating
from studypath.web.rendering import templates
from studypath.web.site import Site
from studypath.web.teacher import desk

_SECONDS_BETWEEN_LOOKS = 0.5
_LONGEST_WAIT = 15
"""The first search index of a large catalogue takes longer, and is then finished while the server answers."""
_YOUNG_OBJECTS = 10_000


class Warmer:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._version: int | None = -1
        self.ready = threading.Event()

    def follow(self) -> None:
        try:
            # A damaged model must not stop the server, through which it can be rebuilt.
            with suppress(StudypathError):
                before, self._version = self._version, self._site.store.head().model
                if self._version != before:
                    with suppress(StudypathError):
                        _rehearse(self._site, self._site.live.current())
                    with suppress(StudypathError):
                        desk.rehearse(self._site)
                    _spare_from_collection()
        finally:
            self.ready.set()


@contextmanager
def kept_warm(site: Site) -> Iterator[None]:
    for name in templates.list_templates():
        templates.get_template(name)
    gc.set_threshold(_YOUNG_OBJECTS)
    warmer = Warmer(site)
    with repeating(warmer.follow, _SECONDS_BETWEEN_LOOKS):
        warmer.ready.wait(_LONGEST_WAIT)
        yield


def _rehearse(site: Site, model: Model) -> None:
    """What a learner's pages ask for. It stores nothing but indexes."""
    first = [item.resource for item in site.workspace.recommend(k=1)]
    finder = site.searcher.finder(model, standing := site.standing(None, first))
    answers.recommended(standing, Query(3), None, "en").to_dict()
    if standing.recommender is not model.recommender:
        return
    outlook = Outlook(standing, finder.library, standing.visible)
    for resource in first:
        lesson_of(outlook, resource)
    for node in knowledge_map(outlook).nodes[:1]:
        concept_detail(outlook, node.id)
        questions.answer(finder, node.label, 3)
        nearest(standing, node.label[:-1])
        path_to(standing, node.id)


def _spare_from_collection() -> None:
    """A full collection over a loaded model holds up requests for a tenth of a second, so there is one per model."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()
