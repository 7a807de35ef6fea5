// The steps of a launch that need the browser. Each page names its own in [data-step].

import { keep, recall } from "./storage.js";

const steps = {
  async login(form, { cookie, storage, secret, onward }) {
    const kept = document.cookie.includes(`${cookie}=`) || (storage && await keep(form.dataset, secret));
    if (kept) return location.replace(onward);
    document.querySelector("#waiting").hidden = true;
    form.hidden = false;
  },
  async recall(form) {
    form.elements.secret.value = await recall(form.dataset);
    keep(form.dataset, null);
    form.submit();
  },
  async enter({ dataset }, { address, proof }) {
    await keep(dataset, proof);
    location.replace(address);
  },
  send: (form) => form.submit(),
  close: () => (opener ?? parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*"),
};

const element = document.querySelector("[data-step]");
steps[element.dataset.step](element, element.dataset);
