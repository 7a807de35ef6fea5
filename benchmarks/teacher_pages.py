"""The time that the teacher's pages take on a built workspace: python -m benchmarks.teacher_pages WORKSPACE

It works on a copy, and asks in this process as the teacher of the courses with the most learners and the most concepts.
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from fastapi.testclient import TestClient

from studypath import Workspace
from studypath.web.app import create_app
from studypath.web.site import Options
from studypath.web.warming import kept_warm

PAGES = ("course", "graph", "concepts", "links", "review", "class", "themes", "modules", "upload")
_BUSIEST = """
    SELECT resources.id FROM events JOIN resources ON resources.seq = resource WHERE kind = 'course'
    GROUP BY resources.id ORDER BY count(*) DESC LIMIT 1
"""


def largest_courses(school: Workspace) -> list[str]:
    with school._store.database.connection() as connection:
        busiest = [id for (id,) in connection.rows(_BUSIEST)]
    catalogue, taught = school._standing().catalogue, school._standing().curriculum.taught
    sizes = (taught + catalogue.parts.times(taught)).lengths * catalogue.courses
    return list(dict.fromkeys([*busiest, catalogue.ids[sizes.argmax()]]))


def milliseconds(client: TestClient, method: str, path: str, course: str, body: object = None) -> float:
    began = time.process_time()
    client.request(method, path, params={"course": course}, json=body).raise_for_status()
    return 1000 * (time.process_time() - began)


def report(client: TestClient, course: str) -> None:
    times = {page: [milliseconds(client, "GET", f"/teach/{page}", course) for _ in range(11)] for page in PAGES}
    heat = client.get("/api/v1/teach/class", params={"course": course}).json()
    edits = [{"action": "add", "source": f"timed concept {course} {number}"} for number in range(4)]
    for edit in edits:
        times.setdefault("an edit", []).append(milliseconds(client, "POST", "/api/v1/teach/edits", course, edit))
        times.setdefault("graph, after an edit", []).append(milliseconds(client, "GET", "/teach/graph", course))
    print(f"\n{course}: {heat['learners']:,} learners, {heat['concepts']:,} concepts\n")
    print("| Page | First (ms of CPU) | Median of the rest |\n|---|---|---|")
    for name, (first, *rest) in times.items():
        print(f"| {name} | {first:,.0f} | {np.median(rest):,.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    source = parser.parse_args().workspace
    with tempfile.TemporaryDirectory() as folder, Workspace(shutil.copytree(source, Path(folder, "w"))) as school:
        courses = largest_courses(school)
        account = school.accounts.create("timed teacher", "teacher", courses=courses)
        key = school.accounts.keys.create("timing", account=account.number)[1]
        app, headers = create_app(school, Options(requests_per_second=1e9)), {"Authorization": f"Bearer {key}"}
        with kept_warm(app.state.site), TestClient(app, "http://127.0.0.1", headers=headers) as client:
            for course in courses:
                report(client, course)


if __name__ == "__main__":
    main()
