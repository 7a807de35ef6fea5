// Brings a graph of parts/graph.html to life. A selection is sent up as the event "graph:select".
import { paint } from "./paint.js";
import { LABELLED, View } from "./view.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STATES = { mastered: "mastered", learning: "learning", new: "not started" };
const MOST_MATCHES = 7;

export class Graph {
  constructor(frame) {
    this.frame = frame;
    this.canvas = frame.querySelector("canvas");
    this.focusButton = frame.querySelector("[data-tool=focus]");
    this.view = new View(JSON.parse(frame.querySelector("script").textContent), this.canvas);
    this.listenToPointer();
    this.listenToKeys();
    this.listenToTools();
    this.listenToSearch();
    this.followThePage();
    this.choose(this.view.byId.get(frame.dataset.selected) ?? null);
    if (this.view.selected) this.view.reveal(this.view.selected);
  }

  draw() {
    this.drawing ||= requestAnimationFrame(() => {
      this.drawing = 0;
      paint(this.view);
    });
  }

  say(text) {
    this.frame.querySelector("[role=status]").textContent = text;
  }

  get focused() {
    return this.focusButton.ariaPressed === "true";
  }

  choose(thing) {
    this.view.selected = thing;
    this.focusButton.disabled = !thing?.before && !this.focused;
    this.draw();
  }

  select(thing) {
    this.choose(thing);
    if (!thing) return;
    const { id, source, target, relation } = thing;
    const detail = thing.before ? { id } : { source, target, ...(relation && { relation }) };
    this.frame.dispatchEvent(new CustomEvent("graph:select", { bubbles: true, detail }));
    this.say(`Selected ${thing.label ?? `the link from ${thing.from.label} to ${thing.to.label}`}.`);
    const { panel, nodeUrl, edgeUrl } = this.frame.dataset;
    const address = thing.before ? nodeUrl : edgeUrl;
    if (!panel || !address) return;
    const query = `${address.includes("?") ? "&" : "?"}${new URLSearchParams(detail)}`;
    return htmx.ajax("GET", address + query, { source: this.frame, target: `#${panel}`, swap: "innerHTML" });
  }

  followThePage() {
    let width = this.view.width;
    new ResizeObserver(() => {
      const { view } = this;
      // A selection may open a panel beside the picture, and must not move from under the pointer.
      if (view.shown.has(view.selected)) view.reveal(view.selected);
      else if (view.width && view.width !== width) view.show(this.focused ? this.centre : null);
      width = view.width;
      this.draw();
    }).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
    document.fonts.ready.then(() => this.draw());
  }

  /** Recolours a node whose state the page has changed. */
  setState(id, state) {
    Object.assign(this.view.byId.get(id) ?? {}, { state });
    this.draw();
  }

  listenToPointer() {
    const { canvas, view } = this;
    const at = (event) => ({ x: event.offsetX, y: event.offsetY });
    let last = null;
    let moved = 0;
    canvas.addEventListener("pointerdown", (event) => {
      [last, moved] = [at(event), 0];
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("lostpointercapture", () => (last = null));
    canvas.addEventListener("pointermove", (event) => {
      const point = at(event);
      if (last) {
        view.left += point.x - last.x;
        view.top += point.y - last.y;
        moved += Math.hypot(point.x - last.x, point.y - last.y);
        last = point;
      } else {
        const node = view.nodeAt(point);
        if (node === view.pointed) return;
        view.pointed = node;
        canvas.style.cursor = node ? "pointer" : "";
      }
      this.draw();
    });
    canvas.addEventListener("click", (event) => moved < 6 && this.click(at(event)));
    canvas.addEventListener("wheel", (event) => {
      // The page keeps the wheel until the picture has been chosen.
      if (!event.ctrlKey && document.activeElement !== canvas) return;
      event.preventDefault();
      view.zoom(Math.exp(-event.deltaY / (event.ctrlKey ? 150 : 400)), at(event));
      this.draw();
    }, { passive: false });
  }

  click(point) {
    const { view } = this;
    const island = view.islandAt(point);
    const distant = island && view.scale < LABELLED && view.scaleFor(island) > 1.2 * view.scale;
    const thing = view.nodeAt(point) ?? (this.frame.dataset.edgeUrl && !distant ? view.edgeAt(point) : null);
    if (distant) view.fit(island);
    // On a narrow screen, the panel is out of sight below.
    this.select(thing)?.then(() => {
      const panel = document.getElementById(this.frame.dataset.panel);
      if (panel.getBoundingClientRect().top > this.canvas.getBoundingClientRect().bottom) panel.scrollIntoView({ block: "nearest" });
    });
  }

  listenToKeys() {
    const { view } = this;
    this.canvas.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const cursor = [view.pointed, view.selected].find((node) => view.shown.has(node));
      if (event.key in ARROWS) {
        const node = (view.pointed = cursor ? view.beside(cursor, ARROWS[event.key]) : view.nodes[0]);
        view.reveal(node);
        this.say([node.label, STATES[node.state], node.home].filter(Boolean).join(", "));
      } else if (event.key === "Enter" || event.key === " ") this.select(cursor ?? null);
      else if (event.key === "Escape") this.select(null);
      else if ("+=-".includes(event.key)) view.zoom(event.key === "-" ? 1 / 1.4 : 1.4);
      else return;
      event.preventDefault();
      this.draw();
    });
  }

  listenToTools() {
    const { view } = this;
    const tools = { in: () => view.zoom(1.5), out: () => view.zoom(1 / 1.5), fit: () => view.fit() };
    tools.focus = () => this.focusOn(this.focused ? null : view.selected);
    for (const button of this.frame.querySelectorAll("[data-tool]")) {
      button.addEventListener("click", () => {
        tools[button.dataset.tool]();
        this.draw();
      });
    }
  }

  focusOn(node) {
    this.centre = node;
    this.focusButton.ariaPressed = String(Boolean(node));
    this.view.show(node);
    this.say(`Showing ${this.view.nodes.length} of ${this.view.allNodes.length} concepts.`);
  }

  listenToSearch() {
    const input = this.frame.querySelector("input");
    const list = this.frame.querySelector(".graph-matches");
    const match = (node) => {
      const button = Object.assign(document.createElement("button"), { type: "button", className: "quiet small" });
      button.textContent = node.home ? `${node.label} · ${node.home}` : node.label;
      button.addEventListener("click", () => {
        list.replaceChildren();
        if (this.focused) this.focusOn(node);
        this.view.reveal(node);
        this.view.pointed = node;
        this.canvas.focus({ preventScroll: true });
        this.select(node);
      });
      return button;
    };
    input.addEventListener("input", () => {
      const words = input.value.trim().toLowerCase();
      const found = words ? this.view.allNodes.filter((node) => node.label.toLowerCase().includes(words)) : [];
      found.sort((one, other) => one.label.length - other.label.length);
      list.replaceChildren(...found.slice(0, MOST_MATCHES).map(match));
      if (words && !found.length) list.append("No concept has that name.");
      this.say(words && `${found.length} found.`);
    });
    input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      list.querySelector("button")?.click();
    });
  }
}
