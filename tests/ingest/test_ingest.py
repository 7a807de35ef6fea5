import io
import json
import tarfile
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studypath.errors import StudypathError
from studypath.ingest import ReadOptions, ingest
from studypath.store import Store

SCHOOL = {
    "resources.csv": "id,kind,title,tags\nc,Course,Networks,\nv,video,Routing,TCP/IP\n",
    "concepts.csv": "id,name\nk,Routing\n",
    "links.csv": "source,relation,target\nv,part_of,c\nv,teaches,k\n",
    "members.csv": "learner,resource,role\nu,c,Student\n",
    "events.csv": "learner,resource\nu,v\n",
}
BENCHMARKS = Path(__file__).parents[3] / "shared" / "data" / "next"


def write(folder: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def archive(path: Path, files: dict[str, str | bytes]) -> Path:
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
            for name, content in files.items():
                packed.writestr(name, content)
    else:
        with tarfile.open(path, "w:gz") as packed:
            for name, content in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(content)
                packed.addfile(member, io.BytesIO(content.encode()))
    return path


def counts(report) -> tuple[int, ...]:
    return report.read, report.accepted, report.duplicate, report.ignored, report.rejected


@pytest.fixture
def load(store, tmp_path_factory):
    def load(files: dict[str, str], **options):
        return ingest(store, [write(tmp_path_factory.mktemp("export"), files)], ReadOptions(**options))

    return load


def test_a_school_is_stored_once(store, load):
    assert counts(load(SCHOOL)) == (7, 7, 0, 0, 0)
    assert counts(load(SCHOOL)) == (7, 0, 7, 0, 0)
    tables = store.snapshot().tables
    assert tables.resources.select("id", "kind", "tags").rows() == [("c", "course", []), ("v", "video", ["TCP/IP"])]
    assert tables.members.rows() == [("u", "c", "learner")]


def test_an_edited_resource_is_updated_and_keeps_other_columns(store, load):
    load(SCHOOL)
    report = load({"edit.csv": "id,kind,title\nc,course,Networks\nv,video,Routers\n"})
    assert (*counts(report), report.updated) == (2, 1, 1, 0, 0, 1)
    assert store.snapshot().tables.resources.select("title", "tags").row(1) == ("Routers", ["TCP/IP"])


def test_one_odd_label_and_one_bad_date_do_not_abort_the_import(store, load):
    """gorse-io/gorse#746"""
    rows = [f"r{n},video,{'TCP/IP' if n == 7 else 'x'},{'2020-02-31' if n == 40 else '2020-02-01'}" for n in range(100)]
    report = load({"items.csv": "\n".join(["id,kind,labels,opens", *rows])})
    assert counts(report) == (100, 99, 0, 0, 1)
    assert str(report.rejections[0]).endswith("items.csv, line 42: opens '2020-02-31' is not a valid date or time")
    assert store.snapshot().tables.resources["tags"][7].to_list() == ["TCP/IP"]


def test_repeats_are_kept_and_a_second_import_adds_nothing(store, load, monkeypatch):
    """lenskit/lkpy#46"""
    log = "learner,resource,action\n" + "u,v,watch\n" * 50
    assert counts(load({"log.csv": log})) == (50, 50, 0, 0, 0)
    monkeypatch.setattr("studypath.readers.text.BLOCK_CHARS", 64)
    assert counts(load({"log.csv": log})) == (50, 0, 50, 0, 0)
    assert counts(load({"longer.csv": log + "u,v,Watched\n"})) == (51, 1, 50, 0, 0)
    assert store.snapshot().tables.events.height == 51


def test_an_id_identifies_its_event(load):
    assert counts(load({"log.csv": "id,learner,resource\n1,u,a\n2,u,a\n1,u,b\n"})) == (3, 2, 1, 0, 0)


def test_an_unreadable_file_changes_nothing(store, load):
    with pytest.raises(StudypathError, match=r"z.csv, line 2: .*--date-order"):
        load({**SCHOOL, "z.csv": "learner,resource,time\nu,v,01/02/2020\n"})
    assert store.snapshot().tables.resources.is_empty()


def test_an_interruption_changes_nothing(store, tmp_path):
    def interrupt(stage, done):
        if done > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ingest(store, [write(tmp_path / "export", SCHOOL)], ReadOptions(), interrupt)
    assert store.snapshot().tables.concepts.is_empty()


def test_a_mistyped_column_option_changes_nothing(store, load):
    with pytest.raises(StudypathError, match="--column time=wen: no file has"):
        load({"log.csv": "learner,resource,when\nu,v,2020-01-01\n"}, columns={"time": "wen"})
    assert store.snapshot().tables.events.is_empty()


def test_a_link_that_closes_a_cycle_is_rejected_alone(load):
    load({"a.csv": "source,relation,target\na,prerequisite_of,b\n"})
    rows = ["b,Prerequisite of,c", "c,prerequisite_of,a", "c,related_to,a", "c,part_of,a", "d,part_of,d"]
    report = load({"b.csv": "\n".join(["source,relation,target", *rows])})
    assert report.accepted == 3
    assert [(line, cause) for _, line, cause in report.rejections] == [
        (3, "prerequisite_of would close a cycle: c -> a -> b -> c"),
        (6, "part_of would close a cycle: d -> d"),
    ]


def test_the_report_says_what_was_assumed_and_left_out(load):
    log = "learner,resource,time,ip\nu,gone,2020-01-01,10.0.0.1\n"
    links = SCHOOL["links.csv"] + "v,taught_by,ada\n"
    report = load({**SCHOOL, "events.csv": log, "links.csv": links, "README.md": "Hello"})
    summary = json.loads(json.dumps(report.to_dict()))
    assert list(summary)[:5] == ["read", "accepted", "duplicate", "ignored", "rejected"]
    assert [Path(skipped["name"]).name for skipped in summary["skipped"]] == ["README.md"]
    for note, expected in zip(summary["notes"], ["as UTC", "not stored: ip", "1 (gone)", "1 (ada)"], strict=True):
        assert expected in note


def test_rejections_are_all_counted_but_not_all_listed(load):
    report = load({"log.csv": "learner,resource\n" + "u,\n" * 1500})
    assert (report.rejected, len(report.rejections)) == (1500, 1000)
    assert "first 1,000 of 1,500" in report.notes[0]


def test_every_sheet_is_read(store, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on this export"])
    for name, text in SCHOOL.items():
        sheet = book.create_sheet(name)
        for line in text.splitlines():
            sheet.append(line.split(","))
    book.save(tmp_path / "school.xlsx")
    report = ingest(store, [tmp_path / "school.xlsx"], ReadOptions())
    assert (report.accepted, len(report.files), len(report.skipped)) == (7, 5, 1)


def test_folders_are_read_in_natural_order_without_clutter(store, tmp_path):
    clutter = [".hidden.csv", "__MACOSX/a.csv", "~$open.xlsx", "old/studypath.db", "old/lists.csv"]
    logs = {f"day{n}.csv": f"learner,resource\nu,r{n}\n" for n in (10, 2)}
    prose = {"README.txt": "The columns are:\nlearner, resource\nand so on, and so forth\n"}
    folder = write(tmp_path / "export", {**dict.fromkeys(clutter, "junk"), **logs, **prose})
    (folder / "loop").symlink_to(folder)
    shares = []
    report = ingest(store, [folder], ReadOptions(), lambda stage, done: shares.append(done))
    assert store.snapshot().tables.events["resource"].to_list() == ["r2", "r10"]
    assert sorted(Path(skipped.name).name for skipped in report.skipped) == ["README.txt", "old"]
    assert shares == sorted(shares) and shares[-1] == 1


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent.csv", "does not exist"), ("docs/README.md", "not a lecture"), ("docs", "No table or lecture was found")],
)
def test_a_path_without_a_table_is_an_error(store, tmp_path, name, message):
    write(tmp_path, {"docs/README.md": "Hello"})
    with pytest.raises(StudypathError, match=message):
        ingest(store, [tmp_path / name], ReadOptions())


@pytest.mark.parametrize("name", ["export.zip", "export.tar.gz"])
def test_archives(store, tmp_path, name):
    path = archive(tmp_path / name, {f"./school/{file}": text for file, text in SCHOOL.items()})
    report = ingest(store, [path], ReadOptions())
    assert report.accepted == 7
    assert report.files[0].file == str(path / "school" / "concepts.csv")


@pytest.mark.parametrize("name", ["export.zip", "export.tar.gz"])
def test_archives_stay_within_their_folder_and_limit(store, tmp_path, name, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    for entry in ("../out.csv", "a\\..\\..\\out.csv", str(scratch / "out.csv")):
        with pytest.raises(StudypathError, match="points outside"):
            ingest(store, [archive(tmp_path / name, {**SCHOOL, entry: "x"})], ReadOptions())
    with pytest.raises(StudypathError, match=r"limit of 0.001 GB"):
        ingest(store, [archive(tmp_path / name, {"a.csv": "0" * 2_000_000})], ReadOptions(max_unpacked_gb=0.001))
    assert not list(scratch.iterdir())


def test_links_in_an_archive_are_not_followed(store, tmp_path):
    link = tarfile.TarInfo("events.csv")
    link.type, link.linkname = tarfile.SYMTYPE, str(write(tmp_path, SCHOOL) / "events.csv")
    with tarfile.open(tmp_path / "export.tar", "w") as packed:
        packed.addfile(link)
    with pytest.raises(StudypathError, match="No table or lecture was found"):
        ingest(store, [tmp_path / "export.tar"], ReadOptions())


def test_archives_nest_only_so_deep(store, tmp_path):
    path = archive(tmp_path / "a.zip", SCHOOL)
    for _ in range(3):
        assert ingest(store, [path], ReadOptions()).read == 7
        archive(path, {"a.zip": path.read_bytes()})
    with pytest.raises(StudypathError, match="nested"):
        ingest(store, [path], ReadOptions())


SOUND = ["u,a,0.5", "u,a,50%", "v,a,", "v,b,1"]
MALFORMED = ["u,a,2", "u,a", ",a,1", "u,a,1,1", "u,\0,1"]


@settings(max_examples=20)
@given(st.lists(st.sampled_from([*SOUND, *MALFORMED, "", "learner,resource,progress"]), max_size=15))
def test_every_row_is_accounted_for(tmp_path_factory, rows):
    folder = write(tmp_path_factory.mktemp("export"), {"log.csv": "\n".join(["learner,resource,progress", *rows])})
    with closing(Store(folder / "workspace")) as store:
        first, second = (ingest(store, [folder], ReadOptions()) for _ in range(2))
    assert first.read == second.read == sum(map(bool, rows))
    assert first.accepted == second.duplicate == sum(row in SOUND for row in rows)
    assert [line for _, line, _ in first.rejections] == [at for at, row in enumerate(rows, 2) if row in MALFORMED]


@pytest.mark.skipif(not BENCHMARKS.exists(), reason="the benchmark data is not in ../shared")
def test_a_real_export_is_read_whole(store):
    report = ingest(store, [BENCHMARKS / "tutorials" / "input"], ReadOptions())
    assert {file.table: file.read for file in report.files} == {"events": 22178, "links": 4331, "resources": 1167}
    assert report.rejected == 0


def test_events_dated_in_the_future_are_noted(load):
    report = load({"events.csv": "learner,resource,time\nu,a,2020-01-01T00:00Z\nu,b,2199-01-01T00:00Z\nu,c,\n"})
    assert report.accepted == 3
    assert any("dated in the future: 1." in note for note in report.notes)
