"""The state of the whole workspace, and what its administrator should do next."""

from dataclasses import dataclass
from typing import Literal, get_args

from studypath.platform.experiments import Experiment, Experiments
from studypath.platform.jobs import Job, Jobs
from studypath.platform.schedule import Schedule, Timetable
from studypath.platform.versions import Version, Versions
from studypath.store import Store

Step = Literal["upload", "build", "invite", "schedule"]
Making = Literal["build", "update"]
"""The kinds of job that make a model."""
MAKINGS: tuple[Making, ...] = get_args(Making)

_COUNTS = """
    SELECT (SELECT count(*) FROM resources), (SELECT count(*) FROM learners), (SELECT count(*) FROM events),
        (SELECT count(*) FROM accounts WHERE active), (SELECT count(*) FROM api_keys WHERE revoked IS NULL)
"""


@dataclass(frozen=True)
class Overview:
    resources: int
    learners: int
    events: int
    users: int
    keys: int
    model: Version | None
    """The one in use."""
    build: Job | None
    """One that is under way, or that has failed since the last model was made."""
    schedule: Timetable
    """Of builds."""
    update_schedule: Timetable
    experiment: Experiment | None
    """The one that is running."""
    to_do: list[Step]
    """The steps of setting up that remain, in order. A key in place of users counts as an invitation."""


def open_builds(store: Store) -> list[Job]:
    """Builds and updates that run or wait. Failing that, one that has failed since the last model was made."""
    jobs, made = Jobs(store), max(store.versions.published().values(), default=0)
    active = [job for job in jobs.active() if job.kind in MAKINGS]
    latest = sorted((job for kind in MAKINGS for job in jobs.all(1, kind=kind)), key=lambda job: job.number)[-1:]
    return active or [job for job in latest if job.state == "failed" and job.created > made]


def overview(store: Store) -> Overview:
    with store.database.connection() as connection:
        resources, learners, events, users, keys = connection.rows(_COUNTS)[0]
    model = next((version for version in Versions(store).all() if version.current), None)
    build = next(iter(open_builds(store)), None)
    timetable, updates = (Schedule(store, kind).get() for kind in MAKINGS)
    done: dict[Step, object] = {
        "upload": resources,
        "build": model,
        "invite": users > 1 or keys,
        "schedule": timetable.rule or updates.rule,
    }
    to_do = [step for step, is_done in done.items() if not is_done]
    running = Experiments(store).running()
    return Overview(resources, learners, events, users, keys, model, build, timetable, updates, running, to_do)
