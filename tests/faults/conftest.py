"""A small workspace on either database, and the means to kill work on copies of it."""

import os

import pytest

from studypath.data.records import Event, Link, Member, Resource
from tests.faults.killing import Killer, Place, running_nursery
from tests.faults.work import ALIAS, ERASED
from tests.schools import CATALOGUE, taking, walks, write_tables


@pytest.fixture
def place(tmp_path, database_url):
    """Nothing is there yet."""
    (tmp_path / "home").mkdir()
    return Place(tmp_path / "home" / "workspace", database_url)


@pytest.fixture
def served(place, tmp_path):
    """Ingested, with a model. The tables of the next day lie beside it, in `next`."""
    events = [
        *walks(12),
        *taking("chess1", "chess2", learner=ERASED),
        Event("bob", None, action="search", query=ERASED),
    ]
    export = write_tables(tmp_path / "export", **CATALOGUE, events=events, members=[Member(ERASED, "geology")])
    (export / "learner_aliases.csv").write_text(f"learner,alias\n{ERASED},{ALIAS}\n")
    with place.open() as school:
        school.ingest(export)
        school.build("popularity")
    later = write_tables(
        place.folder.parent / "next",
        resources=[Resource("chess6", "video", "Endgames"), Resource("chess1", "video", "Openings")],
        links=[Link("chess6", "part_of", "chess"), Link("chess6", "teaches", "endgames")],
        members=[Member("learner-1", "history")],
        events=[*walks(12)[:20], *walks(40, seed=1)],
    )
    (later / "learner_aliases.csv").write_text("learner,alias\nlearner-2,learner-3\n")
    return place


@pytest.fixture(scope="session")
def nursery():
    if not hasattr(os, "fork"):
        pytest.skip("this system cannot fork")
    with running_nursery() as process:
        yield process


@pytest.fixture
def killer(nursery, place, request):
    return Killer(nursery, place, place.url and request.getfixturevalue("postgres"))
