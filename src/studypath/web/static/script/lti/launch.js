// The steps of a launch that need the browser. Each page names its own in [data-step].

import { ask } from "./storage.js";

function hasSessionStorage() {
  try {
    sessionStorage.setItem("studypath", "");
    return true;
  } catch {
    return false;
  }
}

const steps = {
  async login(form, { cookie, storage, key, secret, onward }) {
    const kept = document.cookie.includes(`${cookie}=`)
      || (storage && hasSessionStorage() && await ask(form.dataset, "lti.put_data", { key, value: secret }));
    if (kept) return location.replace(onward);
    document.querySelector("#waiting").hidden = true;
    form.hidden = false;
  },
  async recall(form, { key }) {
    form.elements.secret.value = (await ask(form.dataset, "lti.get_data", { key }))?.value ?? "";
    form.submit();
  },
  enter(_, { address, proof }) {
    sessionStorage.setItem(address.match(/^.*?\/lti\/s\/[\w-]+/)[0], proof);
    location.replace(address);
  },
  send: (form) => form.submit(),
  close: () => (opener ?? parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*"),
};

const element = document.querySelector("[data-step]");
steps[element.dataset.step](element, element.dataset);
