// The screen that gathers a bug and patches, and asks the service to rank them.
import { Activity, refuse } from "./activity.js";
import { call, service } from "./client.js";
import { byId, count, countPatches, reveal, setText } from "./dom.js";
import { chosen } from "./files.js";
import { fillFields, readFields, recall, remember } from "./memory.js";
import * as patches from "./patches.js";
import * as results from "./results.js";

export const form = byId("form");
export const activity = new Activity(byId("rank-screen"));

// Work is all that Clear takes away and Undo brings back.
const noWork = { fields: {}, patches: [], skipped: [], bug: "", ranking: null, example: "" };
const work = Object.fromEntries(Object.entries(noWork).map(([part, empty]) => [part, recall(part) ?? empty]));
let undoable = recall("undoable");

function change(parts) {
  Object.assign(work, parts);
  for (const [part, value] of Object.entries(parts)) remember(part, value);
  if ("ranking" in parts) results.show(work.ranking?.answer);
  if ("patches" in parts || "bug" in parts) showPatches();
  showState();
}

const field = (name) => work.fields[name]?.trim() ?? "";
const isKey = () => field("source") === "key";
const branches = () => (field("repo") ? [...new Set(field("refs").split(/\s+/).filter(Boolean))] : []);
const wanted = () => work.patches.filter(({ candidate }) => !work.bug || !candidate.bug || candidate.bug === work.bug);

const namedBugs = () => [...patches.byBug(work.patches).keys()];
// needsChoice tells whether the files may hold another bug's patches.
const needsChoice = () => namedBugs().length > 1 || (isKey() && namedBugs().some((bug) => bug !== field("key")));

// question is the request without its candidates.
function question() {
  const bug = isKey() ? { id: field("key") } : { title: field("title"), description: field("description") };
  return { bug: { ...bug, tests: field("tests") }, ...(field("repo") && { repo: field("repo"), base: field("base") }) };
}

// signature differs whenever the ranking could.
const signature = () => JSON.stringify([question(), branches(), field("paste"), wanted().map(({ key }) => key)]);

function showState() {
  byId("key-fields").hidden = !isKey();
  byId("report-fields").hidden = isKey();
  byId("bug-choice").hidden = !work.bug && !needsChoice();
  byId("repo-fields").hidden = !field("repo");
  setText(byId("tests-used"), field("tests") && `in use: ${count(field("tests").split("\n").length, "line")}`);
  setText(byId("paste-used"), field("paste") && "in use");
  const total = wanted().length + branches().length + (field("paste") ? 1 : 0);
  byId("rank-label").textContent = total ? `Rank ${countPatches(total)}` : "Rank patches";
  byId("undo-offer").hidden = !undoable;
  const { ranking } = work;
  results.markStale(ranking?.failed ? "The last try failed, so these results are from an earlier one."
    : ranking && ranking.signature !== signature() && "The input has changed since these results. Rank again to renew them.");
}

function showPatches() {
  const bugs = [...patches.byBug(work.patches)].map(([bug, its]) => new Option(`${bug} (${countPatches(its.length)})`, bug));
  byId("bug").replaceChildren(new Option("Choose a bug", ""), ...bugs);
  byId("bug").value = work.bug;
  patches.show(wanted(), work.skipped, { remove, edit });
}

function setPatches(list, skipped = work.skipped) {
  change({ patches: list, skipped: list.length ? skipped : [], bug: patches.byBug(list).has(work.bug) ? work.bug : "" });
}

function setPaste(text) {
  byId("paste").value = text;
  change({ fields: { ...work.fields, paste: text } });
}

function remove(patch) {
  const place = wanted().indexOf(patch);
  setPatches(work.patches.filter((other) => other !== patch));
  (byId("patches").children[place]?.querySelector(".remove") ?? byId("files")).focus();
}

function edit(patch) {
  activity.run("Reading the patch", async (signal) => {
    await addPasted(signal);
    remove(patch);
    setPaste(patch.pasted);
    byId("paste-box").open = true;
    byId("paste").focus();
  });
}

// addPasted moves the pasted text to the list. Text that cannot be read stays in its box.
async function addPasted(signal) {
  if (!field("paste")) return;
  const text = work.fields.paste;
  const { candidates } = await patches.read([{ path: "pasted", file: new Blob([text]) }], signal);
  if (candidates.every(({ error }) => error)) {
    refuse(byId("paste"), `The pasted patch cannot be read: ${candidates[0]?.error ?? "it holds no diff"}`);
  }
  setPatches(patches.merged(work.patches, candidates, candidates.length === 1 && text));
  if (work.fields.paste === text) setPaste("");
}

