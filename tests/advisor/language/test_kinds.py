import pytest

from studypath import Workspace
from studypath.data.records import Link, Resource
from tests.schools import write_tables

RESOURCES = [
    Resource("north", "course", "Northern Studies"),
    Resource("south", "course", "Southern Studies"),
    Resource("v-north", "video", "Overview", duration=900),
    Resource("v-south", "video", "Overview", duration=800),
    Resource("notes", "document", "Notes", duration=60),
]
LINKS = [
    Link("v-north", "part_of", "north"),
    Link("v-south", "part_of", "south"),
    Link("notes", "part_of", "north"),
    *(Link(lesson, "teaches", "glaciers") for lesson in ("v-north", "v-south", "notes")),
    Link("notes", "teaches", "permafrost"),
]


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    folder = tmp_path_factory.mktemp("poles")
    with Workspace(folder / "workspace") as school:
        school.ingest(write_tables(folder / "tables", resources=RESOURCES, links=LINKS))
        school.build()
        yield school


@pytest.mark.parametrize(("ending", "expected"), [("", "notes"), (", is there a video?", "v-south")])
def test_the_kind_that_was_asked_for_is_cited(school, ending, expected):
    turn = school.advise().reply(f"I am stuck on glaciers{ending}")
    assert turn.cited[0].resource == expected and "another kind" not in turn.text


def test_another_kind_is_owned_up_to(school):
    turn = school.advise().reply("I am stuck on permafrost, is there a video?")
    assert turn.cited[0].resource == "notes" and "I have no video on “permafrost”" in turn.text


def test_namesakes_in_an_offer_name_their_courses(school):
    talk = school.advise()
    talk.reply("videos on glaciers")
    turn = talk.reply("just recommend something")
    titles = {"Overview (Northern Studies)", "Overview (Southern Studies)"}
    assert {offer.title for offer in turn.offers} == titles and all(title in turn.text for title in titles)
