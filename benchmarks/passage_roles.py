"""How well `role_of` agrees with model-labelled sentences of real lectures and course descriptions."""

import argparse
import csv
import gzip
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.data import REPOSITORY
from benchmarks.report import print_table
from studypath.data.segments import ASKS, DEFINES, EXEMPLIFIES, EXPLAINS
from studypath.readers.roles import role_of

ROLES = {"d": DEFINES, "x": EXPLAINS, "e": EXEMPLIFIES, "a": ASKS}
SAMPLE = 100
LABELS = {
    ("English speech", "development"): "0x 1x 8x 9a 12a 13d 18x 22x 37x 38x 47e 55d 68x 70x 84x 85x",
    ("English notes", "development"): (
        "0d 2d 3d 9d 10d 11d 12d 13d 22d 23d 25x 26d 29d 30d 34d 35d 44d 46d 55x 57x 60x 62d 64d 65d 66e 67d 73d 77x "
        "81d 83d 87x 88x 89x 91x 94d 95e 96e 97d 98d"
    ),
    ("Chinese", "development"): "3a 14x 15x 16a 17a 25d 28a 40a 41a 44a 51a 69a 99a",
    ("English speech", "test"): "1e 6e 16e 22a 28x 30a 35x 40x 45x 52x 55d 57d 60a 62a 72x 77a 79a 89x 93d",
    ("English notes", "test"): (
        "2d 6d 9x 10d 14x 15x 24d 25e 27x 29d 31d 32d 34x 37x 43d 48d 50d 55d 59d 60d 65d 71d 72d 73d 74x 78x 84d 90d "
        "97d 99d"
    ),
    ("Chinese", "test"): "4a 7a 11a 12a 13a 15a 22a 23a 30e 33a 42a 53a 54a 58d 61a 70a 75a 80a 81a 86a 87d 88a",
}
"""The sentences that have a role, by their place in the sample. Test ones were labelled after the cues were fixed."""


def samples(data: Path) -> dict[tuple[str, str], list[str]]:
    with gzip.open(data / "prerequisites/coursera/captions_princeton.jsonl.gz", "rt", encoding="utf-8") as file:
        speech = [json.loads(line)["text"] for line in file]
    with gzip.open(data / "prerequisites/metacademy/concepts.jsonl.gz", "rt", encoding="utf-8") as file:
        summaries = [json.loads(line).get("summary") or "" for line in file]
    with gzip.open(data / "next/courses/input/resources.csv.gz", "rt", encoding="utf-8") as file:
        chinese = [row["description"] for row in csv.DictReader(file) if "。" in row["description"]]
    drawn = {}
    for source, texts in (("English speech", speech), ("English notes", summaries), ("Chinese", chinese)):
        for part, own in (("development", texts[::2]), ("test", texts[1::2])):
            split = (part.strip() for text in own for part in re.split(r"(?<=[.?!]) |(?<=[。？！])|\n", text))
            shortest, longest = (10, 60) if source == "Chinese" else (25, 180)
            fitting = sorted({sentence for sentence in split if shortest <= len(sentence) <= longest})
            drawn[source, part] = random.Random(0).sample(fitting, SAMPLE)
    return drawn


def rows(data: Path) -> Iterator[list[str]]:
    for key, sentences in samples(data).items():
        truth = {int(label[:-1]): ROLES[label[-1]] for label in LABELS[key].split()}
        found = {at: role for at, sentence in enumerate(sentences) if (role := role_of(sentence))}
        right = truth.items() & found.items()
        recalls = (f"{sum(r == role for _, r in right)}/{list(truth.values()).count(role)}" for role in ROLES.values())
        yield [", ".join(key), f"{len(right)}/{len(found)}", f"{len(right)}/{len(truth)}", *recalls]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=REPOSITORY.parent / "shared" / "data")
    header = ["Sentences", "Precision", "Recall", *(f"Recall, {role}" for role in ROLES.values())]
    print_table(f"Roles of {SAMPLE} random sentences a row, model-labelled.", header, rows(parser.parse_args().data))
