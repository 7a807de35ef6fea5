"""The overview, and the audit log."""

from typing import Annotated

from fastapi import Query, Request, Response

from studypath.platform.administration.audit_export import MOST_ROWS, as_csv
from studypath.platform.administration.overview import Overview, overview
from studypath.platform.audit import AuditEntry
from studypath.platform.bounds import NO_NUL
from studypath.web.access import Access, Here
from studypath.web.admin.common import SECTION, show, turning
from studypath.web.paging import Paged, Paging
from studypath.web.routing import Router

pages, api = Router(), Router(api=SECTION)

_Action = Annotated[str, Query(max_length=64, pattern=NO_NUL, description="How the action begins, such as `key`.")]
_Offset = Annotated[int, Query(ge=0, le=10**12, description="How many of the latest entries to skip.")]


class _Csv(Response):
    media_type = "text/csv"


@api.get("/admin/overview", Access.ADMIN)
def get_overview(site: Here) -> Overview:
    """Counts, the model in use, and the steps of setting up that remain."""
    return overview(site.store)


@api.get("/admin/audit", Access.ADMIN)
def list_audit_entries(site: Here, window: Paging, action: _Action = "") -> Paged[AuditEntry]:
    """Who changed what, the latest first."""
    return window.of_fetched(site.audit.entries(window.limit + 1, window.offset, action))


@api.get("/admin/audit.csv", Access.ADMIN, response_class=_Csv)
def export_audit_log(site: Here, action: _Action = "", offset: _Offset = 0) -> _Csv:
    """The latest 100,000 entries. Text that a spreadsheet would run is marked as text."""
    headers = {"Content-Disposition": 'attachment; filename="audit.csv"'}
    return _Csv(as_csv(site.audit.entries(MOST_ROWS, offset, action)), headers=headers)


@pages.get("/admin", Access.ADMIN)
def overview_page(request: Request, site: Here) -> Response:
    return show(request, "overview", state=overview(site.store), entries=site.audit.entries(6))


@pages.get("/admin/audit", Access.ADMIN)
def audit_page(request: Request, site: Here, window: Paging, action: _Action = "") -> Response:
    page = list_audit_entries(site, window, action)
    return show(
        request, "audit", entries=page.items, action=action, turn=turning(request, "/admin/audit", window, page)
    )
