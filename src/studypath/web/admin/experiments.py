"""A/B experiments."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import Form, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from studypath.errors import StudypathError
from studypath.platform.experiments import Arm, Experiment, Experiments
from studypath.platform.experiments.impressions import Impression, logged
from studypath.platform.experiments.registry import MANY_SUGGESTIONS, RecentResults
from studypath.platform.experiments.results import Results
from studypath.platform.experiments.running import Running
from studypath.platform.versions import Versions
from studypath.web.access import Access, Caller, Here
from studypath.web.admin.common import Text, show, turning
from studypath.web.jobs import repeating
from studypath.web.paging import Paged, Paging
from studypath.web.rendering import redirect
from studypath.web.routing import Router
from studypath.web.site import Site

pages, api = Router(), Router(api="Experiments")

_Ranking = Annotated[str, Form(pattern=r"^(current|popularity|[0-9]{1,9})$")]
_Diversity = Annotated[float | None, Form()]


class NewExperiment(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    arms: list[Arm] = Field(
        description="From two to five; the first is the control. Each may set a `model` version, a `diversity` from "
        "0 to 1, or `popularity` for the baseline. Learners are shared out by `weight`."
    )


def _running(site: Site) -> Running:
    running = Running(site.store, site)
    site.experiment = running.serve
    return running


def _results(site: Site) -> RecentResults:
    return RecentResults(site.store)


@contextmanager
def _following(site: Site) -> Iterator[None]:
    """Two threads, so that a write which waits for an ingest does not delay the news that an experiment has stopped."""
    running = site.lasting(_running)
    running.refresh()
    with repeating(running.refresh, 1), repeating(running.impressions.flush, 1):
        yield
    try:
        running.impressions.flush()
    except StudypathError as error:
        logging.getLogger("studypath").error("The last impressions were not stored. %s", error)


api.services.append(_following)


@api.get("/admin/experiments", Access.ADMIN)
def list_experiments(site: Here, window: Paging) -> Paged[Experiment]:
    """The latest first."""
    return window.of_fetched(Experiments(site.store).all(window.limit + 1, window.offset))


@api.post("/admin/experiments", Access.ADMIN, status_code=201)
def start_experiment(site: Here, who: Caller, new: NewExperiment) -> Experiment:
    """One runs at a time. Lists then name their arm in `variant`."""
    experiment = Experiments(site.store).start(new.name, new.arms, who)
    site.lasting(_running).refresh()
    return experiment


@api.get("/admin/experiments/{number}", Access.ADMIN)
def get_results(site: Here, number: int) -> Results:
    """Click and completion rates with intervals, each arm's difference from the control, and the sample-ratio check.

    The differences' intervals hold however often they are looked at. Past 50,000 suggestions, the figures may be
    five minutes old.
    """
    return site.lasting(_results).of(number, time.time())


@api.get("/admin/experiments/{number}/impressions", Access.ADMIN)
def list_impressions(site: Here, number: int, window: Paging) -> Paged[Impression]:
    """The first time that each resource was suggested to each learner, the earliest first."""
    experiment = Experiments(site.store).get(number)
    return window.of_fetched(logged(site.store.database, experiment, window.limit + 1, window.offset))


@api.post("/admin/experiments/{number}/stop", Access.ADMIN)
def stop_experiment(site: Here, who: Caller, number: int) -> Experiment:
    """Everyone gets the usual lists again, and later events no longer count."""
    experiment = Experiments(site.store).stop(number, who)
    site.lasting(_running).refresh()
    site.lasting(_running).impressions.flush()
    return experiment


@pages.get("/admin/experiments", Access.ADMIN)
def experiments_page(request: Request, site: Here, window: Paging) -> Response:
    page, running = list_experiments(site, window), Experiments(site.store).running()
    turn, versions = turning(request, "/admin/experiments", window, page), Versions(site.store).all()
    return show(request, "experiments", experiments=page.items, running=running, versions=versions, turn=turn)


@pages.post("/admin/experiments", Access.ADMIN)
def start(
    request: Request, site: Here, who: Caller, name: Text, ranking_a: _Ranking, ranking_b: _Ranking,
    share: Annotated[int, Form()] = 50, diversity_a: _Diversity = None, diversity_b: _Diversity = None,
) -> Response:  # fmt: skip
    arms = [_arm("A", 100 - share, ranking_a, diversity_a), _arm("B", share, ranking_b, diversity_b)]
    experiment = start_experiment(site, who, NewExperiment(name=name, arms=arms))
    return redirect(request, f"/admin/experiments/{experiment.number}", done="started")


@pages.get("/admin/experiments/{number}", Access.ADMIN)
def experiment_page(request: Request, site: Here, number: int) -> Response:
    return show(request, "experiment", results=get_results(site, number), many=MANY_SUGGESTIONS)


@pages.post("/admin/experiments/{number}/stop", Access.ADMIN)
def stop(request: Request, site: Here, who: Caller, number: int) -> Response:
    stop_experiment(site, who, number)
    return redirect(request, f"/admin/experiments/{number}", done="stopped")


def _arm(name: str, weight: int, ranking: str, diversity: float | None) -> Arm:
    return Arm(name, weight, int(ranking) if ranking.isdecimal() else None, diversity, ranking == "popularity")
