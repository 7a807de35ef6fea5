"""Home: what to continue, what to take next, and why. Also "why not" and "not interested"."""

from contextlib import suppress
from typing import Annotated, Literal

import numpy as np
from fastapi import Form, Query, Response

from studypath.data.records import Event
from studypath.engine.query import Query as ListQuery
from studypath.errors import StudypathError
from studypath.explanations.absence import why_not
from studypath.paths.planning import path_to
from studypath.platform.learning.concepts import mastery_counts
from studypath.platform.learning.dismissals import DISMISS, dismissed, restore
from studypath.platform.learning.goals import share_behind
from studypath.search.names import WITHIN, id_of, nearest
from studypath.serving import answers
from studypath.serving.arguments import as_id
from studypath.serving.results import Recommendations
from studypath.web.access import Access, Learner
from studypath.web.learner.viewer import ResourceId, View, Viewer
from studypath.web.lists import served_list
from studypath.web.routing import Router

pages, api = Router(), Router(api="Learning")

_LISTED = 7
_Kind = Literal["course"] | None


@pages.get("/home", Access.SELF_OR_TEACHER)
def home(view: Viewer, kind: _Kind = None, cursor: Annotated[str | None, Query(max_length=8000)] = None) -> Response:
    standing, goal = view.standing, None
    if standing.goal is not None:
        with suppress(StudypathError):
            path = path_to(standing, None)
            goal = {"path": path, "behind": share_behind(standing, path, None)}
    catalogue = standing.catalogue
    concepts = len(standing.curriculum.concepts)
    has_both = catalogue.courses.any() and bool(set(standing.recommender.usual_kinds or catalogue.kinds) - {"course"})
    return view.show(
        "home", items=_listed(view, kind, cursor), kind=kind, later=cursor is not None, has_both=has_both,
        goal=goal, counts=mastery_counts(standing.mastery[:concepts][standing.nameable[:concepts]]),
        seconds=lambda id: np.nansum(catalogue.duration[catalogue.numbers([id])]),
    )  # fmt: skip


@pages.get("/why-not", Access.SELF_OR_TEACHER)
def why_not_listed(view: Viewer, name: Annotated[str, Query(min_length=1)], kind: _Kind = None) -> Response:
    standing = view.standing
    found = (node for node, score in nearest(standing, name, 20) if score >= WITHIN)
    node = next((node for node in found if node >= len(standing.curriculum.concepts)), None)
    if node is None:
        return view.show("why_not", answer=None, name=name)
    resource = id_of(standing, node)
    kind = "course" if standing.catalogue.courses[standing.catalogue.index[resource]] else kind
    return view.show("why_not", answer=why_not(standing, resource, _query(kind), view.language))


@api.put("/dismissal", Access.SELF, status_code=204)
def not_interested(view: Viewer, learner: Learner, resource: ResourceId) -> None:
    """The learner is not interested in a resource. It leaves their lists, and its like sink."""
    if as_id(resource) not in dismissed(view.standing):
        view.record(Event(learner, as_id(resource), view.standing.now, DISMISS))


@api.delete("/dismissal", Access.SELF, status_code=204)
def interested_after_all(view: Viewer, learner: Learner, resource: ResourceId) -> None:
    """Takes that back, as if it had never been said."""
    restore(view.site.store, learner, as_id(resource))


@pages.post("/dismiss", Access.SELF)
def dismiss(view: Viewer, learner: Learner, resource: ResourceId, undo: Annotated[bool, Form()] = False) -> Response:
    (interested_after_all if undo else not_interested)(view, learner, resource)
    return view.show("dismissal", resource=resource, dismissed=not undo)


def _listed(view: View, kind: _Kind, cursor: str | None) -> Recommendations:
    """A preview is no part of an experiment."""
    if view.preview or view.learner is None:
        return answers.recommended(view.standing, _query(kind), cursor, view.language)
    return served_list(view.site, view.learner, "home", k=_LISTED, kind=kind, cursor=cursor, language=view.language)


def _query(kind: _Kind) -> ListQuery:
    return ListQuery(_LISTED, (kind,) if kind else ())
