// Draws a view. Labels keep their size at any zoom, and one that would cover another is left out.
import { LABELLED } from "./view.js";

const MOST_LABELS = 600;

export function paint(view) {
  const { canvas, width, height } = view;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  const tokens = {};
  const token = (name) => (tokens[name] ??= style.getPropertyValue(`--${name}`));
  const scene = { view, pen, token, radius: Math.min(8, Math.max(1.5, 9 * view.scale)), taken: [] };
  const inView = view.nodes.filter((node) => {
    const { x, y } = view.onScreen(node);
    return x > -200 && x < width + 60 && y > -40 && y < height + 20;
  });
  const titled = view.world.islands.filter((island) => island.title);
  for (const island of view.world.islands) drawIsland(scene, island);
  for (const edge of view.drawnEdges()) drawEdge(scene, edge);
  for (const node of inView) drawNode(scene, node);
  const chosen = [view.pointed, view.selected].filter((node) => view.shown.has(node));
  const near = [...(view.selected?.before ?? []), ...(view.selected?.after ?? [])].filter((node) => view.shown.has(node));
  view.labelled = new Set();
  for (const node of chosen) drawLabel(scene, node, true);
  for (const island of titled) drawTitle(scene, island);
  const readable = view.scale > LABELLED;
  for (const node of [...near, ...(readable ? inView : [])].slice(0, MOST_LABELS)) drawLabel(scene, node, false);
}

function drawIsland({ view, pen, token }, island) {
  const { x, y } = view.onScreen(island);
  pen.fillStyle = token("paper");
  pen.strokeStyle = token("line");
  pen.beginPath();
  pen.roundRect(x, y, island.width * view.scale, island.height * view.scale, Math.min(14, 30 * view.scale));
  pen.fill();
  pen.stroke();
}

function drawTitle(scene, island) {
  const { view, pen, token } = scene;
  const { x, y } = view.onScreen(island);
  const own = island.width * view.scale - 12;
  // From afar, a few titles stand as landmarks, well apart.
  const [room, clearance] = own < 50 ? [150, 46] : [own, 0];
  if (x > view.width || y > view.height || x + room < 0 || y < -20) return;
  pen.font = `650 ${view.scale > 0.5 ? 14 : 11.5}px ${token("text")}`;
  write(scene, shortened(pen, island.title, room - 12 * view.scale), x + 4 + 14 * view.scale, y + 6 + 16 * view.scale, clearance);
}

function drawEdge({ view, pen, token, radius }, edge) {
  const { a, b, middle, length, at } = view.curve(edge);
  const outside = (axis, size) => Math.max(a[axis], b[axis]) < 0 || Math.min(a[axis], b[axis]) > size;
  if (outside("x", view.width) || outside("y", view.height)) return;
  const chosen = view.touchesSelection(edge);
  pen.strokeStyle = pen.fillStyle = token(chosen ? "info" : "line-strong");
  pen.lineWidth = chosen ? 2.2 : Math.min(1.1, 1.6 * view.scale);
  pen.setLineDash(edge.inferred ? [5, 4] : []);
  pen.beginPath();
  pen.moveTo(a.x, a.y);
  pen.quadraticCurveTo(middle.x, middle.y, b.x, b.y);
  pen.stroke();
  pen.setLineDash([]);
  if (view.scale < 0.5 && !chosen) return;
  const tip = at(1 - (radius + 2) / length);
  const angle = Math.atan2(b.y - middle.y, b.x - middle.x);
  pen.beginPath();
  pen.moveTo(tip.x, tip.y);
  for (const turn of [-0.42, 0.42]) pen.lineTo(tip.x - 6 * Math.cos(angle + turn), tip.y - 6 * Math.sin(angle + turn));
  pen.fill();
}

function drawNode({ view, pen, token, radius: usual }, node) {
  const radius = node.state === "new" ? usual : Math.max(usual, 2.5);
  const { x, y } = view.onScreen(node);
  pen.beginPath();
  if (node.state === "learning") {
    for (const [dx, dy] of [[0, -1], [1, 0], [0, 1], [-1, 0]]) pen.lineTo(x + 1.25 * radius * dx, y + 1.25 * radius * dy);
  } else {
    pen.arc(x, y, node.state === "new" ? 0.8 * radius : radius, 0, 2 * Math.PI);
  }
  pen.fillStyle = token(node.state === "new" ? "surface" : (node.state ?? "brand"));
  pen.fill();
  if (node.state === "new") ring(pen, token("new"), Math.max(0.8, radius / 4));
  if (node === view.selected || node === view.pointed) {
    pen.beginPath();
    pen.arc(x, y, radius + 4.5, 0, 2 * Math.PI);
    ring(pen, token(node === view.selected ? "info" : "ink"), 2);
  }
}

function ring(pen, colour, width) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke();
}

function drawLabel(scene, node, chosen) {
  const { view, pen, token, radius } = scene;
  if (view.labelled.has(node)) return;
  const { x, y } = view.onScreen(node);
  pen.font = `${chosen ? 700 : 500} ${Math.max(11, Math.min(14, 15 * view.scale))}px ${token("text")}`;
  const gap = radius + (chosen ? 8 : 4);
  const room = chosen ? 260 : Math.max(view.scale > LABELLED ? 0 : 110, node.room * view.scale - 2 * gap - 2);
  if (write(scene, shortened(pen, node.label, room), x + gap, y)) view.labelled.add(node);
}

/** Writes to the right of a point, unless the place is taken. */
function write({ pen, token, taken }, text, x, y, clearance = 0) {
  const right = x + pen.measureText(text).width + clearance;
  if (taken.some((other) => x < other.right && other.x < right && Math.abs(y - other.y) < 13 + clearance)) return false;
  taken.push({ x, y, right });
  Object.assign(pen, { textBaseline: "middle", lineJoin: "round", lineWidth: 5 });
  Object.assign(pen, { strokeStyle: token("paper"), fillStyle: token("ink") });
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
  return true;
}

function shortened(pen, text, room) {
  const letters = [...text.slice(0, 120)];
  let shown = text;
  for (let width; (width = pen.measureText(shown).width) > room && letters.length > 1; ) {
    letters.length = Math.min(letters.length - 1, Math.ceil((letters.length * room) / width));
    shown = `${letters.join("").trimEnd()}…`;
  }
  return shown;
}
