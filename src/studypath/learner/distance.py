"""The exact edit distance between a learner's graph and a resource's.

A resource's graph is the concepts that it and its parts teach, with the prerequisite links among them. A learner's
graph is the concepts that they have mastered, with the prerequisite links among them and a link for each step of their
own order. Concepts have identities, so the fewest insertions and deletions that turn one graph into the other are the
symmetric differences of their nodes and edges, which take linear time to count.
"""

from typing import Any, NamedTuple

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, kernel, padded, scratch
from studypath.data.catalogue import Catalogue
from studypath.data.sparse import Sparse
from studypath.learner.coverage import Coverage
from studypath.learner.memory import MASTERED, Memory

_MISSING_COST, _REPEAT_COST, _NEW_REWARD = 1.0, 0.5, 0.25


class ResourceGraphs(NamedTuple):
    """Over the nodes of a catalogue's graph. A requirement is a node, or after the nodes a group of alternatives."""

    content: Sparse
    """Resources by nodes: the concepts of each one's graph."""
    edges: Sparse
    """Resources by the entries of `before`: the links of each one's graph."""
    before: Sparse
    """Nodes by nodes: the concepts that come directly before each concept."""
    after: Ints
    """The row of each entry of `before`."""
    asks: Sparse
    """Nodes by requirements: what is stated of each node itself, and how surely."""
    needs: Sparse
    """Resources by requirements: what each one, its content, parts and wholes ask for, and it does not supply."""
    meets: Sparse
    """Nodes by requirements."""

    @staticmethod
    def of(catalogue: Catalogue, coverage: Coverage) -> "ResourceGraphs":
        graph, size = catalogue.graph, len(catalogue.graph.nodes)
        links = graph.has("prerequisite_of") & (graph.weight > 0)
        source, target, group = graph.source[links], graph.target[links], padded(graph.group, len(links))[links]
        requirement, grouped = source.copy(), group > 0
        keys, number = np.unique(group[grouped].astype(np.int64) * size + target[grouped], return_inverse=True)
        requirement[grouped] = size + number
        shape = size, size + len(keys)
        asks = _at_most_one(Sparse.from_entries(target, requirement, graph.weight[links], shape))
        meets = Sparse.from_entries(source, requirement, 1, shape)

        covered = coverage.covers.take(coverage.nodes).with_values(1)
        wholes = coverage.wholes.take(coverage.nodes).with_values(1)
        # What only its course teaches cannot be mastered before a lesson, so the lesson does not need it.
        supplied = covered.times(meets) + wholes.times(coverage.direct().times(meets))
        asked = (covered + wholes).times(asks)
        needs = _at_most_one(asked.where(~_holds(supplied, asked.rows, asked.columns)))

        concept = coverage.resources < 0
        content, between = covered.where(concept[covered.columns]), concept[source] & concept[target]
        before = Sparse.from_entries(target[between], source[between], 1, (size, size))
        place, link = before.entries(content.columns)
        resource = content.rows[place]
        inner = _holds(content, resource, before.columns[link])
        edges = Sparse.from_entries(resource[inner], link[inner], 1, (len(catalogue), len(before.columns)))
        return ResourceGraphs(content, edges, before, before.rows.astype(np.int32), asks, needs, meets)

    def resized(self, resources: int, nodes: int) -> "ResourceGraphs":
        """With more resources and nodes, which have no links."""
        requirements = nodes + self.meets.width - len(self.meets)
        return ResourceGraphs(
            self.content.resized(resources, nodes), self.edges.resized(resources, self.edges.width),
            self.before.resized(nodes, nodes), self.after, self.asks.resized(nodes, requirements),
            self.needs.resized(resources, requirements), self.meets.resized(nodes, requirements),
        )  # fmt: skip


