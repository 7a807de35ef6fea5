// Without cookies, a link proves nothing. So each is followed by way of a form, which gets a pass that works once.

import { recall } from "./storage.js";

const root = new URL(import.meta.url).pathname.split("/static/")[0];
// After a redirect, a search, a reload or Back, the server sends this stand-in for the page.
const ended = document.querySelector("#ended[hidden]");
const proof = ended ? await recall(ended.dataset) : document.body.dataset.csrf;

/** The part of an address after the session's root and any spent pass, or null if it leads elsewhere. */
function within({ origin, pathname, search, hash }) {
  const inside = origin === location.origin && pathname.startsWith(root);
  return inside ? pathname.slice(pathname.indexOf("/", root.length)) + search + hash : null;
}

function follow(to, target = "") {
  const form = Object.assign(document.createElement("form"), { method: "post", action: `${root}/lti/pass`, target });
  for (const [name, value] of Object.entries({ csrf: proof, to })) {
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  }
  document.body.append(form);
  form.submit();
}

async function fetchPicture(image) {
  if (!within(new URL(image.src))) return;
  const response = await fetch(image.src, { headers: { "X-CSRF-Token": proof } });
  const reader = Object.assign(new FileReader(), { onload: () => (image.src = reader.result) });
  if (response.ok) reader.readAsDataURL(await response.blob());
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  const to = link && within(link);
  if (!to || event.defaultPrevented || link.getAttribute("href").startsWith("#")) return;
  if (to.startsWith("/api/v1/lesson/")) return;
  event.preventDefault();
  follow(to, link.target);
});
addEventListener("error", ({ target }) => target instanceof HTMLImageElement && fetchPicture(target), true);
for (const image of document.images) if (image.complete && !image.naturalWidth) fetchPicture(image);

if (ended && proof) follow(within(location));
else if (ended) ended.hidden = false;
