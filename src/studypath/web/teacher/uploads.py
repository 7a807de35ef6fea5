"""Uploads, their progress and their reports."""

import time
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from typing import Annotated, Literal

from fastapi import Depends, File, Form, Request, Response, UploadFile
from pydantic import TypeAdapter

from studypath.errors import StudypathError
from studypath.platform.errors import Conflict
from studypath.platform.identity import Identity
from studypath.platform.jobs import Job
from studypath.platform.uploads import folders
from studypath.platform.uploads.job import UPLOAD, UploadReport, rejections_csv, upload_of
from studypath.readers.options import ReadOptions
from studypath.web.access import Access, Caller, Here
from studypath.web.jobs import jobs_of, repeating
from studypath.web.learner.downloads import attached
from studypath.web.rendering import redirect, render
from studypath.web.routing import Router
from studypath.web.site import Site
from studypath.web.teacher.desk import AtDesk

pages, api = Router(), Router(api="Uploads")

_REPORT = TypeAdapter(UploadReport)
_RECENT = 8


@dataclass(frozen=True)
class _Sent:
    files: Annotated[list[UploadFile], File(description="Tables, lectures and archives.")]
    timezone: Annotated[str, Form(max_length=100, description="Of times that name none.")] = "UTC"
    date_order: Annotated[Literal["dmy", "mdy"] | None, Form()] = None
    decimal: Annotated[Literal["point", "comma"] | None, Form()] = None
    encoding: Annotated[str | None, Form(pattern=r"^[\w -]{1,40}$")] = None
    columns: Annotated[str, Form(max_length=2000, description="Such as `learner=uid, resource=item`.")] = ""

    def options(self) -> ReadOptions:
        pairs = [part.partition("=") for part in self.columns.split(",") if part.strip()]
        if not all(ours.strip() and theirs.strip() for ours, _, theirs in pairs):
            raise StudypathError("Write column names as ours=yours, such as learner=uid, with commas between.")
        columns = {ours.strip(): theirs.strip() for ours, _, theirs in pairs}
        return ReadOptions(columns, self.timezone, self.encoding, self.date_order, self.decimal)


Sent = Annotated[_Sent, Depends()]


@api.post("/teach/uploads", Access.COURSE_TEACHER, upload=True, status_code=202)
def upload_to_course(desk: AtDesk, sent: Sent) -> Job:
    """Starts a job that reads the files into the course. Rows that reach outside it are rejected. A build follows."""
    return _start(desk.site, desk.who, desk.scope.course, sent)


@api.post("/admin/uploads", Access.ADMIN, upload=True, status_code=202)
def upload_anything(site: Here, who: Caller, sent: Sent) -> Job:
    """Starts a job that reads the files as `studypath ingest` does. A build follows."""
    return _start(site, who, None, sent)


@api.get("/teach/uploads/{number}", Access.TEACHER)
def upload_report(site: Here, who: Caller, number: int) -> UploadReport:
    """What became of each file and row, once the job with this number is done."""
    job = upload_of(jobs_of(site), number, who)
    if job.state != "done":
        raise Conflict(job.error or f"The upload has no report, because it is {job.state}.")
    return _REPORT.validate_python(job.result)


@api.get(
    "/teach/uploads/{number}/rejected.csv",
    Access.TEACHER,
    response_class=Response,
    responses={200: {"content": {"text/csv": {}}}},
)
def rejected_rows(site: Here, who: Caller, number: int) -> Response:
    """The file, line and cause of each. No cell can run as a spreadsheet's formula."""
    text = rejections_csv(upload_report(site, who, number))
    return Response(text, media_type="text/csv", headers=attached(f"rejected-{number}.csv"))


@pages.get("/teach/upload", Access.COURSE_TEACHER)
def upload_page(desk: AtDesk) -> Response:
    return desk.show("upload", recent=_recent(desk.site, desk.who, desk.course), limit=desk.site.options.upload_bytes)


@pages.post("/teach/upload", Access.COURSE_TEACHER, upload=True)
def upload_on_page(desk: AtDesk, sent: Sent) -> Response:
    return redirect(desk.request, f"/teach/uploads/{upload_to_course(desk, sent).number}")


@pages.get("/admin/upload", Access.ADMIN)
def upload_anything_page(request: Request, site: Here, who: Caller) -> Response:
    return render(
        request, "teacher/upload_anything.html", recent=_recent(site, who, None), limit=site.options.upload_bytes
    )


@pages.post("/admin/upload", Access.ADMIN, upload=True)
def upload_anything_on_page(request: Request, site: Here, who: Caller, sent: Sent) -> Response:
    return redirect(request, f"/teach/uploads/{upload_anything(site, who, sent).number}")


@pages.get("/teach/uploads/{number}", Access.TEACHER)
def report_page(request: Request, site: Here, who: Caller, number: int) -> Response:
    job = upload_of(jobs_of(site), number, who)
    report = upload_report(site, who, number) if job.state == "done" else None
    build = jobs_of(site).get(report.build) if report and report.build else None
    return render(request, "teacher/report.html", job=job, report=report, build=build)


def _start(site: Site, who: Identity, course: str | None, sent: _Sent) -> Job:
    options = asdict(sent.options())
    upload = folders.receive(site.store, [(file.filename, file.file) for file in sent.files])
    return jobs_of(site).submit(UPLOAD, who, upload=upload, course=course, account=who.account, options=options)


def _recent(site: Site, who: Identity, course: str | None) -> list[Job]:
    return [job for job in jobs_of(site).all(50, 0, who, UPLOAD) if job.arguments["course"] == course][:_RECENT]


def _sweeping(site: Site) -> AbstractContextManager[None]:
    def sweep() -> None:
        busy = {job.arguments["upload"] for job in jobs_of(site).active() if job.kind == UPLOAD}
        folders.sweep(site.store, busy, time.time())

    return repeating(sweep, 300)


api.services.append(_sweeping)