class Distances(NamedTuple):
    """Counts, with one row of candidates for each history."""

    new: Floats
    """The resource's concepts that the learner lacks."""
    repeated: Floats
    new_edges: Floats
    shared_edges: Floats
    beside: Floats
    """The nodes and edges of the learner's graph that the resource's lacks."""
    missing: Floats
    """The resource's requirements that the learner does not meet."""
    met: Floats

    @property
    def edits(self) -> Floats:
        """The exact edit distance."""
        return self.new + self.new_edges + self.beside

    @property
    def relative(self) -> Floats:
        """The edit distance as a share of both graphs together, from 0 for the same graph to 1."""
        edits = self.edits
        return edits / np.maximum(edits + self.repeated + self.shared_edges, 1)

    @property
    def repeated_share(self) -> Floats:
        return self.repeated / np.maximum(self.new + self.repeated, 1)

    @property
    def cost(self) -> Floats:
        """The distance with prices that suit learning. The plain one is least for what is small or already known."""
        known, new = self.repeated + self.shared_edges, self.new + self.new_edges
        return _MISSING_COST * self.missing + (_REPEAT_COST * known - _NEW_REWARD * new) / np.maximum(known + new, 1)


def distances(graphs: ResourceGraphs, coverage: Coverage, memory: Memory, candidates: Ints) -> Distances:
    """`memory` is what `remembered` gives for the histories, over the same coverage."""
    out = np.empty((len(Distances._fields), *candidates.shape), np.float32)
    levels = memory.levels
    tables = graphs.content, graphs.edges, graphs.before, graphs.needs, graphs.meets
    arrays: list[Any] = [array for table in tables for array in (table.starts, table.columns)]
    arrays += graphs.after, scratch("known", levels.width, np.uint8), scratch("met", graphs.meets.width, np.uint8)
    arrays += np.ascontiguousarray(candidates, np.int32), out
    _count(levels.starts, levels.columns, levels.values, memory.after, coverage.resources, *arrays)
    return Distances(*out)


def _at_most_one(table: Sparse) -> Sparse:
    return table.with_values(np.minimum(table.values, 1))


def _holds(table: Sparse, rows: Ints, columns: Ints) -> Flags:
    keys = np.append(np.sort(table.rows * table.width + table.columns), np.iinfo(np.int64).max)
    wanted = rows * table.width + columns
    return keys[keys.searchsorted(wanted)] == wanted


@kernel
def _count(
    starts: Ints, nodes: Ints, levels: Floats, previous: Ints, resources: Ints,
    content_starts: Ints, content: Ints, edge_starts: Ints, edges: Ints, before_starts: Ints, before: Ints,
    need_starts: Ints, needs: Ints, meet_starts: Ints, meets: Ints, after: Ints,
    known: Ints, met: Ints, candidates: Ints, out: Floats,
) -> None:  # fmt: skip
    for row in range(len(candidates)):
        for entry in range(starts[row], starts[row + 1]):
            if levels[entry] >= MASTERED:
                known[nodes[entry]] = 1
                for place in range(meet_starts[nodes[entry]], meet_starts[nodes[entry] + 1]):
                    met[meets[place]] = 1
        size = 0
        for entry in range(starts[row], starts[row + 1]):
            node = nodes[entry]
            if known[node] and resources[node] < 0:
                own_link = previous[entry] >= 0 and previous[entry] != node and known[previous[entry]] == 1
                for link in range(before_starts[node], before_starts[node + 1]):
                    size += int(known[before[link]])
                    own_link = own_link and before[link] != previous[entry]
                size += 2 if own_link else 1
        for column in range(candidates.shape[1]):
            resource, repeated, shared, satisfied = candidates[row, column], 0, 0, 0
            for place in range(np.uint64(content_starts[resource]), np.uint64(content_starts[resource + 1])):
                repeated += int(known[np.uint32(content[place])])
            for place in range(np.uint64(edge_starts[resource]), np.uint64(edge_starts[resource + 1])):
                edge = np.uint32(edges[place])
                shared += int(known[np.uint32(before[edge])] & known[np.uint32(after[edge])])
            for place in range(np.uint64(need_starts[resource]), np.uint64(need_starts[resource + 1])):
                satisfied += int(met[np.uint32(needs[place])])
            out[0, row, column] = content_starts[resource + 1] - content_starts[resource] - repeated
            out[1, row, column] = repeated
            out[2, row, column] = edge_starts[resource + 1] - edge_starts[resource] - shared
            out[3, row, column] = shared
            out[4, row, column] = size - repeated - shared
            out[5, row, column] = need_starts[resource + 1] - need_starts[resource] - satisfied
            out[6, row, column] = satisfied
        for entry in range(starts[row], starts[row + 1]):
            known[nodes[entry]] = 0
            for place in range(meet_starts[nodes[entry]], meet_starts[nodes[entry] + 1]):
                met[meets[place]] = 0
