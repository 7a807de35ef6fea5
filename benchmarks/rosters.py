"""Speed and memory of ingesting Canvas's web logs and MOOCCubeX's answers, each at two sizes.

Run as `python -m benchmarks.rosters`. The files are generated; only the call of `ingest` is timed, in CPU seconds.
"""

import gzip
import json
import random
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.process import run
from benchmarks.report import megabytes, print_heading, print_table

SIZES = (100_000, 400_000)
_LEARNERS, _COURSES = 2000, 50
_ROOT = ("meta.ts", "meta.action", "key.id")


def _request(number: int) -> dict[str, object]:
    """Every one is a learner's view and is stored, which is the slowest case."""
    learner = random.randrange(_LEARNERS)
    course = learner % _COURSES
    return {
        "timestamp": time.strftime("%Y-%m-%dT%H:%M:%S.125Z", time.gmtime(1_700_000_000 + number)),
        "user_id": learner,
        "course_id": course,
        "url": f"/courses/{course}/pages/reading?module_item_id={course * 100 + random.randrange(100)}",
        "http_method": "GET",
        "http_status": 200,
        "remote_ip": "192.0.2.1",
        "interaction_micros": 81_000,
        "web_application_controller": "wiki_pages",
        "web_application_action": "show",
        "session_id": f"{learner:032x}",
    }


def _log_as_json(number: int) -> str:
    meta = {"ts": "2024-01-01T00:00:00Z", "action": "U"}
    return json.dumps({"meta": meta, "key": {"id": f"{number:036x}"}, "value": _request(number)})


def _log_as_text(number: int) -> str:
    request = _request(number)
    header = "" if number else "\t".join([*_ROOT, *(f"value.{name}" for name in request)]) + "\n"
    return header + "\t".join(["2024-01-01T00:00:00Z", "U", f"{number:036x}", *map(str, request.values())])


def _answer(number: int) -> str:
    learner, problem = random.randrange(_LEARNERS), random.randrange(5000)
    moment = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(1_590_000_000 + number))
    return json.dumps({
        "log_id": f"{learner}_{problem}", "problem_id": f"Pm_{problem}", "user_id": f"U_{learner}",
        "is_correct": number % 2, "attempts": 1, "score": None, "submit_time": moment,
    })  # fmt: skip


def _measure(name: str, line: Callable[[int], str], size: int) -> list[str]:
    random.seed(0)
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder, "export")
        export.mkdir()
        with gzip.open(export / "part-00000.gz", "wt", compresslevel=1) as part:
            part.writelines(line(number) + "\n" for number in range(size))
        if line is not _answer:
            rows = (f"{n},{n},{n % _COURSES},StudentEnrollment,active\n" for n in range(_LEARNERS))
            (export / "enrollments.csv").write_text("id,user_id,course_id,type,workflow_state\n" + "".join(rows))
        result = run(sys.executable, "-m", "benchmarks.rosters", folder)
    seconds, events = json.loads(result.output)
    return [name, f"{size:,}", f"{events:,}", f"{size / seconds:,.0f}", megabytes(result.peak_bytes)]


def _ingest(folder: Path) -> None:
    import studypath.ingest.pipeline  # noqa: F401  Importing is not reading.
    from studypath import Workspace

    with Workspace(folder / "workspace") as school:
        started = time.process_time()
        report = school.ingest(folder / "export")
        print(json.dumps([time.process_time() - started, report.files[-1].accepted]))


def main() -> None:
    print_heading("Canvas Data and MOOCCube", None)
    kinds = {"Canvas web logs, JSON": _log_as_json, "Canvas web logs, TSV": _log_as_text, "MOOCCubeX answers": _answer}
    rows = (_measure(name, line, size) for name, line in kinds.items() for size in SIZES)
    print_table("Gzipped, through `ingest`.", ["File", "Lines", "Stored", "Lines a CPU second", "Peak memory"], rows)


if __name__ == "__main__":
    if sys.argv[1:]:
        _ingest(Path(sys.argv[1]))
    else:
        main()
