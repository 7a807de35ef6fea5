"""Trains the concept tagger on SciERC's entities, and scores typed, exact spans. Nested entities count as misses."""

import argparse
import gzip
import json
import sys
import time
from itertools import accumulate
from pathlib import Path

import torch

from benchmarks.process import REPOSITORY
from benchmarks.report import print_heading, print_table, seconds
from studypath.graph.neural.crf import Span
from studypath.graph.neural.sentence import Sentence
from studypath.graph.neural.tagger import Labelled, Tagger
from studypath.graph.neural.text import Transformer
from studypath.training.trainer import Schedule, seeded

KINDS = ("Task", "Method", "Metric", "Material", "OtherScientificTerm", "Generic")
THRESHOLDS = (0.0, 0.3, 0.4, 0.5, 0.6)


def read_split(path: Path) -> list[Labelled]:
    examples = []
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        for abstract in map(json.loads, lines):
            before = 0
            for words, entities in zip(abstract["sentences"], abstract["ner"], strict=True):
                words = [{"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]"}.get(word, word) for word in words]
                begins = accumulate((len(word) + 1 for word in words), initial=0)
                places = [(begin, begin + len(word)) for word, begin in zip(words, begins, strict=False)]
                spans = [Span(first - before, last + 1 - before, KINDS.index(kind)) for first, last, kind in entities]
                examples.append(Labelled(Sentence(" ".join(words), places), spans))
                before += len(words)
    return examples


def show_progress(stage: str, done: float) -> None:
    print(f"\r{stage}: {done:.1%}, {time.process_time():.0f} s", end="", file=sys.stderr, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=REPOSITORY.parent / "shared" / "data" / "concepts" / "scierc")
    parser.add_argument("--encoder", default="sentence-transformers/all-mpnet-base-v2")
    parser.add_argument("--layers", type=int, default=8, help="how many of the encoder's top layers learn")
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--test", action="store_true", help="score the test set too, once settings are chosen")
    parser.add_argument("--save", type=Path, help="keep the trained weights in this file")
    options = parser.parse_args()
    training, dev = read_split(options.data / "train.jsonl.gz"), read_split(options.data / "dev.jsonl")
    with seeded(options.seed):
        transformer = Transformer(options.encoder, options.layers)
        tagger = Tagger(transformer, [example.sentence for example in training], len(KINDS))
    started = time.process_time()
    scores = tagger.fit(training, dev, Schedule(options.epochs, rate=2e-3, seed=options.seed), show_progress)
    spent = time.process_time() - started
    if options.save:
        torch.save(tagger.state_dict(), options.save)
    print_heading("Concept tagger", None)
    print_table(
        "F1 on dev after each epoch", ["Epoch", "F1"], [[str(n), f"{100 * f:.1f}"] for n, f in enumerate(scores, 1)]
    )
    dev_f1, least = max((tagger.f1(dev, least), least) for least in THRESHOLDS)
    test = f"{100 * tagger.f1(read_split(options.data / 'test.jsonl'), least):.1f}" if options.test else "-"
    print_table(
        "SciERC entities, with the epoch and the least probability chosen on dev",
        ["Encoder", "Tuned layers", "Least probability", "Dev F1", "Test F1", "Training, CPU time"],
        [[options.encoder, str(options.layers), str(least), f"{100 * dev_f1:.1f}", test, seconds(spent)]],
    )


if __name__ == "__main__":
    main()
