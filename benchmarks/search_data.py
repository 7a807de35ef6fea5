"""Collections with queries that people wrote for another purpose: titles, summaries and indexers' key phrases."""

import csv
import gzip
import json
import random
import re
import string
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from studypath.data.records import Resource

MOST_QUERIES = 400


class Collection(NamedTuple):
    resources: list[Resource]
    queries: list[tuple[str, set[str]]]
    """Each with the ids of its right answers."""


def _rows(path: Path) -> list[dict[str, str]]:
    csv.field_size_limit(10**7)
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines] if ".jsonl" in path.name else list(csv.DictReader(lines))


def _collection(rows: Iterable[tuple[str, str | None, str]]) -> Collection:
    """From each document's query, title and body. Documents that share a query are all right."""
    resources, answers = [], {}
    for query, title, body in dict.fromkeys(rows):
        if len(body) > 60:
            resources.append(Resource(str(len(resources)), "document", title, body))
            answers.setdefault(query.strip(), set()).add(resources[-1].id)
    queries = [pair for pair in answers.items() if pair[0]]
    return Collection(resources, random.Random(0).sample(queries, min(MOST_QUERIES, len(queries))))


def inspec(data: Path) -> Collection:
    """An indexer's key phrase finds the abstracts that were given it."""
    resources, answers = [], {}
    for row in _rows(data / "concepts/inspec/docs.jsonl.gz"):
        title, _, body = re.sub(r"\s*\n\t", " ", row["text"]).partition("\n")
        resources.append(Resource(row["id"], "document", title, body))
        for phrase in row["keyphrases"]:
            answers.setdefault(phrase.lower(), set()).add(row["id"])
    return Collection(resources, random.Random(0).sample(list(answers.items()), MOST_QUERIES))


def edx(data: Path) -> Collection:
    """The first twelve words of a course's summary find its title and description."""
    rows = _rows(data / "catalogues/edx_courses/courses.csv.gz")
    return _collection((" ".join(r["summary"].split()[:12]), r["title"], r["course_description"]) for r in rows)


def _by_title(rows: Iterable[dict[str, str]], title: str = "title", body: str = "description") -> Collection:
    """A title finds its text, which is indexed without it."""
    return _collection((row[title], None, row.get(body) or "") for row in rows)


def metacademy(data: Path) -> Collection:
    return _by_title(_rows(data / "paths/input/concepts.csv.gz"), "name")


def illinois(data: Path) -> Collection:
    return _by_title(_rows(data / "catalogues/uiuc_catalog/courses_2019_fall.csv.gz"), "Name", "Description")


def tutorials(data: Path) -> Collection:
    return _by_title(_rows(data / "next/tutorials/input/resources.csv.gz"))


def princeton(data: Path) -> Collection:
    return _by_title(_rows(data / "prerequisites/coursera/captions_princeton.jsonl.gz"), body="text")


def universities(data: Path) -> Collection:
    with gzip.open(data / "prerequisites/university_courses/cs_courses.csv.gz", "rt", encoding="utf-8") as lines:
        parts = [text.partition(". ") for _, text in csv.reader(lines)]
    return _collection((title, None, body) for title, _, body in parts)


def _chinese_courses(data: Path, half: int) -> Collection:
    """There is one Chinese collection, so it is cut in two by title."""
    rows = _rows(data / "next/courses/input/resources.csv.gz")
    return _by_title(row for row in rows if zlib.crc32(row["title"].encode()) % 2 == half)


TUNING = {
    "Inspec": inspec,
    "edX": edx,
    "Metacademy": metacademy,
    "MOOCCubeX, first half": partial(_chinese_courses, half=0),
}
HELD_OUT = {
    "Illinois catalogue": illinois,
    "Office tutorials": tutorials,
    "Princeton captions": princeton,
    "University courses": universities,
    "MOOCCubeX, second half": partial(_chinese_courses, half=1),
}


def mistyped(query: str, rng: random.Random) -> str:
    """One slip in one word of five letters or more; in Chinese, one character replaced by a common one."""
    if characters := list(re.finditer("[\u4e00-\u9fff]", query)):
        at = rng.choice(characters).start()
        return query[:at] + rng.choice("在有人这中大为上个国我以要他时来用们生到作地于出就分对成会") + query[at + 1 :]
    if not (words := list(re.finditer("[A-Za-z]{5,}", query))):
        return query
    word, letter = rng.choice(words), rng.choice(string.ascii_lowercase)
    at = rng.randrange(word.start(), word.end() - 1)
    one, two = query[at : at + 2]
    return query[:at] + rng.choice([two, two + one, letter + two, letter + one + two]) + query[at + 2 :]


def sentences(data: Path) -> Iterator[str]:
    """Real text in runs of twelve words, about the length of a caption."""
    with gzip.open(data / "prerequisites/coursera/captions_EN-DSA.txt.gz", "rt", encoding="utf-8") as lines:
        texts = list(lines)
    texts += [one.description for load in (tutorials, edx, illinois, inspec) for one in load(data).resources]
    for words in map(str.split, texts):
        yield from (" ".join(words[at : at + 12]) for at in range(0, len(words), 12))
