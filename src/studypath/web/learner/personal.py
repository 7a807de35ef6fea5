"""A learner's own data."""

from datetime import UTC, datetime, timedelta

from fastapi import Response

from studypath.platform.learning.dismissals import dismissed
from studypath.platform.personal import PersonalData, personal_data
from studypath.web.access import Access, Learner
from studypath.web.learner.downloads import attached
from studypath.web.learner.viewer import Viewer
from studypath.web.routing import Router

pages, api = Router(), Router(api="Personal data")

_LATEST = 15


@api.get("/personal-data", Access.SELF)
def download(view: Viewer, learner: Learner, response: Response) -> PersonalData:
    """Everything that is held about a learner."""
    response.headers.update(attached("my-data.json"))
    return personal_data(view.site.store, view.site.accounts, view.standing)


@pages.get("/my-data", Access.SELF)
def my_data(view: Viewer, learner: Learner) -> Response:
    standing = view.standing
    latest = sorted(standing.events, key=lambda event: event.time or 0)[: -_LATEST - 1 : -1]
    data = personal_data(view.site.store, view.site.accounts, standing)
    return view.show("my_data", data=data, latest=latest, dismissed=dismissed(standing), day=_day)


def _day(time: float | None) -> str:
    try:
        return "Unknown" if time is None else f"{datetime.fromtimestamp(0, UTC) + timedelta(seconds=time):%d %b %Y}"
    except OverflowError:
        return "Unknown"
