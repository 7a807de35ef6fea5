// Sends the upload form with a progress bar, which a plain form and fetch both lack.

const form = document.querySelector("#upload");
const [sending, refusal, button] = ["#sending", "#refusal", "button.primary"].map((one) => form.querySelector(one));

function show(busy, problem = "") {
  [sending.hidden, refusal.hidden, button.ariaDisabled] = [!busy, !problem, String(busy)];
  refusal.querySelector(".notice > div").textContent = problem;
  if (busy) document.querySelector("#announcer").textContent = "Sending the files.";
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!sending.hidden) return;
  if ([...form.elements.files.files].reduce((sum, file) => sum + file.size, 0) > Number(form.dataset.limit)) {
    return show(false, "These files are larger than this server accepts at once. Send fewer at a time.");
  }
  const request = new XMLHttpRequest();
  request.open("POST", form.dataset.api);
  request.setRequestHeader("X-CSRF-Token", document.body.dataset.csrf);
  request.responseType = "json";
  request.upload.addEventListener("progress", ({ loaded, total }) => (sending.querySelector("progress").value = loaded / (total || 1)));
  request.addEventListener("loadend", () => {
    const accepted = request.status === 202;
    show(false, accepted ? "" : (request.response?.error ?? "The files did not arrive. Check your connection, and try again."));
    if (accepted) location.assign(form.dataset.reports + request.response.number);
  });
  show(true);
  request.send(new FormData(form));
});
