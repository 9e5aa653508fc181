// Calls to the service, and the token that it may ask for.
import { byId } from "./dom.js";
import { recall, remember } from "./memory.js";

const tokenField = byId("token");
tokenField.value = recall("token") ?? "";
tokenField.oninput = () => remember("token", tokenField.value);

// A header holds bytes, so fetch would refuse a character such as a curly quote.
const asBytes = (text) => String.fromCharCode(...new TextEncoder().encode(text));

// call returns the service's answer, or throws an error that is fit to show.
export async function call(path, body, signal) {
  const token = tokenField.value.trim();
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${asBytes(token)}` }) },
    body: body && JSON.stringify(body),
    signal,
  }).catch(() => {
    throw new Error("The server did not answer. Your work is kept; try again once it is back.");
  });
  if (response.status === 401) {
    byId("token-field").hidden = false;
    tokenField.focus();
    throw new Error(token ? "Wrong token. Check the access token above." : "This server needs its access token. Enter it above.");
  }
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  const causes = (answer?.errors ?? []).map((error) => `${error.location}: ${error.message}`);
  const detail = answer?.detail ?? (response.ok ? "The answer broke off. Try again." : `The server answered with status ${response.status}.`);
  throw new Error([detail, ...causes].join("\n"));
}

let info;

// service returns what the server offers. The first answer is also announced as a "service" event.
export async function service(signal) {
  if (!info) {
    info = await call("v1/info", undefined, signal);
    document.dispatchEvent(new CustomEvent("service", { detail: info }));
  }
  return info;
}
