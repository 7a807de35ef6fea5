import gzip
import json
import subprocess
import sys
import zipfile
from datetime import UTC, datetime, time, timedelta

import openpyxl
import polars as pl
import pytest

from studypath.data.tables import SCHEMAS
from studypath.errors import StudypathError
from studypath.readers import ReadOptions, read_column, read_table

MOMENT = datetime(2020, 12, 31, 13, 5)
HEADER = ["learner", "resource", "time", "progress"]
ROWS = [["007", 510.0, MOMENT, 0.25], ["José", 7.0, None, None]]
CSV = "learner,resource,time,progress\n007,510,2020-12-31 13:05:00,0.25\nJosé,7,,\n"


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("suffix", ["xlsx", "jsonl", "parquet"])
def test_every_format_gives_the_rows_of_the_csv(read, tmp_path, suffix, zipped):
    path, frame = tmp_path / f"log [1].{suffix}", pl.DataFrame(ROWS, HEADER, orient="row")
    if suffix == "xlsx":
        workbook(path, Notes=[["Exported on Monday"]], Log=[HEADER, *ROWS], Empty=[])
    else:
        (frame.write_parquet if suffix == "parquet" else frame.write_ndjson)(path)
    if zipped:
        path.write_bytes(gzip.compress(path.read_bytes()))
    assert read(path).rows.equals(read(CSV).rows)


def test_sheet_rows_keep_their_numbers(read, tmp_path):
    rows = [[], [None, "Title"], [], [None, *HEADER], [None, *ROWS[0]], [], [None, "u", "r", "soon"]]
    assert list(read(workbook(tmp_path / "a.xlsx", Log=rows)).rejected) == [7]


def test_sheet_durations_and_booleans(read, tmp_path):
    rows = [["id", "duration", "visible"], [1, time(1, 30), False], [2, timedelta(hours=26), True], [3, 1.234, 1]]
    result = read(workbook(tmp_path / "a.xlsx", Videos=rows))
    assert result.rows.select("kind", "duration", "visible").rows() == [
        ("video", 5400, False),
        ("video", 93600, True),
        ("video", 1.234, True),
    ]


def test_a_sheet_that_lacks_a_column_is_not_skipped(read, tmp_path):
    with pytest.raises(StudypathError, match=r"a.xlsx \[Items\].*'kind'"):
        read(workbook(tmp_path / "a.xlsx", Log=[HEADER, *ROWS], Items=[["id", "title"], [1, "x"]]))


def test_parquet_types(read, tmp_path):
    columns = {"id": [2**63 - 1], "kind": ["video"], "duration": [timedelta(seconds=90)], "tags": [["a, b"]]}
    frame = pl.DataFrame(columns).with_columns(opens=pl.lit(MOMENT).dt.replace_time_zone("Asia/Shanghai"))
    frame.write_parquet(tmp_path / "a.parquet")
    opens = MOMENT.replace(tzinfo=UTC).timestamp() - 8 * 3600
    assert read(tmp_path / "a.parquet").rows.rows() == [(str(2**63 - 1), "video", 90, opens, ["a, b"])]


def test_json_keeps_large_ids_and_lists(read):
    result = read(json.dumps({"id": 10**25 + 1, "kind": "video", "tags": ["a, b", 3], "visible": False}), "a.jsonl")
    assert result.rows.rows() == [(str(10**25 + 1), "video", False, ["a, b", "3"])]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"learner": "u", "resource": ', "invalid JSON"),
        ("[1, 2]", "not a JSON object"),
        ("[" * 100_000, "nested too deeply"),
        ('{"learner": {"id": 1}, "resource": "r"}', "learner holds a list or an object"),
        ('{"learner": "u\\u0000", "resource": "r"}', "control character"),
        ('{"learner": "\\ud800", "resource": "r"}', "half of a Unicode character"),
        ('{"resource": "r"}', "learner is missing"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_json_line_is_rejected_alone(read, line, cause):
    sound = '{"learner": "a", "resource": "r"}'
    result = read(f"{sound}\n\n{line}\n{sound}\n", "a.jsonl")
    assert (result["learner"], list(result.rejected)) == (["a", "a"], [3])
    assert cause in result.rejected[3]


def test_a_json_key_may_first_appear_late(read):
    text = '{"learner": "u", "resource": "r"}\n' * 7000 + '{"learner": "u", "resource": "r", "score": 3}\n'
    assert read(text, "a.jsonl")["score"][-2:] == [None, 3]


def test_a_json_array_says_what_is_expected(read):
    with pytest.raises(StudypathError, match="one object on each line"):
        read('[{"learner": "u", "resource": "r"}]', "a.json")


@pytest.mark.parametrize("text", ["resource\n007\n\nb\n", "Rank;Item ID\n1;007\n2;b\n", "id,kind\n007,x\nb,x\n"])
def test_read_column(tmp_path, text):
    (tmp_path / "only.csv").write_text(text)
    assert read_column(tmp_path / "only.csv", "resource", ReadOptions()) == ["007", "b"]


def test_read_column_needs_its_header(tmp_path):
    (tmp_path / "only.csv").write_text("a\nb\n")
    with pytest.raises(StudypathError, match="no 'resource' column"):
        read_column(tmp_path / "only.csv", "resource", ReadOptions())


def test_read_table_has_the_whole_schema_and_tolerates_no_bad_row(tmp_path):
    path = tmp_path / "test.csv"
    path.write_text("learner,resource,group\nu,r,short\n")
    frame = read_table(path, "events", ReadOptions())
    assert (frame.schema, frame["resource"].to_list()) == (SCHEMAS["events"], ["r"])
    path.write_text("learner,resource\nu,r\nu,\n")
    with pytest.raises(StudypathError, match=r"test.csv, line 3: resource is missing"):
        read_table(path, "events", ReadOptions())


def test_options_and_report_load_without_heavy_libraries():
    modules = "studypath.readers, studypath.ingest, studypath.data.vocabulary"
    code = f"import sys, {modules}; print(sorted({{'polars', 'numpy', 'sqlalchemy'}} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_one_long_string_does_not_count_for_a_workbook_s_other_cells(read, tmp_path, monkeypatch):
    monkeypatch.setattr("studypath.readers.expansion.MAX_TEXT_BYTES", 100_000)
    monkeypatch.setattr("studypath.readers.expansion.MAX_RATIO", 1)

    strings = ["video_id", "title", "a" * 10_000, "Sums"]
    inline = workbook(tmp_path / "inline.xlsx", videos=[])

    def titled(name, titles):
        """openpyxl shares no strings."""
        cell = '<c t="s"><v>{}</v></c>'.format
        rows = "".join(f"<row><c><v>{id}</v></c>{cell(strings.index(title))}</row>" for id, title in enumerate(titles))
        sheet = f"<worksheet><sheetData><row>{cell(0)}{cell(1)}</row>{rows}</sheetData></worksheet>"
        shared = "".join(f"<si><t>{text}</t></si>" for text in strings)
        parts = {"xl/worksheets/sheet1.xml": sheet, "xl/sharedStrings.xml": f"<sst>{shared}</sst>"}
        with zipfile.ZipFile(inline) as frame, zipfile.ZipFile(tmp_path / name, "w") as book:
            for part, content in ({part: frame.read(part) for part in frame.namelist()} | parts).items():
                book.writestr(part, content)
        return tmp_path / name

    titles = [strings[2], *["Sums"] * 50]
    assert read(titled("once.xlsx", titles))["title"] == titles
    with pytest.raises(StudypathError, match="repeats text"):
        read(titled("often.xlsx", titles[:1] * 11))
