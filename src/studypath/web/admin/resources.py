"""Finding, editing and hiding resources."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from fastapi import Form, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from studypath.errors import StudypathError
from studypath.platform.administration import catalogue
from studypath.platform.administration.catalogue import StoredResource
from studypath.platform.bounds import NO_NUL
from studypath.platform.resources import ResourceSummary, summary
from studypath.web.access import Access, Caller, Here
from studypath.web.admin.common import SECTION, Filter, Text, show, turning
from studypath.web.paging import Paged, Paging
from studypath.web.rendering import own_path, redirect
from studypath.web.routing import Router

pages, api = Router(), Router(api=SECTION)

_Resource = Annotated[str, Query(min_length=1, description="A resource's id.")]
_Text = Annotated[str, Field(max_length=100_000, pattern=NO_NUL)]
_Seconds = Annotated[float, Field(ge=0, le=9e10)]
_State = Literal["", "shown", "hidden"]


class ResourceChanges(BaseModel):
    """What is left out stays, and null clears. Times are seconds since 1970."""

    model_config = ConfigDict(extra="forbid")

    kind: _Text = ""
    title: _Text | None = None
    description: _Text | None = None
    url: _Text | None = None
    level: _Text | None = None
    duration: _Seconds | None = None
    tags: list[_Text] = []
    visible: bool = True
    opens: _Seconds | None = None
    closes: _Seconds | None = None


class _ResourceForm(BaseModel):
    kind: _Text
    title: _Text = ""
    description: _Text = ""
    url: _Text = ""
    level: _Text = ""
    minutes: _Text = ""
    tags: _Text = ""
    opens: _Text = ""
    closes: _Text = ""

    @staticmethod
    def of(stored: StoredResource) -> "_ResourceForm":
        return _ResourceForm.model_construct(
            None,
            **{name: getattr(stored, name) or "" for name in ("kind", "title", "description", "url", "level")},
            minutes="" if stored.duration is None else f"{stored.duration / 60:.2f}".rstrip("0").rstrip("."),
            tags="\n".join(stored.tags),
            opens=_as_clock(stored.opens),
            closes=_as_clock(stored.closes),
        )

    def changes_from(self, shown: "_ResourceForm") -> dict[str, Any]:
        """Only what was altered, since the form rounds times."""
        changes: dict[str, Any] = {}
        for name, given in self:
            text, before = (value.replace("\r\n", "\n").strip() for value in (given, getattr(shown, name)))
            if text == before:
                continue
            if name == "tags":
                changes[name] = [line for line in text.splitlines() if line.strip()]
            elif name == "minutes":
                changes["duration"] = _parsed(text, lambda minutes: 60 * float(minutes), "a number of minutes")
            elif name in ("opens", "closes"):
                changes[name] = _parsed(text, datetime.fromisoformat, "a date and time")
            else:
                changes[name] = text if name == "kind" else text or None
        return changes


@api.get("/admin/resources", Access.ADMIN)
def search_resources(
    site: Here, window: Paging, search: Filter = "", kind: Filter = "", state: _State = ""
) -> Paged[ResourceSummary]:
    """Hidden ones too. `search` is part of a title, or a whole id."""
    listed = catalogue.catalogue_of(site.store, site.live)
    if listed is None:
        return window.of([])
    found = catalogue.search(listed, search, kind, state == "shown" if state else None)
    shown = found[window.offset : window.offset + window.limit + 1]
    return window.of_fetched([summary(listed, number) for number in shown])


@api.get("/admin/resource", Access.ADMIN)
def get_stored_resource(site: Here, resource: _Resource) -> StoredResource:
    """The fields that can be edited."""
    return catalogue.stored(site.store, resource)


@api.patch("/admin/resource", Access.ADMIN)
def change_resource(site: Here, who: Caller, resource: _Resource, changes: ResourceChanges) -> StoredResource:
    """The next answer follows, with no build. `visible: false` hides a resource and its parts."""
    return catalogue.edit(site.store, who, resource, changes.model_dump(exclude_unset=True))


@pages.get("/admin/resources", Access.ADMIN)
def resources_page(
    request: Request, site: Here, window: Paging, search: Filter = "", kind: Filter = "", state: _State = ""
) -> Response:
    page, listed = search_resources(site, window, search, kind, state), catalogue.catalogue_of(site.store, site.live)
    kinds = sorted(set(listed.kinds)) if listed else []
    filters = {"search": search, "kind": kind, "state": state}
    turn = turning(request, "/admin/resources", window, page)
    return show(request, "resources", resources=page.items, kinds=kinds, turn=turn, **filters)


@pages.get("/admin/resources/edit", Access.ADMIN)
def resource_page(request: Request, site: Here, resource: _Resource) -> Response:
    stored = get_stored_resource(site, resource)
    return show(request, "resource", resource=stored, values=_ResourceForm.of(stored))


@pages.post("/admin/resources/edit", Access.ADMIN)
def save(
    request: Request, site: Here, who: Caller, resource: _Resource, form: Annotated[_ResourceForm, Form()]
) -> Response:
    catalogue.edit(site.store, who, resource, form.changes_from(_ResourceForm.of(get_stored_resource(site, resource))))
    return redirect(request, "/admin/resources/edit", resource=resource, done="saved")


@pages.post("/admin/resources/visible", Access.ADMIN)
def set_visible(
    request: Request, site: Here, who: Caller, resource: _Resource, visible: Annotated[bool, Form()], back: Text = ""
) -> Response:
    catalogue.edit(site.store, who, resource, {"visible": visible})
    if back:
        return redirect(request, own_path(back))
    return redirect(request, "/admin/resources/edit", resource=resource, done="shown" if visible else "hidden")


def _as_clock(seconds: float | None) -> str:
    with suppress(OverflowError, ValueError, OSError):
        if seconds is not None:
            return datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None).isoformat(timespec="minutes")
    return ""


def _parsed(text: str, parse: Callable[[str], object], expected: str) -> object:
    try:
        return parse(text) if text else None
    except ValueError:
        raise StudypathError(f"{text[:80]!r} is not {expected}.") from None
