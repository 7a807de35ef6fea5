"""The server's jobs, and the routes by which teachers and administrators follow their own."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fastapi import Request, Response

from studypath.platform.jobs import Job, Jobs
from studypath.web.access import Access, Caller, Here
from studypath.web.paging import Paged, Paging
from studypath.web.rendering import is_partial, own_path, redirect, render
from studypath.web.routing import Router
from studypath.web.site import Site

pages, api = Router(), Router(api="Jobs")


def jobs_of(site: Site) -> Jobs:
    return site.lasting(_jobs)


def _jobs(site: Site) -> Jobs:
    return Jobs(site.store)


@contextmanager
def repeating(work: Callable[[], object], seconds: float) -> Iterator[None]:
    """Calls `work` from a thread of its own while the block lasts. A failure is logged, and the next call is made."""
    leaving = threading.Event()

    def repeat() -> None:
        while not leaving.wait(seconds):
            try:
                work()
            except Exception:
                logging.getLogger("studypath").exception("Work in the background failed, and will be tried again.")

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        leaving.set()
        thread.join()


api.services.append(lambda site: repeating(jobs_of(site).tend, 2))


@api.get("/jobs", Access.TEACHER)
def list_jobs(site: Here, who: Caller, window: Paging) -> Paged[Job]:
    """The latest first. A teacher gets their own, and an administrator all."""
    return window.of_fetched(jobs_of(site).all(window.limit + 1, window.offset, who))


@api.get("/jobs/{number}", Access.TEACHER)
def get_job(site: Here, who: Caller, number: int) -> Job:
    """Its progress, and once it has ended its result or error."""
    return jobs_of(site).get(number, who)


@api.post("/jobs/{number}/cancel", Access.TEACHER)
def cancel_job(site: Here, who: Caller, number: int) -> Job:
    """A running job takes a moment to stop."""
    return jobs_of(site).cancel(number, who)


@pages.get("/jobs/{number}/progress", Access.TEACHER)
def progress(request: Request, site: Here, who: Caller, number: int, then: str = "") -> Response:
    return _progress(request, jobs_of(site).get(number, who), then)


@pages.post("/jobs/{number}/cancel", Access.TEACHER)
def cancel(request: Request, site: Here, who: Caller, number: int, then: str = "") -> Response:
    return _progress(request, jobs_of(site).cancel(number, who), then)


def _progress(request: Request, job: Job, then: str) -> Response:
    if not is_partial(request) or (then and not job.active):
        return redirect(request, own_path(then))
    response = render(request, "parts/job_progress.html", job=job, then=then)
    if not job.active:
        # An element that is only morphed would go on polling.
        response.headers["HX-Reswap"] = "outerHTML"
    return response
