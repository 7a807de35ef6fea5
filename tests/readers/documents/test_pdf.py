from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from studypath.data.segments import FIGURE, SCREEN, TABLE, TEXT, TITLE, UnreadableLecture
from studypath.readers.documents import read_document
from studypath.readers.documents.pdf_lines import MAX_PAGES

SLIDES = Path(__file__).parents[4] / "shared/data/media/slides"
LANDSCAPE = "/MediaBox[0 0 800 600]"
FONTS = (
    "/Font<</Plain<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/Code<</Type/Font/Subtype/Type1/BaseFont/Courier>>"
    "/Song<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font"
    "/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>>>"
)


def line(text, y, size=12, x=50, font="Plain", state=""):
    string = f"({text})" if text.isascii() else f"<{text.encode('utf-16-be').hex()}>"
    return f"q {state} BT /{font} {size} Tf {x} {y} Td {string} Tj ET Q\n"


@pytest.fixture
def pdf(tmp_path):
    def pdf(*pages, box="/MediaBox[0 0 600 800]", trailer="", catalog="", more=()):
        kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
        objects = [f"<</Type/Catalog/Pages 2 0 R{catalog}>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
        for page in pages:
            objects.append(f"<</Type/Page/Parent 2 0 R{box}/Resources<<{FONTS}>>/Contents {len(objects) + 2} 0 R>>")
            objects.append(f"<</Length {len(page)}>>stream\n{page}\nendstream")
        body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate([*objects, *more], 1))
        (path := tmp_path / "lecture.pdf").write_text(f"%PDF-1.4\n{body}trailer<</Root 1 0 R{trailer}>>\n%%EOF")
        return path

    return pdf


def passages(path):
    return [(segment.page, *segment[:2]) for segment in read_document(path).segments]


def test_a_document_is_mended_and_loses_its_running_text(pdf):
    first = (
        line("Search", 680, 20)
        + line("A depth-first search visits each ver-", 650)
        + line("tex once. We then run the depth-", 636)
        + line("first search on the graph that has", 622)
    )
    second = line("been reversed.", 680) + line("visit graph", 640, font="Code") + line("Figure 1: A tree", 600)
    pages = [line("Algorithms, spring", 770, 9) + page + line(str(n), 30) for n, page in enumerate([first, second], 1)]
    mended = (
        "A depth-first search visits each vertex once. We then run the depth-first search on the graph that has been "
        "reversed."
    )
    assert passages(pdf(*pages)) == [(1, TITLE, "Search"), (1, TEXT, mended), (2, FIGURE, "Figure 1: A tree")]


def test_a_slide_that_builds_up_counts_once(pdf):
    bullets = ["Push adds an item", "Pop removes an item", "Peek reads an item"]
    drawn = [f"40 {452 - 16 * n} 4 4 re f\n" + line(text, 450 - 16 * n) for n, text in enumerate(bullets)]
    pages = [line("Stacks", 550, 24) + "".join(drawn[:n]) + line(f"{n} / 3", 20, x=700) for n in (1, 2, 3)]
    assert passages(pdf(*pages, box=LANDSCAPE)) == [
        (1, TITLE, "Stacks"),
        *((page, SCREEN, text) for page, text in enumerate(bullets, 1)),
    ]


def test_only_text_that_can_be_seen_is_read(pdf):
    hidden = line("white", 600, state="1 g") + line("undrawn", 550, state="3 Tr") + line("outside", 500, x=900)
    on_black = "40 390 200 30 re f\n" + line("White on black.", 400, state="1 g")
    assert passages(pdf(hidden + on_black)) == [(1, TEXT, "White on black.")]


def test_a_bullet_that_stays_at_the_foot_of_slides_is_no_footer(pdf):
    page = line("Stacks", 550, 24) + line("Pop removes an item", 60) + line("Algorithms", 15, 8)
    assert passages(pdf(*[page] * 5, box=LANDSCAPE)) == [(1, TITLE, "Stacks"), (1, SCREEN, "Pop removes an item")]


def test_tags_tell_headings_tables_figures_and_footers(pdf):
    contents = [line("Metals", 650), line("Copper", 600) + line("401", 600, x=300), "50 300 99 99 re f\n"]
    page = "".join(f"/Span<</MCID {number}>>BDC {content} EMC\n" for number, content in enumerate(contents))
    elements = "[6 0 R 7 0 R 8 0 R]"
    path = pdf(
        f"{page}/Artifact BMC {line('Physics', 30)} EMC",
        box="/MediaBox[0 0 600 800]/StructParents 0",
        catalog="/MarkInfo<</Marked true>>/StructTreeRoot 5 0 R",
        more=[
            f"<</Type/StructTreeRoot/K{elements}/ParentTree<</Nums[0{elements}]>>>>",
            *(f"<</S/{tag}/P 5 0 R/Pg 3 0 R/K {n}>>" for n, tag in enumerate(["H1", "Table", "Figure/Alt(A wire)"])),
        ],
    )
    assert passages(path) == [(1, TITLE, "Metals"), (1, TABLE, "Copper | 401"), (1, FIGURE, "A wire")]


def test_a_header_beside_the_page_number_need_not_repeat(pdf):
    page = line("Chapter 2: Heat", 770) + line("7", 770, x=550) + line("Heat flows.", 600)
    assert passages(pdf(page)) == [(1, TEXT, "Heat flows.")]


def test_a_rotated_page(pdf):
    page = "0 1 -1 0 600 0 cm\n" + line("Stacks", 550, 24) + line("Push adds an item", 450)
    assert passages(pdf(page, box="/MediaBox[0 0 600 800]/Rotate 90")) == [
        (1, TITLE, "Stacks"),
        (1, SCREEN, "Push adds an item"),
    ]


def test_chinese_lines_join_without_a_space(pdf):
    lines = line("栈是一种只能在一端插入和删除的线性数", 650, font="Song") + line("据结构。", 634, font="Song")
    assert passages(pdf(line("栈与队列", 690, 20, font="Song") + lines)) == [
        (1, TITLE, "栈与队列"),
        (1, TEXT, "栈是一种只能在一端插入和删除的线性数据结构。"),
    ]


@pytest.mark.parametrize(
    ("pages", "trailer", "cause"),
    [
        ([""], "", "no visible text"),
        (["q 99 0 0 99 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q"], "", "only pictures"),
        ([""], f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]", "encrypted"),
        ([""] * (MAX_PAGES + 1), "", "3,000 pages"),
    ],
)
def test_bad_files_name_their_cause(pdf, pages, trailer, cause):
    with pytest.raises(UnreadableLecture, match=cause):
        read_document(pdf(*pages, trailer=trailer))


def test_threads_may_read_at_once(pdf):
    path = pdf(*(line(f"Heat {n} flows.", 400) + line("white", 300, state="1 g") for n in range(3)))
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(passages, [path] * 24)) == [[(n + 1, TEXT, f"Heat {n} flows.") for n in range(3)]] * 24


@pytest.mark.skipif(not SLIDES.exists(), reason="needs the shared slides")
def test_real_slides():
    content = read_document(SLIDES / "lmu-info-entropy.pdf")
    assert content.title == "Introduction to Machine Learning: Entropy I"
    assert "More surprising means less likely" in [segment.text for segment in content.segments]
    assert sum("Introduction to Machine Learning" in segment.text for segment in content.segments) == 1
