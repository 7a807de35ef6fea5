// Places nodes in near-linear time. Each group is an island, in which what comes first stands above what needs it.

export const CELL = { width: 170, height: 44 };
const TITLE = 50;
const MARGIN = 14;
const GAP = 22;

/** Sets x, y and the room for a label on the nodes. Gives the islands and the whole's size. `aspect` is width by height. */
export function layOut(nodes, aspect) {
  const groups = new Map();
  for (const node of nodes) {
    if (!groups.has(node.group)) groups.set(node.group, []);
    groups.get(node.group).push(node);
  }
  const place = ([title, members]) => (groups.size > 1 ? island(title ?? "Other", members, 1.3) : island(title, members, aspect));
  const islands = [...groups].map(place);
  return { islands, ...pack(islands, aspect) };
}

function island(title, members, aspect) {
  const inside = new Set(members);
  const widest = Math.max(2, Math.round(Math.sqrt((1.2 * aspect * members.length * CELL.height) / CELL.width)));
  const rows = fillRows(members, inside, widest);
  const columns = rows.reduce((most, row) => Math.max(most, row.length), 1);
  untangle(rows, inside, columns);
  const top = title ? TITLE : MARGIN;
  rows.forEach((row, level) => {
    for (const [place, node] of row.entries()) {
      node.room = ((row[place + 1]?.x ?? columns) - node.x) * CELL.width;
      node.x = 2.5 * MARGIN + node.x * CELL.width;
      node.y = top + (level + 0.4) * CELL.height;
    }
  });
  const begun = members.some((node) => node.state && node.state !== "new");
  return { title, members, begun, width: columns * CELL.width + 2 * MARGIN, height: top + rows.length * CELL.height };
}

/** Each node takes the first row with room below its prerequisites. Unlinked nodes fill what is left. */
function fillRows(members, inside, widest) {
  const rows = [];
  const levels = new Map();
  let firstOpen = 0;
  for (const node of inOrder(members, inside)) {
    while (rows[firstOpen]?.length >= widest) firstOpen++;
    let level = node.before.reduce((least, other) => Math.max(least, (levels.get(other) ?? -1) + 1), firstOpen);
    while (rows[level]?.length >= widest) level++;
    (rows[level] ??= []).push(node);
    levels.set(node, level);
  }
  return rows;
}

function inOrder(members, inside) {
  const waiting = new Map(members.map((node) => [node, node.before.filter((other) => inside.has(other)).length]));
  const order = members.filter((node) => !waiting.get(node) && node.after.some((other) => inside.has(other)));
  for (const node of order) {
    for (const next of node.after.filter((other) => inside.has(other))) {
      waiting.set(next, waiting.get(next) - 1);
      if (!waiting.get(next)) order.push(next);
    }
  }
  // The unlinked come last, with any that a cycle held back.
  return new Set([...order, ...members]);
}

/** Sweeps down and up, moving each node towards the mean column of its neighbours. */
function untangle(rows, inside, columns) {
  for (const row of rows) row.forEach((node, place) => (node.x = place + (columns - row.length) / 2));
  for (const side of ["before", "after", "before", "after", "before"]) {
    for (const row of side === "before" ? rows : rows.toReversed()) {
      for (const node of row) {
        const linked = node[side].filter((other) => inside.has(other));
        if (linked.length) node.x = linked.reduce((sum, other) => sum + other.x, 0) / linked.length;
      }
      spread(row.sort((one, other) => one.x - other.x), columns);
    }
  }
}

/** Parts nodes by one column: the mean of pushing them right and of pushing them left. */
function spread(row, columns) {
  const wanted = row.map((node, place) => Math.min(Math.max(node.x - place, 0), columns - row.length));
  const right = [...wanted];
  const left = [...wanted];
  for (let place = 1; place < row.length; place++) right[place] = Math.max(right[place], right[place - 1]);
  for (let place = row.length - 2; place >= 0; place--) left[place] = Math.min(left[place], left[place + 1]);
  row.forEach((node, place) => (node.x = place + Math.round(left[place] + right[place]) / 2));
}

/** Shelves, with the islands that the learner has begun first and then the tallest, at the width that fills the view best. */
function pack(islands, aspect) {
  islands.sort((one, other) => other.begun - one.begun || other.height - one.height);
  const area = islands.reduce((sum, { width, height }) => sum + (width + GAP) * (height + GAP), 0);
  const extent = (limit) => {
    const { width, height } = shelve(islands, limit);
    return Math.max(width, height * aspect);
  };
  const limits = [0.8, 0.9, 1, 1.1, 1.2, 1.35, 1.5].map((factor) => factor * Math.sqrt(area * aspect));
  const size = shelve(islands, limits.reduce((best, limit) => (extent(limit) < extent(best) ? limit : best)));
  for (const { members, x, y } of islands) {
    for (const node of members) Object.assign(node, { x: node.x + x, y: node.y + y });
  }
  return size;
}

function shelve(islands, limit) {
  let [x, y, width, height] = [0, 0, 0, 0];
  for (const island of islands) {
    if (x && x + island.width > limit) [x, y] = [0, height + GAP];
    Object.assign(island, { x, y });
    width = Math.max(width, x + island.width);
    height = Math.max(height, y + island.height);
    x += island.width + GAP;
  }
  return { width, height };
}
