// What every page needs: the menu on a narrow screen, graphs, and care for keyboards and screen readers after a swap.

const graphs = new WeakMap();
const announced = new WeakSet();

const menuButton = document.querySelector(".menu-button");
menuButton?.addEventListener("click", () => (menuButton.ariaExpanded = String(menuButton.ariaExpanded !== "true")));

document.addEventListener("click", (event) => {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) {
    event.preventDefault();
    event.stopPropagation();
  }
  event.target.closest("[data-close]")?.parentElement.remove();
}, true);
document.addEventListener("submit", () => document.querySelector("#problems").replaceChildren(), true);

async function startGraphs() {
  for (const frame of document.querySelectorAll("[data-graph]")) {
    const { Graph } = await import("./graph/index.js");
    if (!graphs.has(frame)) graphs.set(frame, new Graph(frame));
    for (const { dataset } of document.querySelectorAll("[data-node][data-state]")) {
      graphs.get(frame).setState(dataset.node, dataset.state);
    }
  }
}

/** Says each new [data-announce] once, and moves the focus to a new [data-focus]. */
function attend() {
  for (const element of document.querySelectorAll("[data-announce]")) {
    if (!announced.has(element)) document.querySelector("#announcer").textContent = element.dataset.announce || element.innerText;
    announced.add(element);
  }
  for (const element of document.querySelectorAll("[data-focus]")) {
    delete element.dataset.focus;
    element.focus();
  }
}

for (const element of document.querySelectorAll("[data-announce]")) announced.add(element);
startGraphs();
new MutationObserver((changes) => {
  if (!changes.some((change) => [...change.addedNodes].some((node) => node.nodeType === Node.ELEMENT_NODE))) return;
  startGraphs();
  attend();
}).observe(document.body, { childList: true, subtree: true });
