// Draws a view. Labels keep their size at any zoom, and one that would cover another is left out.
import { CELL } from "./layout.js";

const MOST_LABELS = 250;

export function paint(view) {
  const { canvas, width, height } = view;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  const tokens = {};
  const token = (name) => (tokens[name] ??= style.getPropertyValue(`--${name}`));
  const scene = { view, pen, token, radius: Math.min(8, Math.max(1.6, 16 * view.scale)), taken: [] };
  const inView = view.nodes.filter((node) => {
    const { x, y } = view.onScreen(node);
    return x > -60 && x < width + 60 && y > -40 && y < height + 20;
  });
  const titled = view.world.islands.filter((island) => island.title);
  for (const island of titled) drawIsland(scene, island);
  for (const edge of view.drawnEdges()) drawEdge(scene, edge);
  for (const node of inView) drawNode(scene, node);
  const chosen = [view.pointed, view.selected].filter((node) => view.shown.has(node));
  const near = [...(view.selected?.before ?? []), ...(view.selected?.after ?? [])].filter((node) => view.shown.has(node));
  view.labelled = new Set();
  for (const node of chosen) drawLabel(scene, node, true);
  for (const island of titled) drawTitle(scene, island);
  const readable = view.scale > 0.42 || !titled.length;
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
  const room = island.width * view.scale - 12;
  if (room < 44 || x > view.width || y > view.height || x + room < 0 || y < -20) return;
  pen.font = `650 ${view.scale > 0.5 ? 14 : 11.5}px ${token("text")}`;
  const text = shortened(pen, island.title, room);
  write(scene, [text], x + 6 + pen.measureText(text).width / 2 + 4 * view.scale, y + 3 + 6 * view.scale, "ink");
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
  if (view.scale < 0.4 && !chosen) return;
  const tip = at(1 - (radius + 2) / length);
  const angle = Math.atan2(b.y - middle.y, b.x - middle.x);
  pen.beginPath();
  pen.moveTo(tip.x, tip.y);
  for (const turn of [-0.42, 0.42]) pen.lineTo(tip.x - 8 * Math.cos(angle + turn), tip.y - 8 * Math.sin(angle + turn));
  pen.fill();
}

function drawNode({ view, pen, token, radius }, node) {
  const { x, y } = view.onScreen(node);
  pen.beginPath();
  if (node.state === "learning") {
    for (const [dx, dy] of [[0, -1], [1, 0], [0, 1], [-1, 0]]) pen.lineTo(x + 1.25 * radius * dx, y + 1.25 * radius * dy);
  } else {
    pen.arc(x, y, node.state === "new" ? 0.8 * radius : radius, 0, 2 * Math.PI);
  }
  pen.fillStyle = token(node.state === "new" ? "surface" : (node.state ?? "brand"));
  pen.fill();
  if (node.state === "new") ring(pen, token("new"), radius / 4);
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
  pen.font = `${chosen ? 700 : 500} ${view.scale > 0.75 ? 13 : 11.5}px ${token("text")}`;
  const room = chosen ? 190 : Math.max(64, CELL.width * view.scale - 6);
  if (write(scene, wrapped(pen, node.label, room), x, y + radius + (chosen ? 7 : 3), "ink")) view.labelled.add(node);
}

/** Centres the lines below a point, unless the place is taken. */
function write({ pen, token, taken }, lines, x, y, colour) {
  const half = Math.max(...lines.map((line) => pen.measureText(line).width)) / 2 + 2;
  const box = { left: x - half, right: x + half, top: y, bottom: y + 13.5 * lines.length };
  if (taken.some((it) => box.left < it.right && it.left < box.right && box.top < it.bottom && it.top < box.bottom)) return false;
  taken.push(box);
  Object.assign(pen, { textAlign: "center", textBaseline: "top", lineJoin: "round", lineWidth: 4 });
  Object.assign(pen, { strokeStyle: token("paper"), fillStyle: token(colour) });
  lines.forEach((line, number) => pen.strokeText(line, x, y + 13.5 * number));
  lines.forEach((line, number) => pen.fillText(line, x, y + 13.5 * number));
  return true;
}

function wrapped(pen, label, room) {
  const text = label.slice(0, 120);
  const first = fitting(pen, text, room);
  if (first === text) return [text];
  const space = text.lastIndexOf(" ", first.length);
  if (space < 1 && /^\p{Script=Latin}/u.test(text)) return [shortened(pen, text, room * 1.3)];
  const cut = space < 1 ? first.length : space;
  return [text.slice(0, cut), shortened(pen, text.slice(cut).trim(), room)];
}

function shortened(pen, text, room) {
  return fitting(pen, text, room) === text ? text : `${fitting(pen, text, room - 9).trimEnd()}…`;
}

function fitting(pen, text, room) {
  let letters = [...text.slice(0, 120)];
  for (let width; (width = pen.measureText(letters.join("")).width) > room && letters.length > 1; ) {
    letters = letters.slice(0, Math.min(letters.length - 1, Math.ceil((letters.length * room) / width)));
  }
  return letters.join("");
}
