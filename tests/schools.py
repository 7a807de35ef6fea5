"""Small schools whose right answers are plain to see, as records, data sets and files."""

import random
from pathlib import Path

import polars as pl

from studypath.data.dataset import Activity, Dataset
from studypath.data.records import Event, Link, Resource
from studypath.data.tables import SCHEMAS, Tables
from studypath.store.graph_builds import Findings, publish

SUBJECTS = ("algebra", "biology", "chess", "drawing", "economics", "french", "geology", "history")
LESSONS = 5


def lessons(subject):
    return [f"{subject}{number}" for number in range(1, LESSONS + 1)]


def _catalogue():
    resources, links = [], []
    for subject in SUBJECTS:
        resources.append(Resource(subject, "course", subject.title(), tags=(subject,)))
        for place, lesson in enumerate(own := lessons(subject)):
            title = f"{subject.title()} {'ABCDE'[place]}{subject[0]}"
            resources.append(Resource(lesson, "video", title, duration=600, position=place, tags=(subject,)))
            links += [Link(lesson, "part_of", subject), Link(lesson, "teaches", f"idea of {subject}")]
            links += [Link(own[place - 1], "prerequisite_of", lesson)] if place else []
    return {"resources": resources, "links": links}


CATALOGUE = _catalogue()
"""A course for each subject, of five videos in order."""


def walks(learners=300, seed=0):
    """Each learner watches two neighbouring subjects in order, skipping a few videos. Early subjects are commoner."""
    rng, events = random.Random(seed), []
    for learner in range(learners):
        (first,) = rng.choices(range(len(SUBJECTS)), [0.6**rank + 0.05 for rank in range(len(SUBJECTS))])
        route = lessons(SUBJECTS[first]) + lessons(SUBJECTS[(first + 1) % len(SUBJECTS)])
        start = 1.7e9 + rng.randrange(10**6)
        taken = [lesson for lesson in route[: rng.choice([4, 5, 5, 5, 8, 10])] if rng.random() > 0.1]
        events += [Event(f"learner-{learner}", lesson, start + 600 * n, "watch") for n, lesson in enumerate(taken)]
    return events


def videos(count):
    """Resources v0, v1, … that have nothing in common."""
    return [Resource(f"v{number}", "video") for number in range(count)]


def taking(*resources, learner="ann", **details):
    return [Event(learner, resource, **details) for resource in resources]


def frame_of(table, records):
    rows = [[list(value) if isinstance(value, tuple) else value for value in record] for record in records]
    return pl.DataFrame(rows, SCHEMAS[table], orient="row")


def tables_of(**tables):
    return Tables(**{name: frame_of(name, records) for name, records in tables.items()})


def dataset_of(**tables):
    return Dataset.from_tables(tables_of(**tables))


def histories_of(catalogue, *routes):
    """A history for each list of resource ids."""
    events = [Event(str(row), name, action="watch") for row, route in enumerate(routes) for name in ("?", *route)]
    return Activity.from_tables(tables_of(events=events), catalogue).histories


def write_tables(folder: Path, **tables):
    """CSV files that hold only the columns in use, as an export would."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, records in tables.items():
        frame = frame_of(name, records).with_columns(pl.col(pl.List(pl.String)).list.join(";").replace("", None))
        frame.select(column.name for column in frame if column.count()).write_csv(folder / f"{name}.csv")
    return folder


def store_inferred(store, concepts, facts):
    publish(store.database, Findings.of(concepts, facts))


def ids(items):
    return [item.resource for item in items]
