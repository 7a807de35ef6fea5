// LTI platform storage: the platform's page keeps a value for a frame whose cookies are blocked.

const PATIENCE = 2000;

/** The platform's reply, or null if it gives none or an error. */
export function ask({ storage, origin }, subject, message) {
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
      keeper.postMessage({ subject, message_id: id, ...message }, origin);
    } catch {
      resolve(null);
    }
  });
}
