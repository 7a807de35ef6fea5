"""What the administrator's pages share."""

from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import Form, Query, Request, Response
from markupsafe import Markup

from studypath.platform.bounds import NO_NUL
from studypath.web.paging import Paged, Window
from studypath.web.rendering import is_partial, render, templates, url

SECTION = "Administration"

Text = Annotated[str, Form(pattern=NO_NUL)]
Filter = Annotated[str, Query(max_length=512, pattern=NO_NUL)]


def show(request: Request, name: str, /, **context: Any) -> Response:
    """After a change, `done` in the query picks one of the page's own notices."""
    done = request.query_params.get("done")
    return render(request, f"admin/{name}.html", done=done, partial=is_partial(request), **context)


def turning(request: Request, path: str, window: Window, page: Paged[Any]) -> dict[str, str | None]:
    """The addresses of the pages before and after, with the same filters."""
    query = {name: value for name, value in request.query_params.items() if name not in ("cursor", "done")}
    before = url(request, path, **query, cursor=max(window.offset - window.limit, 0) or None)
    return {
        "previous": before if window.offset else None,
        "next": page.cursor and url(request, path, **query, cursor=page.cursor),
        "text": f"{window.offset + 1:,} to {window.offset + len(page.items):,}" if page.items else "",
    }


def _moment(seconds: float) -> Markup:
    """In UTC, which admin.js turns into the reader's own time."""
    when = datetime.fromtimestamp(seconds, UTC)
    text = f"{when.day} {when:%b %Y, %H:%M} UTC"
    return Markup('<time class="nowrap" datetime="{}">{}</time>').format(when.isoformat(timespec="seconds"), text)


templates.filters |= {"moment": _moment, "grouped": "{:,}".format}
