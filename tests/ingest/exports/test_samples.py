"""Real exports, which are not part of this repository."""

from pathlib import Path

import pytest

SAMPLES = Path(__file__).parents[4] / "shared" / "data" / "formats"

pytestmark = pytest.mark.skipif(not SAMPLES.exists(), reason="the sample exports are absent")


@pytest.mark.parametrize(
    ("name", "exports", "withheld"),
    [
        ("moodle-mbz", 3, "My First Section"),
        ("openedx-olx", 2, "Visible to Content Group A"),
        ("imscc/canvas_large_1.3.imscc", 1, "Page hidden from Students"),
        ("scorm", 10, None),
        ("case", 9, None),
    ],
)
def test_samples_are_read_and_a_second_ingest_adds_nothing(site, name, exports, withheld):
    first, second = site.workspace.ingest(SAMPLES / name), site.workspace.ingest(SAMPLES / name)
    assert (sum(bool(file.format) for file in first.files), first.rejected) == (exports, 0)
    assert (second.accepted, second.read) == (0, first.read)
    assert withheld is None or (withheld in site.hidden and not site.text(withheld))
