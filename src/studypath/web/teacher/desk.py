"""What the routes about one course share."""

import time
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from fastapi import Depends, Query, Request, Response

from studypath.platform.identity import Identity
from studypath.platform.teaching.atlas import Atlas, Atlases
from studypath.platform.teaching.classes import Classes, ClassMastery
from studypath.platform.teaching.scope import Scope
from studypath.web.access import Caller, Course, Here
from studypath.web.paging import Window
from studypath.web.rendering import redirect, render, url
from studypath.web.site import Site

Words = Annotated[str, Query(max_length=500, description="Part of a name, in any case.")]


def atlases(site: Site) -> Atlases:
    return Atlases(site.store, site.live)


def _classes(site: Site) -> Classes:
    return Classes()


def rehearse(site: Site) -> None:
    """Loads what a teacher's first page needs. The graph is large, so a server without teachers does not."""
    if site.accounts.all(1, role="teacher"):
        atlas = site.part(atlases).current()
        for number in atlas.catalogue.courses.nonzero()[0][:1]:
            site.part(_classes).of(atlas, atlas.outline(atlas.catalogue.ids[number]), time.time())


def page_links(request: Request, path: str, window: Window, total: int, **query: Any) -> dict[str, Any]:
    """The arguments of the macro `pagination`."""
    end = min(window.offset + window.limit, total)

    def at(offset: int) -> str:
        return url(request, path, **query, cursor=offset, limit=request.query_params.get("limit"))

    return {
        "previous": window.offset and at(max(min(window.offset, total) - window.limit, 0)),
        "next": end < total and at(end),
        "text": f"{window.offset + 1:,} to {end:,} of {total:,}" if window.offset < total else "",
    }


@dataclass(frozen=True)
class Desk:
    request: Request
    site: Site
    who: Identity
    course: str

    @cached_property
    def scope(self) -> Scope:
        return self.scope_in(self.site.part(atlases).current())

    @cached_property
    def mastery(self) -> ClassMastery:
        return self.site.part(_classes).of(self.scope.atlas, self.scope.outline, time.time())

    def scope_in(self, atlas: Atlas) -> Scope:
        return Scope.of(atlas, self.site.permissions, self.who, self.course, time.time())

    def link(self, path: str, /, **query: Any) -> str:
        return url(self.request, path, course=self.course, **query)

    def paging(self, path: str, window: Window, total: int, **query: Any) -> dict[str, Any]:
        return page_links(self.request, path, window, total, course=self.course, **query)

    def show(self, template: str, /, **context: Any) -> Response:
        return render(self.request, f"teacher/{template}.html", scope=self.scope, link=self.link, **context)

    def go(self, path: str, /, **query: Any) -> Response:
        return redirect(self.request, path, course=self.course, **query)


async def _desk(request: Request, site: Here, who: Caller, course: Course) -> Desk:
    return Desk(request, site, who, course)


AtDesk = Annotated[Desk, Depends(_desk)]
