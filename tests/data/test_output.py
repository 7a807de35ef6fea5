import polars as pl
import pytest

from studypath.data.output import replacing, write_csv


def test_an_interrupted_write_leaves_the_former_file(tmp_path):
    path = tmp_path / "lists.csv"
    path.write_text("yesterday")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert (path.read_text(), list(tmp_path.iterdir())) == ("yesterday", [path])


def test_a_replaced_file_keeps_its_permissions_and_links(tmp_path):
    path, link = tmp_path / "lists.csv", tmp_path / "latest.csv"
    path.touch(0o600)
    link.symlink_to(path)
    for value, target in enumerate((path, link)):
        write_csv(pl.DataFrame({"a": [value]}), target)
        assert (path.read_text(), path.stat().st_mode & 0o777) == (f"a\n{value}\n", 0o600)