// Files are added in turn, and ranking waits for them, so that a second drop never cancels the first.
let adding = Promise.resolve();

export function addFiles(found) {
  adding = adding.then(() => activity.run("Reading the files", async (signal) => {
    const files = await found;
    const { candidates, skipped } = files.length ? await patches.read(files, signal) : {};
    if (!candidates?.length) throw new Error("No patch was found in those files.");
    setPatches(patches.merged(work.patches, candidates), skipped);
    byId("patches").scrollIntoView({ block: "nearest" });
  }));
}

// chooseBug settles whose patches are meant when the files hold those of several bugs.
function chooseBug() {
  const bugs = namedBugs();
  if (work.bug || bugs.length < 2) return;
  if (!isKey() || !bugs.includes(field("key"))) {
    refuse(byId("bug"), `The files hold patches for ${bugs.length} bugs. Choose the one to rank.`);
  }
  change({ bug: field("key") });
}

async function askForRanking(signal) {
  if (isKey() && !field("key")) refuse(byId("key"), "Give a bug key.");
  if (!Object.values(question().bug).some(Boolean)) refuse(byId("title"), "Give the bug a title or a description.");
  const { limits } = await service(signal);
  await addPasted(signal);
  chooseBug();
  // Once the user has chosen a bug, its patches count as the report's, whatever the report is called.
  const candidates = wanted().map(({ candidate }) => (work.bug ? { ...candidate, bug: undefined } : candidate));
  candidates.push(...branches().map((ref) => ({ ref })));
  if (!candidates.length) refuse(byId("files"), "Add at least one patch.");
  const request = { ...question(), candidates, explain: true };
  if (JSON.stringify(request).length > limits.body_bytes) refuse(byId("files"), "These patches are too large to rank at once. Remove some.");
  const asked = signature();
  const answer = await call("v1/rank", request, signal);
  if (asked !== work.example) remember("undoable", (undoable = null));
  change({ ranking: { answer, signature: asked } });
  reveal(byId("bug-title"));
}

async function rank() {
  await adding;
  if (!(await activity.run("Ranking", askForRanking)) && work.ranking) change({ ranking: { ...work.ranking, failed: true } });
}

// replace puts other work on the screen, and offers an undo if any of the user's own is lost.
function replace(other) {
  activity.cancel();
  activity.complain("");
  const typed = ["title", "description", "key", "tests", "paste", "refs"].some(field);
  if ((typed || work.patches.length) && work.example !== signature()) undoable = { ...work };
  else if (other === undoable) undoable = null;
  remember("undoable", undoable);
  fillFields(form, other.fields);
  change({ ...other, fields: readFields(form) });
}

async function tryExample() {
  let example;
  await activity.run("Loading the example", async (signal) => (example = await call("page/example.json", undefined, signal)));
  if (!example) return;
  replace({ ...noWork, fields: example.bug, patches: patches.merged([], example.candidates) });
  change({ example: signature() });
  await rank();
}

document.addEventListener("service", ({ detail: { bug_sources: sources, repositories, evidence } }) => {
  byId("key-hint").textContent = sources.length
    ? `Looked up in ${sources.join(", ")}.`
    : "This server looks up no keys. Give the report itself.";
  const runs = evidence.includes("run");
  byId("repo-choice").hidden = !repositories.length;
  // Tests need a repository, and the example has none.
  byId("example").hidden = runs;
  if (runs) byId("repo").replaceChildren();
  byId("repo").append(...repositories.map((name) => new Option(name, name)));
  if (repositories.includes(work.fields.repo)) byId("repo").value = work.fields.repo;
  byId("evidence-hint").textContent = [
    runs ? "It runs the repository's tests on each patch." : "No tests are run.",
    evidence.includes("review") ? "A language model reviews them too." : "",
  ].join(" ");
  change({ fields: readFields(form) });
});

form.oninput = ({ target }) => change({ fields: readFields(form), ...(target.name === "key" && work.bug && { bug: "" }) });
form.onsubmit = (event) => {
  event.preventDefault();
  rank();
};
byId("bug").onchange = ({ target }) => change({ bug: target.value });
byId("add-pasted").onclick = () => activity.run("Reading the patch", addPasted);
byId("clear").onclick = () => replace(noWork);
byId("undo").onclick = () => replace(undoable);
byId("example").onclick = tryExample;
byId("files").onchange = byId("folder").onchange = ({ target }) => {
  addFiles(chosen(target));
  target.value = "";
};

fillFields(form, work.fields);
byId("paste-box").open = Boolean(field("paste"));
results.show(work.ranking?.answer);
showPatches();
showState();
