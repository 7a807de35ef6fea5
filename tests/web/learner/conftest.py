"""The shared school, with a course of files added."""

import shutil
import wave

import pptx
import pytest

from studypath import Workspace
from studypath.data.records import Resource
from studypath.demo.notation import musicxml
from studypath.demo.slides import slide_deck
from tests.schools import write_tables
from tests.web.school import MARKUP, Web

CAPTIONS = """WEBVTT

00:00.000 --> 00:08.000
Welcome to the talk, where 1 &lt; 2 and x --&gt; y.

00:12.000 --> 00:19.000
A spring tide is a tide of the greatest range. The spring tide comes at full moon.
"""


def write_course(folder):
    folder.mkdir()
    with wave.open(str(folder / "1 talk.wav"), "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(b"\x80" * 8000 * 20)
    (folder / "1 talk.vtt").write_text(CAPTIONS)
    slides = {
        "The shore": ["Waves break."],
        "Answers": ["The dolphin is right."],
        "Dunes": ["Wind blows."],
    }
    (folder / "2 shore.pdf").write_bytes(slide_deck(slides))
    (folder / "3 cliffs.pdf").write_bytes(slide_deck({"Cliffs": ["Rock stands."], "Caves": ["Rock falls."]}))
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "Harbours", MARKUP
    slide.notes_slide.notes_text_frame.text = "A walrus trick is a joke to tell here. The walrus trick always works."
    deck.save(folder / "4 harbours.pptx")
    (folder / "5 shanty.musicxml").write_bytes(musicxml(["C4:1 D4 E4 F#4 | G4:2 E4 | C4:4"], title="Shanty"))
    (folder / "6 page.html").write_text(f"<h1>Boats</h1><p>Boats float on water.</p>{MARKUP}")
    return folder


@pytest.fixture(scope="session")
def seaside_folder(web_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("seaside")
    links = [
        Resource("away", "video", "Away", url="https://example.org/a?b=1"),
        Resource("trap", "video", "Trap", url="javascript:alert(1)"),
    ]
    tables = write_tables(folder / "tables", resources=links)
    (tables / "concepts.csv").write_text("id,name\ntide,spring tide\n")
    with Workspace(shutil.copytree(web_folder, folder / "workspace")) as school:
        school.ingest(tables, write_course(folder / "Sea"))
        school.build()
    return school.folder


@pytest.fixture
def seaside(seaside_folder, tmp_path):
    with Workspace(shutil.copytree(seaside_folder, tmp_path / "seaside")) as school:
        yield Web(school)
