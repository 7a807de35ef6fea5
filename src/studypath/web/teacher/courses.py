"""The list of courses, each one's overview, and its class."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Query, Request, Response

from studypath.platform.teaching import insights
from studypath.platform.teaching.courses import CourseState, TaughtCourse, course_state, courses_of, taught_course
from studypath.platform.teaching.insights import Bottleneck, ClassColumn, ClassRow, Compared, Order
from studypath.platform.teaching.scope import Thing
from studypath.web.access import Access, Caller, Here
from studypath.web.paging import Paged, Paging, Window
from studypath.web.rendering import render
from studypath.web.routing import Router
from studypath.web.teacher.desk import AtDesk, Words, page_links

pages, api = Router(), Router(api="Teaching")

_First = Annotated[
    int, Query(ge=0, le=10**9, description="The first column, counting concepts in teaching order from 0.")
]
_COLUMNS, _ROWS = 15, 25


@dataclass(frozen=True)
class HeatMap:
    columns: list[ClassColumn]
    items: list[ClassRow]
    cursor: str | None
    learners: int
    """How many match, on all pages."""
    concepts: int


@api.get("/teach/courses", Access.TEACHER)
def my_courses(site: Here, who: Caller, window: Paging, q: Words = "") -> Paged[TaughtCourse]:
    """A teacher's courses. An administrator gets all."""
    catalogue = site.standing().catalogue
    page = window.of(courses_of(who, catalogue, q))
    return Paged(items=[taught_course(catalogue, number) for number in page.items], cursor=page.cursor)


@api.get("/teach/course", Access.COURSE_TEACHER)
def course(desk: AtDesk) -> CourseState:
    """How many concepts and links a course has, and how much awaits review."""
    return course_state(desk.scope)


@api.get("/teach/class", Access.COURSE_TEACHER)
def class_mastery(
    desk: AtDesk, window: Paging, order: Order = "name", q: Words = "", first: _First = 0,
    columns: Annotated[int, Query(ge=1, le=500, description="How many concepts.")] = _COLUMNS,
) -> HeatMap:  # fmt: skip
    """Each learner's mastery of the course's concepts, going by their work in this course alone."""
    mastery, shown = desk.mastery, slice(first, first + columns)
    page = window.of(rows := insights.learners_in_order(mastery, order, q))
    items = [insights.class_row(mastery, row, shown) for row in page.items]
    return HeatMap(
        insights.class_columns(desk.scope, mastery, shown), items, page.cursor, len(rows), len(mastery.concepts)
    )


@api.get("/teach/bottlenecks", Access.COURSE_TEACHER)
def bottlenecks(desk: AtDesk, window: Paging) -> Paged[Bottleneck]:
    """The concepts on which the most learners are stuck and the most else rests, the worst first."""
    return window.of(insights.bottlenecks(desk.scope, desk.mastery))


@api.get("/teach/communities", Access.COURSE_TEACHER)
def communities(desk: AtDesk, window: Paging) -> Paged[list[Thing]]:
    """Groups of concepts that are linked or taught together: the largest first, each from its most central."""
    return window.of(insights.communities(desk.scope))


@api.get("/teach/similarity", Access.COURSE_TEACHER)
def similarity(desk: AtDesk) -> list[Compared]:
    """The course and its nine closest, each compared with all the others by what they teach and build on."""
    return insights.similar_courses(desk.scope)


@pages.get("/teach", Access.TEACHER)
def courses_page(request: Request, site: Here, who: Caller, window: Paging, q: Words = "") -> Response:
    total = len(courses_of(who, site.standing().catalogue, q))
    paging = page_links(request, "/teach", window, total, q=q or None)
    return render(request, "teacher/courses.html", courses=my_courses(site, who, window, q).items, q=q, paging=paging)


@pages.get("/teach/course", Access.COURSE_TEACHER)
def course_page(desk: AtDesk, window: Paging) -> Response:
    stuck = insights.bottlenecks(desk.scope, desk.mastery)
    window = Window(min(window.limit, 10), window.offset)
    return desk.show(
        "course", state=course(desk), learners=len(desk.mastery.learners), stuck=window.of(stuck).items,
        paging=desk.paging("/teach/course", window, len(stuck)),
    )  # fmt: skip


@pages.get("/teach/class", Access.COURSE_TEACHER)
def class_page(desk: AtDesk, window: Paging, order: Order = "name", q: Words = "", first: _First = 0) -> Response:
    window = Window(min(window.limit, _ROWS), window.offset)
    heat = class_mastery(desk, window, order, q, first)
    paging = desk.paging("/teach/class", window, heat.learners, order=order, q=q or None, first=first)
    return desk.show(
        "class", heat=heat, paging=paging, order=order, q=q, first=first, step=_COLUMNS, offset=window.offset
    )


@pages.get("/teach/themes", Access.COURSE_TEACHER)
def themes_page(desk: AtDesk, window: Paging) -> Response:
    groups, window = insights.communities(desk.scope), Window(min(window.limit, 12), window.offset)
    paging = desk.paging("/teach/themes", window, len(groups))
    compared = similarity(desk)
    closest = max((share for row, one in enumerate(compared) for share in one.similarity[:row]), default=0) or 1
    return desk.show("themes", groups=window.of(groups).items, paging=paging, compared=compared, closest=closest)


@pages.get("/teach/watch", Access.TEACHER)
def watch(request: Request, site: Here, model: int = 0) -> Response:
    """Tells an open page that this server has taken up another model."""
    if (current := site.current().head.model or 0) == model:
        return Response(status_code=204)
    response = render(request, "teacher/watch.html", model=current, changed=True)
    response.headers["HX-Trigger"] = "built"
    return response
