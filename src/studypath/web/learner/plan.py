"""From a goal to a path and a weekly plan."""

from datetime import date
from typing import Annotated, Literal

from fastapi import Form, Query, Response
from pydantic import BaseModel, BeforeValidator, Field

from studypath.engine.query import Query as ListQuery
from studypath.paths.planning import path_to
from studypath.paths.results import Alternative, LearningPath, Material
from studypath.platform.learning.goals import share_behind
from studypath.search.names import UnknownName, id_of
from studypath.serving import answers
from studypath.serving.arguments import as_id
from studypath.serving.learners import Subject
from studypath.serving.results import Recommendations
from studypath.web.access import Access, Here, Learner
from studypath.web.learner.downloads import INERT, attached
from studypath.web.learner.viewer import View, Viewer
from studypath.web.rendering import redirect
from studypath.web.routing import Router

pages, api = Router(), Router(api="Paths")

_USUAL_HOURS = 2
_MEDIA_TYPES = {"md": "text/markdown", "ics": "text/calendar", "svg": "image/svg+xml"}

_Goal = Annotated[str | None, Query(description="A concept, skill, course or sentence. Else the learner's goal.")]
_Inferred = Annotated[bool, Query(description="False follows only the prerequisites that people have stated.")]
_Hours = Annotated[float | None, Query(description="Hours a week. With it, the steps are packed into weeks.")]
_Start = Annotated[date | None, BeforeValidator(lambda day: day or None), Query(description="By default, today.")]


class NewGoal(BaseModel):
    goal: str = Field(min_length=1, description="The id or name of a concept, skill or course.")


class StepOut(BaseModel):
    resource: str
    title: str
    kind: str
    url: str | None
    seconds: float
    estimated: bool
    start: float | None
    end: float | None
    concepts: list[str]
    reason: str
    revisit: bool
    bar: int | None = None
    alternatives: list[Alternative]


class ModuleOut(BaseModel):
    number: int
    start: date
    end: date
    weeks: int
    hours: float
    objectives: list[str]
    steps: list[StepOut]
    practice: list[Material]
    check: Material | None


class PathOut(BaseModel):
    goals: list[str]
    exact: bool
    nearest: list[str]
    learner: str | None
    steps: list[StepOut]
    gaps: list[str]
    known: list[str]
    withheld: int
    links: list[tuple[str, str]]
    names: dict[str, str]
    seconds: float
    progress: float = Field(description="The share of a newcomer's study time that this learner is spared.")
    hours_per_week: float | None = None
    modules: list[ModuleOut] | None = None


@api.get("/path", Access.SELF_OR_TEACHER)
def path(
    view: Viewer, goal: _Goal = None, inferred: _Inferred = True, hours: _Hours = None, start: _Start = None
) -> PathOut:
    """What to study, in order, to reach a goal."""
    found = _path(view, goal, inferred)
    planned = found if hours is None else found.schedule(hours, start)
    return PathOut(**planned.to_dict(), progress=share_behind(view.standing, found, _spelt(goal), inferred))


@api.get(
    "/path/export", Access.SELF_OR_TEACHER, response_class=Response,
    responses={200: {"content": {media_type: {} for media_type in _MEDIA_TYPES.values()}}},
)  # fmt: skip
def export_path(
    view: Viewer, format: Literal["md", "ics", "svg"], goal: _Goal = None, inferred: _Inferred = True,
    hours: _Hours = None, start: _Start = None,
) -> Response:  # fmt: skip
    """The path as Markdown, a calendar or a picture. Without `hours`, a calendar has two a week."""
    found = _path(view, goal, inferred)
    if format == "svg":
        content = found.to_svg()
    elif format == "md" and hours is None:
        content = found.to_markdown()
    else:
        schedule = found.schedule(_USUAL_HOURS if hours is None else hours, start)
        content = schedule.to_markdown() if format == "md" else schedule.to_ical()
    return Response(content, media_type=_MEDIA_TYPES[format], headers=INERT | attached(f"plan.{format}"))


@api.put("/goal", Access.SELF)
def set_goal(site: Here, learner: Learner, wish: NewGoal) -> Subject | None:
    """The learner's lists and path then lead towards it. Gives what the name was taken to mean."""
    return site.workspace.set_goal(learner, wish.goal)


@api.delete("/goal", Access.SELF, status_code=204)
def drop_goal(site: Here, learner: Learner) -> None:
    """The learner then has no goal."""
    site.workspace.set_goal(learner, None)


@pages.get("/plan", Access.SELF_OR_TEACHER)
def plan(
    view: Viewer, goal: _Goal = None, hours: float = _USUAL_HOURS, start: _Start = None,
    show: Literal["steps", "weeks", "picture"] = "steps",
) -> Response:  # fmt: skip
    standing, goal = view.standing, _spelt(goal)
    if goal is None and standing.goal is None:
        return view.show("plan_start", goal="", nearest=None, ideas=_ideas(view))
    try:
        found = _path(view, goal, True)
    except UnknownName as unknown:
        return view.show("plan_start", goal=goal, nearest=unknown.nearest, ideas=_ideas(view))
    return view.show(
        "plan", path=found, goal=goal, show=show, behind=share_behind(standing, found, goal),
        own=standing.goal is not None and found.goals == [id_of(standing, standing.goal)],
        schedule=found.schedule(hours, start) if show == "weeks" else None, hours=hours, start=start or date.today(),
    )  # fmt: skip


@pages.post("/plan", Access.SELF)
def choose_goal(view: Viewer, learner: Learner, goal: Annotated[str, Form()] = "") -> Response:
    view.site.workspace.set_goal(learner, goal or None)
    return redirect(view.request, "/plan", learner=view.named)


def _spelt(goal: str | None) -> str | None:
    return as_id(goal) if goal and goal.strip() else None


def _path(view: View, goal: str | None, inferred: bool) -> LearningPath:
    return path_to(view.standing, _spelt(goal), inferred)


def _ideas(view: View) -> Recommendations:
    return answers.recommended(view.standing, ListQuery(6, ("course",)), None, view.language)
