// Calls to the server. A refusal is thrown as an Error with the server's words.

export const apiAddress = (route, parameters = {}) => {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined && value !== null);
  return `/api/${route}?${new URLSearchParams(given)}`;
};

async function call(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("the server does not answer; start `chunk-kg serve` again");
  });
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({ detail: `the server failed (${response.statusText})` }));
  throw new Error(problem.detail);
}

export const get = (route, parameters) => call(apiAddress(route, parameters));

const replies = new Map();

// The reply is kept, so that Back shows the same answer and does not ask again.
export function postOnce(route, body) {
  const json = JSON.stringify(body);
  const key = route + json;
  if (!replies.has(key)) {
    const reply = call(apiAddress(route), { method: "POST", headers: { "Content-Type": "application/json" }, body: json });
    reply.catch(() => replies.delete(key));
    replies.set(key, reply);
  }
  return replies.get(key);
}

export const forgetReplies = () => replies.clear();
