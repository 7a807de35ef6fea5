"""Designing modules, and the page on which learners read them."""

from dataclasses import replace
from typing import Annotated

from fastapi import Form, Query, Response
from pydantic import BaseModel, BeforeValidator, Field

from studypath.platform.modules import suggestions
from studypath.platform.modules.designs import Design, Module, Modules, concepts_now
from studypath.platform.modules.published import CourseModules, published
from studypath.platform.modules.suggestions import Advice
from studypath.serving.arguments import as_id
from studypath.web.access import Access
from studypath.web.learner.viewer import Viewer
from studypath.web.rendering import render
from studypath.web.routing import Router
from studypath.web.teacher.desk import AtDesk, Desk

pages, api = Router(), Router(api="Modules")

_Lines = Annotated[list[Annotated[str, Field(max_length=2000)]], Field(max_length=100)]
_Ids = Annotated[list[str], Field(max_length=500)]
_Hours = Annotated[float | None, Field(gt=0, le=10_000)]


class ModuleDesign(BaseModel):
    title: str = Field(min_length=1, max_length=500)
    objectives: _Lines = []
    hours: _Hours = None
    cases: _Lines = []
    tasks: _Lines = []
    assessment: str = Field("", max_length=10_000)
    resources: _Ids = []
    concepts: _Ids = []
    published: bool = Field(False, description="Whether the course's learners see it.")


def _split(texts: list[str]) -> list[str]:
    return [line.strip() for text in texts for line in text.splitlines() if line.strip()]


class _ModuleForm(ModuleDesign):
    """Each line of a text box is an entry."""

    objectives: Annotated[_Lines, BeforeValidator(_split)] = []
    cases: Annotated[_Lines, BeforeValidator(_split)] = []
    tasks: Annotated[_Lines, BeforeValidator(_split)] = []
    hours: Annotated[_Hours, BeforeValidator(lambda text: text or None)] = None
    lesson: str = Field("", max_length=600)
    concept: str = Field("", max_length=600)
    stay: bool = False


class Position(BaseModel):
    position: int = Field(ge=1, description="The module's new place, from 1.")


@api.get("/teach/modules", Access.COURSE_TEACHER)
def list_modules(desk: AtDesk) -> list[Module]:
    """The course's modules in order, drafts included."""
    return [_as_things_stand(desk, module) for module in _modules(desk).of(desk.scope.course)]


@api.get("/teach/module-drafts", Access.COURSE_TEACHER)
def module_drafts(desk: AtDesk) -> list[Design]:
    """Modules that the syllabus and the graph suggest, for lessons that no module uses yet."""
    return suggestions.drafts(desk.scope, list_modules(desk))


@api.post("/teach/modules", Access.COURSE_TEACHER, status_code=201)
def add_module(desk: AtDesk, design: ModuleDesign) -> Module:
    """It goes last."""
    return _save(desk, _design(design), None)


@api.put("/teach/modules/{number}", Access.COURSE_TEACHER)
def change_module(desk: AtDesk, number: int, design: ModuleDesign) -> Module:
    """Replaces its design."""
    return _save(desk, _design(design), number)


@api.put("/teach/modules/{number}/position", Access.COURSE_TEACHER)
def move_module(desk: AtDesk, number: int, to: Position) -> list[Module]:
    """Gives the modules in their new order."""
    _modules(desk).move(desk.course, number, to.position)
    return list_modules(desk)


@api.delete("/teach/modules/{number}", Access.COURSE_TEACHER, status_code=204)
def remove_module(desk: AtDesk, number: int) -> None:
    """Its lessons and concepts stay in the course."""
    _modules(desk).remove(desk.course, number)
    desk.site.audit.add(desk.who, "module.remove", desk.course, module=number)


@api.get("/teach/modules/{number}/suggestions", Access.COURSE_TEACHER)
def module_suggestions(desk: AtDesk, number: int) -> Advice:
    """Concepts, resources and hours for it, and the prerequisites that no earlier module covers."""
    design, modules = _modules(desk).get(desk.course, number).design, _modules(desk).of(desk.course)
    place = next((place for place, module in enumerate(modules) if module.number == number), 0)
    return suggestions.advice(desk.scope, design, modules[:place])


