"""Real exports, which are not part of the repository."""

import pytest

from benchmarks.process import REPOSITORY

SAMPLES = REPOSITORY.parent / "shared" / "data" / "formats"

pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the samples of real exports are absent")


@pytest.mark.parametrize("pattern", ["moodle-log/e*.csv", "openedx-tracking/*.log", "xapi/*.jsonl"])
def test_each_line_is_counted_and_a_second_import_adds_nothing(load, pattern):
    files = sorted(SAMPLES.glob(pattern))
    assert files
    for file in files:
        rows = [line for line in file.read_text("utf-8").splitlines() if line.strip() and not line.startswith("#")]
        report = load(file.read_bytes())
        assert (report.read, report.rejected) == (len(rows) - (file.suffix == ".csv"), 0)
        assert load(file.read_bytes()).accepted == 0


@pytest.mark.parametrize("folder", ["openedx-tracking", "xapi", "caliper"])
def test_single_messages_are_recognised(load, folder):
    reports = [load(file.read_bytes()) for file in sorted((SAMPLES / folder).rglob("*.json"))]
    assert len({report.files[0].format for report in reports}) == 1
    assert all(report.read and not report.rejected for report in reports)
