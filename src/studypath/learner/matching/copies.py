"""Graphs as another author might have drawn them: examples whose answers are known without a search."""

from collections.abc import Sequence

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.learner.matching.graphs import Examples, Graph, Graphs

_MOST_CHANGE = 0.3


def edited_pairs(originals: Sequence[Graph], random: np.random.Generator) -> Examples:
    """Two edited copies of each graph, so that either has nodes and links that the other lacks."""
    copies, sources, changes = [], [], random.uniform(0, _MOST_CHANGE, len(originals))
    for graph, change in zip(originals, changes, strict=True):
        for _ in range(2):
            # More than half of the nodes stay, so the two always share one.
            kept = random.permutation(len(graph.labels))[int(change * len(graph.labels)) :]
            labels, links = graph.part(kept)
            copies.append(Graph(_relabelled(labels, change, random), _relinked(links, change, random)))
            sources.append(kept)
    graphs = Graphs.of(copies)
    left, right = np.arange(0, len(graphs), 2), np.arange(1, len(graphs), 2)
    shared = np.full(graphs.present[left].shape, -1)
    for row, ours, theirs in zip(shared, sources[::2], sources[1::2], strict=True):
        _, here, there = np.intersect1d(ours, theirs, return_indices=True)
        row[here] = there
    return Examples(graphs, left, right, graphs.edit_costs(left, right, _completed(shared)), shared)


def _relabelled(labels: Floats, change: float, random: np.random.Generator) -> Floats:
    """Some labels drift a little, as a reworded name does, and some until nothing is left of them."""
    changed = np.flatnonzero(random.random(len(labels)) < change)
    drift = random.uniform(0.2, 1.8, (len(changed), 1)).clip(max=1)
    noise = random.standard_normal((len(changed), labels.shape[1])) / np.sqrt(labels.shape[1])
    mixed = (1 - drift) * labels[changed] + drift * noise
    labels = labels.copy()
    labels[changed] = mixed / np.linalg.norm(mixed, axis=1, keepdims=True)
    return labels


def _relinked(links: Floats, change: float, random: np.random.Generator) -> Floats:
    """Some links move to two other nodes."""
    upper = np.triu(links)
    ends = np.argwhere(upper)
    moved = tuple(ends[random.random(len(ends)) < change / 2].T)
    weights, upper[moved] = upper[moved], 0
    upper[tuple(np.sort(random.integers(len(links), size=(2, len(weights))), 0))] = weights
    upper = np.triu(upper, 1)
    return upper + upper.T


def _completed(shared: Ints) -> Ints:
    """Permutations in which the nodes that only one copy has replace each other, as far as they go."""
    partners = shared.copy()
    for row in partners:
        row[row < 0] = np.setdiff1d(np.arange(len(row)), row)
    return partners