@api.get("/modules", Access.SELF_OR_TEACHER)
def published_modules(
    view: Viewer,
    course: Annotated[str | None, Query(description="By default, the courses that the learner has begun.")] = None,
) -> list[CourseModules]:
    """The published modules of a learner's courses, with their progress in each lesson."""
    course, previewed = as_id(course) if course else None, view.who.courses
    if view.who.role == "admin" and course:
        previewed = frozenset([course])
    return published(view.outlook, course, frozenset() if view.named or view.newcomer else previewed)


@pages.get("/modules", Access.SELF_OR_TEACHER)
def published_page(view: Viewer, course: str | None = None) -> Response:
    return render(
        view.request, "teacher/published.html", view=view, link=view.link, courses=published_modules(view, course)
    )


@pages.get("/teach/modules", Access.COURSE_TEACHER)
def modules_page(desk: AtDesk, moved: int | None = None, way: str = "") -> Response:
    return desk.show("modules", modules=list_modules(desk), drafts=module_drafts(desk), moved=moved, way=way)


@pages.get("/teach/module", Access.COURSE_TEACHER)
def module_page(desk: AtDesk, number: int | None = None, draft: str | None = None) -> Response:
    """`draft` is the first lesson of a suggested module."""
    if number is not None:
        design = _as_things_stand(desk, _modules(desk).get(desk.course, number)).design
        return desk.show("module", number=number, design=design, advice=module_suggestions(desk, number))
    design = next((one for one in (module_drafts(desk) if draft else ()) if one.resources[0] == draft), Design(""))
    return desk.show(
        "module", number=None, design=design, advice=suggestions.advice(desk.scope, design, list_modules(desk))
    )


@pages.post("/teach/module", Access.COURSE_TEACHER)
def save_on_page(desk: AtDesk, form: Annotated[_ModuleForm, Form()], number: int | None = None) -> Response:
    form.resources += [desk.scope.find(form.lesson, concept=False)] if form.lesson.strip() else []
    form.concepts += [desk.scope.find(form.concept, concept=True)] if form.concept.strip() else []
    saved = _save(desk, _design(form), number)
    return desk.go(
        "/teach/module" if form.stay else "/teach/modules", number=saved.number if form.stay else None, done="save"
    )


@pages.post("/teach/modules/{number}/move", Access.COURSE_TEACHER)
def move_on_page(desk: AtDesk, number: int, position: Annotated[int, Form(ge=1)], way: str = "") -> Response:
    move_module(desk, number, Position(position=position))
    return desk.go("/teach/modules", moved=number, way=way)


@pages.post("/teach/modules/{number}/remove", Access.COURSE_TEACHER)
def remove_on_page(desk: AtDesk, number: int) -> Response:
    remove_module(desk, number)
    return desk.go("/teach/modules", done="remove")


def _modules(desk: Desk) -> Modules:
    return Modules(desk.site.store.database)


def _design(given: ModuleDesign) -> Design:
    design = Design(**given.model_dump(include=set(ModuleDesign.model_fields)))
    return replace(design, resources=[*dict.fromkeys(design.resources)], concepts=[*dict.fromkeys(design.concepts)])


def _save(desk: Desk, design: Design, number: int | None) -> Module:
    module = _modules(desk).save(desk.scope, design, number)
    desk.site.audit.add(desk.who, "module.save", desk.course, module=module.number, published=design.published)
    return module


def _as_things_stand(desk: Desk, module: Module) -> Module:
    """Less the concepts that have since gone, and what other courses have since hidden."""
    scope, design = desk.scope, module.design
    concepts = concepts_now(design, scope.atlas.graph.verdicts.merged)
    kept = [concept for concept in concepts if concept in scope.atlas.graph.concepts and scope.nameable(concept)]
    return replace(module, design=replace(design, resources=list(filter(scope.sees, design.resources)), concepts=kept))
