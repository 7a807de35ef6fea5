"""The soak's verdict. The soak itself is a benchmark."""

import os
import sys

import pytest

from benchmarks.soak import Sample, growth


def run(**rising):
    """Twenty minutes in which caches fill at first, each rebuild makes a spike, and `rising` is added by each."""
    for second in range(1200):
        spike, filled = second % 100 < 10, min(second / 200, 1)
        usual = Sample(200 + 100 * filled + 80 * spike, 400 + 100 * filled + 90 * spike, 15, 25, 3 + 3 * spike)
        yield usual._replace(**{name: getattr(usual, name) + second // 100 * step for name, step in rising.items()})


def test_filling_caches_and_passing_spikes_are_not_growth():
    assert growth(list(run())) == []


@pytest.mark.parametrize(("name", "step"), [*zip(Sample._fields, (4, 6, 1, 1, 1), strict=True)])
def test_a_leak_with_each_rebuild_is_growth(name, step):
    assert [fault.split()[0] for fault in growth(list(run(**{name: step})))] == [name]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_sample_sees_memory_and_files_that_are_held(tmp_path):
    before = Sample.of(os.getpid())
    with (tmp_path / "file").open("w"):
        held = b"x" * 100_000_000
        after = Sample.of(os.getpid())
    assert after.files == before.files + 1 and after.own_megabytes - before.own_megabytes > 0.5 * len(held) / 1e6
