"""What every peer's process does: load the events, time fitting and listing, write the lists, print the times."""

import argparse
import csv
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from benchmarks.timing import medians, timed

EASE_REGULARISATION = 10
NEIGHBOURS = 200

Numbers = NDArray[np.integer[Any]]
Lists = Iterable[tuple[int, Iterable[int]]]
"""Each learner with their resources, best first."""


class Adapter(ABC):
    """One library. Only `fit` and `lists` are timed, and both use the library's own types and numbered ids."""

    starts_workers = False
    """Whether `lists` starts processes, whose time for imports must be taken off."""

    def __init__(self, events: pd.DataFrame, options: argparse.Namespace) -> None:
        """`events` has the columns user_id and item_id, each pair once, oldest first."""
        self.events, self.options = events, options

    def matrix(self) -> csr_matrix:
        return csr_matrix((np.ones(len(self.events), np.float32), (self.events["user_id"], self.events["item_id"])))

    @abstractmethod
    def fit(self) -> Any: ...

    @abstractmethod
    def lists(self, model: Any, learners: Numbers) -> Any:
        """The best unseen resources of these learners."""

    @abstractmethod
    def unpacked(self, lists: Any, learners: Numbers) -> Lists: ...


def lists_in(frame: pd.DataFrame) -> Lists:
    return frame.sort_values("rank").groupby("user_id")["item_id"].agg(list).items()


def numbered(path: Path) -> tuple[pd.DataFrame, list[str], list[str]]:
    """The events as adapters take them, and the ids of the learners and of the resources."""
    events = pd.read_csv(path, usecols=["learner", "resource"], dtype=str).drop_duplicates()
    (users, names), (items, resources) = pd.factorize(events["learner"]), pd.factorize(events["resource"])
    return pd.DataFrame({"user_id": users, "item_id": items}), names.tolist(), resources.tolist()


def main(adapter_type: type[Adapter]) -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("model")
    parser.add_argument("events", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--sample", type=int, help="list this many random learners, and scale the time up")
    parser.add_argument("--epochs", type=int)
    options = parser.parse_args()

    events, names, resources = numbered(options.events)
    adapter = adapter_type(events, options)
    learners = np.sort(np.random.default_rng(0).permutation(len(names))[: options.sample])
    lists = None

    def measure() -> dict[str, float]:
        nonlocal lists
        lists = None  # So that the last round's lists do not count towards the peak.
        fit, model = timed(adapter.fit)
        start = timed(adapter.lists, model, learners[:2])[0] if adapter.starts_workers else 0
        listing, lists = timed(adapter.lists, model, learners)
        return {"fit": fit, "lists": max(listing - start, 0) * len(names) / len(learners)}

    figures = medians(measure)
    write(adapter.unpacked(lists, learners), names, resources, options.output)
    print(json.dumps(figures | {"sample": len(learners) if len(learners) < len(names) else None}))


def write(lists: Lists, names: list[str], resources: list[str], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("learner", "rank", "resource"))
        for learner, items in lists:
            writer.writerows((names[learner], rank, resources[item]) for rank, item in enumerate(items, 1))
