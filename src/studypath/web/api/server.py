"""The caller's own account, and the server's health, metrics and description."""

from typing import Literal

from fastapi import Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from pydantic import BaseModel, Field

from studypath.platform.identity import Role
from studypath.web.access import Access, Caller, Here
from studypath.web.description import sections
from studypath.web.metrics import Metrics
from studypath.web.rendering import full_url, render, url
from studypath.web.routing import API, Router
from studypath.web.sessions import address_of

api, pages = Router(api="Server"), Router()


class Me(BaseModel):
    name: str
    role: Role
    learner: str | None
    courses: list[str] = Field(description="Those that a teacher teaches.")


class PasswordChange(BaseModel):
    current: str
    new: str


class Health(BaseModel):
    status: Literal["ok", "degraded"] = Field(description="`degraded` while a sound model stands in for a damaged one.")
    built: bool = Field(description="False while popularity stands in for a model.")


@api.get("/me", Access.SIGNED_IN)
def me(who: Caller) -> Me:
    """Whom your key or session stands for."""
    return Me(name=who.name, role=who.role, learner=who.learner, courses=sorted(who.courses))


@api.post("/password", Access.SIGNED_IN, status_code=204)
def change_password(request: Request, site: Here, who: Caller, change: PasswordChange) -> None:
    """Change your own password. It ends all of your sessions."""
    site.signing_in.change_password(who, change.current, change.new, address_of(request))


@api.get("/health", Access.PUBLIC)
async def health(site: Here) -> Health:
    """200 while the database answers, and otherwise 503."""
    return Health(status="degraded" if site.live.fallback else "ok", built=site.store.head().model is not None)


@pages.get("/metrics", Access.SERVICE)
@api.get("/metrics", Access.SERVICE, response_class=PlainTextResponse)
def metrics(site: Here) -> Response:
    """In Prometheus's text format. They are also at /metrics."""
    return PlainTextResponse(site.lasting(Metrics).text(), media_type="text/plain; version=0.0.4")


@pages.get(f"{API}/openapi.json", Access.PUBLIC)
def description(request: Request) -> Response:
    return JSONResponse(request.app.openapi() | {"servers": [{"url": url(request, "") or "/"}]})


@pages.get(f"{API}/docs", Access.PUBLIC)
def documentation(request: Request) -> Response:
    return render(request, "api.html", sections=sections(request.app.openapi()), address=full_url(request, API))
