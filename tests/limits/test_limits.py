import json
import os
import subprocess
import sys

import pytest

from tests.limits.capped import TRIALS
from tests.limits.trials import PAGE, stated

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")


@pytest.fixture(scope="module")
def parent(built_folder):
    # Each thread's stack counts against the cap.
    threads = dict.fromkeys(("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    command, pipes = [sys.executable, "-m", "tests.limits.capped", built_folder], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipes, stdout=pipes, cwd=PAGE.parents[1], env=os.environ | threads) as process:
        yield process


def test_every_limit_on_the_page_has_a_trial_and_no_other():
    assert set(stated()) == set(TRIALS)


@pytest.mark.parametrize("limit", stated())
def test_a_limit_lies_where_the_page_says_and_holds_under_the_caps(parent, limit):
    parent.stdin.write(f"{json.dumps(limit)}\n".encode())
    parent.stdin.flush()
    outcome = json.loads(parent.stdout.readline())
    assert outcome["status"] == 0, outcome["fault"] or "A signal ended it: it crashed, or passed a cap."
