"""The time that the learner's pages take on a built workspace: python -m benchmarks.pages WORKSPACE

It works on a copy. Each page is asked for in this process, once by each of a sample of the learners.
"""

import argparse
import random
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from fastapi.testclient import TestClient

from studypath import Workspace
from studypath.web.app import create_app
from studypath.web.site import Options


def requests_of(school: Workspace, learner: str) -> dict[str, tuple[str, dict[str, str]]]:
    """The goal, the lesson and the search are the learner's first recommendation."""
    item, known = school.recommend(learner, k=1)[0], school.knowledge(learner).concepts
    school.set_goal(learner, item.resource)
    return {
        "Home, with reasons and a goal": ("/home", {}),
        "Map of the learner's courses": ("/map", {}),
        "Map of everything": ("/map", {"everything": "true"}),
        "Map as a table": ("/map", {"show": "table"}),
        **({"Concept": ("/concept", {"id": known[0].id})} if known else {}),
        "Path": ("/plan", {}),
        "Weekly plan": ("/plan", {"show": "weeks"}),
        "Search": ("/search", {"q": item.title or item.resource}),
        "Resource": ("/resource", {"resource": item.resource}),
        "Your data": ("/my-data", {}),
    }


def measure(school: Workspace, count: int) -> dict[str, list[float]]:
    with school._store.database.connection() as connection:
        learners = [id for (id,) in connection.rows("SELECT id FROM learners ORDER BY seq")]
    seconds: dict[str, list[float]] = {}
    with TestClient(create_app(school, Options(requests_per_second=1e9)), "http://127.0.0.1") as client:
        for number, learner in enumerate(random.Random(0).sample(learners, count + 1)):
            account = school.accounts.of_learner(learner) or school.accounts.create(
                f"timed {number}", "learner", learner
            )
            client.cookies.set("studypath", school.accounts.sessions.issue(account.number))
            for name, (path, query) in requests_of(school, learner).items():
                began = time.process_time()
                client.get(path, params=query, follow_redirects=False).raise_for_status()
                seconds.setdefault(name, []).append(time.process_time() - began)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--learners", type=int, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Workspace(shutil.copytree(options.workspace, Path(folder, "w"))) as w:
        seconds = measure(w, options.learners)
    print("| Page | First (ms of CPU) | Median | Slowest |\n|---|---|---|---|")
    for name, (first, *rest) in seconds.items():
        print(f"| {name} | {1000 * first:,.0f} | {1000 * np.median(rest):.0f} | {1000 * max(rest):.0f} |")


if __name__ == "__main__":
    main()
