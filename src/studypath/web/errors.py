"""Refusals, as JSON for programs and as pages for people."""

import logging
import math
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from studypath.errors import NoResources, StudypathError, Unavailable
from studypath.platform.errors import Conflict, Forbidden, NotFound, NotSignedIn, TooMany
from studypath.web.access import caller_of
from studypath.web.rendering import is_partial, path_of, redirect, render
from studypath.web.routing import API

_STATUS = {NotSignedIn: 401, Forbidden: 403, NotFound: 404, Conflict: 409, TooMany: 429}
_HEADINGS = {403: "You can't open this", 404: "Nothing here", 429: "Please wait a moment", 500: "Something went wrong"}
_MESSAGES = {404: "There is nothing at this address.", 413: "What was sent is larger than this server accepts."}


def status_of(error: StudypathError) -> int:
    return next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 400)


def headers_of(error: StudypathError) -> dict[str, str]:
    return {"Retry-After": str(math.ceil(error.wait))} if isinstance(error, TooMany) else {}


def refusal(request: Request, status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    message = message.encode(errors="replace").decode()
    path = path_of(request)
    response: Response
    if path.startswith(API):
        response = JSONResponse({"error": message}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else None)
    elif status == 401:
        wanted = path + (f"?{request.url.query}" if request.url.query else "")
        returns = request.method == "GET" and not is_partial(request) and wanted != "/"
        response = redirect(request, "/sign-in", next=wanted if returns else None)
    elif is_partial(request):
        response = render(request, "problem.html", status, message=message)
        response.headers.update({"HX-Retarget": "#problems", "HX-Reswap": "innerHTML"})
    else:
        heading = _HEADINGS.get(status, "That didn't work")
        response = render(request, "error.html", status, heading=heading, message=message, code=status)
    response.headers.update(headers or {})
    return response


async def _refused(request: Request, error: StudypathError) -> Response:
    return refusal(request, status_of(error), str(error), headers_of(error))


async def unavailable(request: Request, error: Unavailable) -> Response:
    logging.getLogger("studypath").error(error)
    return refusal(request, 503, "The server cannot reach its data just now. Try again soon.", {"Retry-After": "5"})


async def _nothing_yet(request: Request, error: NoResources) -> Response:
    """Only those who run the server can act on the command that the error names."""
    who, is_page = caller_of(request), not path_of(request).startswith(API)
    if is_page and request.method == "GET" and not is_partial(request):
        return render(request, "nothing_yet.html")
    return refusal(request, 400, str(error) if who and who.acts_for_all else "No courses have been added here yet.")


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    if any(fault["type"] in ("json_invalid", "model_attributes_type") for fault in error.errors()):
        return refusal(request, 422, "The body must be a JSON object, sent with `Content-Type: application/json`.")
    faults = [f"{'.'.join(map(str, fault['loc'][1:] or fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5]]
    return refusal(request, 422, "; ".join(faults) + ".")


async def _http(request: Request, error: HTTPException) -> Response:
    plain = error.detail == HTTPStatus(error.status_code).phrase or error.status_code == 413
    message = _MESSAGES.get(error.status_code, error.detail) if plain else error.detail
    return refusal(request, error.status_code, str(message), error.headers)


async def _failed(request: Request, error: Exception) -> Response:
    return refusal(request, 500, "The server met a fault of its own. Its log has the details.")


HANDLERS = {
    NoResources: _nothing_yet,
    Unavailable: unavailable,
    StudypathError: _refused,
    RequestValidationError: _invalid,
    HTTPException: _http,
    Exception: _failed,
}
