import { byId } from "./dom.js";

// call returns the service's answer, or throws an error that is fit to show.
export async function call(path, body, signal) {
  const token = byId("token").value.trim();
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: body && JSON.stringify(body),
    signal,
  }).catch(() => {
    throw new Error("qtr did not answer. Is qtr serve still running?");
  });
  if (response.ok) return response.json();
  if (response.status === 401) {
    byId("token-field").hidden = false;
    throw new Error(token ? "That access token is wrong." : "This server needs its access token.");
  }
  const problem = await response.json().catch(() => ({}));
  const causes = (problem.errors ?? []).map((error) => `${error.location}: ${error.message}`);
  throw new Error([problem.detail ?? `The server answered ${response.status}.`, ...causes].join("\n"));
}
