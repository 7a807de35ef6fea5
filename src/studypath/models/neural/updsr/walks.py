"""What resource vectors are first learned from: each resource's attributes, and random walks along fragments."""

import numpy as np

from studypath.data.arrays import Flags, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.histories import Histories
from studypath.data.sparse import Sparse

ATTRIBUTES = 7
LENGTH = 10
_MOST_WALKS = 200_000


def slots_of(catalogue: Catalogue, with_attributes: bool) -> Ints:
    """For each resource, the rows of the embedding table that make its vector: its own, its attributes', then -1.

    An attribute is a tag, a level, or anything that the resource links to. The rarest that it shares are kept.
    """
    size, graph = len(catalogue), catalogue.graph
    own = np.arange(size)[:, None]
    if not with_attributes:
        return own
    nodes, tags = len(graph.nodes), catalogue.tagged.values()
    linked = catalogue.node_matrix().times(graph.matrix(*graph.relations))
    levelled = np.flatnonzero(catalogue.level_codes)
    rows = np.concatenate([linked.rows, *tags, levelled]).astype(int)
    tag_columns = nodes + np.arange(len(tags)).repeat(np.array([len(tagged) for tagged in tags], int))
    columns = np.concatenate([linked.columns, tag_columns, nodes + len(tags) + catalogue.level_codes[levelled]])
    holders = np.bincount(columns)[columns]
    # One that only a few resources hold has little to pass on, so the rarest of those that four or more hold go first.
    order = np.lexsort((columns, np.where(holders < 4, size + 4 - holders, holders), rows))
    order = order[holders[order] > 1]
    rows, columns = rows[order], columns[order]
    place = np.arange(len(rows)) - rows.searchsorted(rows)
    kept = place < ATTRIBUTES
    slots = np.full((size, min(place.max(initial=-1) + 1, ATTRIBUTES)), -1)
    slots[rows[kept], place[kept]] = size + np.unique(columns[kept], return_inverse=True)[1]
    return np.hstack([own, slots])


def transitions(histories: Histories, kept: Flags, begins_fragment: Flags) -> Sparse:
    """How often one kept step followed another within a fragment. Both flags are by step."""
    row, step = histories.positions
    row, step = row[kept[step]], step[kept[step]]
    joined = (row[1:] == row[:-1]) & ~begins_fragment[step[1:]]
    resource, size = histories.steps.resource[step], histories.resource_count
    return Sparse.from_entries(resource[:-1][joined], resource[1:][joined], 1, (size, size)).without_diagonal()


def random_walks(counts: Sparse, per_resource: int, random: np.random.Generator) -> Ints:
    """Walks by `LENGTH`, which follow each edge in proportion to its count, and are -1 after a dead end."""
    starts = random.permutation(np.flatnonzero(counts.lengths).repeat(per_resource))[:_MOST_WALKS]
    walks = np.full((len(starts), LENGTH), -1)
    walks[:, 0], going = starts, np.arange(len(starts))
    before = np.append(0, counts.values.cumsum(dtype=float))
    for place in range(1, LENGTH):
        going = going[counts.lengths[walks[going, place - 1]] > 0]
        here = walks[going, place - 1]
        drawn = random.uniform(before[counts.starts[here]], before[counts.starts[here + 1]])
        walks[going, place] = counts.columns[before[:-1].searchsorted(drawn, "right") - 1]
    return walks
