"""A course's graph, its evidence, its review queue, and edits to it."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Form, Query, Response
from pydantic import BaseModel, Field

from studypath.platform.bounds import NO_NUL
from studypath.platform.teaching import concepts
from studypath.platform.teaching.concepts import ConceptLinks, CourseConcept, CourseGraph
from studypath.platform.teaching.editing import Action, Correction, Relation, correct
from studypath.platform.teaching.evidence import Link, with_evidence
from studypath.web.access import Access
from studypath.web.paging import Paged, Paging, Window
from studypath.web.rendering import is_partial
from studypath.web.routing import Router
from studypath.web.teacher.desk import AtDesk, Words, atlases

pages, api = Router(), Router(api="Course graph")

_Id = Annotated[str, Query(min_length=1)]
_Name = Annotated[str, Field(max_length=600, pattern=NO_NUL)]
_ON_A_PAGE = 20


class GraphEdit(BaseModel):
    """With a `relation` it is about a link, and otherwise about the concept `source`. Ends are ids or names."""

    action: Action
    source: _Name
    relation: Relation | None = None
    target: _Name | None = Field(None, description="Also what to merge into, or the lesson that teaches a new concept.")
    name: _Name | None = Field(None, description="The new name.")


class _EditForm(GraphEdit):
    back: Literal["graph", "concept", "concepts", "links", "review"] = "graph"
    at: str | None = None
    """The concept to show afterwards."""
    cursor: int = Field(0, ge=0)
    q: str = ""


@dataclass(frozen=True)
class Edited:
    id: str | None
    """The concept or lesson that the edit was about, unless it has gone."""


@api.get("/teach/graph", Access.COURSE_TEACHER)
def course_graph(desk: AtDesk) -> CourseGraph:
    """The course's concepts, and the prerequisites among them."""
    return concepts.course_graph(desk.scope)


@api.get("/teach/concepts", Access.COURSE_TEACHER)
def course_concepts(desk: AtDesk, window: Paging, q: Words = "") -> Paged[CourseConcept]:
    """In the order in which they are first taught."""
    page = window.of(concepts.concepts_matching(desk.scope, q))
    return Paged(items=concepts.course_concepts(desk.scope, page.items), cursor=page.cursor)


@api.get("/teach/concept", Access.COURSE_TEACHER)
def course_concept(desk: AtDesk, id: _Id) -> ConceptLinks:
    """One concept, with its links and their evidence."""
    return concepts.concept_links(desk.scope, id)


@api.get("/teach/links", Access.COURSE_TEACHER)
def course_links(desk: AtDesk, window: Paging, relation: Relation | None = None, q: Words = "") -> Paged[Link]:
    """What the course's lessons teach, and what its concepts and lessons need, with the evidence."""
    page = window.of(concepts.facts_matching(desk.scope, relation, q))
    return Paged(items=with_evidence(desk.scope, page.items), cursor=page.cursor)


@api.get("/teach/link", Access.COURSE_TEACHER)
def course_link(desk: AtDesk, source: _Id, relation: Relation, target: _Id) -> Link:
    """One link, with its evidence."""
    return concepts.one_link(desk.scope, source, relation, target)


@api.get("/teach/review", Access.COURSE_TEACHER)
def review_queue(desk: AtDesk, window: Paging) -> Paged[Link]:
    """Doubtful merges and near misses. Confirm or reject each with an edit."""
    page = window.of(desk.scope.review)
    return Paged(items=with_evidence(desk.scope, page.items), cursor=page.cursor)


@api.post("/teach/edits", Access.COURSE_TEACHER)
def edit_graph(desk: AtDesk, edit: GraphEdit) -> Edited:
    """It shows at once and outlives every build. One that would close a cycle gets 409, with the cycle named."""
    wish = Correction(edit.action, edit.source, edit.relation, edit.target, edit.name)
    with desk.site.part(atlases).editing() as (atlas, editor):
        about = correct(desk.scope_in(atlas), editor, wish)
    details = {name: value for name, value in vars(wish).items() if value and name != "action"}
    desk.site.audit.add(desk.who, f"graph.{edit.action}", desk.course, None, **details)
    return Edited(about)


@pages.get("/teach/graph", Access.COURSE_TEACHER)
def graph_page(desk: AtDesk, selected: str | None = None) -> Response:
    found = course_graph(desk)
    nodes = [vars(node) | {"label": node.label + " *" * (not node.in_course)} for node in found.nodes]
    data = {"nodes": nodes, "edges": list(map(vars, found.edges))}
    concept = course_concept(desk, selected) if selected and any(node.id == selected for node in found.nodes) else None
    return desk.show("graph", data=data, total=found.concepts, concept=concept)


@pages.get("/teach/concept", Access.COURSE_TEACHER)
def concept_page(desk: AtDesk, id: _Id) -> Response:
    return desk.show("concept_panel" if is_partial(desk.request) else "concept", concept=course_concept(desk, id))


@pages.get("/teach/link", Access.COURSE_TEACHER)
def link_page(desk: AtDesk, source: _Id, relation: Relation, target: _Id) -> Response:
    return desk.show(
        "link_panel" if is_partial(desk.request) else "link", one=course_link(desk, source, relation, target)
    )


@pages.get("/teach/concepts", Access.COURSE_TEACHER)
def concepts_page(desk: AtDesk, window: Paging, q: Words = "") -> Response:
    paging = desk.paging("/teach/concepts", window, len(concepts.concepts_matching(desk.scope, q)), q=q or None)
    return desk.show("concepts", concepts=course_concepts(desk, window, q).items, paging=paging, q=q)


@pages.get("/teach/links", Access.COURSE_TEACHER)
def links_page(desk: AtDesk, window: Paging, q: Words = "") -> Response:
    total = len(concepts.facts_matching(desk.scope, None, q))
    window = _within(window, total)
    paging = desk.paging("/teach/links", window, total, q=q or None)
    return desk.show("links", links=course_links(desk, window, None, q).items, paging=paging, q=q, offset=window.offset)


@pages.get("/teach/review", Access.COURSE_TEACHER)
def review_page(desk: AtDesk, window: Paging) -> Response:
    window = _within(window, total := len(desk.scope.review))
    paging = desk.paging("/teach/review", window, total)
    return desk.show("review", links=review_queue(desk, window).items, paging=paging, total=total, offset=window.offset)


@pages.post("/teach/edit", Access.COURSE_TEACHER)
def edit_on_page(desk: AtDesk, form: Annotated[_EditForm, Form()]) -> Response:
    about, graph = edit_graph(desk, form).id, desk.scope.atlas.graph
    left = next(
        (id for id in (form.at, about) if about and id and id in graph.concepts and desk.scope.nameable(id)), None
    )
    if form.back == "graph":
        return desk.go("/teach/graph", selected=left, done=form.action)
    if form.back == "concept" and left:
        return desk.go("/teach/concept", id=left, done=form.action)
    page = "concepts" if form.back == "concept" else form.back
    return desk.go(f"/teach/{page}", cursor=form.cursor or None, q=form.q or None, done=form.action)


def _within(window: Window, total: int) -> Window:
    """Once the last row of the last page has been dealt with, the page before it is shown."""
    limit = min(window.limit, _ON_A_PAGE)
    return Window(limit, window.offset if window.offset < total else max(total - 1, 0) // limit * limit)
