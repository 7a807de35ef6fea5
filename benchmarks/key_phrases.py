"""Concepts with no labels, against the indexers' key phrases for the Inspec abstracts.

A seeded shuffle sets 500 abstracts aside. Our weights were chosen on the other 1,500, and the first of those
choose the peers' settings.
Every method reads only the abstracts that it is scored on, with one thread.
"""

import argparse
import gzip
import json
import math
import os
import random
import re
import sys
import time
from collections import Counter
from functools import cache
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory
from typing import NamedTuple

from nltk.stem import PorterStemmer

from benchmarks.peers.environments import KEYBERT, YAKE, Peer
from benchmarks.process import REPOSITORY
from benchmarks.report import print_heading, print_table, seconds
from benchmarks.timing import K
from studypath.data.records import Resource
from studypath.graph.concepts import extract_concepts
from studypath.graph.concepts.grammar import tags_in_context
from studypath.graph.concepts.phrases import find_phrases
from studypath.graph.concepts.reading import Reading
from studypath.graph.corpus import Corpus

HELD_OUT = 500
_LENGTHS = ((1, 1), (1, 2), (1, 3), (2, 2), (2, 3))
PEERS = {
    "TF-IDF": (KEYBERT, [{"method": "TF-IDF", "shortest": low, "longest": high} for low, high in _LENGTHS]),
    "YAKE": (YAKE, [{"n": n, "dedup_lim": limit} for n in (1, 2, 3) for limit in (0.7, 0.9)]),
    "KeyBERT": (KEYBERT, [{"method": "KeyBERT", "shortest": low, "longest": high} for low, high in _LENGTHS[1:]]),
}

Ranked = tuple[float, list[list[str]]]
"""Processor seconds, and each abstract's phrases, best first."""

_stem = cache(PorterStemmer().stem)


class Abstract(NamedTuple):
    title: str
    body: str
    phrases: list[str]

    @property
    def text(self) -> str:
        return f"{self.title}. {self.body}"


def split(path: Path) -> tuple[list[Abstract], list[Abstract]]:
    """The abstracts for tuning, and those held out."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    # A line that starts with a tab continues the one before.
    parts = [re.sub(r"\s*\n\t", " ", row["text"]).partition("\n") for row in rows]
    abstracts = [
        Abstract(title.strip(), " ".join(body.split()), row["keyphrases"])
        for (title, _, body), row in zip(parts, rows, strict=True)
    ]
    random.Random(0).shuffle(abstracts)
    return abstracts[HELD_OUT:], abstracts[:HELD_OUT]


def stemmed(phrase: str) -> str:
    return " ".join(map(_stem, re.findall(r"\w+", phrase.lower())))


def scores(abstracts: list[Abstract], ranked: list[list[str]], present_only: bool = False) -> list[float]:
    """Each abstract's F1 over the first ten distinct phrases. A shorter list still counts as ten."""
    found = []
    for abstract, phrases in zip(abstracts, ranked, strict=True):
        text = f" {stemmed(abstract.text)} "
        wanted = {phrase for phrase in map(stemmed, abstract.phrases) if not present_only or f" {phrase} " in text}
        offered = list(dict.fromkeys(map(stemmed, phrases)))[:K]
        found.append(200 * len(wanted.intersection(offered)) / (K + len(wanted)))
    return found


def corpus_of(abstracts: list[Abstract]) -> Corpus:
    return Corpus.of([Resource(str(n), title=a.title, description=a.body) for n, a in enumerate(abstracts)])


def ours(abstracts: list[Abstract]) -> Ranked:
    """A resource's concepts, by the confidence that it teaches them."""
    started = time.process_time()
    extraction = extract_concepts(corpus_of(abstracts))
    ranked = []
    for resource in range(len(abstracts)):
        row = extraction.teaching.row(resource)
        concepts = (extraction.concepts[column] for column in sorted(row, key=row.__getitem__, reverse=True))
        ranked.append([concept.name for concept in concepts if concept.kind == "concept"])
    return time.process_time() - started, ranked


def tf_idf_of_our_phrases(abstracts: list[Abstract]) -> Ranked:
    started = time.process_time()
    reading = Reading(corpus_of(abstracts))
    counts: list[Counter[str]] = [Counter() for _ in abstracts]
    for _, first, stop in find_phrases(reading, tags_in_context(reading)).rows():
        counts[reading.owner[first]][stemmed(reading.tokens.spelling(first, stop))] += 1
    spread = Counter(phrase for own in counts for phrase in own)
    weights = [Counter({p: n * math.log(len(counts) / spread[p]) for p, n in own.items()}) for own in counts]
    return time.process_time() - started, [[phrase for phrase, _ in own.most_common(K)] for own in weights]


def run_peer(peer: Peer, abstracts: list[Abstract], settings: list[dict]) -> list[Ranked]:
    peer.install()
    with TemporaryDirectory() as folder:
        texts = Path(folder) / "texts.json"
        texts.write_text(json.dumps([abstract.text for abstract in abstracts]))
        return json.loads(peer.run(texts, json.dumps(settings)).output)


def rows(tuning: list[Abstract], scored: list[Abstract]):
    own = ours(scored)

    def row(name: str, result: Ranked) -> list[str]:
        figures = scores(scored, result[1])
        lead = [a - b for a, b in zip(scores(scored, own[1]), figures, strict=True)]
        margin = "" if result is own else f"{fmean(lead):.1f} ± {1.96 * stdev(lead) / math.sqrt(len(lead)):.1f}"
        return [
            name,
            f"{fmean(figures):.1f}",
            margin,
            f"{fmean(scores(scored, result[1], True)):.1f}",
            seconds(result[0]),
        ]

    yield row("studypath", own)
    yield row("TF-IDF over studypath's phrases", tf_idf_of_our_phrases(scored))
    for name, (peer, grid) in PEERS.items():
        tried = [fmean(scores(tuning, ranked)) for _, ranked in run_peer(peer, tuning, grid)]
        best = grid[tried.index(max(tried))]
        chosen = ", ".join(f"{key} {value}" for key, value in best.items() if key != "method")
        yield row(f"{name} ({chosen})", run_peer(peer, scored, [best])[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = REPOSITORY.parent / "shared" / "data" / "concepts" / "inspec" / "docs.jsonl.gz"
    parser.add_argument("--data", type=Path, default=default, help="the abstracts (%(default)s)")
    parser.add_argument("--tune-on", type=int, default=100, help="abstracts that choose a peer's settings (100)")
    arguments = parser.parse_args()
    if not arguments.data.exists():
        sys.exit(f"Expected the Inspec abstracts in {arguments.data}. Name them with --data.")
    os.environ["OMP_NUM_THREADS"] = "1"
    tuning, held_out = split(arguments.data)
    print_heading("Key phrases", None)
    print_table(
        f"Mean F1@{K} on {len(held_out)} abstracts, stemmed. Key phrases absent from the text count as misses, "
        "except under Present only. Times leave out imports and the loading of KeyBERT's model.",
        ["Method", "F1", "Our lead, 95% interval", "Present only", "Processor time"],
        rows(tuning[: arguments.tune_on], held_out),
    )


if __name__ == "__main__":
    main()
