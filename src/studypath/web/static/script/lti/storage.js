// LTI platform storage: the platform's page keeps a value for a frame whose cookies are blocked.

const PATIENCE = 2000;

/** `place` names the platform's frame and origin, and a key. A null value is forgotten. */
export const keep = (place, value) => ask(place, "lti.put_data", { value });
export const recall = async (place) => (await ask(place, "lti.get_data", {}))?.value ?? "";

/** The platform's reply, or null if it gives none or an error. */
function ask({ storage, origin, key }, subject, message) {
  const id = crypto.randomUUID();
  return new Promise((resolve) => {
    addEventListener("message", ({ origin: sender, data }) => {
      const isReply = sender === origin && data?.message_id === id && data.subject === `${subject}.response`;
      if (isReply) resolve(data.error ? null : data);
    });
    setTimeout(resolve, PATIENCE, null);
    try {
      const platform = parent === window ? opener : parent;
      const keeper = storage === "_parent" ? platform : platform.frames[storage];
      keeper.postMessage({ subject, message_id: id, key, ...message }, origin);
    } catch {
      resolve(null);
    }
  });
}
