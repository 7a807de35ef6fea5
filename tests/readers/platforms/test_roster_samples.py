"""Other projects' sample exports of OneRoster and Canvas Data, where they are at hand."""

import pytest

from benchmarks.process import REPOSITORY
from studypath import Workspace

SAMPLES = REPOSITORY.parent / "shared" / "data" / "formats"
ROWS = {
    "oneroster/moodle_Test_full_data_set.zip": 14,
    "oneroster/moodle_Test_minimal_data_set.zip": 14,
    "oneroster/moodle_oneroster_test_data.zip": 4,
    "oneroster/moodle_v1p2_full_dataset.zip": 14,
    "oneroster/oat_v1p1": 8,
    "oneroster/rjeike": 30,
    "canvas-data/oea": 4779,
}


@pytest.mark.parametrize("name", ROWS)
def test_every_row_is_read_once_and_no_person_is_described(name, tmp_path):
    if not (SAMPLES / name).exists():
        pytest.skip(f"there is no sample at {SAMPLES / name}")
    with Workspace(tmp_path) as school:
        report = school.ingest(SAMPLES / name)
        assert (report.read, report.rejected, school.ingest(SAMPLES / name).accepted) == (ROWS[name], 0, 0)
    kept = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert not [word for word in (b"Password1-", b"secret1", b"Ru1ez", b"summit.org", b"Mathis") if word in kept]
