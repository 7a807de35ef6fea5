import zipfile
from pathlib import Path

import docx
import pptx
import pytest
from lxml import etree
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches

from studypath.data.segments import CHART, FORMULA, SCREEN, TABLE, TEXT, TITLE, UnreadableLecture
from studypath.readers.documents import read_document
from studypath.readers.documents.office import MAX_XML_BYTES

SLIDES = Path(__file__).parents[4] / "shared/data/media/slides"
SQUARE = """<oMath xmlns="http://schemas.openxmlformats.org/officeDocument/2006/math">
<r><t>E=m</t></r><sSup><e><r><t>c</t></r></e><sup><r><t>2</t></r></sup></sSup></oMath>"""


def passages(path):
    return [(segment.page, *segment[:2]) for segment in read_document(path).segments]


def add_box(slide, text, left=1, top=3):
    box = slide.shapes.add_textbox(Inches(left), Inches(top), Inches(2), Inches(0.3))
    box.text_frame.text = text
    return box


def add_slide(deck, title, body):
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = title, body
    add_box(slide, f"Physics 101, slide {len(deck.slides)}", top=7)
    return slide


def test_slides(tmp_path):
    deck = pptx.Presentation()
    add_slide(deck, "Energy", "It is conserved")
    built = add_slide(deck, "Energy", "It is conserved in closed systems\n能量守恒")
    built.notes_slide.notes_text_frame.text = "能量守恒\nMention friction."
    add_slide(deck, "Answers", "secret").element.set("show", "0")
    last = add_slide(deck, "Mass", "")
    last.placeholders[1].text_frame.paragraphs[0]._p.append(etree.fromstring(SQUARE))
    add_box(last, "secret", left=20)
    add_box(last, "secret").element[0][0].set("hidden", "1")
    add_box(last, "print mass").text_frame.paragraphs[0].runs[0].font.name = "Consolas"
    table = last.shapes.add_table(1, 2, 0, Inches(3), Inches(2), Inches(1)).table
    table.cell(0, 0).text, table.cell(0, 1).text = "Proton", "938"
    data = CategoryChartData()
    data.categories = ["Muon"]
    data.add_series("Rest mass", [106])
    last.shapes.add_chart(XL_CHART_TYPE.PIE, 0, Inches(4), Inches(2), Inches(2), data)
    deck.save(path := tmp_path / "deck.pptx")
    assert passages(path) == [
        (1, TITLE, "Energy"),
        (1, SCREEN, "It is conserved in closed systems"),
        (2, SCREEN, "能量守恒"),
        (2, TEXT, "Mention friction."),
        (4, TITLE, "Mass"),
        (4, FORMULA, "E=mc^2"),
        (4, TABLE, "Proton | 938"),
        (4, CHART, "Rest mass | Muon"),
    ]
    assert read_document(path).title == "Energy"


def test_word_document(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Physics 101"
    document.add_heading("Energy")
    paragraph = document.add_paragraph("Energy is con")
    paragraph.add_run("secret").font.hidden = True
    paragraph.add_run("served.")
    paragraph._p.append(etree.fromstring(SQUARE))
    deleted = document.add_paragraph("secret").runs[0]._r
    etree.SubElement(deleted.getparent(), deleted.tag[:-1] + "del").append(deleted)
    document.add_paragraph().add_run("print energy").font.name = "Courier New"
    document.add_page_break()
    document.add_paragraph().add_run("质量").bold = True
    document.add_paragraph("Table 1: Masses")
    table = document.add_table(2, 2)
    table.cell(0, 0).text, table.cell(0, 1).text, table.cell(1, 0).text = "Proton", "938", "Photon"
    document.save(path := tmp_path / "notes.docx")
    assert passages(path) == [
        (1, TITLE, "Energy"),
        (1, TEXT, "Energy is conserved."),
        (1, FORMULA, "E=mc^2"),
        (2, TITLE, "质量"),
        (2, TABLE, "Table 1: Masses"),
        (2, TABLE, "Proton | 938\nPhoton"),
    ]


def word_file(path, xml):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("_rels/.rels", '<R><L Id="a" Type="x/officeDocument" Target="word/document.xml"/></R>')
        archive.writestr("word/document.xml", xml)
    return path


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        ("<document><p>", "not valid XML at line 1"),
        ("<workbook/>", "not a Word file"),
        ("<document><p><r><drawing/></r></p></document>", "only pictures"),
        ('<!DOCTYPE d [<!ENTITY x "boom">]><document><p><r><t>&x;</t></r></p></document>', "entities"),
    ],
)
def test_bad_packages_name_their_cause(tmp_path, xml, cause):
    with pytest.raises(UnreadableLecture, match=cause):
        read_document(word_file(tmp_path / "a.docx", xml))


def test_a_zip_bomb_is_refused(tmp_path):
    with pytest.raises(UnreadableLecture, match="MB of unpacked XML"):
        read_document(word_file(tmp_path / "a.docx", b" " * MAX_XML_BYTES))


def test_an_encrypted_file_is_named_so(tmp_path):
    (path := tmp_path / "a.pptx").write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504))
    with pytest.raises(UnreadableLecture, match="encrypted"):
        read_document(path)


@pytest.mark.skipif(not SLIDES.exists(), reason="needs the shared slides")
def test_a_real_deck():
    content = read_document(SLIDES / "intro-nlp-tensorflow.pptx")
    assert content.title == "Introduction to natural language processing with TensorFlow"
    assert [segment.text for segment in content.segments if segment.page == 3][:2] == [
        "Prerequisites",
        "Basic Python knowledge",
    ]
    assert all(segment.page > 1 for segment in content.segments)
