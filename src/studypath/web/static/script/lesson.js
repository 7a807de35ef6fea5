// The resource page: jumps to a moment or a page, and reports what has really been seen.

const SECONDS_BETWEEN_REPORTS = 10;
const SECONDS_TO_SEE_A_PAGE = 2;
const FINISHED = 0.9;

const address = document.querySelector("#lesson").dataset.progress;
const player = document.querySelector("#player");
const pages = document.querySelector("#pages");

/** `seen` gives the spans and the position, as shares of the whole. A failed report is covered by the next. */
function reporter(seen) {
  let reported = "";
  async function report() {
    const now = seen();
    const body = JSON.stringify(now);
    if (!address || !now.spans.length || body === reported) return;
    const headers = { "Content-Type": "application/json", "X-CSRF-Token": document.body.dataset.csrf };
    const response = await fetch(address, { method: "POST", headers, body, keepalive: true }).catch(() => null);
    if (!response?.ok) return;
    reported = body;
    showProgress((await response.json()).seen);
  }
  setInterval(report, 1000 * SECONDS_BETWEEN_REPORTS);
  document.addEventListener("visibilitychange", report);
  addEventListener("pagehide", report);
  return report;
}

function showProgress(share) {
  const bar = document.querySelector("#seen progress");
  bar.value = Math.max(bar.value, share >= FINISHED ? 1 : share);
  bar.nextSibling.textContent = `${Math.round(100 * bar.value)}%`;
}

function onJump(selector, jump) {
  for (const link of document.querySelectorAll(selector)) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      jump(link.dataset);
    });
  }
}

function play() {
  // A clip is the whole, as far as progress goes.
  const from = Number(player.dataset.from ?? 0);
  const to = () => Math.min(Number(player.dataset.to ?? Infinity), player.duration);
  const share = (second) => Math.min(Math.max((second - from) / (to() - from), 0), 1) || 0;
  const report = reporter(() => ({
    spans: Array.from(player.played, (_, n) => [share(player.played.start(n)), share(player.played.end(n))]),
    position: share(player.currentTime),
  }));
  const position = Number(player.dataset.position);
  const resumed = position && position < 0.98 ? from + position * (to() - from) : from;
  player.currentTime = Number(player.dataset.jump ?? resumed);
  let before = player.currentTime;
  player.addEventListener("timeupdate", () => {
    if (!player.seeking && before < to() && player.currentTime >= to()) player.pause();
    before = player.currentTime;
    followTranscript(before);
  });
  player.addEventListener("pause", report);
  onJump("a[data-second]", ({ second }) => {
    player.currentTime = Number(second);
    player.scrollIntoView({ block: "nearest" });
    player.play().catch(() => {});
  });
}

const lines = [...document.querySelectorAll(".transcript a")];

function followTranscript(second) {
  const list = document.querySelector(".transcript");
  const line = lines.findLast((link) => Number(link.dataset.second) <= second + 0.05)?.parentElement;
  if (!line || line.ariaCurrent) return;
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  line.ariaCurrent = "true";
  if (!list.matches(":hover, :focus-within")) list.scrollTop = line.offsetTop - list.clientHeight / 3;
}

function read() {
  const leaves = [...pages.querySelectorAll("[data-page]")];
  const turnTo = (number) => {
    const leaf = leaves.find(({ dataset }) => Number(dataset.page) >= Number(number));
    leaf?.scrollIntoView();
    leaf?.focus({ preventScroll: true });
  };
  const resumed = leaves[Math.round(pages.dataset.position * leaves.length)];
  if (pages.dataset.jump) turnTo(pages.dataset.jump);
  else if (resumed && resumed !== leaves[0] && resumed !== leaves.at(-1)) turnTo(resumed.dataset.page);
  onJump("a[data-turn-to]", (to) => turnTo(to.turnTo));

  const seconds = leaves.map(() => 0);
  let place = 0;
  reporter(() => ({
    spans: seconds.flatMap((time, n) => (time >= SECONDS_TO_SEE_A_PAGE ? [[n / leaves.length, (n + 1) / leaves.length]] : [])).slice(-1000),
    position: place / leaves.length,
  }));
  setInterval(() => {
    const inView = document.hidden ? [] : leaves.flatMap((leaf, n) => (isMostlyInView(leaf) ? [n] : []));
    for (const n of inView) seconds[n] += 0.5;
    place = inView[0] ?? place;
  }, 500);
}

function isMostlyInView(element) {
  const { top, bottom, height } = element.getBoundingClientRect();
  return Math.min(bottom, innerHeight) - Math.max(top, 0) >= 0.6 * Math.min(height, innerHeight);
}

if (player) {
  const refuse = () => (document.querySelector("#unplayable").hidden = false);
  if (player.error) refuse();
  else if (player.readyState) play();
  else player.addEventListener("loadedmetadata", play, { once: true });
  player.addEventListener("error", refuse);
} else if (pages) {
  read();
}
