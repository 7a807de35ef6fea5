// Times in the reader's own zone, and copying a link or key.

const clock = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
for (const time of document.querySelectorAll("time[datetime]")) {
  time.title = time.textContent;
  time.textContent = clock.format(new Date(time.dateTime));
}
for (const field of document.querySelectorAll("[data-own-zone]")) field.value = clock.resolvedOptions().timeZone;

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const field = document.getElementById(button.dataset.copy);
  field.select();
  // Browsers offer no clipboard over plain HTTP, and may refuse it in a frame.
  const copied = await navigator.clipboard?.writeText(field.value).then(() => true, () => false);
  button.textContent = document.querySelector("#announcer").textContent = copied ? "Copied" : "Press Ctrl+C to copy";
});
