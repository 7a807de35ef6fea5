"""The catalogue's links and tags as triples over numbered entities, and fixed-size samples of them."""

from typing import NamedTuple

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.sparse import Sparse

_KINDS = 16
"""The commonest relations are told apart, and the rest share the last number."""
ITSELF = 2 * _KINDS
"""The relation by which an entity with no link leads to itself. Before it come the relations, then their inverses."""
RELATIONS = ITSELF + 1


def spread(weights: Sparse, count: int, offsets: Floats) -> tuple[Ints, Floats]:
    """`count` entries of each row, in proportion to their positive values, and how far into each entry the draw fell.

    The draws are evenly spaced from the row's offset in [0, 1), so an entry gets its share to within one draw, and
    equal entries are repeated only where there are too few. No row may be empty.
    """
    edges = np.append(0, weights.values.cumsum(dtype=float))
    first, end = weights.starts[:-1, None], weights.starts[1:, None]
    points = edges[first] + (edges[end] - edges[first]) * (np.arange(count) + offsets[:, None]) / count
    entry = np.clip(edges.searchsorted(points, "right") - 1, first, end - 1)
    return entry, np.clip((points - edges[entry]) / weights.values[entry], 0, 1 - 1e-9)


class Triples(NamedTuple):
    """The resources are the first entities. Every link is here in both directions, and every entity heads a triple."""

    tails: Sparse
    """Heads by tails, with the links' weights. The order within a row is random."""
    relation: Ints
    """Of each entry."""

    @staticmethod
    def of(catalogue: Catalogue, random: np.random.Generator, linked: bool = True, prune: bool = True) -> "Triples":
        head, relation, tail, weight = _links(catalogue)
        usable = linked & (weight > 0) & (head != tail)
        if prune:
            usable &= _informative(head, tail, usable, len(catalogue))
        head, relation, tail, weight = head[usable], _ranked(relation[usable]), tail[usable], weight[usable]
        entities = np.union1d(np.arange(len(catalogue)), np.append(head, tail))
        head, tail = entities.searchsorted(head), entities.searchsorted(tail)
        alone = np.setdiff1d(np.arange(len(catalogue)), np.append(head, tail))

        heads, tails = np.concatenate([head, tail, alone]), np.concatenate([tail, head, alone])
        relations = np.concatenate([relation, relation + _KINDS, np.full(len(alone), ITSELF)])
        # One absurd weight must not swallow the others in the running sum that draws are made from.
        weights = np.concatenate([weight, weight, np.ones(len(alone))]).clip(1e-3, 1e3).astype(np.float32)
        order = np.lexsort((random.random(len(heads)), heads))
        starts = heads[order].searchsorted(np.arange(len(entities) + 1))
        return Triples(Sparse(starts, tails[order].astype(np.int32), weights[order], len(entities)), relations[order])

    @property
    def entity_count(self) -> int:
        return len(self.tails)

    def facts(self) -> Ints:
        """Head, relation and tail of each link, in its own direction."""
        return np.stack([self.tails.rows, self.relation, self.tails.columns], 1)[self.relation < _KINDS]

    def neighbours(self, count: int, random: np.random.Generator) -> tuple[Ints, Ints]:
        """Entities by `count`: neighbours, and the relations to them."""
        entry = spread(self.tails, count, random.random(self.entity_count))[0]
        return self.tails.columns[entry], self.relation[entry].astype(np.int32)

    def walks(self, resources: int, count: int, length: int, random: np.random.Generator) -> tuple[Ints, Ints]:
        """Resources by `count` walks: the `length` + 1 entities of each, and the `length` relations between them."""
        first, relation = (part[:resources] for part in self.neighbours(count, random))
        entities, relations = [np.arange(resources)[:, None].repeat(count, 1), first], [relation]
        edges = np.append(0, self.tails.values.cumsum(dtype=float))
        for _ in range(length - 1):
            begin, end = self.tails.starts[entities[-1]], self.tails.starts[entities[-1] + 1]
            entry = np.clip(edges.searchsorted(random.uniform(edges[begin], edges[end]), "right") - 1, begin, end - 1)
            entities.append(self.tails.columns[entry])
            relations.append(self.relation[entry])
        return np.stack(entities, -1, dtype=np.int32), np.stack(relations, -1, dtype=np.int32)


def _links(catalogue: Catalogue) -> tuple[Ints, Ints, Ints, Floats]:
    """Head, relation, tail and weight. Resources keep their numbers; the other nodes and then the tags follow them."""
    graph, size = catalogue.graph, len(catalogue)
    number = np.arange(size, size + len(graph.nodes))
    number[catalogue.nodes] = np.arange(size)
    pairs = [(resource, tag) for tag, tagged in enumerate(catalogue.tagged.values()) for resource in tagged]
    tagged, tag = np.array(pairs, int).reshape(-1, 2).T
    return (
        np.append(number[graph.source], tagged),
        np.append(graph.relation, np.full(len(tag), len(graph.relations))),
        np.append(number[graph.target], size + len(graph.nodes) + tag),
        np.append(graph.weight, np.ones(len(tag))),
    )


def _informative(head: Ints, tail: Ints, usable: Flags, resources: int) -> Flags:
    """The links between kept entities: resources, and those that join a resource to another or to its neighbour."""
    size = max(head.max(initial=0), tail.max(initial=0), resources) + 1
    kept = np.arange(size) < resources
    kept[head[usable & (tail < resources)]] = kept[tail[usable & (head < resources)]] = True
    inside = usable & kept[head] & kept[tail]
    # Neighbours are counted and not links, as many graphs state each fact in both directions.
    pairs = np.unique(np.append(head[inside] * size + tail[inside], tail[inside] * size + head[inside]))
    kept[resources:] = np.bincount(pairs // size, minlength=size)[resources:] > 1
    return kept[head] & kept[tail]


def _ranked(relation: Ints) -> Ints:
    rank = np.argsort(np.argsort(-np.bincount(relation), kind="stable"))
    return np.minimum(rank[relation], _KINDS - 1)
