from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pytest

from studypath.readers import ReadOptions
from studypath.readers.base import LINE, PROBLEM, InputFile, Reading, Remarks
from studypath.readers.plain import read_plain
from studypath.readers.scratch import Scratch


@dataclass
class Read:
    table: str
    rows: pl.DataFrame
    rejected: dict[int, str]
    ignored: int
    remarks: Remarks

    def __getitem__(self, column: str) -> list:
        return self.rows[column].to_list()


@pytest.fixture(scope="session")
def read(tmp_path_factory: pytest.TempPathFactory) -> Callable[..., Read]:
    """Reads the one table in a file, or in the given text or bytes."""
    folder = tmp_path_factory.mktemp("read")

    def read(content: str | bytes | Path, name: str = "table.csv", **options) -> Read:
        path = content if isinstance(content, Path) else folder / name
        if not isinstance(content, Path):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        with Scratch(1) as scratch:
            found = read_plain(InputFile(path, path.name), ReadOptions(**options), scratch)
            [(reading, batches)] = [(one, list(one.batches)) for one in found if isinstance(one, Reading)]
        rows = pl.concat([batch.rows for batch in batches], how="diagonal")
        rejected = dict(rows.select(LINE, PROBLEM).drop_nulls().iter_rows())
        sound = rows.filter(pl.col(PROBLEM).is_null()).drop(LINE, PROBLEM)
        return Read(reading.table, sound, rejected, sum(batch.ignored for batch in batches), reading.remarks)

    return read


@pytest.fixture
def small_blocks(monkeypatch: pytest.MonkeyPatch) -> None:
    """Makes a few lines span several chunks."""
    monkeypatch.setattr("studypath.readers.text.BLOCK_CHARS", 30)
