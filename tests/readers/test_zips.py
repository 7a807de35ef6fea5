import io
import tracemalloc
import zipfile

import pytest

from studypath import Workspace
from studypath.readers import workbooks
from studypath.readers.zips import open_member, open_zip

METHODS = pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])


def zipped(target, name, content, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(target, "w", method) as archive:
        archive.writestr(name, content)
    return target


@METHODS
def test_an_archive_is_ingested_however_it_was_compressed(tmp_path, method):
    events = "learner,resource\n" + "".join(f"u{n},r{n % 7}\n" for n in range(9000))
    with Workspace(tmp_path / "school") as school:
        assert school.ingest(zipped(tmp_path / "export.zip", "events.csv", events, method)).accepted == 9000


@METHODS
def test_a_member_that_lies_about_its_size_is_damaged_and_is_not_unpacked(tmp_path, method):
    with open_zip(zipped(tmp_path / "zeros.zip", "zeros", bytes(30_000_000), method)) as archive:
        (member := archive.getinfo("zeros")).file_size = 10
        tracemalloc.start()
        try:
            with pytest.raises(zipfile.BadZipFile), open_member(archive, member) as stream:
                stream.read(10)
            assert tracemalloc.get_traced_memory()[1] < 20_000_000
        finally:
            tracemalloc.stop()


@pytest.mark.parametrize(("far", "cells"), [("/>", 1), ("></c>", 1), ("><v>1</v></c>", 16_384 * 9000)])
def test_a_cell_with_formatting_alone_does_not_widen_its_sheet(tmp_path, far, cells):
    sheet = f'<row r="1"><c r="A1"><v>1</v></c></row><row r="9000"><c r="XFD9000" s="1"{far}</row>'
    assert workbooks._measure(zipped(tmp_path / "book.xlsx", "xl/worksheets/sheet1.xml", sheet))[1] == cells


def test_an_old_workbook_is_not_taken_for_the_theme_within_it(tmp_path):
    theme = zipped(io.BytesIO(), "theme.xml", "<theme/>").getvalue()
    # A record's header interrupts it.
    (path := tmp_path / "book.xls").write_bytes(b"\xd0\xcf\x11\xe0" + theme[:40] + b"\x3c\0\0\0" + theme[40:])
    assert workbooks._measure(path) == (path.stat().st_size, 0, 0)
