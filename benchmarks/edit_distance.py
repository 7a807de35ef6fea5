"""The learned edit distance on AIDS700 and LINUX (Bai et al. 2019): its error, and its speed beside NetworkX's."""

import argparse
import json
import time
from collections.abc import Iterator
from operator import eq
from pathlib import Path
from typing import NamedTuple

import networkx as nx
import numpy as np

from benchmarks.process import REPOSITORY
from benchmarks.report import print_heading, print_table
from studypath.data.arrays import Floats, Ints, slices
from studypath.learner.matching.graphs import Graph, Graphs
from studypath.learner.matching.search import cheapest_partners, refined
from studypath.learner.matching.training import trained_on_distances

FOLDER = REPOSITORY.parent / "shared" / "data" / "edit-distance"
SETS = ("aids700", "linux")


class Collection(NamedTuple):
    drawn: list[nx.Graph]
    graphs: Graphs
    distances: Floats
    """Exact, and -1 between two graphs of the given test set."""
    training: Ints
    test: Ints

    def test_pairs(self) -> tuple[Ints, Ints]:
        """Each test graph with each training graph."""
        rows, columns = np.nonzero(self.distances[np.ix_(self.test, self.training)] >= 0)
        return self.test[rows], self.training[columns]


def read(folder: Path, name: str) -> Collection:
    records = [json.loads(line) for line in (folder / f"{name}_graphs.jsonl").read_text().splitlines()]
    labels = [record["labels"] or [""] * record["n"] for record in records]
    kinds = np.unique(np.concatenate(labels))
    drawn, graphs = [], []
    for record, own in zip(records, labels, strict=True):
        graph = nx.Graph()
        graph.add_nodes_from((node, {"label": label}) for node, label in enumerate(own))
        graph.add_edges_from(record["graph"])
        drawn.append(graph)
        graphs.append(Graph(np.array(own)[:, None] == kinds, nx.to_numpy_array(graph)))
    tested = np.array([record["split"] == "test" for record in records])
    distances = np.loadtxt(folder / f"{name}_ged.tsv.gz", np.float32)
    return Collection(drawn, Graphs.of(graphs), distances, np.flatnonzero(~tested), np.flatnonzero(tested))


def without_twins(data: Collection) -> Collection:
    """One graph of each isomorphism class, split afresh in the given proportions."""

    def is_twin(graph: int, kept: Ints) -> bool:
        known = data.distances[graph, kept]
        unknown = (data.drawn[other] for other in kept[known < 0])
        return (known == 0).any() or any(nx.is_isomorphic(data.drawn[graph], other, eq) for other in unknown)

    kept = np.zeros(0, int)
    for graph in (*data.training, *data.test):
        kept = kept if is_twin(graph, kept) else np.append(kept, graph)
    test, training = np.split(np.random.default_rng(0).permutation(kept), [len(kept) // 5])
    return data._replace(training=training, test=test)


def searched_alone(graphs: Graphs, left: Ints, right: Ints) -> Floats:
    """The same search with no network, from the pairing that keeps the most labels."""
    found = []
    for part in slices(len(left), 2000):
        pairs = left[part], right[part]
        found.append(graphs.edit_costs(*pairs, refined(graphs, *pairs, cheapest_partners(graphs.node_costs(*pairs)))))
    return np.concatenate(found)


def networkx_rate(data: Collection, pairs: int, limit: float) -> tuple[float, int]:
    """Pairs a second, and how many ran out of time. Those count as finished, which flatters NetworkX."""
    sample = np.random.default_rng(0).permutation(np.transpose(data.test_pairs()))[:pairs]
    spent, late = time.process_time(), 0
    for left, right in sample:
        started = time.perf_counter()
        nx.graph_edit_distance(data.drawn[left], data.drawn[right], node_match=eq, timeout=limit)
        late += time.perf_counter() - started >= limit
    return pairs / (time.process_time() - spent), late


def rows(data: Collection) -> Iterator[list[str]]:
    graphs, (left, right) = data.graphs, data.test_pairs()
    started = time.process_time()
    matcher = trained_on_distances(graphs.take(data.training), data.distances[np.ix_(data.training, data.training)])
    trained = f"{time.process_time() - started:.0f} s"
    matcher.compare(graphs, left[:1], right[:1])
    truth, scale = data.distances[left, right], -graphs.mean_sizes(left, right)
    for method, training, distances in (
        ("Network alone", trained, lambda: matcher.compare(graphs, left, right, 0).estimates),
        ("Network and search", trained, lambda: matcher.compare(graphs, left, right).distances),
        ("Search alone", "-", lambda: searched_alone(graphs, left, right)),
    ):
        started = time.process_time()
        found = distances()
        rate = len(left) / (time.process_time() - started)
        ours, true = np.exp(found / scale), np.exp(truth / scale)
        yield [
            method,
            f"{1000 * np.mean((ours - true) ** 2):.3f}",
            f"{np.corrcoef(ours, true)[0, 1]:.4f}",
            f"{np.corrcoef(found, truth)[0, 1]:.4f}",
            f"{np.mean(found.round() == truth):.1%}",
            f"{rate:,.0f}",
            training,
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS, help=f"any of {', '.join(SETS)}")
    parser.add_argument("--data", type=Path, default=FOLDER)
    parser.add_argument("--pairs", type=int, default=15, help="how many pairs NetworkX gets")
    parser.add_argument("--timeout", type=float, default=2, help="its seconds for each")
    options = parser.parse_args()
    print_heading("Learned edit distance", None)
    header = ["Method", "MSE×10³", "Pearson", "Pearson of distances", "Exact", "Pairs/s", "Training"]
    for name in options.sets:
        given = read(options.data, name)
        for split, data in ("the given split", given), ("no isomorphic duplicates", without_twins(given)):
            caption = f"{name}, {split}: {len(data.test)} test graphs against {len(data.training)} training graphs"
            print_table(caption, header, rows(data))
        rate, late = networkx_rate(given, options.pairs, options.timeout)
        print(f"\nNetworkX on {name}: {rate:.1f} pairs/s, with {late} of {options.pairs} pairs cut short.")


if __name__ == "__main__":
    main()
