"""A path as an SVG picture: a box for each step, gap and known concept, and an arrow to what needs it."""

from collections.abc import Iterator
from graphlib import TopologicalSorter
from html import escape
from itertools import pairwise
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from studypath.errors import StudypathError
from studypath.ingest.cycles import AcyclicLinks
from studypath.paths.layers import Drawing, drawn
from studypath.paths.results import LearningPath
from studypath.paths.wording import extent, one_line, summary

MOST_BOXES = 500

_WIDTH, _HEIGHT, _GAP, _ROW, _BEND, _MARGIN, _TOP = 208, 76, 20, 124, 16, 16, 76
_CELLS, _SMALL_CELLS = 24, 31
"""Columns of text in a box, where a Chinese character takes two."""
_COLOURS = {
    "step": ("#eef4fc", "#2f5f9e"),
    "goal": ("#fff3cf", "#8a6100"),
    "gap": ("#fdeeee", "#b3261e"),
    "known": ("#f0f5f0", "#4c7351"),
}


class _Box(NamedTuple):
    role: str
    label: str
    """The role in words, so that colour alone never tells it."""
    heading: str
    detail: str


def as_svg(path: LearningPath) -> str:
    boxes, edges = _graph(path)
    if len(boxes) > MOST_BOXES:
        raise StudypathError(f"A picture holds {MOST_BOXES} boxes, and this path has {len(boxes):,}. Save it as .md.")
    drawing, title = drawn(len(boxes), edges, _WIDTH + _GAP, _BEND), one_line(path.title)
    width = round(max(max(drawing.x, default=0) + _WIDTH / 2 + 2 * _MARGIN, 440))
    height = _TOP + _ROW * max(drawing.row, default=0) + _HEIGHT + _MARGIN
    in_words = " ".join(f"{box.label}: {box.heading}." for box in boxes)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
            ' role="img" font-family="Helvetica, Arial, sans-serif" fill="#1b1f24">',
            f"<title>{escape(title)}</title><desc>{escape(one_line(in_words))}</desc>",
            '<defs><marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6"'
            ' orient="auto"><path d="M0 0L8 4L0 8z" fill="#66707c"/></marker></defs>',
            '<rect width="100%" height="100%" fill="#fff"/>',
            _text(_MARGIN + _GAP / 2, 32, _cut(title, width // 12), 'font-size="19" font-weight="bold"'),
            _text(_MARGIN + _GAP / 2, 54, summary(path), 'font-size="13"'),
            *(_arrow(drawing, route) for route in drawing.routes),
            *(part for number, box in enumerate(boxes) for part in _box(box, *_corner(drawing, number))),
            "</svg>\n",
        ]
    )


def _graph(path: LearningPath) -> tuple[list[_Box], set[tuple[int, int]]]:
    """The boxes, each after those that it follows. Of what is known, only what the rest directly builds on."""
    goals, known = set(path.goals), set(path.known)
    boxes: list[_Box] = []
    owner: dict[str, int] = {}
    for number, step in enumerate(path.steps, 1):
        reaches = not goals.isdisjoint([step.resource, *step.concepts])
        label = f"{'Goal, step' if reaches else 'Step'} {number} · {extent(step)}"
        concepts = sorted(step.concepts, key=lambda id: id not in goals)
        heading, detail = (path.named(concepts), step.title) if step.concepts else (step.title, step.kind)
        owner |= dict.fromkeys([step.resource, *step.concepts], len(boxes))
        boxes.append(_Box("goal" if reaches else "step", label, heading, detail))
    leaned_on = goals | {source for source, target in path.links if target not in known}
    for id in [*path.gaps, *(id for id in path.known if id in leaned_on)]:
        owner[id] = len(boxes)
        name = path.names[id]
        boxes.append(
            _Box("known", "Known", name, "") if id in known else _Box("gap", "Gap", name, "Nothing here teaches it")
        )
    edges = _forward(path, owner)
    sorter: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(range(len(boxes)), ()))
    for source, target in sorted(edges):
        sorter.add(target, source)
    place = {box: number for number, box in enumerate(sorter.static_order())}
    return [boxes[box] for box in place], {(place[source], place[target]) for source, target in edges}


def _forward(path: LearningPath, owner: dict[str, int]) -> set[tuple[int, int]]:
    """The links between boxes. One step may stand on both sides of a gap; the link that closes the loop is left out."""
    graph, edges = AcyclicLinks(), set()
    for source, target in path.links:
        if source in owner and target in owner and owner[source] != owner[target]:
            edge = owner[source], owner[target]
            if edge not in edges and not graph.add(*map(str, edge)):
                edges.add(edge)
    return edges


def _corner(drawing: Drawing, node: int) -> tuple[float, float]:
    return _MARGIN + drawing.x[node] - _WIDTH / 2, _TOP + _ROW * drawing.row[node]


def _arrow(drawing: Drawing, route: list[int]) -> str:
    parts: list[str] = []
    for upper, lower in pairwise(route):
        x, to_x = _MARGIN + drawing.x[upper], _MARGIN + drawing.x[lower]
        if lower == route[-1]:
            # Arrows into one box land apart, each on its own side.
            to_x += max(min((x - to_x) / 6, _WIDTH * 0.4), -_WIDTH * 0.4)
        y, to_y = _corner(drawing, upper)[1] + _HEIGHT, _corner(drawing, lower)[1]
        middle = (y + to_y) / 2
        curve = f"C{x:.0f} {middle} {to_x:.0f} {middle - 8} {to_x:.0f} {to_y - 6}v6"
        parts.append(f"{'L' if parts else 'M'}{x:.0f} {y}{curve}")
    return f'<path d="{"".join(parts)}" fill="none" stroke="#66707c" stroke-width="1.4" marker-end="url(#arrow)"/>'


def _box(box: _Box, x: float, y: float) -> Iterator[str]:
    fill, line = _COLOURS[box.role]
    dashes = ' stroke-dasharray="5 3"' * (box.role == "gap")
    yield f"<g><title>{escape(one_line(f'{box.heading} ({box.detail})' if box.detail else box.heading))}</title>"
    paint = f'fill="{fill}" stroke="{line}"{dashes}'
    yield f'<rect x="{x:.0f}" y="{y}" width="{_WIDTH}" height="{_HEIGHT}" rx="8" {paint}/>'
    yield _text(x + 10, y + 17, _cut(box.label, _SMALL_CELLS + 4), f'font-size="11" fill="{line}"')
    lines = _wrapped(one_line(box.heading))
    for number, text in enumerate(lines):
        yield _text(x + 10, y + 50 - 8 * len(lines) + 15 * number, text, 'font-size="13" font-weight="bold"')
    yield _text(x + 10, y + 67, _cut(one_line(box.detail), _SMALL_CELLS), 'font-size="11"') + "</g>"


def _wrapped(text: str) -> list[str]:
    """At most two lines."""
    if cell_len(text) <= _CELLS:
        return [text]
    head = set_cell_size(text, _CELLS + 1)
    head = head.rpartition(" ")[0].rstrip() or set_cell_size(text, _CELLS).rstrip()
    return [head, _cut(text[len(head) :].lstrip(), _CELLS)]


def _cut(text: str, cells: int) -> str:
    return text if cell_len(text) <= cells else set_cell_size(text, cells - 1).rstrip() + "…"


def _text(x: float, y: float, text: str, style: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(text)}</text>'
