"""Whose view a request shows. Staff get a learner's pages read-only, as a preview."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any

from fastapi import Depends, Query, Request, Response

from studypath.data.records import Event
from studypath.data.segments import clock
from studypath.engine.standing import Standing
from studypath.paths.wording import counted, duration, extent
from studypath.platform.events import record_as
from studypath.platform.identity import Identity
from studypath.platform.learning.outlook import Outlook
from studypath.search.finding import Finder
from studypath.serving.arguments import as_id
from studypath.web.access import Caller, Here
from studypath.web.rendering import render, templates, url
from studypath.web.site import Site

templates.filters |= {"clock": clock, "counted": counted, "duration": duration, "extent": extent}

ResourceId = Annotated[str, Query(min_length=1, description="A resource's id.")]
ConceptId = Annotated[str, Query(alias="id", min_length=1, description="A concept's id.")]


@dataclass(frozen=True)
class View:
    request: Request
    site: Site
    who: Identity
    named: str | None
    """The learner in the query."""
    newcomer: str | None = None
    """The course in the query, whose staff ask what somebody who has just joined it would see."""

    @property
    def learner(self) -> str | None:
        """None is a newcomer."""
        return None if self.newcomer else self.named or self.who.learner

    @property
    def preview(self) -> bool:
        return self.who.role != "learner" or self.who.is_guest

    @property
    def previewed(self) -> dict[str, str | None]:
        """What a query must hold to go on with the same preview."""
        return {"learner": self.named, "newcomer": self.newcomer}

    @property
    def language(self) -> str:
        """Of reasons and the advisor."""
        return "zh" if self.request.headers.get("accept-language", "").lower().startswith("zh") else "en"

    @cached_property
    def standing(self) -> Standing:
        if self.newcomer:
            return self.site.permissions.newcomer_in(self.who, self.newcomer)
        return self.site.permissions.standing_for(self.who, self.learner)

    @cached_property
    def finder(self) -> Finder:
        model = self.site.live.current()
        # A build or an edit may have come since the standing was read.
        standing = replace(
            self.standing, recommender=model.recommender, built=model.built, load_curriculum=model.curriculum
        )
        return self.site.searcher.finder(model, standing)

    @cached_property
    def outlook(self) -> Outlook:
        return Outlook(self.finder.standing, self.finder.library, self.finder.standing.visible)

    @cached_property
    def reach(self) -> Outlook:
        """The same, except that staff who preview nobody may open the hidden resources of their own courses."""
        if self.named or self.newcomer:
            return self.outlook
        return replace(self.outlook, visible=self.site.permissions.visible(self.who, self.outlook.standing))

    def title(self, resource: str) -> str | None:
        """None for one that the learner may not see."""
        number = self.standing.catalogue.index.get(resource)
        return self.standing.catalogue.name(number) if number is not None and self.standing.visible[number] else None

    def record(self, event: Event) -> None:
        """Even an administrator may name only a resource that exists."""
        self.site.permissions.require_visible(self.who, event.resource or "")
        record_as(self.site.store, self.site.permissions, self.who, [event])

    def link(self, path: str, /, **query: Any) -> str:
        """An address that goes on with the same preview."""
        return url(self.request, path, **query, **self.previewed)

    def show(self, template: str, /, **context: Any) -> Response:
        return render(self.request, f"learner/{template}.html", view=self, link=self.link, **context)


async def _view(
    request: Request,
    site: Here,
    who: Caller,
    learner: Annotated[str | None, Query(description="A learner's id. By default, your own.")] = None,
    newcomer: Annotated[
        str | None, Query(description="For staff: a course, to see as one who has just joined.")
    ] = None,
) -> View:
    if learner:
        return View(request, site, who, as_id(learner))
    return View(request, site, who, None, as_id(newcomer) if newcomer else None)


Viewer = Annotated[View, Depends(_view)]
