"""A layered drawing of an acyclic graph (Sugiyama's method), from top to bottom."""

from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

_SWEEPS = 8
_MOST_IN_A_ROW = 6


class Drawing(NamedTuple):
    row: list[int]
    x: list[float]
    """The centre of each box, and then of each bend."""
    routes: list[list[int]]
    """For each arrow, its first box, a bend in each row that it crosses, and its last box."""


def drawn(count: int, edges: set[tuple[int, int]], box_width: float, bend_width: float) -> Drawing:
    """Edges lead from lower numbers to higher. Those that a longer route implies are left out."""
    after = _reduced(count, edges)
    row = _rows(after)
    routes = []
    for source, targets in enumerate(after):
        for target in targets:
            crossed = range(row[source] + 1, row[target])
            routes.append([source, *range(len(row), len(row) + len(crossed)), target])
            row += crossed
    rows: list[list[int]] = [[] for _ in range(max(row, default=-1) + 1)]
    up: list[list[int]] = [[] for _ in row]
    down: list[list[int]] = [[] for _ in row]
    for node, own in enumerate(row):
        rows[own].append(node)
    for upper, lower in (pair for route in routes for pair in pairwise(route)):
        down[upper].append(lower)
        up[lower].append(upper)
    widths, x = [box_width] * count + [bend_width] * (len(row) - count), [0.0] * len(row)
    both = [above + below for above, below in zip(up, down, strict=True)]
    for sweep in range(_SWEEPS + 2):
        neighbours = both if sweep >= _SWEEPS else down if sweep % 2 else up
        for nodes in rows[::-1] if sweep % 2 else rows:
            _place(nodes, neighbours, widths, x)
    left = min((centre - width / 2 for centre, width in zip(x, widths, strict=True)), default=0)
    return Drawing(row, [centre - left for centre in x], routes)


def _reduced(count: int, edges: set[tuple[int, int]]) -> list[list[int]]:
    after: list[list[int]] = [[] for _ in range(count)]
    reached = [0] * count
    for source, target in sorted(edges, key=lambda edge: (-edge[0], edge[1])):
        if not reached[source] >> target & 1:
            after[source].append(target)
            reached[source] |= reached[target] | 1 << target
    return after


def _rows(after: list[list[int]]) -> list[int]:
    """Each box as low as it can go, just above what needs it, in a row that has room."""
    height, filled = [0] * len(after), [0] * (len(after) + 1)
    for node in reversed(range(len(after))):
        own = max((height[target] + 1 for target in after[node]), default=0)
        while filled[own] == _MOST_IN_A_ROW:
            own += 1
        height[node] = own
        filled[own] += 1
    top = max(height, default=0)
    return [top - own for own in height]


def _place(nodes: list[int], neighbours: list[list[int]], widths: list[float], x: list[float]) -> None:
    """Each node as near to the mean of its neighbours as the others allow: an isotonic regression."""
    from scipy.optimize import isotonic_regression

    wish = {node: fmean(x[one] for one in neighbours[node]) if neighbours[node] else x[node] for node in nodes}
    nodes.sort(key=wish.__getitem__)
    own = np.array([widths[node] for node in nodes])
    packed = own.cumsum() - own / 2
    centres = isotonic_regression(np.array([wish[node] for node in nodes]) - packed).x + packed
    for node, centre in zip(nodes, centres.tolist(), strict=True):
        x[node] = centre
