"""Where platforms send xAPI statements and Caliper envelopes."""

import re
from email import message_from_bytes
from typing import Annotated, Any

from fastapi import Depends, Header, Query, Request, Response
from pydantic import BaseModel

from studypath.errors import StudypathError
from studypath.web.access import Access, Here
from studypath.web.metrics import Metrics
from studypath.web.routing import Router

api = Router(api="xAPI and Caliper")

_VERSION = "X-Experience-API-Version"
_VERSIONS = ["1.0.3", "2.0.0"]


class About(BaseModel):
    version: list[str]


class Counts(BaseModel):
    accepted: int
    duplicate: int
    ignored: int


def _takes(schema: dict[str, Any]) -> dict[str, Any]:
    """The readers decode the body themselves, so the description is told of it."""
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


async def _body(request: Request) -> bytes:
    body, kind = await request.body(), request.headers.get("content-type", "")
    if not kind.lower().startswith("multipart/mixed"):
        return body
    # Statements with attachments: the first part holds the statements, and the rest is of no use here.
    try:
        parts = message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body).walk()
        content = next(part for part in parts if not part.is_multipart()).get_payload(decode=True)
    except RecursionError:
        raise StudypathError("The body's parts are nested too deeply.") from None
    return content if isinstance(content, bytes) else b""


async def _agreed(response: Response, version: Annotated[str, Header(alias=_VERSION)] = "") -> None:
    if not re.fullmatch(r"[12]\.0(\.\d+)?", version):
        raise StudypathError(f"Send the header {_VERSION}, with {' or '.join(_VERSIONS)}.")
    response.headers[_VERSION] = _VERSIONS[version.startswith("2")]


_Body = Annotated[bytes, Depends(_body)]
_OBJECT = {"type": "object"}


@api.get("/xapi/about", Access.PUBLIC)
def about_xapi(response: Response) -> About:
    """The versions of xAPI that are understood."""
    response.headers[_VERSION] = _VERSIONS[0]
    return About(version=_VERSIONS)


@api.post(
    "/xapi/statements",
    Access.SERVICE,
    dependencies=[Depends(_agreed)],
    openapi_extra=_takes({"anyOf": [_OBJECT, {"type": "array", "items": _OBJECT}]}),
)
def post_statements(site: Here, body: _Body) -> list[str]:
    """Store all of the statements durably, or on an error none, and answer with their ids."""
    return _receive(site, body, None)


@api.put(
    "/xapi/statements", Access.SERVICE, dependencies=[Depends(_agreed)], openapi_extra=_takes(_OBJECT), status_code=204
)
def put_statement(site: Here, body: _Body, id: Annotated[str, Query(alias="statementId", min_length=1)]) -> None:
    """Store one statement durably under this id. If the id is stored already, nothing changes."""
    _receive(site, body, id)


@api.post("/caliper", Access.SERVICE, openapi_extra=_takes(_OBJECT))
def post_envelope(site: Here, body: _Body) -> Counts:
    """Store all of a Caliper envelope's events durably, or on an error none."""
    from studypath.platform.feeds import receive_envelope

    report = receive_envelope(site.store, body)
    site.lasting(Metrics).events.inc(report.accepted)
    return Counts(accepted=report.accepted, duplicate=report.duplicate, ignored=report.ignored)


def _receive(site: Here, body: bytes, id: str | None) -> list[str]:
    from studypath.platform.feeds import receive_statements

    ids, report = receive_statements(site.store, body, id)
    site.lasting(Metrics).events.inc(report.accepted)
    return ids
