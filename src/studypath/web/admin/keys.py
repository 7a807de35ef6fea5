"""API keys."""

from typing import Literal

from fastapi import Request, Response
from pydantic import BaseModel, ConfigDict, Field

from studypath.platform.administration.people import People
from studypath.platform.credentials import Key
from studypath.web.access import Access, Caller, Here
from studypath.web.admin.common import SECTION, Text, show, turning
from studypath.web.paging import Paged, Paging
from studypath.web.rendering import full_url, redirect
from studypath.web.routing import API, Router

pages, api = Router(), Router(api=SECTION)


class NewKey(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(max_length=254, description="What will use it.")
    role: Literal["service", "admin"] | None = Field(None, description="By default service: it acts for any learner.")
    account: int | None = Field(None, description="The number of an account to act as, in place of a role.")


class IssuedKey(BaseModel):
    key: Key
    secret: str = Field(description="It is not stored, and cannot be shown again.")


@api.get("/admin/keys", Access.ADMIN)
def list_keys(site: Here, window: Paging) -> Paged[Key]:
    """The latest first, without their secrets."""
    return window.of(site.accounts.keys.all())


@api.post("/admin/keys", Access.ADMIN, status_code=201)
def create_key(site: Here, who: Caller, new: NewKey) -> IssuedKey:
    """Only this answer holds the secret."""
    role = new.role or ("service" if new.account is None else None)
    key, secret = People(site.store, who).create_key(new.name, role, new.account)
    return IssuedKey(key=key, secret=secret)


@api.delete("/admin/keys/{number}", Access.ADMIN, status_code=204)
def revoke_key(site: Here, who: Caller, number: int) -> None:
    """It is useless from the next request on."""
    People(site.store, who).revoke_key(number)


@pages.get("/admin/keys", Access.ADMIN)
def keys_page(request: Request, site: Here, window: Paging) -> Response:
    page = list_keys(site, window)
    return show(request, "keys", keys=page.items, turn=turning(request, "/admin/keys", window, page))


@pages.post("/admin/keys", Access.ADMIN)
def create(request: Request, site: Here, who: Caller, name: Text, role: Text) -> Response:
    key, secret = People(site.store, who).create_key(name, role, None)
    return show(request, "issued_key", key=key, secret=secret, address=full_url(request, f"{API}/me"))


@pages.post("/admin/keys/{number}/revoke", Access.ADMIN)
def revoke(request: Request, site: Here, who: Caller, number: int) -> Response:
    revoke_key(site, who, number)
    return redirect(request, "/admin/keys", done="revoked")
