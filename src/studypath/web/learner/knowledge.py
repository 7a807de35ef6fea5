"""The knowledge map, each concept's evidence, and "I know this"."""

from dataclasses import replace
from typing import Annotated, Literal

from fastapi import Form, Query, Response
from pydantic import BaseModel, Field

from studypath.platform.learning.concepts import ConceptDetail, KnowledgeMap, concept_detail, knowledge_map
from studypath.serving import learners
from studypath.serving.arguments import as_id
from studypath.serving.learners import Knowledge, Subject
from studypath.web.access import Access, Here, Learner
from studypath.web.learner.viewer import ConceptId, Viewer
from studypath.web.paging import Paging
from studypath.web.rendering import is_partial, redirect
from studypath.web.routing import Router

pages, api = Router(), Router(api="Knowledge")

_Course = Annotated[str | None, Query(description="A course's id. By default, the courses that the learner has begun.")]
_Everything = Annotated[bool, Query(description="Every concept that the learner may see.")]


class Claim(BaseModel):
    concept: str = Field(min_length=1, description="The id or name of a concept, lesson or course.")
    known: bool = True


@api.get("/knowledge", Access.SELF_OR_TEACHER)
def knowledge(view: Viewer, learner: Learner) -> Knowledge:
    """What a learner knows now, concept by concept, with the evidence."""
    return learners.knowledge(view.standing)


@api.post("/knowledge", Access.SELF)
def mark(site: Here, learner: Learner, claim: Claim) -> Subject:
    """The learner says "I know this", or "I don't". Gives what the name was taken to mean."""
    return site.workspace.mark(learner, claim.concept, claim.known)


@api.get("/map", Access.SELF_OR_TEACHER)
def map_of_knowledge(view: Viewer, course: _Course = None, everything: _Everything = False) -> KnowledgeMap:
    """Concepts with the learner's mastery of each, and the prerequisites among them."""
    return knowledge_map(view.outlook, as_id(course) if course else None, everything)


@api.get("/concept", Access.SELF_OR_TEACHER)
def concept(view: Viewer, id: ConceptId) -> ConceptDetail:
    """One concept: the evidence of the learner's mastery, where it is taught, and what comes before and after it."""
    return concept_detail(view.outlook, as_id(id))


@pages.get("/map", Access.SELF_OR_TEACHER)
def map_page(
    view: Viewer, window: Paging, course: _Course = None, everything: _Everything = False,
    show: Literal["picture", "table"] = "picture", selected: str | None = None,
) -> Response:  # fmt: skip
    found = map_of_knowledge(view, course, everything)
    scope = {"course": course or None, "everything": "true" if everything else None}
    if show == "table":
        rows, names = window.of(found.nodes), {node.id: node.label for node in found.nodes}
        needs: dict[str, list[str]] = {node.id: [] for node in rows.items}
        for edge in (edge for edge in found.edges if edge.target in needs):
            needs[edge.target].append(names[edge.source] + " (probably)" * edge.inferred)
        return view.show("map_table", map=found, scope=scope, rows=rows, window=window, needs=needs)
    data = {"nodes": list(map(vars, found.nodes)), "edges": list(map(vars, found.edges))}
    return view.show("map", map=found, scope=scope, data=data, concept=concept(view, selected) if selected else None)


@pages.get("/concept", Access.SELF_OR_TEACHER)
def concept_page(view: Viewer, id: ConceptId) -> Response:
    return view.show("concept_panel" if is_partial(view.request) else "concept", concept=concept(view, id))


@pages.post("/concept", Access.SELF)
def mark_on_page(view: Viewer, learner: Learner, id: ConceptId, known: Annotated[bool, Form()]) -> Response:
    view.site.workspace.mark(learner, concept(view, id).id, known)
    if not is_partial(view.request):
        return redirect(view.request, "/concept", id=id, **view.previewed)
    # A copy of the view reads the learner afresh.
    return view.show("concept_panel", concept=concept(replace(view), id), said=True)
