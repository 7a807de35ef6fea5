"""Text search against SQLite FTS5's BM25, and its speed over 100,000 segments.

The weights were chosen on the tuning collections alone. Each collection is ingested, built and queried as a user would.
"""

import argparse
import random
import re
import sqlite3
import time
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.prerequisite_data import DATA
from benchmarks.report import milliseconds, print_heading, print_table, seconds
from benchmarks.search_data import HELD_OUT, TUNING, Collection, edx, illinois, inspec, mistyped, sentences
from benchmarks.timing import K
from studypath import Workspace
from studypath.data.records import Resource
from studypath.search.text.words import STOP_WORDS

Search = Callable[[str], list[str]]
VIDEOS, CAPTIONS = 1000, 100
_CHINESE = re.compile("[\u4e00-\u9fff]+")


def paired(text: str) -> str:
    """FTS5 cannot cut Chinese into words, so it is given the characters and their pairs."""
    return _CHINESE.sub(lambda run: " ".join(["", *run[0], *map(str.__add__, run[0], run[0][1:]), ""]), text)


def fts5(resources: list[Resource], title_weight: float, stop_words: frozenset[str]) -> Search:
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE texts USING fts5(title, body, tokenize = 'porter unicode61')")
    rows = [(paired(one.title or ""), paired(one.description)) for one in resources]
    database.executemany("INSERT INTO texts VALUES (?, ?)", rows)

    def search(query: str) -> list[str]:
        words = [f'"{word}"' for word in re.findall(r"\w+", paired(query).lower()) if word not in stop_words]
        sql = f"SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY bm25(texts, {title_weight}, 1) LIMIT {K}"
        return [resources[row - 1].id for (row,) in database.execute(sql, [" OR ".join(words) or '""'])]

    return search


def reciprocal_ranks(search: Search, queries: list[tuple[str, set[str]]]) -> np.ndarray:
    ranks = ([rank for rank, id in enumerate(search(query), 1) if id in right] for query, right in queries)
    return np.array([1 / found[0] if found else 0 for found in ranks])


def built(collection: Collection, folder: Path) -> Workspace:
    rows = [resource[:4] for resource in collection.resources]
    pl.DataFrame(rows, dict.fromkeys(Resource._fields[:4], pl.String), orient="row").write_csv(folder / "resources.csv")
    school = Workspace(folder / "workspace")
    school.ingest(folder / "resources.csv")
    school.build()
    return school


def compared(name: str, collection: Collection) -> list[str]:
    """FTS5 is credited with the best of its settings on each set of queries."""
    weights = (1, 3) if collection.resources[0].title else (1,)
    peers = [fts5(collection.resources, weight, stops) for weight in weights for stops in (frozenset(), STOP_WORDS)]
    rng, row = random.Random(0), [name, f"{len(collection.resources):,}", str(len(collection.queries))]
    with TemporaryDirectory() as folder, built(collection, Path(folder)) as school:
        for queries in (collection.queries, [(mistyped(query, rng), right) for query, right in collection.queries]):
            theirs = max((reciprocal_ranks(peer, queries) for peer in peers), key=np.mean)
            ours = reciprocal_ranks(lambda query: [hit.resource for hit in school.query(query, k=K)], queries)
            margin = 1.96 * (ours - theirs).std(ddof=1) / len(ours) ** 0.5
            row += [f"{theirs.mean():.3f}", f"{ours.mean():.3f}", f"{(ours - theirs).mean():+.3f} ± {margin:.3f}"]
    return row


def spent(function: Callable[..., object], *arguments: object) -> float:
    started = time.process_time()
    function(*arguments)
    return time.process_time() - started


def write_captions(data: Path, folder: Path) -> None:
    lines = cycle(sentences(data))
    for video in range(VIDEOS):
        cues = (
            f"{at + 1}\n00:{at // 6:02}:{at % 6}0,000 --> 00:{at // 6:02}:{at % 6}6,000\n{line.capitalize()}.\n\n"
            for at, line in enumerate(islice(lines, CAPTIONS))
        )
        (folder / f"{video:04}.srt").write_text("".join(cues), "utf-8")


def speed(data: Path, folder: Path) -> Iterator[list[str]]:
    (folder / "course").mkdir()
    write_captions(data, folder / "course")
    rng = random.Random(0)
    clean = [query for load in (inspec, edx, illinois) for query, _ in load(data).queries[:100]]
    with Workspace(folder / "workspace") as school:
        school.ingest(folder / "course")
        school.build()
        yield ["Segments", f"{len(school._store.snapshot().tables.segments):,}"]
        yield ["First query, which makes the index", seconds(spent(school.query, "heap"))]
        for name, queries in (("Clean", clean), ("Mistyped", [mistyped(query, rng) for query in clean])):
            median, slow = np.percentile([spent(school.query, query) for query in queries], [50, 95])
            yield [f"{name} queries: median / 95th percentile", f"{milliseconds(median)} / {milliseconds(slow)}"]
    with Workspace(folder / "workspace") as school:
        yield ["First query after opening the workspace again", milliseconds(spent(school.query, "heap"))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", choices=["held-out", "tuning", "speed"], default="held-out")
    parser.add_argument("--data", type=Path, default=DATA, help="the data sets' folder (%(default)s)")
    options = parser.parse_args()
    print_heading("Text search", None)
    if options.table == "speed":
        with TemporaryDirectory() as folder:
            print_table("Processor time of `Workspace.query`.", ["", "Measured"], speed(options.data, Path(folder)))
        return
    collections = HELD_OUT if options.table == "held-out" else TUNING
    header = ["Collection", "Documents", "Queries", "FTS5", "studypath", "Gain"]
    header += ["FTS5, mistyped", "studypath, mistyped", "Gain"]
    rows = (compared(name, load(options.data)) for name, load in collections.items())
    print_table(f"MRR@{K} on the {options.table} collections, with 95% intervals of the paired gain.", header, rows)


if __name__ == "__main__":
    main()
