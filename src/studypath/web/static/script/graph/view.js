// What part of the graph is in view, and what lies under a point of it.
import { CELL, layOut } from "./layout.js";

export const LABELLED = 0.38;
const CLOSEST = 1.35;
const READABLE = 0.8;
const FARTHEST_OPENING = 0.2;
const MOST_NEIGHBOURS = 45;
const MOST_EDGES_BETWEEN_ISLANDS = 6;

export class View {
  selected = null;
  /** The node under the pointer or the keyboard's cursor. */
  pointed = null;

  constructor(data, canvas) {
    this.canvas = canvas;
    this.byId = new Map(data.nodes.map((node) => [node.id, { ...node, before: [], after: [] }]));
    this.allEdges = data.edges
      .map((edge) => ({ ...edge, from: this.byId.get(edge.source), to: this.byId.get(edge.target) }))
      .filter(({ from, to }) => from && to && from !== to);
    for (const { from, to } of this.allEdges) {
      from.after.push(to);
      to.before.push(from);
    }
    this.allNodes = [...this.byId.values()];
    for (const node of this.allNodes) node.home = node.group;
    this.show(null);
  }

  get width() {
    return this.canvas.clientWidth;
  }

  get height() {
    return this.canvas.clientHeight;
  }

  /** Lays out everything, or only what lies within two links of `centre`. */
  show(centre) {
    const nodes = centre ? neighbourhood(centre) : this.allNodes;
    for (const node of nodes) node.group = centre ? null : (node.home ?? null);
    this.shown = new Set(nodes);
    this.edges = this.allEdges.filter(({ from, to }) => this.shown.has(from) && this.shown.has(to));
    this.tangled = this.edges.filter(({ from, to }) => from.group !== to.group).length > MOST_EDGES_BETWEEN_ISLANDS;
    this.world = layOut(nodes, this.width / this.height || 1);
    this.nodes = nodes.toSorted((one, other) => weight(other) - weight(one));
    this.fit();
    // Where the whole would be a blur, the view opens on its first corner.
    if (this.scale < FARTHEST_OPENING) Object.assign(this, { scale: 0.55, left: 12, top: 12 });
  }

  fit(box = { x: 0, y: 0, ...this.world }) {
    this.scale = this.scaleFor(box);
    this.centreOn({ x: box.x + box.width / 2, y: box.y + box.height / 2 });
  }

  scaleFor(box) {
    return Math.max(0.001, Math.min(CLOSEST, (this.width - 24) / box.width, (this.height - 24) / box.height));
  }

  centreOn({ x, y }) {
    this.left = this.width / 2 - x * this.scale;
    this.top = this.height / 2 - y * this.scale;
  }

  /** Moves only if the node cannot be read where it is. */
  reveal(node) {
    const at = this.onScreen(node);
    const inView = at.x > 12 && at.x < this.width - 70 && at.y > 12 && at.y < this.height - 16;
    if (inView && this.scale > LABELLED) return;
    if (this.scale <= LABELLED) this.scale = READABLE;
    // As near the middle as it can be without showing the void beyond the graph.
    const within = (place, whole, seen) => (whole < seen ? whole / 2 : Math.min(Math.max(place, seen / 2), whole - seen / 2));
    const [width, height] = [(this.width - 24) / this.scale, (this.height - 24) / this.scale];
    this.centreOn({ x: within(node.x, this.world.width, width), y: within(node.y, this.world.height, height) });
  }

  zoom(factor, at = { x: this.width / 2, y: this.height / 2 }) {
    const scale = Math.min(2 * CLOSEST, Math.max(this.scaleFor(this.world) * 0.7, this.scale * factor));
    this.left = at.x - ((at.x - this.left) * scale) / this.scale;
    this.top = at.y - ((at.y - this.top) * scale) / this.scale;
    this.scale = scale;
  }

  onScreen({ x, y }) {
    return { x: x * this.scale + this.left, y: y * this.scale + this.top };
  }

  touchesSelection(edge) {
    return [edge, edge.from, edge.to].includes(this.selected);
  }

  /** Links between islands would hide the islands, so where there are many, only a selection's are drawn. */
  drawnEdges() {
    const plain = (edge) => this.scale > 0.12 && !(this.tangled && edge.from.group !== edge.to.group);
    return this.edges.filter((edge) => plain(edge) || this.touchesSelection(edge));
  }

  /** Points along an edge, on the screen. One that stays in its row or column bows out, to pass the nodes between. */
  curve({ from, to }) {
    const [a, b] = [this.onScreen(from), this.onScreen(to)];
    const length = Math.hypot(b.x - a.x, b.y - a.y);
    const upright = Math.abs(from.x - to.x) < 1 && Math.abs(from.y - to.y) > CELL.height + 1;
    const bow = upright || from.y === to.y ? -Math.min(0.36, (56 * this.scale) / length) : 0;
    const middle = { x: (a.x + b.x) / 2 + (b.y - a.y) * bow, y: (a.y + b.y) / 2 - (b.x - a.x) * bow };
    const along = (t, axis) => (1 - t) ** 2 * a[axis] + 2 * t * (1 - t) * middle[axis] + t ** 2 * b[axis];
    return { a, b, middle, length, at: (t) => ({ x: along(t, "x"), y: along(t, "y") }) };
  }

  nodeAt(point) {
    const distance = (node) => {
      const { x, y } = this.onScreen(node);
      const onLabel = this.labelled?.has(node) && Math.abs(point.y - y) < 7 && point.x > x && point.x < x + 50;
      return Math.min(Math.hypot(point.x - x, point.y - y), onLabel ? 11 : Infinity);
    };
    return least(this.nodes, distance, Math.min(14, 40 * this.scale));
  }

  edgeAt(point) {
    const distance = (edge) => {
      const { at, length } = this.curve(edge);
      const steps = Math.ceil(Math.min(length, 1600) / 6);
      const points = Array.from({ length: steps }, (_, step) => at(step / steps));
      return Math.min(...points.map(({ x, y }) => Math.hypot(point.x - x, point.y - y)));
    };
    return least(this.drawnEdges(), distance, 8);
  }

  islandAt(point) {
    const [x, y] = [(point.x - this.left) / this.scale, (point.y - this.top) / this.scale];
    return this.world.islands.find((box) => x > box.x && x < box.x + box.width && y > box.y && y < box.y + box.height);
  }

  /** The nearest node in a direction, for the arrow keys. */
  beside(node, [dx, dy]) {
    const cost = (other) => {
      const ahead = (other.x - node.x) * dx + (other.y - node.y) * dy;
      return ahead > 1 ? ahead + 2 * Math.abs((other.x - node.x) * dy + (other.y - node.y) * dx) : Infinity;
    };
    return least(this.nodes, cost, Infinity) ?? node;
  }
}

/** Where labels would overlap, the heavier node keeps its own. */
function weight(node) {
  return node.before.length + node.after.length + ({ learning: 6, mastered: 2 }[node.state] ?? 0);
}

function neighbourhood(centre) {
  const found = new Set([centre]);
  const edge = { before: [centre], after: [centre] };
  for (let step = 0; step < 2; step++) {
    for (const side of ["before", "after"]) {
      const reached = new Set(edge[side].flatMap((node) => node[side]));
      edge[side] = [...reached].filter((node) => !found.has(node));
      for (const node of edge[side]) if (step === 0 || found.size < MOST_NEIGHBOURS) found.add(node);
    }
  }
  return [...found];
}

function least(items, cost, limit) {
  let best = null;
  for (const item of items) {
    const own = cost(item);
    if (own < limit) [best, limit] = [item, own];
  }
  return best;
}
