"""Loads what requests will need before they ask for it: at the start, and after each build or rollback."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy

from studypath.engine.query import Query
from studypath.errors import StudypathError
from studypath.paths.planning import path_to
from studypath.platform.learning.concepts import concept_detail, knowledge_map
from studypath.platform.learning.lessons import lesson_of
from studypath.platform.learning.outlook import Outlook
from studypath.search import questions
from studypath.search.names import nearest
from studypath.serving import answers
from studypath.web import memory
from studypath.web.edition import Edition
from studypath.web.jobs import repeating
from studypath.web.rendering import templates
from studypath.web.site import Site
from studypath.web.teacher import desk

MANY_RESOURCES = 2000
"""A smaller model opens in a moment, so the next request uses it. From here on, the old one answers meanwhile."""
_SECONDS_BETWEEN_LOOKS, _SECONDS_BETWEEN_TRIES, _SECONDS_BETWEEN_RELEASES = 0.5, 5, 10
_LONGEST_WAIT = 15
"""The first search index of a large catalogue takes longer, and is then finished while the server answers."""


class Warmer:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._version: int | None = -1
        self._failed: tuple[int | None, float] = -1, 0
        """The version that last could not be opened, and when to try it again."""
        self._revision = -1
        self.ready = threading.Event()

    def follow(self) -> None:
        try:
            # Neither an absent database nor a damaged model may stop the server, through which it can be rebuilt.
            with suppress(StudypathError):
                version = self._site.store.head().model
                if version != self._version and (version != self._failed[0] or time.monotonic() >= self._failed[1]):
                    self._take_up(version)
                    memory.settle()
        finally:
            self.ready.set()

    def release(self) -> None:
        with suppress(StudypathError):
            before, self._revision = self._revision, self._site.store.head().revision
            if self._revision != before:
                memory.release()

    def _take_up(self, version: int | None) -> None:
        site, old, behind = self._site, self._site.workspace, copy(self._site)
        kept = version if (site.store.versions.manifest(version).get("resources") or 0) >= MANY_RESOURCES else None
        new = behind.workspace = old if kept == old.version else Edition(old, kept)
        self._open(new, version)
        self._version = version
        if old.version is None:
            # It holds on to no earlier model, and would only open this one a second time.
            site.workspace = new
        try:
            for rehearse in _rehearse, desk.rehearse:
                with suppress(StudypathError):
                    rehearse(behind)
        finally:
            site.workspace = new
            if new is not old:
                old.close()

    def _open(self, edition: Edition, version: int | None) -> None:
        """A shared folder or the database may be away for a moment only."""
        try:
            edition.live.current()
        except Exception as error:
            if version not in (None, self._failed[0]):
                logging.getLogger("studypath").error("Model %s is not in use. %s", version, error)
            self._failed = version, time.monotonic() + _SECONDS_BETWEEN_TRIES
            raise


@contextmanager
def kept_warm(site: Site) -> Iterator[None]:
    for name in templates.list_templates():
        templates.get_template(name)
    memory.tune()
    warmer = Warmer(site)
    with repeating(warmer.follow, _SECONDS_BETWEEN_LOOKS), repeating(warmer.release, _SECONDS_BETWEEN_RELEASES):
        warmer.ready.wait(_LONGEST_WAIT)
        yield


def _rehearse(site: Site) -> None:
    """What a learner's pages ask for. It stores nothing but indexes."""
    model, first = site.current(), [item.resource for item in site.workspace.recommend(k=1)]
    standing = site.standing(None, first)
    answers.recommended(standing, Query(3), None, "en").to_dict()
    if standing.recommender is not model.recommender:
        return
    finder = site.searcher.finder(model, standing)
    outlook = Outlook(standing, finder.library, standing.visible)
    for resource in first:
        lesson_of(outlook, resource)
    for node in knowledge_map(outlook).nodes[:1]:
        concept_detail(outlook, node.id)
        questions.answer(finder, node.label, 3)
        nearest(standing, node.label[:-1])
        path_to(standing, node.id)
