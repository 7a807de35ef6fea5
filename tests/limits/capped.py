"""The parent of all trials. It loads the product once, and forks a capped child for each limit named on its input.

pytest's own process cannot be that parent, since a fork loses the threads that Polars has started there.
"""

import json
import os
import resource
import sys
import traceback
from pathlib import Path
from tempfile import TemporaryDirectory

from studypath import Workspace
from tests.limits import files, lectures, questions, requests  # noqa: F401
from tests.limits.trials import TRIALS, Bench, numbers_in, stated
from tests.web.school import Web

MEMORY_BYTES, PROCESSOR_SECONDS = 2 * 10**9, 15


def _try(limit, bench):
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    numbers = stated()[limit]
    refusal = TRIALS[limit](bench, *numbers)
    assert refusal is None or numbers[0] in numbers_in(refusal), refusal


def _outcome(limit, built):
    with TemporaryDirectory() as folder:
        if not (child := os.fork()):
            try:
                _try(limit, Bench(Path(folder), built))
                os._exit(0)
            finally:
                Path(folder, "fault").write_text(traceback.format_exc()[-3000:])
                os._exit(1)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        fault = Path(folder, "fault")
        return {"status": status, "fault": fault.read_text() if fault.exists() else ""}


def _warm_up():
    import studypath.ingest.pipeline
    import studypath.serving.advising
    import studypath.serving.searching  # noqa: F401

    with TemporaryDirectory() as folder, Workspace(folder) as workspace:
        Web(workspace)


if __name__ == "__main__":
    _warm_up()
    for line in sys.stdin:
        print(json.dumps(_outcome(json.loads(line), Path(sys.argv[1]))), flush=True)
