// The screen that finds the commits that fix an advisory, in one of the server's repositories.
import { Activity, refuse } from "./activity.js";
import { call } from "./client.js";
import { byId, element, reveal, setText, withShare } from "./dom.js";
import { asText, chosen } from "./files.js";
import { fillFields, readFields, recall, remember } from "./memory.js";

export const form = byId("locate-form");
export const activity = new Activity(byId("locate-screen"));

const hashLength = 12;

let fields = recall("advisory") ?? {};
// found is the last answer, with the fields that it was asked for.
let found = recall("found");

function onEdit() {
  remember("advisory", (fields = readFields(form)));
  markStale();
}

function markStale() {
  const stale = found && found.asked !== JSON.stringify(fields);
  setText(byId("locate-stale"), stale && "These results are from an earlier search.");
  byId("commits-found").classList.toggle("stale", Boolean(stale));
}

function show() {
  byId("commits-found").hidden = !found;
  byId("locate-welcome").hidden = Boolean(found);
  if (!found) return;
  const { advisory, commits, fixed, warnings } = found.answer;
  byId("advisory-title").replaceChildren(element("span", "tag", advisory), `Commits of ${found.repo}`);
  byId("fixed").replaceChildren(...conclusion(found.answer).filter(Boolean));
  setText(byId("locate-warnings"), warnings?.join("\n"));
  byId("commits").replaceChildren(...(commits ?? []).map((commit, place) => commitCard(commit, place, fixed ?? [])));
  markStale();
}

const hashes = (list) => element("span", "name", list.map((sha) => sha.slice(0, hashLength)).join(", "));

function conclusion({ fixed, fixed_releases: releases, reintroduced }) {
  const [lead, rest] = fixed?.length ? ["Fixed by ", hashes(fixed)] : ["No fix found here.", " These commits come closest."];
  return [
    element("p", "", element("b", "", lead), rest),
    ...(releases ?? []).map(({ version, commit }) => element("p", "", `In ${version}: `, commit ? hashes([commit]) : "not found")),
    reintroduced?.length && element("p", "", "The flaw came back with ", hashes(reintroduced)),
  ];
}

function commitCard({ sha, score, subject, date, linked, reasons, copies, releases, reverted_by: revert }, place, fixed) {
  const isFix = [sha, ...(copies ?? [])].some((hash) => fixed.includes(hash));
  const about = element("div", "about",
    element("span", "title", element("b", "", subject),
      isFix && element("span", "tag good", "the fix"),
      linked && element("span", "tag", "linked by the advisory"),
      revert && element("span", "tag bad", "reverted by ", hashes([revert]))),
    element("span", "hint", element("span", "name sha", sha), ` · ${date}`,
      releases?.length && ` · first released in ${releases.join(", ")}`),
    element("ul", "facts", ...(reasons ?? []).map(({ text }) => element("li", "", text))),
    copies?.length && element("span", "hint", "The same change: ", hashes(copies)));
  const line = element("div", "line",
    element("span", "place", `${place + 1}`), about, withShare(element("span", "score", score.toFixed(2)), score));
  return element("li", `panel card commit${isFix ? " fix" : ""}`, line);
}

async function search(signal) {
  if (!fields.advisory?.trim()) refuse(byId("advisory"), "Give an advisory.");
  const request = fields;
  const answer = await call("v1/locate", request, signal);
  remember("found", (found = { answer, repo: request.repo, asked: JSON.stringify(request) }));
  show();
  reveal(byId("advisory-title"));
}

export function addFiles(given) {
  activity.run("Reading the file", async () => {
    const files = await given;
    if (files.length !== 1) throw new Error("Give one advisory at a time.");
    byId("advisory").value = await asText(files[0]);
    onEdit();
  });
}

document.addEventListener("service", ({ detail: { repositories } }) => {
  byId("locate-repo").append(...repositories.map((name) => new Option(name, name, false, name === fields.repo)));
  onEdit();
});

form.oninput = onEdit;
form.onsubmit = async (event) => {
  event.preventDefault();
  if ((await activity.run("Searching the history", search)) || !found) return;
  remember("found", (found = { ...found, asked: null }));
  markStale();
};
byId("advisory-file").onchange = ({ target }) => {
  addFiles(chosen(target));
  target.value = "";
};

fillFields(form, fields);
show();
