import csv
import gzip
import io
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studypath.errors import StudypathError

ROWS = [
    ["id", "kind", "title", "description"],
    ["007", "course", "Café; crème, brûlée", 'He said "déjà vu"\n\nand left'],
    ["7", "video", "Einführung in die Ökonomie", ""],
]
EXPECTED = [(*ROWS[1],), ("7", "video", "Einführung in die Ökonomie", None)]


def written(rows=ROWS, **dialect) -> str:
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


SAVED = {
    "plain": written(),
    "semicolons": written(delimiter=";"),
    "tabs": written(delimiter="\t"),
    "pipes": written(delimiter="|"),
    "all quoted": written(quoting=csv.QUOTE_ALL),
    "windows": written().replace("\n", "\r\n"),
    "old mac": written().replace("\n", "\r"),
    "no last line end": written().rstrip("\n"),
    "sep line": "sep=^\n" + written(delimiter="^"),
    "title": 'Catalogue, spring; "draft"\n\n' + written(delimiter=";"),
    "empty rows": written([[], ROWS[0], [""] * 4, ROWS[1], ["  "], ROWS[2], [], [""] * 4]),
    "pandas index": written([[index, *row] for index, row in zip(["", 0, 1], ROWS, strict=True)]),
    "trailing separators": written([[*row, ""] for row in ROWS]),
    "trailing separators on rows only": written([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
    "header case": written([[" ID", "Kind ", "TITLE", "Description"], *ROWS[1:]]),
    "space after separator": written().replace(",course,", ", course, "),
    "utf-8 bom": written().encode("utf-8-sig"),
    "utf-16": written(delimiter="\t").encode("utf-16"),
    "cp1252": written().encode("cp1252"),
    "gzip": gzip.compress(written().encode()),
    "decomposed accents": written().replace("é", "e\u0301"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, form):
    result = read(SAVED[form])
    assert (result.rows.rows(), result.rejected, result.remarks.unknown_columns) == (EXPECTED, {}, [])


def test_chinese_encoding_is_detected_and_noted(read):
    result = read("id,kind,title\nc1,course,数据结构\n".encode("gb18030"))
    assert result["title"] == ["数据结构"]
    assert "GB18030" in result.remarks.notes[0]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_first_accent_may_come_far_into_the_file(read, encoding):
    text = "learner,resource\n" + "u,r\n" * 100_000 + "José Muñoz,r\n"
    assert read(text.encode(encoding))["learner"][-1] == "José Muñoz"


def test_encoding_option_overrides_detection(read):
    assert read("id,name\nk,é\n".encode("cp850"), encoding="cp850")["name"] == ["é"]


def test_undecodable_text_names_its_line(read):
    with pytest.raises(StudypathError, match=r"table.csv, line 3: .*utf-8.*--encoding"):
        read(b"id,name\nk,a\nl,\xe9\n", encoding="utf-8")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("u,r,view,extra", "too many fields"),
        ("u,r,view,", "too many fields"),
        ("u,r", "too few fields"),
        ('u,"r,view', "stray quote"),
        ('u,"r"x,view', "stray quote"),
        ('u,"r', "stray quote"),
        ("u,r\0,view", "NUL"),
        (",r,view", "learner is missing"),
        ("u, ,view", "resource is missing"),
        (f"u,{'r' * 600},view", "over 512 bytes"),
    ],
)
@pytest.mark.parametrize("neighbour", ["a,b,view", '"a","b","view"'])
def test_a_malformed_row_is_rejected_alone(read, row, cause, neighbour):
    result = read("\n".join(["learner,resource,action", neighbour, row, neighbour, neighbour]))
    assert result["learner"] == ["a"] * 3
    assert list(result.rejected) == [3]
    assert cause in result.rejected[3]


def test_two_stray_quotes_do_not_swallow_the_rows_between(read):
    result = read('id,kind,title\na,video,"Intro\nb,video,Middle\nc,video,Vinyl 12"\nd,video,End\n')
    assert result["title"] == ["Middle", 'Vinyl 12"', "End"]
    assert list(result.rejected) == [2]


def test_two_stray_quotes_in_an_id_column_enclose_nothing(read):
    result = read('learner,resource,action\na,"r,view\nb,r,view\nshort\nc,r",view\n')
    assert (result["learner"], list(result.rejected)) == (["b", "c"], [2, 4])


def test_prose_may_have_a_line_that_looks_like_a_row(read):
    assert read('id,kind,title\na,video,"Parts:\none, two, three\nEnd"\n')["title"] == ["Parts:\none, two, three\nEnd"]


def test_lines_are_physical(read):
    result = read('My export\n\nid,kind,title\na,video,"one\ntwo\nthree"\n\n,video,x\n')
    assert result.rejected == {8: "id is missing"}


def test_repeated_headers_and_totals_are_ignored(read):
    result = read("learner,resource,score\nu,r,1\nlearner,resource,score\nv,r,2\nTotal,,3\n")
    assert (result["learner"], result.ignored, result.rejected) == (["u", "v"], 2, {})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b" \n\n", "is empty"),
        (gzip.compress(b"learner,resource\n" + b"u,r\n" * 999)[:-9], "cut short"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "table.csv"),
        (b"PK\x03\x04broken", "damaged"),
        (b"PAR1broken", "damaged"),
    ],
)
def test_an_unreadable_file_is_one_clear_error(read, content, message):
    with pytest.raises(StudypathError, match=message):
        read(content)


def test_another_kind_of_file_is_told_the_formats(read):
    with pytest.raises(StudypathError, match=r"slides\.pdf does not look like a table\. Tables are CSV"):
        read(b"%PDF-1.5\n%\xd0\xd4\xc5\xd8\n\0\x9c", "slides.pdf")


@settings(max_examples=60)
@given(
    titles=st.lists(st.text('ab,;"\n 数', max_size=12), min_size=1, max_size=6),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    block=st.integers(1, 80),
)
def test_what_a_csv_writer_wrote_comes_back_at_any_block_size(read, titles, delimiter, quoting, block):
    rows = [["id", "kind", "title", "level"], *([f"r{at}", "video", title, "1"] for at, title in enumerate(titles))]
    with patch("studypath.readers.text.BLOCK_CHARS", block):
        result = read(written(rows, delimiter=delimiter, quoting=quoting))
    assert result["title"] == [title.strip() or None for title in titles]


@settings(max_examples=60)
@given(noise=st.text('x,"\0 ', max_size=8), block=st.integers(1, 80))
def test_no_line_of_noise_costs_a_sound_row(read, noise, block):
    with patch("studypath.readers.text.BLOCK_CHARS", block):
        result = read("\n".join(["learner,resource", "a,r", noise, "b,r", 'c,"r"', "d,r"]))
    assert [learner for learner in result["learner"] if learner in "abcd"] == list("abcd")
    assert set(result.rejected) <= {3}


def test_a_late_encoding_loses_no_row_and_is_noted(read, monkeypatch):
    monkeypatch.setattr("studypath.readers.text.BLOCK_CHARS", 90_000)
    learners = [*map(str, range(50_000)), "数据结构与算法的学生", "last"]
    result = read("\r\n".join(["learner,resource", *(f"{one},r" for one in learners)]).encode("gb18030"))
    assert result["learner"] == learners
    assert "read as" in result.remarks.notes[0]
