"""The state of the whole workspace, and what its administrator should do next."""

from dataclasses import dataclass
from typing import Literal

from studypath.platform.experiments import Experiment, Experiments
from studypath.platform.jobs import Job, Jobs
from studypath.platform.schedule import Schedule, Timetable
from studypath.platform.versions import Version, Versions
from studypath.store import Store

Step = Literal["upload", "build", "invite", "schedule"]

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
    last_build: Job | None
    schedule: Timetable
    experiment: Experiment | None
    """The one that is running."""
    to_do: list[Step]
    """The steps of setting up that remain, in order. A key in place of users counts as an invitation."""


def overview(store: Store) -> Overview:
    with store.database.connection() as connection:
        resources, learners, events, users, keys = connection.rows(_COUNTS)[0]
    model = next((version for version in Versions(store).all() if version.current), None)
    last_build, timetable = next(iter(Jobs(store).all(1, kind="build")), None), Schedule(store).get()
    done: dict[Step, object] = {
        "upload": resources,
        "build": model,
        "invite": users > 1 or keys,
        "schedule": timetable.rule,
    }
    to_do = [step for step, is_done in done.items() if not is_done]
    running = Experiments(store).running()
    return Overview(resources, learners, events, users, keys, model, last_build, timetable, running, to_do)
